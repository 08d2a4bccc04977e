"""Metres, layers, normals and parts of a world, against formulas and against the whole."""

import math
import os
import random
import re
import struct

from file_formats import png
from terrain_harness import HEAD, WORLD, TerrainTest, crop

EVERY = "-o h{0}.png --normals n{0}.png --splat s{0}.png --preview p{0}.png"
FLOOD = "brush half-side=999m falloff=none {}\ndab 0,0\n"


class Metres(TerrainTest):
    def floats(self, name, values):
        self.write(name, struct.pack(f"<{len(values)}f", *values))

    def test_floats_are_metres_and_keep_their_fraction(self):
        rng = random.Random(1)
        start = [rng.uniform(-50, 540) for _ in range(25)]
        self.floats("in.r32", start)
        for kind in "exr", "tif", "r32":
            self.sculpt(HEAD + FLOOD.format("amount=1.234m"), f"--heightmap in.r32 -o mid.{kind}")
            record = self.sculpt(HEAD, f"--heightmap mid.{kind} -o out.r32 --json").json
            for got, was in zip(sum(self.raw("out.r32", 5), []), start):
                self.assertAlmostEqual(got, was + 1.234, delta=600 / 65535 / 16)
            self.assertAlmostEqual(record["max_m"], max(start) + 1.234, delta=0.001)
        said = self.sculpt(HEAD, "--heightmap in.r32 -o out.r16").out
        self.assertIn(f"heights {min(start):.2f}m to {max(start):.2f}m", said)
        self.assertEqual(sum(self.raw("out.r16", 5), []),
                         [round((metres + 50) / 600 * 65535) for metres in start])

    def test_elevation_files_and_pictures_say_what_is_odd(self):
        self.write("dem.asc", "ncols 4\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 2\n"
                              "NODATA_value -9999\n-12.5 -9999 -9999 300.25\n")
        self.assertIn("2 voids", self.sculpt(HEAD, "--heightmap dem.asc -o out.r32").err)
        for got, metres in zip(self.raw("out.r32", 4)[0], [-12.5, -12.5, 300.25, 300.25]):
            self.assertAlmostEqual(got, metres, delta=0.001)
        self.assertIn("'heights -13m 301m'",
                      self.sculpt("cell 2m", "--heightmap dem.asc -o out.r32", status=3).err)

        metres = [100 + 0.37 * x + 1.9 * y for y in range(64) for x in range(64)]
        self.write("rgb.png", png(64, 64, [byte for m in metres for byte in
                                           round((m + 32768) * 256).to_bytes(3, "big")]))
        self.assertIn("packed-rgb", self.sculpt(HEAD, "--heightmap rgb.png -o o.r32", status=3).err)
        self.assertEqual(
            self.sculpt(HEAD, "--heightmap rgb.png --channel terrarium -o o.r32").err, "")
        self.assertAlmostEqual(self.raw("o.r32", 64)[63][63], metres[-1], delta=0.005)
        stretched = self.sculpt(HEAD,
                                "--heightmap rgb.png --channel terrarium --range auto -o o.r32")
        self.assertIn("leave it out", stretched.err)
        self.write("eight.png", png(2, 1, [0, 255]))
        self.assertIn("8 bits", self.sculpt(HEAD, "--heightmap eight.png -o out.r32").err)
        self.assertEqual(self.raw("out.r32", 2), [[-50, 550]])

    def test_the_advised_heights_line_holds_the_heights(self):
        self.floats("deep.r32", [-431.5, 0, 20, 2962])
        rise, dig = FLOOD.format("amount=90m"), FLOOD.format("mode=lower amount=70m")
        for edits, start, lowest, highest in [
            (3 * rise, "--size 2x2", 270, 270),
            (dig, "--size 2x2", -70, -70),  # The base must not sink with the line.
            (4 * rise + 5 * dig, "--size 2x2", 10, 10),  # Only on the way is it too high.
            (300 * rise, "--size 9x9 --tiles 5", 27000, 27000),
            (rise, "--heightmap deep.r32 --allow clipped", -341.5, 3052),
        ]:
            with self.subTest(highest):
                words = start + " -o {x}_{y}.r32 --json"
                said = self.sculpt("cell 1m\nheights 0m 100m\n" + edits, words).err
                lines = "\n".join(re.findall(r"'((?:heights|base) [^']*)'", said))
                again = self.sculpt(f"cell 1m\n{lines}\n{edits}", words)
                self.assertEqual(again.err, "")
                self.assertAlmostEqual(again.lines[0]["min_m"], lowest, delta=0.01)
                self.assertAlmostEqual(again.lines[0]["max_m"], highest, delta=0.01)
                low, high = map(float, re.findall(r"-?[\d.]+", lines)[:2])
                self.assertLess(high - low, 1.6 * (max(highest, 360) - min(lowest, 0)))


