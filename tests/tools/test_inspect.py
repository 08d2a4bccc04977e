"""The commands that read masks: hash, mips, level-for, info, check, diff, decode and show."""

import os
import re
import shutil
import subprocess

from file_formats import cone, mask, png, read_png
from harness import BIN, WINDOWS, ToolTest

QUAD = mask(2, [0, 255, 128, 1], 8)
QUAD_HASH = "36aee7d5c7cfa67e"


class MaskTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("quad.tsbm", QUAD)
        self.write("cone.tsbm", mask(64, cone(64)))


class Hash(MaskTest):
    def test_with_no_path_reads_a_pipe_or_else_this_folder(self):
        self.assertEqual(self.tsbm("hash", stdin=QUAD).out, f"{QUAD_HASH}  -\n")
        self.assertIn("empty", self.tsbm("hash", stdin=b"", status=3).err)
        self.assertEqual([line["path"] for line in self.tsbm("hash", "--json").lines],
                         ["cone.tsbm", "quad.tsbm"])
        for name in self.files():
            os.remove(self.dir / name)
        self.assertIn("give a mask", self.tsbm("hash", status=2).err)

    def test_each_damage_is_named_and_stops_no_other_file(self):
        damaged = {"short-header": QUAD[:5], "bad-magic": b"X" + QUAD[1:],
                   "bad-version": QUAD[:4] + b"\2" + QUAD[5:], "bad-bits": mask(1, [0], 12),
                   "bad-side": mask(3, [0] * 9), "too-few-bytes": QUAD[:-1],
                   "trailing-bytes": QUAD + b"\n"}
        names = [self.write(f"{code}.tsbm", content).name for code, content in damaged.items()]
        lines = self.tsbm("hash", *names, "quad.tsbm", "--json", status=3).lines
        self.assertEqual([line["error"]["code"] for line in lines[:-1]], list(damaged))
        self.assertEqual(lines[-1], {"path": "quad.tsbm", "hash": QUAD_HASH})
        self.tsbm("hash", "absent.tsbm", *names, status=4)

    def test_odd_names_stay_text_and_survive_a_list(self):
        names = ["new\nline", "back\\slash", "\x1b[31mred", " spaces ", "h\u00f6he", "-dash",
                 "[a,b]", os.fsdecode(b"latin\xe9"), "#1", "*", "\u009b", '"quoted"']
        if WINDOWS:  # It has no names with the others.
            names = [" spaces", "h\u00f6he", "-dash", "[a,b]", "#1", "\u009b"]
        for name in names:
            self.write(name, QUAD)
        listing = self.tsbm("hash", "--", *names).out
        self.assertNotRegex(listing, "[\x1b\u009b]")
        self.assertEqual(len(listing.splitlines()), len(names))
        self.write("list", listing)
        checked = self.tsbm("hash", "--check", "list", "--json").lines
        self.assertEqual([line["path"] for line in checked],
                         [name.replace("\udce9", "\\xe9") for name in names])
        self.assertEqual(self.tsbm("hash", "[a,b]", "--json").json["path"], "[a,b]")

    def test_check(self):
        listing = self.tsbm("hash").out
        for text in (("# masks\n\n" + listing).replace("\n", "\r\n").encode("utf-16"),
                     self.call("xxhsum", "-H3", "cone.tsbm", "quad.tsbm").raw):
            self.assertEqual(self.tsbm("hash", "--check", "-", stdin=text).out,
                             "cone.tsbm: OK\nquad.tsbm: OK\n")
        self.write("list", listing)
        self.write("new.tsbm", QUAD)
        self.assertIn("not listed", self.tsbm("hash", "--check", "list", ".", status=1).out)
        self.write("cone.tsbm", QUAD)
        self.assertIn("cone.tsbm: FAILED", self.tsbm("hash", "--check", "list", status=1).out)
        self.write("list", listing + "nonsense\n")
        self.assertIn("list:3: ", self.tsbm("hash", "--check", "list", status=3).err)
        self.tsbm("hash", "--check", "-", stdin="\n", status=3)

    def test_check_takes_the_flags_of_sha256sum(self):
        self.write("a", self.tsbm("hash", "quad.tsbm").out)
        self.write("b", self.tsbm("hash", "cone.tsbm").out)
        self.assertEqual(self.tsbm("hash", "-c", "a", "b").out, "quad.tsbm: OK\ncone.tsbm: OK\n")
        self.assertEqual(self.tsbm("hash", "quad.tsbm", "--check", "a").out, "quad.tsbm: OK\n")
        self.assertEqual(self.tsbm("hash", "-c", stdin=self.read("a")).out, "quad.tsbm: OK\n")
        self.write("cone.tsbm", QUAD)
        self.assertRegex(self.tsbm("hash", "-c", "--quiet", "a", "b", status=1).out,
                         r"\Acone.tsbm: FAILED.*\n\Z")
        silent = self.tsbm("hash", "--check", "--status", "a", "b", status=1)
        self.assertEqual(silent.out + silent.err, "")
        os.remove(self.dir / "cone.tsbm")
        self.tsbm("hash", "-c", "a", "b", status=4)
        self.tsbm("hash", "-c", "a", "b", "--ignore-missing")
        self.assertIn("no file", self.tsbm("hash", "-c", "b", "--ignore-missing", status=1).err)
        self.tsbm("hash", "quad.tsbm", "--quiet", status=2)

    def test_check_finds_a_path_as_windows_spells_it(self):
        self.write("m/h.tsbm", QUAD)
        for words in ([], ["m"]):
            self.tsbm("hash", "--check", "-", *words, stdin=f"{QUAD_HASH}  m\\h.tsbm\r\n")
        if not WINDOWS:
            self.write("m\\h.tsbm", mask(1, [0]))  # A file of that very name wins.
            self.tsbm("hash", "--check", "-", stdin=f"{QUAD_HASH}  m\\h.tsbm", status=1)

    def test_duplicates(self):
        self.write("quad.png", png(2, 2, [0, 255, 128, 1]))
        self.assertEqual(self.tsbm("hash", "--duplicates", ".", "quad.png").out, "")
        self.write("old/quad.tsbm", QUAD)
        (self.dir / "other").symlink_to("old")
        self.assertEqual(self.tsbm("hash", "--duplicates", ".").out,
                         f"{QUAD_HASH}  ./old/quad.tsbm\n{QUAD_HASH}  ./quad.png\n")


