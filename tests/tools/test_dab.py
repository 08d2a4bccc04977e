import random
import re
import struct

from harness import ROOT, SAMPLES, ToolTest
from second_brush import Brush

WHITE = b"TSBM\x01\x08\x01\x00\xff"


def noise(rng, side):
    return [[rng.choice([0, 65535, rng.randrange(65536)]) for _ in range(side)]
            for _ in range(side)]


def mask_bytes(rows):
    flat = [u for row in rows for u in row]
    return b"TSBM\x01\x10" + struct.pack(f"<H{len(flat)}H", len(rows), *flat)


def any_brush(rng, cell, most_cells):
    return Brush(noise(rng, 2**rng.randrange(7)), cell, rng.randint(1, most_cells * cell),
                 rng.choice([90, 45, round(rng.uniform(-720, 720), 3)]), rng.random() < 0.5,
                 rng.choice(["none", "linear", "smooth"]),
                 rng.choice([0, 1, 0.9999999, 0.9999997, 0.999, rng.random(), rng.random()]))


class Dab(ToolTest):
    def dab(self, *words, mask=WHITE, **how):
        self.write("m.tsbm", mask)
        return self.tsbm("dab", "m.tsbm", *words, **how)

    def test_the_manual_is_enough_for_a_second_implementation(self):
        rng = random.Random(1)
        for _ in range(80):
            brush = any_brush(rng, rng.randint(1, 5 * 10**rng.randrange(11)), 20)
            centre = rng.randint(-10**12, 10**12), rng.randint(-10**12, 10**12)
            words = ["--half-side", brush.half, "--cell", brush.cell, "--angle", brush.degrees,
                     "--at", "%d,%d" % centre, "--falloff", brush.falloff, "--hardness",
                     brush.hardness, "--json", *["--mirror"] * brush.mirror]
            simd = {"TSBM_SIMD": rng.choice(["off", ""])}
            got = self.dab(*words, mask=mask_bytes(brush.mask), env=simd).json
            cols = range(got["col0"], got["col0"] + got["cols"])
            rows = range(got["row0"], got["row0"] + got["rows"])
            expected = [brush.weight(centre, col, row) for row in rows for col in cols]
            self.assertTrue(got["weights"] == expected, words)
            self.assertEqual(len(brush.mask) >> got["level"], len(brush.u))
            for beyond in cols.start - 1, cols.stop:
                self.assertFalse(any(brush.weight(centre, beyond, row) for row in rows))

    def test_the_example_in_the_manual(self):
        example = (ROOT / "man" / "tsbm-dab.5.scd").read_text().split("```")[-2]
        got = self.dab("--half-side", "2.5m", "--cell", "1m", "--at", "100,0", "--angle", 30,
                       "--json", mask=bytes.fromhex("5453424d0108020000ff8001")).json
        self.assertEqual(got["weights"], [int(word) for word in example.split()])

    def test_a_saved_dab_holds_the_weights_as_a_mask_would(self):
        words = ["--half-side", "70", "--cell", "1", "--falloff", "linear", "--hardness", "0%"]
        got = self.dab(*words, "-o", "d.r16", "--json").json
        samples = struct.unpack(f"<{141 * 141}H", self.read("d.r16"))
        self.assertEqual([u + (u >> 15) for u in samples],
                         [32769 if w == 32768 else w for w in got["weights"]])
        self.dab(*words, "-o", "d.png")
        self.assertEqual(self.dab(*words, "-o", "-").raw, self.read("d.png"))

    def test_the_preview_fits_the_terminal(self):
        lines = self.tsbm("dab", SAMPLES / "image.png", "--half-side", "90m", "--cell", "1m").out
        self.assertRegex(lines, re.escape("181x181 posts from (-90, -90)"))
        self.assertIn(len(lines.splitlines()), range(20, 24))
        self.assertLessEqual(max(map(len, lines.splitlines())), 80)

    def test_a_brush_between_posts_is_noted(self):
        outcome = self.dab("--half-side", 1, "--cell", "1m", "--at", "-5,-5", "--json")
        self.assertEqual(outcome.json["weights"], [0])
        self.assertIn("between posts", outcome.err)

    def test_help_says_which_way_it_turns(self):
        self.assertIn("looks clockwise", " ".join(self.tsbm("dab", "--help").out.split()))

    def test_refusals(self):
        for words, status, cause in [
            ("--half-side 1m", 2, "--cell"),
            ("--half-side 1m --cell 1m --hardness 2", 2, "0 to 1"),
            ("--half-side 1m --cell 1m --falloff soft", 2, "smooth"),
            ("--half-side 1m --cell 1m --at 5m", 2, "X,Y"),
            ("--half-side 1m --cell 1m --angle inf", 2, "degrees"),
            ("--half-side 1m --cell 1m -o d.gif", 2, ".png"),
            ("--half-side 8193 --cell 1", 3, "8192 cells"),
            ("--half-side 8192 --cell 1 --falloff none --angle 45", 3, "16385"),
            ("--half-side 1m --cell 1m --at 0,1000000000001", 3, "limit"),
        ]:
            with self.subTest(words):
                self.assertIn(cause, self.dab(*words.split(), status=status).err)
        self.assertEqual(self.files(), ["m.tsbm"])
