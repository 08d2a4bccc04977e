"""What every command that writes a file will not harm."""

import os
import shutil
import subprocess

from file_formats import cone, mask, png, png_chunk, read_png
from harness import BIN, SAMPLES, ToolTest, environment

SCULPT = "tsbm sculpt a.strokes --size {0}x{0}"


class Outputs(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("a.tsbm", mask(16, cone(16)))
        self.write("a.strokes", "cell 1m\nbrush half-side=9m amount=900\ndab 9m,9m\n")
        shutil.copy(SAMPLES / "streaming.csv", self.dir / "b.csv")
        shutil.copy(SAMPLES / "streaming.csv", self.dir / "a.csv")
        for peak, name in enumerate("abc", 200):
            self.write(f"{name}.png", png(16, 16, cone(16, peak)))

    def sh(self, line, status=0):
        return self.call("bash", "-c", line, status=status)

    def test_a_wildcard_after_the_flag_costs_no_file(self):
        for kind in ("pgm", "exr", "r16", "png"):
            self.sh(f"for n in x y; do tsbm decode a.tsbm -o $n.{kind}; done")
        self.write("b.tsbm", mask(1, [9]))
        dab = "tsbm dab --half-side 8m --cell 1m -o"
        before = {name: self.read(name) for name in self.files()}
        for line in ("tsbm show -o *.png", "tsbm show -o [xy].png", "tsbm diff -o [abc].png",
                     f"{dab} [ab].png", f"{dab} [xy].png", f"{dab} *.pgm", f"{dab} *.exr",
                     f"{dab} *.r16", "tsbm encode -o *.tsbm", "tsbm show a.tsbm -o a.png",
                     SCULPT.format(8) + " -o new.r16 --preview a*.png",
                     SCULPT.format(8) + " -o a*.png", "mipfield replay --svg *.csv"):
            self.assertIn("--force", self.sh(line, status=4).err)
            self.assertEqual({name: self.read(name) for name in self.files()}, before, line)
        self.sh("tsbm show --force -o *.png && mipfield replay --force --svg *.csv")
        self.assertNotEqual(self.read("a.png"), before["a.png"])
        self.assertTrue(self.read("a.csv").startswith(b"<svg"))

    def test_a_command_replaces_its_own_output_and_a_copy_of_it(self):
        dab = "tsbm dab a.png --half-side {0}m --cell 1m -o"
        cases = [("tsbm show a.png b.png --side {0} -o", "png"), (dab, "png"),
                 ("! tsbm diff a.png b.png --side {0} -o", "png"), (dab, "exr"), (dab, "r16"),
                 (SCULPT + " -o h.r16 --preview", "png"), (SCULPT + " -o", "png"),
                 (SCULPT + " -o", "pgm"), (SCULPT + " -o", "r32"),
                 ("mipfield replay a.csv --page-size {0}K --svg", "svg")]
        for n, (line, kind) in enumerate(cases):
            self.sh(f"{line.format(16)} {n}.{kind}")
            first = self.read(f"{n}.{kind}")
            self.write(f"copy{n}.{kind}", first)
            for name in (f"{n}.{kind}", f"copy{n}.{kind}"):
                self.sh(f"{line.format(32)} {name}")
                self.assertNotEqual(self.read(name), first, line)
        self.sh("tsbm show a.tsbm -o 6.png", status=4)  # Heights, and so another command's.

    def test_a_sheet_without_its_mark_is_as_the_first_release_wrote_it(self):
        sheet = self.tsbm("show", "a.png", "-o", "-").raw
        self.assertEqual(sheet[33:63], png_chunk(b"tEXtSoftware\0tsbm show"))
        self.write("old.png", sheet[:33] + sheet[63:])
        self.tsbm("show", "a.png", "b.png", "-o", "old.png")

    def test_a_dangling_link_is_written_through(self):
        (self.dir / "out").mkdir()
        (self.dir / "out/link.tsbm").symlink_to("next.tsbm")
        (self.dir / "out/next.tsbm").symlink_to("../real.tsbm")
        self.tsbm("encode", "a.png", "-o", "out/link.tsbm")
        self.assertEqual(self.read("real.tsbm"), mask(16, cone(16, 200), 8))
        (self.dir / "link.png").symlink_to("real.png")
        self.tsbm("decode", "a.tsbm", "-o", "link.png")
        self.assertEqual(read_png(self.read("real.png"))[3], cone(16))
        (self.dir / "loop.png").symlink_to("loop.png")
        self.tsbm("show", "a.png", "-o", "loop.png", status=4)

    def test_content_is_synced_before_it_is_named_and_a_folder_shares_the_wait(self):
        def calls(*words):
            subprocess.run(["strace", "-fo", "log", "-e", "fsync,syncfs,linkat,/^rename",
                            BIN / "tsbm", "encode", *words], cwd=self.dir, check=True,
                           env=environment({"ASAN_OPTIONS": "detect_leaks=0"}), capture_output=True)
            lines = [line for line in self.read("log").decode().splitlines() if "(" in line]
            return "".join("s" if "sync" in line.split("(")[0] else "n" for line in lines)

        self.assertRegex(calls("b.png"), "^sn+s$")
        self.assertRegex(calls("b.png", "--invert"), "^sn+s$")
        for n in range(600):
            self.write(f"many/{n}.png", png(1, 1, [9]))
        order = calls("many")
        self.assertRegex(order, "^s.*ns$")
        self.assertLess(order.count("s"), 100)

    def test_a_sheet_of_any_size_is_drawn_or_refused_before_the_work(self):
        def link(numbers):
            for n in numbers:
                os.link(self.write(f"{n // 1000}", mask(1, [9])), self.dir / f"many/{n}.tsbm")

        (self.dir / "many").mkdir()
        link(range(5400))  # At the usual size, these would be too wide.
        self.assertIn("5400 masks", self.tsbm("show", "many", "--mips", "-o", "sheet.png").out)
        link(range(5400, 14977))
        self.write("many/0.tsbm", "never read")
        self.assertRegex(self.tsbm("show", "many", "--mips", "-o", "sheet.png", status=3).err,
                         r"\Atsbm: a sheet holds at most 14976 masks.*\n\Z")
