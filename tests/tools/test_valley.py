"""The sample valley is what its comments say, and its guide shows real output."""

import array
import math
import re
import statistics
import sys

from harness import ROOT, SAMPLES, ToolTest

VALLEY = SAMPLES / "valley.strokes"


def beside(post, reach=1):
    x, y = post
    return (x + reach, y), (x - reach, y), (x, y + reach), (x, y - reach)


class Valley(ToolTest):
    def window(self, layer, left, top, width, height):
        """Metres, or a layer's share, by post."""
        self.tsbm("sculpt", VALLEY, "--layer", layer, "--region", f"{left},{top},{width}x{height}",
                  "-o", "window.r32", "--force")
        values = array.array("f", self.read("window.r32"))
        if sys.byteorder == "big":
            values.byteswap()
        posts = ((x, y) for y in range(top, top + height) for x in range(left, left + width))
        return dict(zip(posts, values))

    def painted(self, layer, *region):
        return {post for post, share in self.window(layer, *region).items() if share > 0.999}

    def test_it_fits_between_its_heights(self):
        report = self.tsbm("sculpt", VALLEY, "-o", "valley.r16", "--json").json
        self.assertEqual((report["width"], report["height"]), (2049, 2049))
        self.assertEqual((report["saturated_low"], report["saturated_high"]), (0, 0))

    def test_the_river_winds_downhill_between_its_banks(self):
        region = 0, 1050, 2049, 340
        heights, water = self.window("height", *region), self.painted("water", *region)
        # Flood the water from the west. Each step's front lies across the river.
        front, beds = {post for post in water if post[0] == 0}, []
        while front:
            lowest = min(front, key=heights.get)
            if len(front) > 8:  # The last few are in a corner.
                beds.append(lowest)
            water -= front
            front = {other for post in front for other in beside(post)} & water
        self.assertEqual(water, set())
        self.assertGreater(beds[-1][0], 2030)
        self.assertGreater(len(beds), 1.4 * 2048)
        for above, below in zip(beds[::20], beds[20::20]):
            self.assertLess(heights[below], heights[above], below)
            # All around, the only lower ground is the river's own bed, 40 m farther on.
            lowest = min(heights.get(post, 100) for post in beside(below, 40))
            self.assertGreater(lowest, heights[below] - 0.8, below)

    def test_the_road_keeps_its_grade(self):
        region = 840, 1190, 1209, 540
        heights, road = self.window("height", *region), self.painted("gravel", *region)
        # Away from its edges, where a bend makes the inside steeper.
        for _ in range(2):
            road = {post for post in road if road.issuperset(beside(post))}
        self.assertEqual({x for x, _ in road}, set(range(842, 2047)))
        for post in road:
            east, west, south, north = map(heights.get, beside(post))
            grade = math.hypot(east - west, south - north) / 2
            self.assertAlmostEqual(grade, 1 / 30, delta=0.004, msg=post)

    def test_the_site_is_level(self):
        region = 750, 1550, 80, 80
        heights, site = self.window("height", *region), self.painted("site", *region)
        self.assertAlmostEqual(len(site), 40 * 40, delta=10)
        self.assertEqual({round(heights[post], 3) for post in site}, {96})

    def test_the_terraces_are_steps_with_fields_on_their_treads(self):
        region = 650, 1420, 100, 130
        heights, fields = self.window("height", *region), self.window("field", *region)
        treads = [post for post, h in heights.items() if abs(h - 4 * round(h / 4)) < 0.001]
        self.assertGreater(len(treads), len(heights) / 2)
        self.assertLessEqual(set(range(56, 81, 4)), {round(heights[post]) for post in treads})
        sown = [heights[post] for post, share in fields.items() if share > 0.8]
        self.assertGreater(len(sown), len(heights) / 4)
        self.assertLess(max(abs(h - 4 * round(h / 4)) for h in sown), 0.1)

    def test_forest_rock_and_snow_follow_height_and_slope(self):
        region = 1250, 450, 20, 900  # From a summit down to the floor.
        heights = self.window("height", *region)
        forest, rock, snow = (self.window(name, *region) for name in ("forest", "rock", "snow"))
        for shares in (forest, rock, snow):
            self.assertGreater(sum(shares.values()), len(heights) / 10)
        self.assertLess(max(h for post, h in heights.items() if forest[post]), 195)
        self.assertGreater(min(h for post, h in heights.items() if snow[post]), 250)
        for (x, y), h in heights.items():
            steep = abs(heights.get((x, y + 1), h) - heights.get((x, y - 1), h)) > 2
            if h > 270 or (steep and 450 < y < 1349):
                self.assertEqual(rock[x, y], 1, (x, y))

    def test_rocks_stand_where_they_are_painted(self):
        region = 400, 1040, 110, 200
        heights, rocks = self.window("height", *region), self.window("rock", *region)
        tops = [post for post, share in rocks.items()
                if share > 0.9 and all(other in heights for other in beside(post, 9))]
        self.assertGreater(len(tops), 20)
        proud = [heights[post] - sum(map(heights.get, beside(post, 9))) / 4 for post in tops]
        self.assertGreater(statistics.median(proud), 1.5)

    def test_the_guide_shows_real_output_and_the_samples_own_lines(self):
        self.replay_transcripts("docs/sculpting.md", lambda command: "island" not in command)
        guide = (ROOT / "docs" / "sculpting.md").read_text()
        samples = VALLEY.read_text() + (SAMPLES / "island.strokes").read_text()
        quoted = re.findall(r"(?s)```strokes\n(.*?)```", guide)
        self.assertTrue(quoted)
        for line in "".join(quoted).splitlines():
            self.assertIn(line.removesuffix(" ..."), samples)
