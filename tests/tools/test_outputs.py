"""What every command that writes a file will not harm."""

import os
import re
import shutil
import subprocess

from file_formats import cone, mask, png, png_chunk, read_png
from harness import (BIN, NULL_DEVICE, SAMPLES, WINDOWS, ToolTest, environment, needs_links,
                     posix_only)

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

    def test_a_command_replaces_its_own_output_and_a_copy_that_has_its_mark(self):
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
            self.sh(f"{line.format(32)} {n}.{kind}")
            self.assertNotEqual(self.read(f"{n}.{kind}"), first, line)
            self.sh(f"{line.format(32)} copy{n}.{kind}", status=0 if kind == "png" else 4)
            self.assertEqual(self.read(f"copy{n}.{kind}") == first, kind != "png", line)
        self.sh("tsbm show a.tsbm -o 6.png", status=4)  # Heights, and so another command's.

    def test_a_file_that_is_not_ours_or_was_changed_needs_force(self):
        cases = [(SCULPT + " -o", kind) for kind in ("r16", "raw", "r32", "tif", "png")] + [
            ("tsbm decode a.png --side {0} -o", "pgm"), ("tsbm encode a.png --side {0} -o", "tsbm"),
            ("tsbm pack a.png --side {0} -o", "tsbmpack"),
            ("tsbm dab a.png --half-side {0}m --cell 1m -o", "r16")]
        for n, (line, kind) in enumerate(cases):
            name = f"out{n}.{kind}"
            self.write(name, "theirs")
            self.assertIn("--force", self.sh(f"{line.format(16)} {name}", status=4).err)
            self.assertEqual(self.read(name), b"theirs")
            self.sh(f"{line.format(16)} {name} --force")
            ours, times = self.read(name), (self.dir / name).stat()
            edited = self.write(name, ours[:-1] + bytes([ours[-1] ^ 1]))
            os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
            self.assertIn("changed", self.sh(f"{line.format(32)} {name}", status=4).err)
            # The same bytes need no ledger, and are listed again.
            self.write(name, ours)
            (self.dir / ".tsbm-outputs").unlink()
            self.sh(f"{line.format(16)} {name} && {line.format(32)} {name}")

    def test_an_editor_that_keeps_the_mark_does_not_make_a_picture_ours(self):
        sheet = self.tsbm("show", "a.png", "-o", "-").raw
        self.assertEqual(sheet[33:63], png_chunk(b"tEXtSoftware\0tsbm show"))
        edited = png(16, 16, cone(16, 99))
        self.write("edited.png", edited[:33] + sheet[33:63] + edited[33:])
        self.tsbm("show", "a.png", "-o", "edited.png", status=4)

    @posix_only("release 1.1")
    def test_the_attribute_of_release_1_1_counts_until_the_file_changes(self):
        path = self.write("h.r16", bytes(32))
        # The time is in nanoseconds from 2174, where libstdc++ starts its clock for files.
        time = path.stat().st_mtime_ns - 6437664000 * 10**9
        try:
            os.setxattr(path, "user.tsbm", f"sculpt 32 {time}".encode())
        except OSError:
            return  # That release could not have set it here either.
        self.sh("cp --preserve=xattr h.r16 later.r16 && touch -d tomorrow later.r16")
        self.sh(SCULPT.format(8) + " -o later.r16", status=4)
        self.sh(SCULPT.format(8) + " -o h.r16")

    def test_an_extension_of_another_format_is_refused(self):
        self.write("m.strokes", "cell 1m\nheights 0m 9m\nbounds 0,0,33x33")
        read = re.findall(r" (\.\w+)", self.tsbm("encode", "--help").out.split("Reads")[1]
                          .split("\n\n")[0].replace("\n", " "))
        self.assertGreater(len(read), 20)
        cases = [("tsbm encode a.png -o", kind) for kind in read + [".PNG", ".tsbmpack"]] + [
            ("tsbm encode a.png b.png -o", ".png"), ("tsbm strokes a.strokes -o", ".png"),
            ("tsbm pack a.png -o", ".strokes"), ("mipfield replay a.csv --svg", ".png"),
            ("tsbm sculpt m.strokes --for unity -o", ".png"),
            ("tsbm sculpt m.strokes --for unreal -o", ".exr"),
            ("tsbm sculpt m.strokes --for terrain3d -o", ".png")]
        before = self.contents()
        advice = {line: self.sh(f"{line} x{kind} --force", status=2).err for line, kind in cases}
        self.assertEqual(self.contents(), before)
        del advice["tsbm encode a.png b.png -o"]
        for line, err in advice.items():
            self.sh(f"{line} x" + re.search(r"end its name in (\.\w+)", err)[1])

    @posix_only("group or mode")
    def test_a_replaced_file_keeps_its_group_and_mode(self):
        self.sh(SCULPT.format(8) + " -o h.r16")
        path = self.dir / "h.r16"
        group = 4321 if os.geteuid() == 0 else max(os.getgroups() or [os.getegid()])
        os.chown(path, -1, group)
        path.chmod(0o660)
        self.sh(SCULPT.format(9) + " -o h.r16")
        after = path.stat()
        self.assertEqual((after.st_size, after.st_gid, after.st_mode & 0o777), (162, group, 0o660))

    @needs_links
    def test_two_outputs_that_are_one_file_are_refused(self):
        (self.dir / "link.png").symlink_to("h.png")
        self.assertIn("two outputs", self.sh(SCULPT.format(8) + " -o h.png --preview link.png",
                                             status=2).err)
        (self.dir / "b.tsbm").symlink_to("c.tsbm")
        self.assertIn("would also become", self.sh("tsbm encode b.png c.png", status=3).err)
        self.assertFalse((self.dir / "h.png").exists() or (self.dir / "c.tsbm").exists())

    def test_streams_leave_no_ledger_and_a_full_one_stops_the_run(self):
        before = self.contents()
        self.assertTrue(self.sh(SCULPT.format(8) + f" -o - --preview {NULL_DEVICE}").raw)
        self.sh(f"tsbm encode a.png -o {NULL_DEVICE} && tsbm pack a.png -o {NULL_DEVICE}")
        broken = "//./pipe/absent" if WINDOWS else "/dev/full"
        self.sh(SCULPT.format(8) + f" -o {broken} --preview p.png", status=4)
        self.assertEqual(self.contents(), before)

    def test_a_pack_with_a_bad_input_leaves_the_good_pack(self):
        self.sh("mkdir in && cp [ab].png in && tsbm pack in -o p.tsbmpack && cp c.png in")
        good = self.read("p.tsbmpack")
        self.write("in/bad.png", "no picture")
        self.assertIn("not written", self.sh("tsbm pack in -o p.tsbmpack", status=3).err)
        self.assertEqual(self.read("p.tsbmpack"), good)
        self.sh("tsbm encode in -o rest/; tsbm pack rest -o rest.tsbmpack")
        self.sh("rm in/bad.png && tsbm pack in -o p.tsbmpack && cmp p.tsbmpack rest.tsbmpack")

    @needs_links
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
            subprocess.run(["strace", "-fo", "log", "-e", "fsync,syncfs,/^rename",
                            BIN / "tsbm", "encode", *words], cwd=self.dir, check=True,
                           env=environment({"ASAN_OPTIONS": "detect_leaks=0"}), capture_output=True)
            lines = [line for line in self.read("log").decode().splitlines() if "(" in line]
            return "".join("s" if "sync" in line.split("(")[0] else "n" for line in lines)

        if WINDOWS:  # Wine renames in a process of its own, which strace does not see.
            return self.assertEqual([calls("b.png"), calls("b.png", "-o", "new/deeper/")],
                                    ["sss", "sssss"])
        self.assertRegex(calls("b.png"), "^ssnns$")  # The mask and the ledger.
        self.assertRegex(calls("b.png", "--invert"), "^ssnns$")
        self.assertRegex(calls("b.png", "-o", "new/deeper/"), "^ssnnsss$")  # And each folder.
        for n in range(600):
            self.write(f"many/{n}.png", png(1, 1, [9]))
        self.assertRegex(calls("many"), "^sn{601}s$")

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