class Levels(MaskTest):
    def test_mips(self):
        self.assertEqual(self.tsbm("mips", "quad.tsbm", "--dump", "--json").json["levels"], [
            {"level": 0, "side": 2, "min": 0, "max": 65535, "mean": 24672,
             "samples": [0, 65535, 32896, 257]},
            {"level": 1, "side": 1, "min": 24672, "max": 24672, "mean": 24672, "samples": [24672]}])
        self.assertTrue(self.tsbm("mips", "quad.tsbm", "--dump", "--q16", "--level", "0").out
                        .endswith("     0 65536\n 32897   257\n"))
        marked = self.tsbm("mips", "cone.tsbm", "--half-side", "4m", "--cell", "0.5m").out
        self.assertEqual(re.findall(r"(?m)^ +(\d+) .*<-", marked), ["2"])
        self.tsbm("mips", "quad.tsbm", "--level", "2", status=2)
        self.tsbm("mips", "quad.tsbm", "--cell", "1m", status=2)

    def test_a_terminal_gets_the_levels_that_fit(self):
        screen = self.on_terminal(BIN / "tsbm", "mips", "cone.tsbm", "--dump")
        self.assertEqual(re.findall(r"level (\d),", screen), list("3456"))
        self.assertIn("--level", screen)
        self.assertLessEqual(max(map(len, screen.splitlines())), 80)

    def test_a_closed_pipe_ends_quietly_and_a_full_one_does_not(self):
        command = [BIN / "tsbm", "mips", self.dir / "cone.tsbm", "--dump"]
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as closed, open("/dev/full", "wb") as full:
            ends = [subprocess.run(command, stdout=out, stderr=subprocess.PIPE)
                    for out in (closed, full)]
        self.assertEqual([(end.returncode, bool(end.stderr)) for end in ends],
                         [(0, False), (4, True)])

    def test_level_for(self):
        lines = self.tsbm("level-for", "--side", "256", "--cell", "50cm", "--json",
                          "--half-side", "1,250,8m,8001mm,100m").lines
        self.assertEqual([line["level"] for line in lines], [8, 8, 3, 2, 0])
        self.assertEqual([line["magnified"] for line in lines], [False] * 4 + [True])
        self.assertEqual([line["under_one_cell"] for line in lines], [True] + [False] * 4)
        for served in self.tsbm("level-for", "cone.tsbm", "--cell", "333", "--json").lines:
            ends = f"{served['min_half_side_mm']},{served['max_half_side_mm'] or 10**12}"
            lines = self.tsbm("level-for", "cone.tsbm", "--cell", "333", "--json",
                              "--half-side", ends).lines
            self.assertEqual([line["level"] for line in lines], [served["level"]] * 2)
        self.tsbm("level-for", "--side", "256", "--cell", "0.5", status=2)
        self.tsbm("level-for", "--side", "256", "--cell", "1000000001m", status=3)


