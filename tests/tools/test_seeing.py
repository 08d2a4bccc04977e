"""`tsbm probe`, drafts, and what is drawn over a preview."""

import math

from file_formats import png
from terrain_harness import HEAD, WORLD, TerrainTest

# It rises 1 m in 4 toward +X, from 0 m at X = 0.
RAMP = HEAD + ("bounds 0,0,330x300\nbrush half-side=999m falloff=none mode=set amount=0m\n"
               "path 0,300m 2000m,300m,amount=500m\n")


class Probe(TerrainTest):
    def probe(self, strokes, words, **how):
        self.write("s.strokes", strokes)
        return self.tsbm("probe", "s.strokes", *words.split(), **how)

    def test_it_agrees_with_the_files_and_with_leaving_lines_out(self):
        self.sculpt(WORLD, "-o h.r32")
        self.sculpt(WORLD, "-o rock.r32 --layer rock")
        heights, rock = self.raw("h.r32", 71), self.raw("rock.r32", 71)
        records = self.probe(WORLD, "--json 41.1m,0.04km 120m,75.1m 0,0").lines
        self.assertEqual([(r["x_m"], r["y_m"]) for r in records], [(42, 40), (120, 76), (0, 0)])
        for record in records:
            x, y = int(record["x_m"] // 2), int(record["y_m"] // 2)
            self.assertAlmostEqual(record["height_m"], heights[y][x], places=4)
            self.assertAlmostEqual(record["layers"]["rock"], rock[y][x], places=6)
        slope = math.hypot(heights[20][22] - heights[20][20], heights[21][21] - heights[19][21]) / 4
        self.assertAlmostEqual(records[0]["slope"], math.degrees(math.atan(slope)), places=3)

        lines = WORLD.splitlines()
        seen = [self.probe("\n".join(lines[:n]), "--json 42m,40m").json
                for n in range(4, len(lines) + 1)]
        states = [(r["height_m"], {k: v for k, v in r["layers"].items() if v}) for r in seen]
        self.assertEqual(records[0]["lines"],
                         [n + 5 for n, (a, b) in enumerate(zip(states, states[1:])) if a != b])
        self.assertGreater(len(records[0]["lines"]), 2)

    def test_far_places_in_a_huge_world_and_a_heightmap_alone(self):
        huge = HEAD + "bounds -999999999,-9,2000000000x99\nbrush half-side=9m amount=5m\n"
        said = self.probe(huge + "dab -900000km,0\n", "-900000km,0 900000km,-8m").out
        self.assertEqual(said.splitlines(), [
            "-900000000m,0m  height 25.00m, slope 0.0 degrees; changed by line 6",
            "900000000m,-8m  height 20.00m, slope 0.0 degrees; no edit changed it"])
        self.write("dem.asc", "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 5\n1 6 11\n")
        self.assertIn("height 6.00m, slope 45.0", self.tsbm("probe", "dem.asc", "5m,0").out)

    def test_with_no_heights_line_it_gives_units(self):
        record = self.probe("cell 1m\nbase 700", "--size 2x2 0,0 --json").json
        self.assertEqual((record["height_m"], record["slope"], record["units"]), (None, None, 700))

    def test_mistakes_name_the_fix(self):
        for words, fix in [("", "a place"), ("40,40", "units"), ("40m,40", "units"),
                           ("4m", "units"), ("0,0 142m,0", "runs from 0,0 to 140m,88m")]:
            failed = self.probe(WORLD, words, status=2)
            self.assertIn(fix, failed.err)
            self.assertEqual(failed.out, "")


class Draft(TerrainTest):
    def test_it_takes_every_nth_post_of_the_heightmap_and_of_a_region(self):
        self.write("in.png", png(23, 17, [97 * i % 9001 for i in range(23 * 17)], 16))
        strokes = HEAD + "bounds -5,2,23x17\nbrush half-side=15m amount=30m\ndab 9m,20m\n"
        for flip in "", " --flip-y":
            self.sculpt(strokes, "--heightmap in.png -o all.png" + flip)
            record = self.sculpt(strokes,
                                 "--heightmap in.png --draft 3 -o few.png --json" + flip).json
            self.assertEqual((record["draft"], record["region"]), (3, "-3,3,19x16"))
            self.assertEqual(self.picture("few.png"),
                             [row[2::3] for row in self.picture("all.png")[0 if flip else 1::3]])
        said = self.sculpt(strokes, "--heightmap in.png --draft 3 --region 1,3,8x4 -o part.png").out
        self.assertRegex(said, "2x2, .* a draft with a cell of 6m")
        self.assertNotIn("draft", self.sculpt(strokes, "-o all.png --json").json)

    def test_a_world_too_large_to_compute_has_an_overview(self):
        strokes = HEAD + ("bounds 0,0,500001x500001\nbrush noise=200km amount=400m\narea all\n"
                          "brush half-side=1m amount=1m\nscatter spacing=9m 0,0 1000km,1000km\n"
                          "brush half-side=4m mode=set amount=ground bank=30\n"
                          "path grade=8% 0,0 900km,500km\n")
        self.assertIn("--draft", self.sculpt(strokes, "--preview p.png", status=3).err)
        record = self.sculpt(strokes, "--draft 5000 --preview p.png --json").json
        self.assertEqual(record["width"], 101)
        self.assertGreater(record["max_m"] - record["min_m"], 200)
        corner = [pixel for row in self.picture("p.png")[-12:] for pixel in row[-70:]]
        self.assertGreater(sum(red > 150 and green < 60 for red, green, _ in corner), 40)
        refused = self.sculpt(strokes, "--draft 9 --for unity -o h.raw", status=2)
        self.assertIn("--draft", refused.err)


class Overlays(TerrainTest):
    def darkened(self, words, strokes=RAMP):
        """Whether each pixel is darker than without the flags."""
        self.sculpt(strokes, "--preview plain.png" + " --flip-y" * ("--flip-y" in words))
        self.sculpt(strokes, "--preview p.png " + words)
        return [[sum(plain) - sum(drawn) > 90 for plain, drawn in zip(*rows)]
                for rows in zip(self.picture("plain.png"), self.picture("p.png"))]

    def test_contours_lie_on_their_levels_and_not_on_level_ground(self):
        dark = self.darkened("--contours 12.5m")
        for level in range(25, 330, 25):
            heavy = level % 125 == 0
            self.assertEqual(dark[20][level - 2:level + 3], [False, heavy, True, heavy, False])
        self.assertGreater(sum(map(sum, dark[120:136])), 16 * sum(dark[20]))  # A label.
        self.assertFalse(any(map(any, self.darkened("--contours 10m", HEAD + "bounds 0,0,9x9"))))

    def test_the_grid_is_fixed_to_the_world_and_its_labels_stand_upright(self):
        strokes = HEAD + "bounds -30,-20,130x141\n"
        dark = self.darkened("--grid 100m", strokes)
        self.assertEqual([x for x in range(130) if dark[60][x]], [30, 80])
        self.assertEqual([y for y in range(141) if dark[y][120]], [20, 70, 120])
        self.assertGreater(sum(sum(row[82:110]) for row in dark[:12]), 30)
        self.assertEqual(self.darkened("--grid 100m --flip-y", strokes)[:12], dark[:12])

    def test_a_region_has_the_contours_and_their_labels_of_the_whole(self):
        self.sculpt(RAMP, "--preview p.png --contours 12.5m")
        self.sculpt(RAMP, "--preview part.png --contours 12.5m --region 131,127,40x20")
        self.assertEqual(self.picture("part.png"),
                         [row[131:171] for row in self.picture("p.png")[127:147]])

    def test_mistakes_name_the_fix(self):
        for strokes, words, status, fix in [
            (RAMP, "-o h.png --grid 1km", 2, "--preview"),
            (RAMP, "--preview p.png --contours 50", 2, "unit"),
            (RAMP, "--preview p.png --grid 7m", 2, "8m"),
            ("cell 1m", "--size 9x9 --preview p.png --contours 5m", 3, "heights 0m 500m"),
        ]:
            self.assertIn(fix, self.sculpt(strokes, words, status=status).err)