class Maps(TerrainTest):
    def test_splat_maps_follow_the_formula_and_sum_to_255(self):
        names = ["grass", "rock", "a", "b", "c", "snow"]
        strokes = HEAD + "".join(f"brush half-side=30m hardness=0.2 layer={name} amount=90%\n"
                                 f"dab {7 * i}m,{20 - 3 * i}m\n" for i, name in enumerate(names))
        self.assertIn("{n}", self.sculpt(strokes, "--size 20x12 --splat s.png", status=2).err)
        record = self.sculpt(strokes, "--size 20x12 -o h.png --splat s{n}.png --json").json
        self.assertEqual((record["layers"], record["outputs"]),
                         (names, ["s0.png", "s1.png", "h.png"]))
        covers = []
        for name in names:
            self.sculpt(strokes, f"--size 20x12 --layer {name} -o layer.r32")
            covers.append(sum(self.raw("layer.r32", 20), []))
        self.assertAlmostEqual(max(covers[1]), 0.9, places=5)
        for first, second, *cover in zip(sum(self.picture("s0.png"), []),
                                         sum(self.picture("s1.png"), []), *covers):
            self.assertEqual((sum(first + second), second[2:]), (255, (0, 0)))
            for i, got in enumerate((first + second)[:6]):
                share = (cover[i] if i else 1) * math.prod(1 - later for later in cover[i + 1:])
                self.assertAlmostEqual(got, 255 * share, delta=1.001)

    def test_normals_follow_the_formula_with_green_up(self):
        for flip in "", " --flip-y":
            self.sculpt(WORLD, "-o h.r32 --normals n.png" + flip)
            metres = self.raw("h.r32", 71)
            for y, row in enumerate(self.picture("n.png")):
                for x, got in enumerate(row):
                    west, east, north, south = max(x - 1, 0), min(x + 1,
                                                                  70), max(y - 1,
                                                                           0), min(y + 1, 44)
                    normal = ((metres[y][west] - metres[y][east]) / (2 * (east - west)),
                              (metres[south][x] - metres[north][x]) / (2 * (south - north)), 1)
                    for byte, part in zip(got, normal):
                        self.assertAlmostEqual(byte, 127.5 * (1 + part / math.hypot(*normal)),
                                               delta=0.51)

    def test_the_preview_leaves_distant_level_ground_even(self):
        self.sculpt(HEAD + "brush half-side=20m amount=30m\ndab 40m,40m",
                    "--size 200x200 --preview p.png")
        self.assertEqual(len({pixel for row in self.picture("p.png") for pixel in row[95:]}), 1)

    def test_unlisted_tiles_of_a_larger_grid_get_a_note(self):
        self.write("2_0.r16", "theirs")
        self.assertIn("2_0.r16", self.sculpt(HEAD, "--size 9x9 --tiles 5 -o {x}_{y}.r16").err)

    def test_the_preview_is_to_scale_and_shows_the_layers(self):
        def contrast(head, amount):
            self.sculpt(f"{head}brush half-side=30m hardness=0 amount={amount}\ndab 32m,32m\n",
                        "--size 33x33 --preview p.png")
            rows = self.picture("p.png")
            return rows[11][11][1] - rows[21][21][1]

        self.assertLess(contrast(HEAD, "0.1m"), 3)
        self.assertGreater(contrast(HEAD, "20m"), 60)
        self.assertAlmostEqual(contrast("cell 2m\nheights 0m 30m\n", "20m"), contrast(HEAD, "20m"),
                               delta=1)

        names = "wet-grass water snow rock rock2 zone1 zone2".split()
        self.sculpt(HEAD + "".join(f"brush half-side=1m layer={name} amount=100%\ndab {2 * i}m,0\n"
                                   for i, name in enumerate(names)), "--size 8x1 --preview p.png")
        (colours,) = self.picture("p.png")
        grass, water, snow = colours[:3]
        self.assertEqual((max(grass), max(water)), (grass[1], water[2]))
        self.assertGreater(min(snow), 220)
        for i, one in enumerate(colours):
            self.assertTrue(all(math.dist(one, other) > 20 for other in colours[:i]), colours)


