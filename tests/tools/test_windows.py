"""The Windows zip, and what only Windows asks of the commands."""

import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from file_formats import cone, mask, png
from harness import BIN, INTERRUPTED, WINDOWS, ToolTest, environment

CONE = png(16, 16, cone(16, 255))
CONE_MASK = mask(16, cone(16, 255), 8)
STROKES = "cell 1m\nheights 0m 99m\nbounds 0,0,{}\nbase {}m\n"
# From the first to the second, files are replaced, added and removed, in many folders.
OLD, NEW = (f"sculpt {name}.strokes --tiles 3 -o out\\{{y}}\\{{x}}.r16".split()
            for name in ("old", "new"))


def setUpModule():
    if not WINDOWS:
        raise unittest.SkipTest("`tools/run proof windows` runs these")


class Zip(ToolTest):
    def test_it_needs_only_what_windows_has(self):
        for name in "tsbm.exe", "mipfield.exe", "tsbm.dll":
            listed = self.call("x86_64-w64-mingw32-objdump", "-p", BIN / name).out.lower()
            needed = set(re.findall(r"dll name: (\S+)\.dll", listed))
            self.assertIn("kernel32", needed)
            self.assertLessEqual(needed, {"advapi32", "kernel32", "msvcrt", "shell32", "shlwapi",
                                          "user32", "ws2_32"})
        for name in "LICENSE", "notices/tiff.txt", "notices/openexr.txt":
            self.assertIn("Copyright", (BIN / name).read_text())

    def test_its_library_sculpts_its_sample_as_its_command_does(self):
        shutil.copytree(BIN / "samples", self.dir, dirs_exist_ok=True)
        shutil.copy(BIN / "tsbm.dll", self.dir)
        self.call("x86_64-w64-mingw32-gcc-posix", f"-I{BIN}/include", "c/sculpt.c", "tsbm.dll",
                  "-o", "sculpt.exe")
        self.tsbm("pack", "masks", "-o", "masks.tsbmpack")
        made = self.call("wine", "sculpt.exe", "islet.strokes", "masks.tsbmpack", 769, 513)
        report = self.tsbm(*"sculpt islet.strokes --size 769x513 -o i.r16 --json".split()).json
        self.assertEqual(made.out.strip(), report["exact_hash"])

    def test_it_says_what_it_lacks(self):
        self.assertRegex(self.tsbm("--version").out, r"\Atsbm [\d.]+\n.*GDAL.*JBIG")
        for words in "ground a.tif --cell 1m -o b.tif", "shapes a.gpx --on b.tif -o c.strokes":
            self.assertRegex(self.tsbm(*words.split(), status=3).err, "GDAL.*Windows.*WSL")
        self.write("m.strokes", STROKES.format("9x9", 5))
        self.tsbm("sculpt", "m.strokes", "-o", "a.tif")
        compression = rb"(?s)(\x03\x01\x03\x00\x01\x00\x00\x00).."
        self.write("a.tif", re.sub(compression, b"\\1\x65\x87", self.read("a.tif"), 1))
        self.assertIn("JBIG", self.tsbm("hash", "a.tif", status=3).err)


