import random
import struct

import second_brush
from harness import SAMPLES, ToolTest
from test_dab import WHITE, any_brush, mask_bytes

WHITE_HASH = "246818d15108ce5a"
NOTHING = "cell 1m\n"


def flood(mask="0000000000000000", mode="raise", amount=100):
    """Strokes that give full weight to all of a small heightmap."""
    return f"cell 1m\n\nbrush mask={mask} half-side=99m mode={mode} amount={amount}\ndab 0,0\n"


def pgm(width, heights):
    return b"P5 %d %d 65535\n" % (width, len(heights) // width) + struct.pack(
        f">{len(heights)}H", *heights)


class Sculpt(ToolTest):
    def sculpt(self, strokes, *words, **how):
        self.write("s.strokes", strokes)
        return self.tsbm("sculpt", "s.strokes", *words, **how)

    def heights(self, name="out.r16"):
        return [h for (h,) in struct.iter_unpack("<H", self.read(name))]

    def test_the_manual_is_enough_for_a_second_implementation(self):
        rng = random.Random(2)
        for cell in 3, 1000, 10**10:
            text, strokes = f"cell {cell}\n", []
            for i, mode in enumerate(list(second_brush.MODES) * 2):
                brush, amount = any_brush(rng, cell, 12), rng.randrange(30000)
                path = [(rng.randint(-3 * cell, 26 * cell), rng.randint(-3 * cell, 16 * cell))
                        for _ in range(rng.randint(1, 4))]
                spacing = rng.randint(4 * cell, 9 * cell)
                strokes.append((brush, mode, amount, path, spacing))
                self.write(f"{i}.tsbm", mask_bytes(brush.mask))
                text += (f"brush mask={i}.tsbm half-side={brush.half} angle={brush.degrees} "
                         f"mirror={'yes' if brush.mirror else 'no'} falloff={brush.falloff} "
                         f"hardness={brush.hardness} mode={mode} amount={amount}\n"
                         f"stroke spacing={spacing} {' '.join('%d,%d' % p for p in path)}\n")
            start = [rng.randrange(65536) for _ in range(23 * 13)]
            self.write("in.pgm", pgm(23, start))
            self.sculpt(text, "--heightmap", "in.pgm", "-o", "out.r16")
            self.assertEqual(self.heights(), second_brush.sculpt(start, 23, strokes))

    def test_the_islet_is_the_same_in_every_format_and_on_every_path(self):
        islet = ["sculpt", SAMPLES / "islet.strokes", "--size", "769x513", "--json"]
        first = self.tsbm(*islet, "-o", "i.png", "--preview", "shade.png", "-j", 1)
        self.assertEqual(first.err, "")
        self.assertEqual(struct.unpack(">IIB", self.read("shade.png")[16:25]), (769, 513, 8))
        scalar = self.tsbm(*islet, "-o", "i.r16", "-j", 3, env={"TSBM_SIMD": "off"})
        self.assertEqual(scalar.json["hash"], first.json["hash"])
        for source in ["i.png"], ["i.r16", "--raw-size", "769x513"]:
            again = self.sculpt(NOTHING, "--heightmap", *source, "-o", "out.pgm", "--json")
            self.assertEqual((again.json["hash"], again.json["dabs"]), (first.json["hash"], 0))

    def test_a_dab_is_applied_as_it_was_previewed(self):
        mask = SAMPLES / "mask.tsbm"
        weights = self.tsbm("dab", mask, "--half-side", "9m", "--cell", "1m", "--at", "9m,9m",
                            "--angle", 30, "--json").json["weights"]
        self.sculpt(f'cell 1m\nbrush mask="{mask}" half-side=9m angle=30 amount=65535\ndab 9m,9m',
                    "--size", "19x19", "-o", "out.r16")
        self.assertEqual(self.heights(), [(65535 * w + 32768) >> 16 for w in weights])

    def test_masks_are_found_by_hash_and_by_path(self):
        self.write("library/deep/white.pgm", b"P5 1 1 255\n\xff")
        self.write("library/broken.tsbm", b"TSBM")
        self.write("job/my masks/w.tsbm", WHITE)
        self.write("near/w.tsbm", WHITE)
        for folder, mask, words in [("job", WHITE_HASH, ["--masks", "library"]),
                                    ("job", '"my masks/w.tsbm"', []),
                                    ("job", r"..\library\deep\white.pgm", []),
                                    ("near", WHITE_HASH, [])]:
            with self.subTest(mask):
                strokes = self.write(f"{folder}/s.strokes", flood(mask))
                out = self.tsbm("sculpt", strokes, *words, "--size", "2x1", "-o", "-").raw
                self.tsbm("sculpt", self.write("n", NOTHING), "--heightmap", "-", "-o", "out.r16",
                          stdin=out)
                self.assertEqual(self.heights(), [100, 100])

    def test_floats_need_a_range_and_go_back_through_it(self):
        self.write("in.r32", struct.pack("<4f", -100, 0, 200, 400))
        words = ["--heightmap", "in.r32", "-o", "out.r32"]
        self.assertIn("--range", self.sculpt(NOTHING, *words, status=3).err)
        self.assertIn("saturated", self.sculpt(NOTHING, *words, "--range", "0:1").err)
        self.sculpt(flood(amount=6553), *words, "--range", "-100:900")
        for got, expected in zip(struct.unpack("<4f", self.read("out.r32")), [0, 100, 300, 500]):
            self.assertAlmostEqual(got, expected, delta=0.02)

    def test_saturation_and_misses_are_reported(self):
        self.write("in.pgm", pgm(3, [0, 50, 65500]))
        words = ["--heightmap", "in.pgm", "-o", "out.r16", "--json"]
        high = self.sculpt(flood(), *words)
        self.assertIn("saturated at 65535", high.err)
        self.assertEqual(high.json["saturated_high"], 1)
        low = self.sculpt(flood(mode="lower") + "dab 500m,0\n", *words)
        self.assertIn("saturated at 0", low.err)
        self.assertIn("1 dab touched no post", low.err)
        self.assertEqual((low.json["saturated_low"], low.json["dabs"]), (2, 2))
        self.assertEqual(self.heights(), [0, 0, 65400])

    def test_a_bad_file_names_its_line_and_writes_nothing(self):
        self.write("library/w.tsbm", WHITE)
        self.write("short.tsbm", b"TSBM")
        before = self.files()
        for strokes, status, causes in [
            (flood("0123456789abcdef"), 3, ["s.strokes:3", "0123456789abcdef", "library"]),
            (flood("0123456789abcde"), 3, ["s.strokes:3", "16 hex digits"]),
            (flood("absent.png"), 4, ["s.strokes:3", "absent.png"]),
            (flood("short.tsbm"), 3, ["s.strokes:3", "short.tsbm"]),
            (flood() + "dab 1m,one", 3, ["s.strokes:5", "'one'"]),
            (flood() + "dab 0,0,dabs=10000001", 3, ["s.strokes:5", "10000000"]),
        ]:
            outcome = self.sculpt(strokes, "--masks", "library", "--size", "9x9", "-o", "out.png",
                                  "--preview", "shade.png", "--json", status=status)
            for cause in causes:
                self.assertIn(cause, outcome.err)
            self.assertEqual(outcome.json["path"], "s.strokes")
        self.assertEqual(self.files(), sorted(before + ["s.strokes"]))

    def test_inputs_are_replaced_only_by_force(self):
        start = pgm(2, [1, 2])
        self.write("in.pgm", start)
        for strokes, words in [(flood(), ["--heightmap", "in.pgm"]),
                               (flood("in.pgm"), ["--size", "2x2"])]:
            self.assertIn("--force", self.sculpt(strokes, *words, "-o", "in.pgm", status=4).err)
        self.assertEqual(self.read("in.pgm"), start)
        self.sculpt(flood(), "--heightmap", "in.pgm", "-o", "in.pgm", "--force")
        self.assertEqual(self.read("in.pgm")[-4:], struct.pack(">2H", 101, 102))

    def test_usage(self):
        for words, status, cause in [
            ("-o out.png", 2, "--size"),
            ("-o out.png --size 2x2 --heightmap in.png", 2, "either"),
            ("-o out.png --size 2x2 --preview ./out.png", 2, "its own"),
            ("-o out.png --size 16386x2", 3, "16385"),
            ("-o out.png --size 2x2 --masks absent", 4, "absent"),
        ]:
            with self.subTest(words):
                self.assertIn(cause, self.sculpt(NOTHING, *words.split(), status=status).err)