class Parts(TerrainTest):
    def whole(self, more=""):
        self.assertEqual(self.sculpt(WORLD, EVERY.format("") + more).err, "")
        return {kind: self.picture(f"{kind}.png") for kind in "hnsp"}

    def test_a_region_is_a_crop_of_the_whole(self):
        whole = self.whole()
        for part in (0, 0, 9, 7), (33, 17, 38, 28), (64, 20, 1, 1):
            self.sculpt(WORLD, EVERY.format("1") + " -j 3 --region %d,%d,%dx%d" % part)
            for kind, rows in whole.items():
                self.assertEqual(self.picture(f"{kind}1.png"), crop(rows, *part), (kind, part))

    def test_tiles_share_their_edges_and_repeat_the_last(self):
        for flip in "", " --flip-y":
            whole = self.whole(flip)
            records = self.sculpt(WORLD,
                                  EVERY.format("/{x}/{y}") + " --tiles 33 --json" + flip).lines
            self.assertEqual([(r["x"], r["y"]) for r in records],
                             [(x, y) for y in (0, 1) for x in (0, 1, 2)])
            for record in records:
                x, y = record["x"], record["y"]
                for kind, rows in whole.items():
                    self.assertEqual(self.picture(f"{kind}/{x}/{y}.png"),
                                     crop(rows, 32 * x, 32 * y, 33, 33))
            alone = self.sculpt(WORLD, f"-o one.png --json --region {records[4]['region']}").json
            self.assertEqual(alone["exact_hash"], records[4]["exact_hash"])

    def test_flipping_turns_files_over_and_changes_no_hash(self):
        plain = self.sculpt(WORLD, "-o h.png --json").json
        flipped = self.sculpt(WORLD, "-o f.png --flip-y --json").json
        self.assertEqual(self.picture("f.png"), self.picture("h.png")[::-1])
        again = self.sculpt(HEAD, "--heightmap f.png --flip-y -o g.png --json").json
        self.assertEqual((flipped["hash"], again["hash"]), (plain["hash"], plain["hash"]))
        self.assertEqual(flipped["exact_hash"], plain["exact_hash"])

    def test_exact_hashes_add_up_and_see_fractions(self):
        def exact(strokes, words=""):
            return int(self.sculpt(strokes, "-o h.png --json " + words).json["exact_hash"], 16)

        self.assertEqual(exact(HEAD, "--size 9x9"), 0)
        self.assertNotEqual(exact(WORLD + FLOOD.format("amount=0.01")), exact(WORLD))
        halves = exact(WORLD, "--region 0,0,64x45") + exact(WORLD, "--region 64,0,7x45")
        self.assertEqual(halves % 2**64, exact(WORLD))
        self.write("flat.png", png(2, 2, [300] * 4, 16))
        self.assertEqual(exact("cell 1m\nbounds -1,-1,2x2", "--heightmap flat.png"),
                         exact("cell 1m\nbounds -1,-1,2x2\n" + FLOOD.format("amount=300")))

    def test_no_tile_is_written_if_the_last_fails(self):
        late = WORLD + "brush half-side=1m amount=1m\ndab 138m,86m,dabs=10000001\n"
        self.assertIn("s.strokes:19",
                      self.sculpt(late, "--tiles 33 -o t/{x}_{y}.png", status=3).err)
        self.assertEqual(os.listdir(self.dir), ["s.strokes"])

    def test_mistakes_name_the_fix(self):
        for name in "1_0.png", "theirs.tif":
            self.write(name, png(1, 1, [9]))
        for strokes, words, status, fix in [
            (WORLD, "-o h.png --size 9x9", 2, "--region"),
            (WORLD, "-o h.png --heightmap 1_0.png", 3, "bounds 0,0,71x45"),
            (WORLD, "-o h.png --region 70,0,2x2", 2, "0,0,71x45"),
            (WORLD, "-o h.png --tiles 33", 2, "{x}"),
            (WORLD, "-o {x}{y}.png --tiles 2", 2, "between"),
            (WORLD, "-o {x}_{y}.png --tiles 33", 4, "--force"),
            (WORLD, "-o theirs.tif", 4, "--force"),
            (WORLD, "-o h.png --normals 1_0.png", 4, "--force"),
            (WORLD, "-o absent/h.png --preview p.png", 4, "absent"),
            (WORLD, "-o h.png --layer snow", 2, "grass, rock"),
            (HEAD, "--size 9x9 --splat s.png", 2, "layer="),
            (HEAD, "--size 99999x99999 -o h.png", 3, "--tiles"),
            (HEAD, "--size 999999x999999 --tiles 9 -o {x}_{y}.png", 3, "larger --tiles"),
            ("cell 1m", "--size 9x9 --normals n.png", 3, "heights 0m 500m"),
        ]:
            with self.subTest(words):
                self.assertIn(fix, self.sculpt(strokes, words, status=status).err)
                self.assertEqual(self.files(), ["1_0.png", "s.strokes", "theirs.tif"])
