"""The commands that pip puts on the PATH. Each becomes the program of its name in the package."""

import importlib.util
import os
import runpy
import sys
from typing import NoReturn


def _become(command: str, *also_needed: str) -> NoReturn:
    # Importing the package would load NumPy and every codec, which takes longer than most runs.
    package = importlib.util.find_spec("tsbm")
    assert package and package.origin
    files = runpy.run_path(os.path.join(os.path.dirname(package.origin), "_files.py"))
    for name in (command, *also_needed):
        if missing := files["missing_libraries"](files["find"](name)):
            print(f"{command}: {missing}", file=sys.stderr)
            sys.exit(4)
    os.execv(files["find"](command), [command, *sys.argv[1:]])


def tsbm() -> NoReturn:
    _become("tsbm", *["tsbm-geo"] * (sys.argv[1:2] in (["ground"], ["shapes"])))


def mipfield() -> NoReturn:
    _become("mipfield")
