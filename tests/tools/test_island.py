"""The sample island is what its comments say, and the manual shows its real output."""

import array
import heapq
import math
import re
import sys

from harness import SAMPLES, ToolTest

SIDE, CELL = 2049, 4
ISLAND = SAMPLES / "island.strokes"


def corners(shape):
    """In posts."""
    (line,) = re.findall(rf"(?m)^shape {shape} (.*)", ISLAND.read_text().replace("\\\n", ""))
    return [tuple(round(float(n) * (1000 if k else 1) / CELL) for n, k in (xy[:2], xy[2:]))
            for xy in re.findall(r"([\d.]+)(k?)m,([\d.]+)(k?)m", line)]


def around(post):
    return [(post[0] + dx, post[1] + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]


class Island(ToolTest):
    def test_its_river_road_lake_and_town(self):
        report = self.tsbm("sculpt", ISLAND, "-o", "island.r32", "--json").json
        self.assertEqual((report["saturated_low"], report["saturated_high"]), (0, 0))
        posts = array.array("f", self.read("island.r32"))
        if sys.byteorder == "big":
            posts.byteswap()

        def height(post):
            return posts[post[1] * SIDE + post[0]]

        with self.subTest("water poured at the source reaches the sea without ponding"):
            source = corners("river")[0]
            source = min(((source[0] + dx, source[1] + dy) for dx in range(-12, 13)
                          for dy in range(-12, 13)), key=height)
            front, seen, lowest = [(height(source), source)], {source}, height(source)
            while lowest > 0:
                level, post = heapq.heappop(front)
                self.assertLess(level, lowest + 0.05, post)
                lowest = min(lowest, level)
                for other in set(around(post)) - seen:
                    seen.add(other)
                    heapq.heappush(front, (height(other), other))
            self.assertLess(math.dist(post, corners("river")[-1]), 80)

        with self.subTest("the road crosses the pass at 8% or less"):
            road = corners("road")
            self.assertGreater(max(map(height, road)), max(height(road[0]), height(road[-1])) + 200)
            for a, b in zip(road, road[1:]):  # The way is a little longer than its chords.
                self.assertLess(abs(height(a) - height(b)), 0.08 * 1.15 * CELL * math.dist(a, b))
            self.assertLessEqual(report["paths"][-1]["grade"], 0.08)

        with self.subTest("the lake is level, and held in by its basin"):
            lake, front = set(), {(725, 1190)}
            while front:
                lake |= front
                front = {other for post in front for other in around(post)
                         if other not in lake and height(other) < 217.001}
                self.assertEqual({round(height(post), 2) for post in front} - {217}, set())
            self.assertGreater(len(lake) * CELL**2, 100_000)

        with self.subTest("the town is level"):
            town = {height((x, y)) for x in range(1192, 1224) for y in range(1384, 1428)}
            self.assertEqual({round(level, 3) for level in town}, {18})

    def test_the_guide_shows_real_output(self):
        self.replay_transcripts("docs/sculpting.md", lambda command: "island" in command)
