"""A stroke file's heights, from the `tsbm` command, which finds the files that it names."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from ._files import find
from ._native import Error
from .values import Status

Word = Union[str, int, "os.PathLike[str]"]


def _failure(made: dict[str, Any]) -> Exception:
    error = made["error"]
    message = f"{made['path']}: {error['message']}" if made["path"] else error["message"]
    if error["code"] == "io":
        return OSError(message)
    status = Status.__members__.get(error["code"].upper().replace("-", "_"), Status.BAD_VALUE)
    return Error(status, message, error.get("line") or 0)


def sculpt(path: Word, *flags: Word) -> NDArray[np.float32]:
    """Rows of metres, north first. The flags are those of `tsbm sculpt`, such as "--heightmap"."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "heights.r32")
        words = [os.fspath(word) if isinstance(word, os.PathLike) else str(word)
                 for word in (*flags, "--json", "-o", out, "--", path)]
        run = subprocess.run([find("tsbm"), "sculpt", *words], capture_output=True,
                             stdin=subprocess.DEVNULL, encoding="utf-8", errors="replace")
        if not run.stdout.startswith("{"):
            raise OSError(f"tsbm sculpt ended with status {run.returncode}: {run.stderr}")
        made = json.loads(run.stdout.splitlines()[-1])
        if run.returncode != 0:
            raise _failure(made)
        return np.fromfile(out, "<f4").reshape(made["height"], made["width"])
