"""The manual stays true to the program."""

import re
from pathlib import Path
from typing import get_args

import pytest
import typer
from pydantic import BaseModel

from lored.clients.cli import build_app
from lored.clients.mcp_server import server
from lored.daemon.home import Home
from lored.daemon.settings import Settings, load_settings

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]


def rows(page):
    return [re.split(r" ?\| ?", line)[1:-1] for line in page.split("\n") if line.startswith("| `")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(group=None, prefix=""):
    for name, command in (group or typer.main.get_command(build_app())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def settings(model=Settings, prefix=""):
    for name, field in model.model_fields.items():
        inner = [each for each in (field.annotation, *get_args(field.annotation)) if isinstance(each, type)]
        if section := next((each for each in inner if issubclass(each, BaseModel)), None):
            yield from settings(section, "commit." if name == "commit" else "")
        else:
            yield prefix + name, field.default


def test_the_command_reference_has_every_command_and_option_and_no_other():
    page = (ROOT / "docs/commands.md").read_text().partition("## JSON")[0]
    documented = {re.match(r"`([a-z -]+[a-z])", row[0])[1]: set(re.findall(r"--[\w-]+", row[1])) for row in rows(page)}
    assert documented == {
        name: {flag for each in command.params for flag in each.opts if flag[:2] == "--" and not each.hidden}
        for name, command in commands()
    }


def test_every_command_and_option_has_help():
    for name, command in commands():
        assert command.help, name
        assert all(each.help or each.hidden for each in command.params), name


async def test_the_tool_reference_has_every_tool_and_argument():
    page = (ROOT / "docs/commands.md").read_text().partition("## MCP tools")[2]
    documented = {row[0].strip("`"): row[1].strip("`").split() for row in rows(page)}
    assert documented == {tool.name: list(tool.input_schema["properties"]) for tool in await server.list_tools()}


def test_the_settings_reference_has_every_key_with_its_default():
    pages = [(ROOT / "docs/settings.md").read_text().partition("## Variables")[0]]
    for name in ("openviking", "llm"):
        pages.append((ROOT / f"docs/{name}.md").read_text().partition("## Settings")[2].partition("\n## ")[0])
    documented = {}
    for keys, default, *_ in (row for page in pages for row in rows(page)):
        for key in re.findall(r"`(.+?)`", keys):
            documented[key] = f"{documented.get(key, '')} {default.replace(',', '')}"
    assert documented.keys() == dict(settings()).keys()
    for key, default in settings():
        if isinstance(default, int | float) or (default and isinstance(default, str)):
            assert str(default).lower() in re.split(r"[ `;]", documented[key]), key


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_of_settings_and_commands_are_real(page, scratch):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
    scratch.lored.mkdir()
    for example in blocks(page, "toml"):
        scratch.config.write_text(example)
        load_settings(Home(scratch.lored))
    known = {name.split()[0] for name, _ in commands()}
    assert set(re.findall(r"(?:`|^(?=.* {2}#))lored ([a-z][a-z-]+)", page.read_text(), re.MULTILINE)) <= known


def test_the_library_example_runs(scratch, monkeypatch):
    monkeypatch.chdir(scratch.root)
    [example] = blocks(ROOT / "docs/library.md", "python")
    exec(example, {})
    assert "Node 22" in Path("memory/MEMORY.md").read_text()
