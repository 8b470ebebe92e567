"""Where lored's programs are and which variables they need, for files that other programs will run them from."""

import os
import sys
import sysconfig
from pathlib import Path

from ..memory.errors import LoredError


def program_path(name: str) -> str:
    """The absolute path of `lored` or `lored-hook`."""
    folders = [Path(sysconfig.get_path("scripts"))]
    started_as = Path(sys.argv[0]).absolute()
    if started_as.name == "lored":
        # A link such as ~/.local/bin/lored outlives the environment that it points into.
        folders[:0] = [started_as.parent, started_as.resolve().parent]
    for folder in folders:
        if is_runnable(path := os.path.normpath(folder / name)):
            return path
    raise LoredError(f"cannot find the program {name} in {folders[0]}; install lored again")


def own_variables() -> dict[str, str]:
    """This shell's LORED_ variables, fit for a program that starts in another folder."""
    variables = {name: value for name, value in sorted(os.environ.items()) if name.startswith("LORED_") and value}
    for name in variables.keys() & {"LORED_HOME", "LORED_CONFIG"}:
        variables[name] = str(Path(variables[name]).expanduser().absolute())
    return variables


def is_runnable(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
