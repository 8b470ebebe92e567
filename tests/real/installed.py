"""Installs lored outside the checkout, from a built wheel and from a git URL, and uses each copy."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PIP = ["-m", "pip", "--quiet", "--disable-pip-version-check"]
PACKAGES = ["adapters", "clients", "daemon", "memory", "packaging"]


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def snapshot(folder):
    """A repository with the checkout's sources as they are now, committed or not."""
    for name in PACKAGES:
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "snapshot"]):
        output(*git, *command, env={"PATH": os.environ["PATH"], "HOME": str(folder)})
    return [path.relative_to(folder) for name in PACKAGES for path in (folder / name).rglob("*") if path.is_file()]


def use(requirement, sources, folder):
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv/bin"
    output(programs / "python", *PIP, "install", requirement)
    [package] = folder.glob("venv/lib/*/site-packages/lored")
    assert not (missing := [str(path) for path in sources if not (package / path).exists()]), f"not packed: {missing}"
    assert "Fridays" in output(programs / "python", CHECKOUT / "demo/demo.py", cwd=folder).rpartition("MEMORY.md")[2]

    (home := folder / "home").mkdir()

    def lored(*args):
        return output(programs / "lored", *args, env={"HOME": str(home), "PATH": os.environ["PATH"]}, cwd=home)

    lored("init", "--harness", "claude_code")
    assert str(programs / "lored") in lored("service", "install", "--dry-run")
    for harness in ("claude_code", "pi"):
        lored("connect", harness, "--yes")
    assert str(programs / "lored-hook") in json.dumps(json.loads((home / ".claude/settings.json").read_text()))
    assert any(str(programs / "lored") in file.read_text() for file in (home / ".pi").rglob("*.?s"))
    print(f"{folder.name}: the daemon, service install and connect work")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lored") as name:
        root = Path(name)
        sources = snapshot(root / "source")
        output(sys.executable, *PIP, "wheel", "--no-deps", "--wheel-dir", root, root / "source")
        use(next(root.glob("lored-*.whl")), sources, root / "wheel")
        use(f"git+{(root / 'source').as_uri()}", sources, root / "git")
