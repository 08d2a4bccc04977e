"""Runs the built commands as a user would, each test in a folder of its own."""

import fcntl
import json
import os
import pty
import re
import shutil
import signal
import struct
import subprocess
import tempfile
import termios
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
BIN = Path(os.environ.get("TSBM_BIN", ROOT / "build" / "bin"))
CORPUS = Path(os.environ.get("TSBM_CORPUS", ""))
# `tools/run proof windows` puts scripts in BIN that run the Windows programs under wine.
WINDOWS = (BIN / "tsbm.exe").exists()
NULL_DEVICE = "NUL" if WINDOWS else "/dev/null"
MODE_BITS = 0o666 if WINDOWS else 0o777  # Wine makes what may be read executable too.
# Wine keeps the last byte of Windows' STATUS_CONTROL_C_EXIT.
INTERRUPTED = 0x3A if WINDOWS else -signal.SIGINT

# CTest shows a whole file as skipped if one of its tests is, so these get files of their own.
needs_corpus = unittest.skipUnless(os.environ.get("TSBM_CORPUS"), "TSBM_CORPUS is not set")


def posix_only(lacking):
    return unittest.skipIf(WINDOWS, f"Windows has no {lacking}")


needs_links = unittest.skipIf(WINDOWS, "wine shows a symbolic link as the file that it leads to")


def environment(extra=None):
    plain = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
    return {**plain, "PATH": f"{BIN}:{plain['PATH']}", "TERM": "xterm", **(extra or {})}


class Outcome:
    def __init__(self, process):
        self.status = process.returncode
        self.raw = process.stdout
        self.err = process.stderr.decode()

    @property
    def out(self):
        return self.raw.decode()

    @property
    def lines(self):
        """Standard output as JSON, an object a line."""
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def json(self):
        (only,) = self.lines
        return only


class ToolTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.dir / name).read_bytes()

    def files(self):
        """All but the ledgers."""
        return sorted(str(p.relative_to(self.dir)) for p in self.dir.rglob("*")
                      if p.is_file() and p.name != ".tsbm-outputs")

    def contents(self, folder="."):
        """Every file's bytes and every folder below one, hidden or not."""
        top = self.dir / folder
        return {str(p.relative_to(top)): p.is_file() and p.read_bytes() for p in top.rglob("*")}

    def call(self, *command, status=0, stdin=None, env=None, **popen):
        """Runs a command in self.dir and checks its exit status."""
        if isinstance(stdin, str):
            stdin = stdin.encode()
        source = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
        outcome = Outcome(subprocess.run(
            [str(word) for word in command], cwd=self.dir, env=environment(env),
            capture_output=True, timeout=600, **source, **popen))
        self.assertEqual(outcome.status, status, f"{command}\n{outcome.err}")
        return outcome

    def tsbm(self, *words, **how):
        return self.call(BIN / "tsbm", *words, **how)

    def mipfield(self, *words, **how):
        return self.call(BIN / "mipfield", *words, **how)

    def replay_transcripts(self, page, wanted=lambda command: True):
        """Runs a page's console blocks among the samples, and checks what each command prints."""
        shutil.copytree(SAMPLES, self.dir, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("image.tsbm"))  # The README leaves it.
        blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", (ROOT / page).read_text()))
        commands = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks)
        commands = [(command, shown) for command, shown in commands if wanted(command)]
        self.assertTrue(commands)
        for command, shown in commands:
            self.assertEqual(self.call("bash", "-c", f"exec 2>&1; {command}").out, shown, command)

    def on_terminal(self, *command, env=None, columns=80):
        """All that a command writes to a terminal of 24 rows."""
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        with subprocess.Popen([str(word) for word in command], cwd=self.dir, env=environment(env),
                              stdin=theirs, stdout=theirs, stderr=theirs):
            os.close(theirs)
            screen = b""
            try:
                while chunk := os.read(ours, 65536):
                    screen += chunk
            except OSError:  # How Linux says that the other end has closed.
                pass
        os.close(ours)
        if WINDOWS:  # Wine's console hides the cursor while it draws, and clears what it passes.
            screen = re.sub(rb"\r|\x1b\[(\?25[hl]|K)", b"", screen)
        return screen.decode().replace("\r\n", "\n")
