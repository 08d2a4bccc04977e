"""The manual alone must give the bits of landforms."""

import random

import second_erosion
from second_landforms import ONE, area_r, banked, cut, graded, noise, warped
from second_sculptor import Vector, rounded, times
from terrain_harness import TerrainTest

CELL, TOP = 1000, 65535 << 16
COL0, ROW0, COLS, ROWS = -7, 50, 40, 30
HEAD = f"cell 1m\nheights 0m 65.535m\nbounds {COL0},{ROW0},{COLS}x{ROWS}\n"  # A unit is 1 mm.


def each_post(value):
    return [[value(col, row) for col in range(COL0, COL0 + COLS)]
            for row in range(ROW0, ROW0 + ROWS)]


def place(col, row):
    return Vector(col * CELL, row * CELL)


def points(places):
    return " ".join(f"{x}mm,{y}mm" for x, y in places)


class SecondLandforms(TerrainTest):
    def check(self, lines, posts, flags=""):
        self.sculpt(HEAD + lines, f"-o a.r16 --force {flags}")
        self.assertEqual(self.raw("a.r16", COLS),
                         [[(post + 2**15) >> 16 for post in row] for row in posts])

    def hill(self):
        """Its exact posts, and the flags that start from it."""
        chance = random.Random(1)
        ground = each_post(lambda col, row: chance.randrange(400)
                           + max(0, 30000 - 900 * abs(col - 13) - 700 * abs(row - 64)))
        self.write("in.r16", b"".join(h.to_bytes(2, "little") for row in ground for h in row))
        return [[h << 16 for h in row] for row in ground], "--heightmap in.r16 --raw-size 40x30"

    def test_noise(self):
        for keys, more in [("", {}), ("octaves=3 roughness=0.75 ridged=yes",
                                      {"octaves": 3, "roughness": 3 << 14, "ridged": True})]:
            self.check(f"brush amount=100% noise=37m seed=5 {keys}\narea all", each_post(
                lambda *post: times(TOP, noise(place(*post), 5, 0, 37000, CELL, **more))))

    def test_a_warped_area(self):
        corners = [Vector(-1300, 55100), Vector(27700, 58000), Vector(9000, 76500)]
        outline = [warped(at, 2, 3000, 12000, CELL) for at in cut(corners + corners[:1], 2 * CELL)]
        for edge in "inside", "outside":
            def raised(col, row):
                r = area_r(outline, col, row, CELL, 4500, edge == "inside")
                return 0 if r is None else times(TOP, rounded((2**24 - r) * ONE, 2**24))

            self.check(f"brush amount=100% half-side=4.5m hardness=0 falloff=linear edge={edge}"
                       f" warp=3m\narea seed=2 {points(corners)}", each_post(raised))

    def test_a_graded_road_and_its_banks(self):
        ground, flags = self.hill()
        way = [Vector(-5000, 58200), Vector(12400, 61000), Vector(30000, 70700)]
        stations = cut(way, CELL)
        under = [ground[rounded(y, CELL) - ROW0][rounded(x, CELL) - COL0] for x, y in stations]
        levels = graded(stations, under, 150_000 << 16, 8)
        self.check("brush half-side=2m mode=set amount=ground bank=40 reach=9m\n"
                   f"path grade=15% {points(way)}", each_post(
                       lambda col, row: banked(place(col, row), ground[row - ROW0][col - COL0],
                                               stations, levels, 2000, 9000, 40, 1000 << 16)),
                   flags)

    def test_erosion(self):
        ground, flags = self.hill()
        for size, percent, seed in (4, 50, 0), (12, 100, 9):
            expected = second_erosion.erode(ground, size, ONE * percent // 100, seed, 1000 << 16,
                                            COL0, ROW0)
            self.assertNotEqual(expected[0], ground)
            for layer, posts in zip(("height", "flow", "soil"), expected):
                self.check(f"brush mode=erode size={size}m amount={percent}% flow=flow"
                           f" deposit=soil\narea seed={seed} all",
                           posts, f"{flags} --layer {layer}")