class Names(ToolTest):
    def test_backslashes(self):
        for name in "a", "b/c", "b0":
            self.write(f"art/{name}.png", CONE)
        lines = self.tsbm("encode", ".\\art\\", "-o", "out\\new\\", "--json").lines
        self.assertEqual([line["output"] for line in lines],
                         [f"out/new/{name}.tsbm" for name in ("a", "b/c", "b0")])
        self.tsbm("encode", "art\\a.png", "-o", "one\\")
        self.assertEqual(self.read("one/a.tsbm"), CONE_MASK)
        self.tsbm("pack", "art\\", "-o", "out\\p.tsbmpack")
        self.assertIn(b"b/c", self.read("out/p.tsbmpack"))
        os.remove(self.dir / "art/b/c.png")
        self.tsbm("encode", "Z:" + str(self.dir / "art").replace("/", "\\"), "-o", "out/new")
        self.assertFalse((self.dir / "out/new/b").exists())

    def test_a_network_share_and_another_drive(self):
        devices = Path(os.environ["WINEPREFIX"]) / "dosdevices"
        (devices / "unc/studio").mkdir(parents=True, exist_ok=True)
        for name in "unc/studio/maps", "q:":
            (self.dir / name).mkdir(parents=True)
            (devices / name).symlink_to(self.dir / name)
            self.addCleanup((devices / name).unlink)
        self.write("m.strokes", STROKES.format("65x65", 5))
        for root, folder in ("\\\\studio\\maps", "unc/studio/maps"), ("Q:", "q:"):
            self.write("art/a.png", CONE)
            self.write("art/b.png", CONE)
            self.tsbm("encode", "art", "-o", f"{root}\\new\\masks\\")
            os.remove(self.dir / "art/b.png")
            self.tsbm("encode", "art", "-o", f"{root}\\new\\masks\\")
            self.assertEqual(sorted(self.contents(f"{folder}/new/masks")),
                             [".tsbm-outputs", "a.tsbm"])
            self.write(f"{folder}/new/.tsbm-options", "--side 4")
            self.write(f"{folder}/new/c.png", CONE)
            self.assertEqual(self.tsbm("info", f"{root}\\new\\*.png", "--json").json["side"], 4)
            self.tsbm(*"sculpt m.strokes --for unity --tiles 33 -o".split(), f"{root}\\t.raw")
            self.assertEqual(len(list((self.dir / folder).glob("t*.raw"))), 4)

    def test_unicode(self):
        name = "Höhe/山 🏔 Ελλάς"
        self.write(f"{name}.png", CONE)
        self.write(f"{name}.png.tsbm-options", "--side 8")
        for operand in f"{name}.png", "Höhe", "Höhe/山*.png":
            report = self.tsbm("encode", operand, "--json").json
            self.assertEqual((report["output"], report["side"]), (f"{name}.tsbm", 8))
        self.assertIn(f"{name}.tsbm", self.tsbm("hash", f"{name}.tsbm").out)
        self.write("Höhe/карта.strokes", STROKES.format("9x9", 5)
                   + 'brush mask="山 🏔 Ελλάς.tsbm" half-side=4m amount=9m\ndab 4m,4m')
        for size in 9, 5:
            self.tsbm("sculpt", "Höhe\\карта.strokes", "--region", f"0,0,{size}x9", "-o", "地.r16")
            self.assertEqual(len(self.read("地.r16")), 18 * size)
        self.assertIn("Ελλάς", self.on_terminal(BIN / "tsbm", "hash", f"{name}.tsbm"))

    def test_wildcards(self):
        def matched(*patterns):
            return [line["path"] for line in self.tsbm("hash", *patterns, "--json").lines]

        for name in "b.png", "a.PNG", "ab.png", ".hidden.png", "x/c.png", "y/c.png", "z/d.png":
            self.write(name, CONE)
        self.assertEqual(matched("*.png"), ["a.PNG", "ab.png", "b.png"])
        self.assertEqual(matched("?.png", "z\\*"), ["a.PNG", "b.png", "z\\d.png"])
        self.assertEqual(matched("*/c.png"), ["x/c.png", "y/c.png"])
        self.tsbm("encode", "x\\*.png", "-o", "out\\")
        self.assertEqual(matched("out/*"), ["out/c.tsbm"])  # And not the ledger.
        self.assertIn("*.tga: cannot read: No such file", self.tsbm("hash", "*.tga", status=4).err)
        before = self.contents()
        self.tsbm("show", "b.png", "-o", "*.png", "--force", status=4)
        self.assertEqual(self.contents(), before)

    def test_names_that_differ_in_case_are_one_file(self):
        self.write("m.strokes", STROKES.format("9x9", 5))
        failed = self.tsbm(*"sculpt m.strokes -o hö.png --preview HÖ.png".split(), status=2)
        self.assertIn("two outputs", failed.err)
        self.tsbm(*"sculpt m.strokes --tiles 5 -o t\\{x}_{y}.r16".split())
        self.tsbm(*"sculpt m.strokes --tiles 9 -o T\\{x}_{y}.R16".split())
        self.assertEqual(self.files(), ["m.strokes", "t/0_0.r16"])
        os.rename(self.dir / "t/0_0.r16", self.dir / "t/0_0.R16")
        self.tsbm(*"sculpt m.strokes --tiles 9 -o t\\{x}_{y}.r16".split())
        self.assertEqual(self.files(), ["m.strokes", "t/0_0.R16"])
        self.write("a.png", CONE)
        self.assertIn("also an input", self.tsbm("show", "a.png", "-o", "A.PNG", status=4).err)

    def test_a_ledger_from_elsewhere_cannot_name_a_file_outside_its_folder(self):
        self.write("m.strokes", STROKES.format("5x3", 5))
        sculpt = "sculpt m.strokes --tiles 3 -o t/{x}_{y}.r16".split()
        self.tsbm(*sculpt)
        self.write("mine.r16", self.read("t/0_0.r16"))
        ledger = self.read("t/.tsbm-outputs")
        line = ledger.splitlines(True)[1]
        self.write("t/.tsbm-outputs", ledger + line.replace(b"0_0.r16", b"..\\mine.r16")
                   + line.replace(b"0_0.r16", b"latin\xe9.r16"))
        self.tsbm(*sculpt)
        self.assertIn("mine.r16", self.files())