class Judging(MaskTest):
    def test_info(self):
        samples = cone(64)
        info = self.tsbm("info", "cone.tsbm", "--json").json
        keys = ("side", "bits", "levels", "min", "max", "mean", "distinct")
        self.assertEqual([info[key] for key in keys],
                         [64, 16, 7, 0, max(samples), sum(samples) / 4096, len(set(samples))])
        self.assertEqual(info["histogram"], [sum(u >> 13 == n for u in samples) for n in range(8)])
        self.assertIn(QUAD_HASH, self.tsbm("info", "quad.tsbm").out)

    def test_check_and_each_fix_that_it_names(self):
        self.assertEqual(self.tsbm("check", "cone.tsbm", "--strict").out, "cone.tsbm: OK\n")
        self.write("rough.png", png(64, 64, [257 * (20 + s) for s in cone(64, 200)], 16))
        self.tsbm("encode", "rough.png")
        for name in ("rough.png", "rough.tsbm"):
            self.assertEqual(self.tsbm("check", name, "--json").json["findings"],
                             ["hard-border", "few-levels"])
        advice = self.tsbm("check", "rough.png", "--strict", status=1).out
        fixes = " ".join(re.findall(r"--\w+ \d+|--allow few-levels", advice)).split()
        self.tsbm("check", "rough.png", "--strict", *fixes)

    def test_diff(self):
        self.write("deep.tsbm", mask(2, [0, 65535, 32896, 257]))
        self.write("near.tsbm", mask(2, [3, 65535, 32890, 257]))
        self.assertIn("same", self.tsbm("diff", "quad.tsbm", "deep.tsbm").out)
        found = self.tsbm("diff", "quad.tsbm", "near.tsbm", "--json", "-o", "d.png", status=1).json
        keys = ("same", "max_difference", "differing", "col", "row")
        self.assertEqual([found[key] for key in keys], [False, 6, 2, 0, 1])
        rgb = read_png(self.read("d.png"))[3]
        self.assertEqual([(r > b) - (r < b) for r, b in zip(rgb[::3], rgb[2::3])], [1, 0, -1, 0])
        self.tsbm("diff", "quad.tsbm", "near.tsbm", "--tolerance", "5", status=1)
        self.tsbm("diff", "quad.tsbm", "near.tsbm", "--tolerance", "6")
        sides = self.tsbm("diff", "quad.tsbm", "cone.tsbm", "--json", status=1).json
        self.assertEqual((sides["same"], sides["differing"]), (False, None))


class Decode(MaskTest):
    def test_every_export_encodes_to_the_same_mask(self):
        self.write("every.tsbm", mask(256, range(65536)))
        for source, extensions, words in (("every", "png pgm exr r16 raw r32", []),
                                          ("quad", "png pgm r8", []),
                                          ("quad", "exr r16", ["--bits", "8"])):
            for extension in extensions.split():
                self.tsbm("decode", f"{source}.tsbm", "-o", f"{source}.{extension}")
                again = self.tsbm("encode", f"{source}.{extension}", "-o", "-", *words).raw
                self.assertEqual(again, self.read(f"{source}.tsbm"), extension)

    def test_another_decoder_reads_the_png(self):
        self.assertEqual(read_png(self.tsbm("decode", "cone.tsbm", "-o", "-").raw),
                         (64, 64, 16, cone(64)))
        self.assertEqual(read_png(self.tsbm("decode", "quad.tsbm", "--level", "1", "-o", "-").raw),
                         (1, 1, 16, [24672]))

    def test_loses_nothing(self):
        self.write("art.png", "original")
        self.tsbm("decode", "quad.tsbm", "-o", "art.png", status=4)
        for output in ("a.r8", "a.jpg"):
            self.tsbm("decode", "cone.tsbm", "-o", output, status=2)
        self.assertEqual(self.read("art.png"), b"original")
        self.tsbm("decode", "quad.tsbm", "-o", "art.png", "--force")
        self.assertEqual(self.files(), ["art.png", "cone.tsbm", "quad.tsbm"])


class Show(MaskTest):
    def test_ascii_has_row_zero_at_the_top(self):
        lines = self.tsbm("show", "quad.tsbm", env={"COLUMNS": "8"}).out.splitlines()
        self.assertEqual(lines[1:], ["    @@@@"] * 2 + ["++++"] * 2)

    def test_a_terminal_gets_colour_that_fits_unless_it_asks_for_none(self):
        for words in ([], ["--shade"], ["--mips"]):
            command = (BIN / "tsbm", "show", "cone.tsbm", *words)
            # Wine's console counts the letters of an escape sequence as columns.
            wide = {"columns": 2000, "env": {"COLUMNS": "80"}} if WINDOWS else {}
            screen = self.on_terminal(*command, **wide)
            self.assertIn("\u2580", screen)
            lines = re.sub("\x1b[^m]*m", "", screen).splitlines()
            self.assertTrue(len(lines) < 24 and max(map(len, lines)) <= 80)
            self.assertRegex(self.on_terminal(*command, env={"NO_COLOR": "1"}), r"\A[ -~\n]+\Z")

    def test_a_contact_sheet_has_each_picture_and_its_own_label(self):
        def sheet(*words, status=0):
            self.tsbm("show", *words, "-o", "sheet.png", status=status)
            return self.read("sheet.png")

        odd = "\u00e9" if WINDOWS else "\u00e9\n"
        names = [shutil.copy(self.dir / "quad.tsbm", self.dir / f"{n}{odd}{'long' * 30}")
                 for n in "ab"]
        pixels = read_png(sheet(*names, "absent", status=4))[3]
        self.assertEqual(pixels.count(128), 2 * 128 * 128)
        self.assertNotEqual(sheet(names[0]), sheet(names[1]))
        self.assertEqual(sheet(*names, "--mips", "-j", "1"), sheet(*names, "--mips", "-j", "2"))
        self.tsbm("show", "sheet.png", "-o", "sheet.png", status=4)
