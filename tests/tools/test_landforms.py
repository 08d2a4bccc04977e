"""What the command makes of graded paths, zones and the sea."""

from terrain_harness import TerrainTest

HEAD = "cell 1m\nheights 0m 100m\nbounds 0,0,101x21\n"
# A hill that rises 20 m over 50 m, and falls again.
HILL = HEAD + ("brush half-side=50m falloff=none mode=set amount=10m\n"
               "path 0,10m 50m,10m,amount=30m 100m,10m\n")


class Landforms(TerrainTest):
    def test_a_road_reports_what_it_did_to_the_ground(self):
        road = HILL + ("brush half-side=2m mode=set amount=ground bank=45\n"
                       "path grade=10% 0,10m 100m,10m")
        self.sculpt(HILL, "-o before.r32")
        (path,) = self.sculpt(road, "-o after.r32 --json").json["paths"]
        before, after = (self.raw(name, 101)[10] for name in ("before.r32", "after.r32"))
        self.assertEqual((path["line"], round(path["length_m"])), (7, 100))
        steepest = max(abs(a - b) for a, b in zip(after, after[1:]))
        self.assertAlmostEqual(steepest, 0.1, delta=0.001)
        self.assertAlmostEqual(path["grade"], steepest, delta=0.001)
        self.assertAlmostEqual(path["cut_m"], max(b - a for a, b in zip(after, before)), delta=0.3)
        self.assertAlmostEqual(path["fill_m"], max(a - b for a, b in zip(after, before)), delta=0.3)
        said = self.sculpt(road, "--tiles 65 -o {x}_{y}.r16").out
        self.assertEqual(said.count("s.strokes:7  a path of 100m, with up to 10.0% of grade"), 1)

    def test_bad_input_names_its_line(self):
        brush = "brush half-side=2m mode=set amount=ground\n"
        for lines, cause in [
                ("path @lane", "no earlier shape line has the name 'lane'"),
                ("path grade=8% 0,0,amount=0m 100m,0,amount=20m", "need grade=20"),
                ("path grade=8% 0,10m,amount=ground 50m,10m,amount=ground", "need grade=40")]:
            failed = self.sculpt(HILL + brush + lines, "-o a.r16", status=3)
            self.assertRegex(failed.err, f"s.strokes:7: .*{cause}")
            self.assertEqual(self.files(), ["s.strokes"])

    def test_a_zone_limits_paint_and_is_not_drawn(self):
        painted = HEAD + ("layers grass rock\nbrush layer=west amount=100%\n"
                          "area 0,0 40m,0 40m,20m 0,20m\n"
                          "brush layer=rock amount=100% where=-west\narea all\n")
        self.sculpt(painted, "--splat splat.png --preview shade.png")
        self.assertEqual(self.picture("splat.png")[5],
                         [(255, 0, 0, 0)] * 41 + [(0, 255, 0, 0)] * 60)
        self.sculpt(HEAD + "layers grass rock\n", "--preview grass.png")
        self.assertEqual(self.picture("shade.png")[5][10], self.picture("grass.png")[5][10])

    def test_the_sea_is_blue_in_a_preview_and_changes_no_post(self):
        dry = self.sculpt(HILL, "--preview dry.png --json").json
        wet = self.sculpt("sea 20m\n" + HILL, "--preview wet.png --json").json
        self.assertEqual(wet["exact_hash"], dry["exact_hash"])
        row = self.picture("wet.png")[10]
        self.assertTrue(all(blue > red + 30 for red, _, blue in row[:15] + row[-15:]))
        self.assertEqual(row[30:70], self.picture("dry.png")[10][30:70])