class Pipes(ToolTest):
    def test_line_ends_and_ctrl_z_are_only_bytes(self):
        samples = [10, 13, 26, 13, 10, 0, 255, 10] * 8
        data = mask(8, samples, 8)
        self.assertEqual(self.tsbm("encode", "-", stdin=png(8, 8, samples)).raw, data)
        self.write("a.tsbm", data)
        shutil.copy(BIN / "tsbm.exe", self.dir)
        self.call("wine", "cmd", "/c", "tsbm decode a.tsbm -o - | tsbm encode - > b.tsbm")
        self.assertEqual(self.read("b.tsbm"), data)


class Outputs(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("old.strokes", STROKES.format("25x21", 10))
        self.write("new.strokes", STROKES.format("21x25", 20))
        self.tsbm(*NEW)
        self.new = self.contents("out")
        self.tsbm(*OLD)
        self.old = self.contents("out")

    def start(self, *command, **how):
        run = subprocess.Popen(command, cwd=self.dir, env=environment(), stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL, **how,
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(run.wait)
        self.addCleanup(run.kill)
        return run

    def paused_at(self, pattern):
        """A run from the old set to the new, stopped as soon as such a file is in a swap folder."""
        run = self.start(BIN / "tsbm", *NEW)
        while not any((self.dir / "out/9/.tsbm-swap").glob(pattern)):
            self.assertIsNone(run.poll())
        run.send_signal(signal.SIGSTOP)
        return run

    def test_ctrl_c_leaves_the_old_set_or_waits_for_the_new(self):
        for pattern, expected in ("new*", self.old), ("old*", self.new):
            run = self.paused_at(pattern)
            run.send_signal(signal.SIGINT)
            run.send_signal(signal.SIGCONT)
            self.assertEqual(run.wait(), INTERRUPTED)
            self.assertEqual(self.contents("out"), expected)

    def test_a_run_waits_its_turn_can_be_stopped_and_clears_up_after_a_killed_one(self):
        first = self.paused_at("old*")
        waiting = [self.start(BIN / "tsbm", *OLD) for _ in range(2)]
        time.sleep(3)
        self.assertEqual([run.poll() for run in waiting], [None, None])
        waiting[0].send_signal(signal.SIGINT)
        self.assertEqual(waiting[0].wait(), INTERRUPTED)
        self.assertNotIn(self.contents("out"), (self.old, self.new))
        first.kill()
        self.assertEqual(waiting[1].wait(), 0)
        self.assertEqual(*({name: data for name, data in files.items() if data or "swap" in name}
                           for files in (self.contents("out"), self.old)))

    def test_a_file_that_another_program_holds_open_leaves_the_old_set(self):
        self.write("hold.c", '#include <stdio.h>\nint main() { fopen("out/3/3.r16", "r");'
                             'fopen("held", "w"); getchar(); }')
        self.call("x86_64-w64-mingw32-gcc-posix", "hold.c", "-o", "hold.exe")
        holder = self.start("wine", "hold.exe", stdin=subprocess.PIPE)
        while not (self.dir / "held").exists():
            self.assertIsNone(holder.poll())
        self.assertRegex(self.tsbm(*NEW, status=4).err, r"\Atsbm: out.3.3\.r16: cannot write.*\n\Z")
        self.assertEqual(self.contents("out"), self.old)
        holder.communicate(b"\n")
        self.tsbm(*NEW)
        self.assertEqual(self.contents("out"), self.new)

    def test_a_read_only_file_stays_and_the_ledger_is_hidden(self):
        self.call("wine", "attrib", "+r", "out\\0\\0.r16")
        self.tsbm(*NEW, "--force", status=4)
        self.assertEqual(self.contents("out"), self.old)
        self.assertRegex(self.call("wine", "attrib", "out\\0\\.tsbm-outputs").out, r"^[A ]*H ")
