"""A run that is interrupted, raced or starved leaves the old set of outputs or the new one.

strace delivers a signal or an error at each of the run's system calls on files in turn, so no
moment is left to chance.
"""

import fcntl
import itertools
import os
import re
import resource
import shutil
import signal
import subprocess

from file_formats import cone, png
from harness import BIN, WINDOWS, ToolTest, environment, posix_only

STROKES = "cell 1m\nheights 0m 99m\nbounds 0,0,{}\nbase {}m\n"
# From the first to the second of each pair, files are replaced, added and removed, in many folders.
SCULPT = [f"sculpt {name}.strokes -j 1 --tiles 3 -o out/{{y}}/{{x}}.r16" for name in ("old", "new")]
ENCODE = [f"encode art -j 1 -o out/ --side {side}" for side in (4, 8)]
CALLS = ["write", "/^mkdir", "flock", "/^(fsync|syncfs)", "/^link", "/^rename"]


class Together(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("old.strokes", STROKES.format("5x3", 10))
        self.write("new.strokes", STROKES.format("3x5", 20))
        for name in "a", "gone/b":
            self.write(f"art/{name}.png", png(8, 8, cone(8, 255)))

    def sets(self, first, second):
        """The outputs of the first command, which are also kept in `saved`, and then the second."""
        for folder in "out", "saved":
            shutil.rmtree(self.dir / folder, ignore_errors=True)
        self.tsbm(*first.split())
        old = self.contents("out")
        shutil.copytree(self.dir / "out", self.dir / "saved")
        if first.startswith("encode"):
            os.rename(self.dir / "art/gone", self.dir / "art/come")
        self.tsbm(*second.split())
        return old, self.contents("out")

    def restore(self):
        shutil.rmtree(self.dir / "out")
        shutil.copytree(self.dir / "saved", self.dir / "out")

    def faults(self, line, fault, calls):
        """Runs from the old set with the fault at each such call in turn, and yields the status."""
        for call in calls:
            for nth in itertools.count(1):
                self.restore()
                status = subprocess.run(
                    ["strace", "-y", "-o", "log", "-e", f"trace={call}", "-e",
                     f"inject={call}:{fault}:when={nth}", BIN / "tsbm", *line.split()],
                    cwd=self.dir, env=environment({"ASAN_OPTIONS": "detect_leaks=0"}),
                    capture_output=True, timeout=60,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)).returncode
                if self.read("log").count(b"(") < nth or status == 0 and "error" not in fault:
                    self.assertGreater(nth, 1, call)
                    break
                # UBSan probes memory by writing it to a pipe of its own.
                if not re.search(rb"write\((?![12]<)\d+<pipe.*INJECTED", self.read("log")):
                    yield status

    @posix_only("strace; test_windows.py stops its runs by hand")
    def test_an_interrupted_run(self):
        for pair, name in (SCULPT, "SIGINT"), (ENCODE, "SIGTERM"):
            old, new = self.sets(*pair)
            found = []
            for status in self.faults(pair[1], f"signal={name}", CALLS):
                self.assertEqual(status, -getattr(signal, name))
                self.assertIn(self.contents("out"), (old, new))
                found.append(self.contents("out") == new)
            self.assertEqual(set(found), {False, True})

    @posix_only("strace; test_windows.py stops its runs by hand")
    def test_a_run_whose_disk_fails(self):
        def outputs(files):
            return {name: data for name, data in files.items() if data and "-outputs" not in name}

        for pair in SCULPT, ENCODE:
            old, new = self.sets(*pair)
            rolled_back = 0
            for status in self.faults(pair[1], "error=ENOSPC", CALLS):
                if self.contents("out") == old:
                    self.assertEqual(status, 4)
                    rolled_back += 1
                else:
                    self.assertEqual(outputs(self.contents("out")), outputs(new))
            self.assertGreater(rolled_back, 10)

    def test_a_run_that_is_short_of_room_or_of_files(self):
        old, new = self.sets(*SCULPT)
        shortages = {resource.RLIMIT_FSIZE: (0, 20, 50, 4096)}
        if not WINDOWS:  # It has no limit on open files.
            shortages[resource.RLIMIT_NOFILE] = (*range(6, 17), 64)
        for kind, limits in shortages.items():
            statuses = set()
            for limit in limits:
                self.restore()
                status = subprocess.run(
                    [BIN / "tsbm", *SCULPT[1].split()], cwd=self.dir, capture_output=True,
                    env=environment({"ASAN_OPTIONS": "detect_leaks=0"}),
                    preexec_fn=lambda: resource.setrlimit(kind, (limit, limit))).returncode
                self.assertEqual(self.contents("out"), old if status else new, limit)
                statuses.add(status)
            self.assertLessEqual({0, 4}, statuses)

    @posix_only("strace; test_windows.py stops its runs by hand")
    def test_the_run_after_a_killed_one_recovers_with_no_flag(self):
        def without_empty_folders(files):
            return {name: data for name, data in files.items() if data or "swap" in name}

        old, new = self.sets(*SCULPT)
        mixed = 0
        for line, expected in zip(SCULPT, (old, new)):
            for _ in self.faults(SCULPT[1], "signal=SIGKILL", ["/^link", "/^rename", "/^unlink"]):
                mixed += self.contents("out") not in (old, new)
                self.tsbm(*line.split())
                self.assertEqual(*map(without_empty_folders, (self.contents("out"), expected)))
        self.assertGreater(mixed, 4)

    def test_runs_that_race(self):
        old, new = self.sets(*SCULPT)
        # Slow renames make the runs meet in the middle of a swap.
        slowly = ["strace", "-y", "-o", "/dev/null", "-e", "inject=/^rename:delay_exit=9000"]
        for attempt in range(6):
            if attempt % 2:
                shutil.rmtree(self.dir / "out")
            runs = [subprocess.Popen([*slowly, BIN / "tsbm", *line.split()], cwd=self.dir,
                                     env=environment({"ASAN_OPTIONS": "detect_leaks=0"}),
                                     stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
                    for line in SCULPT * 2]
            errors = [run.communicate()[1] for run in runs]
            self.assertEqual([run.returncode for run in runs], [0] * 4, errors)
            self.assertIn(self.contents("out"), (old, new))

    @posix_only("flock; test_windows.py has one run wait for another")
    def test_a_run_that_waits_for_the_lock_can_be_stopped(self):
        old, _ = self.sets(*SCULPT)
        self.restore()
        folder = os.open(self.dir / "out", os.O_RDONLY)
        self.addCleanup(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)
        self.call("timeout", "0.5", BIN / "tsbm", *SCULPT[1].split(), status=124)
        self.assertEqual(self.contents("out"), old)

    def test_parallel_encodes_into_one_folder_are_all_listed(self):
        for n in range(24):
            self.write(f"many/{n}.png", png(8, 8, cone(8, 255 - n)))
        self.call("bash", "-c", "ls many/* | xargs -P 12 -I @ tsbm encode @ -o out/")
        self.tsbm("encode", "many", "-o", "alone/")
        self.assertEqual(self.contents("out"), self.contents("alone"))
