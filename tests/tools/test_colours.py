"""FILE#RRGGBB and FILE#red, and stroke files that name other files."""

import random
import re

from file_formats import mask_samples
from harness import ToolTest
from painted_maps import NEARLY_RED, ORANGE, RED, WHITE, YELLOW, colour_png, island, painted
from second_colour import shares_of


class Colours(ToolTest):
    def shares(self, path, *flags):
        return list(mask_samples(self.tsbm("encode", path, "-o", "-", *flags).raw))

    def check(self, rows, part, cover, within=2, strays=0, **how):
        self.write("map.png", colour_png(rows, **how))
        errors = [abs(a - b) for a, b in zip(self.shares(f"map.png#{part}"), cover, strict=True)]
        self.assertLessEqual(sum(error > within for error in errors), strays, max(errors))

    def test_each_colour_gets_its_true_coverage(self):
        # Three colours meet in a few pixels. Orange is also the blend of red and yellow.
        for colour, strays in (RED, 0), (ORANGE, 0), (NEARLY_RED, 2), (YELLOW, 4), (WHITE, 4):
            with self.subTest(colour):
                rows, cover = painted(island, colour)
                self.check(rows, bytes(colour).hex(), cover, strays=strays)

    def test_the_hash_is_frozen_at_any_depth_and_by_any_spelling(self):
        rows, _ = painted(island, RED)
        self.write("8.png", colour_png(rows))
        self.write("16.png", colour_png(rows, 16))
        self.write("palette.png", colour_png(rows, palette=sorted({p for r in rows for p in r})))
        self.write("filed.png", colour_png(rows))
        self.write("filed.png.tsbm-options", "--colour ff0000")
        for words in (["8.png#ff0000"], ["16.png#FF0000", "--channel", "blue"], ["filed.png"],
                      ["palette.png#ff0000"], ["8.png", "--colour", "#ff0000"]):
            self.assertEqual(self.tsbm("hash", *words).out[:16], "90558932ac2f0571", words)
        piped = self.tsbm("hash", "--", "-#ff0000", stdin=self.read("8.png"))
        self.assertEqual(piped.out[:16], "90558932ac2f0571")

    def test_noise(self):
        rows, cover = painted(lambda x, y: island(x, min(y, 44)), RED)
        chance = random.Random(1).random
        rows = [[tuple(min(max(v + int(15 * chance()) - 7, 0), 255) for v in pixel)
                 for pixel in row] for row in rows]
        self.check(rows, "ff0000", cover, within=20, strays=6)
        self.assertEqual(self.tsbm("hash", "map.png#ff0000").out[:16], "580fdc7c9608eb24")

    def test_the_manual_is_exact(self):
        chance = random.Random(2)
        clean, _ = painted(lambda x, y: (0, 0, 0) if 28 < x + y / 3 < 30 else island(2 * x, 2 * y),
                           RED, 32, 32)
        for noise in 0, 6, 14:
            rows = [[(*(min(max(v + chance.randint(-noise, noise), 0), 255) for v in pixel),
                      chance.choice([0, 99] + [255] * 20)) for pixel in row] for row in clean]
            for colour in RED, WHITE, YELLOW:
                self.check(rows, bytes(colour).hex(), shares_of(rows, colour), within=0)

    def test_gray_levels_one_apart_and_thin_lines(self):
        rows = [[(9 if x == 20 else 1 + y // 8,) for x in range(32)] for y in range(32)]
        for level in 2, 9:
            self.check(rows, f"{level:02x}" * 3, [255 * (p == (level,)) for r in rows for p in r])

    def test_the_edges_of_thin_lines_and_outlines_are_not_taken_for_the_colour(self):
        def paint(x, y):
            radius = ((x - 20) ** 2 + (y - 20) ** 2) ** 0.5
            if radius < 14:
                return ORANGE if radius < 12 else (0, 0, 0)
            return RED if abs(y - 55 + x / 5) < 1.5 else YELLOW

        for colour in ORANGE, RED:
            rows, cover = painted(paint, colour)
            self.check(rows, bytes(colour).hex(), cover, within=64)

    def test_alpha_scales_and_hides(self):
        rows = [[(*RED, 17 * x) if y < 8 else (0, 0, 255, 0) for x in range(16)] for y in range(16)]
        self.check(rows, "ff0000", [pixel[3] for row in rows for pixel in row], within=0)
        self.assertIn("are #ff0000\n", self.tsbm("hash", "map.png#0000ff", status=3).err)

    def test_a_colour_that_is_only_an_edge_is_refused(self):
        rows = [[RED] * 9 + [ORANGE] + [YELLOW] * 6] * 16
        self.write("map.png", colour_png(rows))
        self.assertIn("no part of the picture is #ff8000; its commonest colours are #ff0000, #ffff",
                      self.tsbm("info", "map.png#ff8000", status=3).err)
        self.assertIn("RRGGBB", self.tsbm("info", "map.png#ff00", status=3).err)

    def test_channels_names_and_other_commands(self):
        self.write("art/map.png", colour_png([[(1, 2, 3, 4)] * 4] * 4))
        parts = ["red", "green", "blue", "alpha", "010203"]
        self.tsbm("encode", *(f"art/map.png#{part}" for part in parts))
        self.tsbm("encode", "art")  # It must not take them for the masks of lost pictures.
        self.assertEqual([mask_samples(self.read(f"art/map-{part}.tsbm"))[0] for part in parts],
                         [1, 2, 3, 4, 4])
        self.tsbm("diff", "--native", "art/map.png#alpha", "art/map.png#010203")
        self.tsbm("diff", "--native", "art/map.png#red", "art/map.png#blue", status=1)
        self.write("a.strokes", "cell 1m")
        for part, value in ("blue", 3), ("010203", 4):
            self.tsbm("sculpt", "a.strokes", "--heightmap", f"art/map.png#{part}", "-o", "a.r16")
            self.assertEqual(self.read("a.r16")[:2], bytes([value, value]))


class Files(ToolTest):
    HEAD = "cell 1m\nbounds 0,0,64x32\n"

    def sculpt(self, *words, **how):
        return self.tsbm("sculpt", *words, "-o", "out.r16", "--json", **how)

    def test_an_area_stretches_its_picture_and_a_log_finds_it_again(self):
        rows = [[RED if 8 < x < 20 and 4 < y < 12 else WHITE for x in range(32)] for y in range(16)]
        self.write("art/it's.png", colour_png(rows))
        for part in "", "#green", "#ffffff":
            self.write("art/a.strokes", f"brush mask=it's.png{part} amount=1000\narea all\n")
            if not part:
                self.write("art/it's.png.tsbm-options", "--channel blue")
            self.write("a.strokes", self.HEAD + "include art/a.strokes")
            made = self.sculpt("a.strokes")
            self.assertNotIn("inverted", made.err)
            heights = memoryview(self.read("out.r16")).cast("H")
            self.assertEqual([heights[64 * row + 28] for row in (1, 16, 30)], [1000, 0, 1000])
            if part == "#green":
                continue
            note = self.tsbm("strokes", "a.strokes", "-o", "a.edits").err
            if part:
                self.call("sh", "-c", re.search("tsbm encode .*", note)[0])
            again = self.sculpt("a.edits", *(() if part else ("--masks", "art")))
            self.assertEqual(again.json["exact_hash"], made.json["exact_hash"])
            self.assertNotIn("inverted", again.err)

    def test_errors_name_both_files(self):
        self.write("a.strokes", self.HEAD + "include sub/b.strokes\n")
        self.write("sub/empty.strokes", "")
        (self.dir / "sub/link.strokes").symlink_to("b.strokes")
        circle = "is already being read, so the includes go in a circle"
        for line, cause in [("include gone.strokes", "include sub/gone.strokes: .*No such file"),
                            ("include b.strokes", circle), ("include link.strokes", circle),
                            ("include ../sub/b.strokes", circle), ("include ../a.strokes", circle),
                            ("brush amount=1 mask=gone.png half-side=1m\ndab 0,0", "gone.png"),
                            ("nonsense", "a line starts with")]:
            self.write("sub/b.strokes", f"include empty.strokes\n{line}\n")
            for command in "strokes a.strokes", "sculpt a.strokes -o out.r16":
                said = self.call("sh", "-c", f"! tsbm {command}").err
                self.assertRegex(said, f"a.strokes:3: in sub/b.strokes:[23]: .*{cause}")
                self.assertEqual(said.count(" in sub/"), 1, said)

    def test_a_file_may_be_included_twice_and_is_never_overwritten(self):
        self.write("first.strokes", self.HEAD + "brush half-side=9m amount=5\ndab 9m,9m\n")
        self.tsbm("strokes", "first.strokes", "-o", "ours.strokes")
        self.write("dab.strokes", "dab 20m,9m\n")
        self.write("b.strokes", "include dab.strokes\n")
        self.write("a.strokes", "include ours.strokes\ninclude b.strokes\ninclude dab.strokes\n")
        self.assertEqual(self.tsbm("strokes", "a.strokes", "--json").json["edits"], 3)
        self.sculpt("a.strokes")
        self.write("out.r16", "")
        self.write("c.strokes", self.HEAD + "include out.r16")
        before = self.contents()
        for command in "strokes a.strokes -o ours.strokes", "sculpt c.strokes -o out.r16":
            self.assertIn("input", self.call("sh", "-c", f"! tsbm {command}").err)
        self.assertEqual(self.contents(), before)
