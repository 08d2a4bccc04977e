"""A second implementation of tsbm-erosion(5), which follows it line by line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

TOP = 65535 << 16
NEIGHBOURS = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (-1, 1), (1, -1)]

Place = tuple[int, int]
Rows = list[list[int]]


def clamp(v: int, a: int, b: int) -> int:
    return min(max(v, a), b)


def part(a: int, b: int) -> int:
    return a * b >> 16


def hashed(a: int, b: int) -> int:
    z = (a + b + 0x9e3779b97f4a7c15) % 2**64
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9 % 2**64
    z = (z ^ z >> 27) * 0x94d049bb133111eb % 2**64
    return z ^ z >> 31


def blend(f: Callable[[int, int], int], u: int, v: int, n: int) -> int:
    (a, p), (b, q) = divmod(u, n), divmod(v, n)
    return ((f(a, b) * (n - p) + f(a + 1, b) * p) * (n - q)
            + (f(a, b + 1) * (n - p) + f(a + 1, b + 1) * p) * q)


def slopes(falls: list[int]) -> tuple[int, int]:
    """Down and up."""
    def slope(a: int, b: int) -> int:
        return max(a, b - part(b, 19195), 0)

    return slope(max(falls[:4]), max(falls[4:])), slope(-min(falls[:4]), -min(falls[4:]))


def steps_of(size: int, k: int) -> int:
    return min((16 * size >> k) - 36, 28) if k else clamp(16 * size - 36, 4, 20)


@dataclass
class Sample:
    ground: int = 0
    base: int = 0
    start: int = 0
    noise: int = 0
    hollow: int = 0
    change: int = 0
    water: int = 0
    load: int = 0
    soil: int = 0
    outlet: Place | None = None
    height: int = 0


class Level:
    def __init__(self, k: int, last: int, size: int, amount: int, seed: int, rise: int) -> None:
        self.k = k
        self.steps = steps_of(size, k)
        self.key = hashed(hashed(seed, 0), k)
        self.share = min((amount + 63) // 64, 256)
        length = min(rise * 2**k, 2**32 - 1)
        self.unit = max(length.bit_length() - 12, 2)
        self.run = length >> self.unit
        self.rate = (amount + 8192) * 75 // 512
        for _ in range(min(3, last) - k):
            self.rate = self.rate * 7 // 8
        self.lift = self.rate * self.steps * 7 // 128
        self.roughness = min(self.rate * min(self.steps, 16) * (7 if k < 3 else 13) // 64, 32000)
        self.capacity = (self.rate + 3000) // 140
        self.creep = 6144 if k else 12000
        self.repose = self.run * 13 // 16
        self.rockfall = self.run >> 2 * max(k, 1)

    def read(self, posts: Sequence[Sequence[int]], col0: int, row0: int) -> None:
        k, cols, rows = self.k, len(posts[0]), len(posts)
        self.xs = range(col0 >> k, (col0 + cols - 1 >> k) + 1)
        self.ys = range(row0 >> k, (row0 + rows - 1 >> k) + 1)
        self.places = [(x, y) for y in self.ys for x in self.xs]
        n = min(2**k, 4)
        g = 2**k // n
        self.at: dict[Place, Sample] = {}
        for x, y in self.places:
            ground = sum(posts[clamp((n * y + j) * g + g // 2 - row0, 0, rows - 1)]
                         [clamp((n * x + i) * g + g // 2 - col0, 0, cols - 1)] // n**2
                         for i in range(n) for j in range(n))
            self.at[x, y] = Sample(ground=ground, base=ground)

    def nearest(self, x: int, y: int) -> Sample:
        return self.at[clamp(x, self.xs[0], self.xs[-1]), clamp(y, self.ys[0], self.ys[-1])]

    def inherit(self, above: Callable[[int, int], Sample], x: int, y: int) -> None:
        def change(s: Sample) -> int:
            return (s.height >> 2) - (s.ground >> 2)

        def warp(a: int, b: int) -> Place:
            four = [above(2 * a - i, 2 * b - j) for i in (0, 1) for j in (0, 1)]
            relief = max(q.ground for q in four) - min(q.ground for q in four) >> self.unit
            cliff = max(8 * relief // (self.run + 1) - 16, 0)
            s = 11 * max(16 - sum(q.soil for q in four) // 40 - cliff, 2)
            h = hashed(hashed(self.key + 2, b), a)
            return (h % 128 - 64) * s >> 8, ((h >> 7) % 128 - 64) * s >> 8

        u = 32 * x - 16 + (blend(lambda a, b: warp(a, b)[0], x, y, 4) >> 4)
        v = 32 * y - 16 + (blend(lambda a, b: warp(a, b)[1], x, y, 4) >> 4)

        def enlarge(f: Callable[[Sample], int]) -> int:
            return blend(lambda a, b: f(above(a, b)), u, v, 64) + 2048 >> 12

        me = self.at[x, y]
        me.water = 2 * enlarge(lambda s: s.water)
        me.soil = enlarge(lambda s: s.soil)
        c = enlarge(change)
        near = [above(x + i >> 1, y + j >> 1) for i in (-1, 1) for j in (-1, 1)]
        own = me.ground >> 2
        smooth = blend(lambda a, b: above(a, b).ground >> 4, 2 * x - 1, 2 * y - 1, 4) >> 2
        t = clamp(c + smooth - own, min(c, 0, *map(change, near)), max(c, 2 * c))
        gaps = [0] + [(s.height >> 2) - own for s in near]
        me.base = me.ground + 4 * clamp(t, min(gaps), max(gaps))

    def add_border(self) -> None:
        def extend(line: list[Place], before: Place, after: Place) -> None:
            for place, ends in (before, line[:2]), (after, line[::-1][:2]):
                e, i = self.at[ends[0]].start, self.at[ends[-1]].start
                self.at[place] = Sample(start=e + clamp(e - i, -16000, 16000))

        for me in self.at.values():
            me.start = me.base >> self.unit
        for y in self.ys:
            extend([(x, y) for x in self.xs], (self.xs[0] - 1, y), (self.xs[-1] + 1, y))
        for x in range(self.xs[0] - 1, self.xs[-1] + 2):
            extend([(x, y) for y in self.ys], (x, self.ys[0] - 1), (x, self.ys[-1] + 1))

    def around(self, x: int, y: int) -> tuple[Sample, list[Sample], list[int]]:
        """A sample, its neighbours, and the falls to them."""
        me, near = self.at[x, y], [self.at[x + i, y + j] for i, j in NEIGHBOURS]
        return me, near, [clamp(me.start - s.start, -16000, 16000) + me.change - s.change
                          for s in near]

    def roughened(self, x: int, y: int) -> Sample:
        me, _, falls = self.around(x, y)
        z = (hashed(self.key, x) ^ hashed(2**64 - 1 - self.key, y)) * 0x9e3779b1 % 2**32
        z = (z ^ z >> 15) * 0x85ebca6b % 2**32
        noise = (z >> 16) - (65536 if z >> 16 > 32767 else 0)
        hollow = -sum(clamp(fall, -4000, 4000) for fall in falls[:4]) >> 1
        s = clamp(min(slopes(falls)) - 4 * me.soil, 0, 4095)
        bump = part((noise % 256 - 128) * 256, self.roughness)
        change = part(2 * s, self.lift) + part(4 * s, bump)
        return Sample(me.ground, me.base, me.start, noise, hollow, change, me.water, 0, me.soil)

    def stepped(self, t: int, x: int, y: int) -> Sample:
        me, near, falls = self.around(x, y)
        side, corner = max(falls[:4]), max(falls[4:])
        down, up = slopes(falls)
        chance = (me.noise + 633 * (t if self.k else min(t, 8))) % 1024 * 20 + 8000
        n = falls.index(corner, 4) if corner - part(corner, chance) > side else falls.index(side)
        outlet = (x + NEIGHBOURS[n][0], y + NEIGHBOURS[n][1]) if down > 4 else None

        water = sum(s.water for s in near if s.outlet == (x, y)) + (down > 4)
        load = sum(s.load for s in near if s.outlet == (x, y))
        if me.outlet is None:
            water, load = water + (me.water >> 1), load + me.load
        water, load = min(water, 3600), min(load, 3600)

        s = clamp(down - 40, 0, 4095)
        e = clamp(water - 1, 0, 255)
        power = part(8 * min(64 * e, 4 * e + 600), self.rate + part(me.noise, self.rate))
        spare = part(8 * s, min(water, 255) * self.capacity) - (load >> 2)
        cut = min(max(spare, -(up >> 3)), part(8 * s, power), s >> 1)
        load = min(load - (load >> 3) + cut, 3600)

        scree = (clamp(up - self.repose, 0, self.rockfall)
                 - clamp(down - self.repose, 0, self.rockfall)) >> 2
        dip = clamp((sum(s.change for s in near[:4]) >> 1) - 2 * me.change, -4000, 4000)
        loose = 32 * clamp(me.soil - 60, 0, 256)
        spread = max(part(dip, self.creep), -(up >> 2)) + part(dip + me.hollow, loose) + 1 >> 1

        pit = min(-max(side, corner), 8000)
        move = max(clamp(scree + spread - cut, -(down >> 1), up >> 1), pit + clamp(pit, 0, 2))
        return Sample(me.ground, me.base, me.start, me.noise, me.hollow,
                      clamp(me.change + move, -8000, 8000), water, load,
                      clamp(me.soil + move, 0, 8000), outlet)

    def replace(self, samples: list[Sample]) -> None:
        for (x, y), me in zip(self.places, samples):
            if x in (self.xs[0], self.xs[-1]) or y in (self.ys[0], self.ys[-1]):
                me.change = max(me.change, 0)
            self.at[x, y] = me

    def simulate(self) -> None:
        self.add_border()
        self.replace([self.roughened(x, y) for x, y in self.places])
        for t in range(self.steps):
            self.replace([self.stepped(t, x, y) for x, y in self.places])
        for me in self.at.values():
            me.height = clamp(me.base + (me.change * self.share * 2**self.unit >> 8), 0, TOP)


def erode(posts: Sequence[Sequence[int]], size: int, amount: int, seed: int, rise: int,
          col0: int = 0, row0: int = 0) -> tuple[Rows, Rows, Rows]:
    """The heights, flow and deposit of a whole world, whose first post is at (col0, row0)."""
    last = max(k for k in range(16) if steps_of(size, k) >= 4)
    above = None
    for k in range(last, -1, -1):
        level = Level(k, last, size, amount, seed, rise)
        level.read(posts, col0, row0)
        if above:
            for x, y in level.places:
                level.inherit(above.nearest, x, y)
        level.simulate()
        above = level

    def ramp(v: int, a: int, b: int) -> int:
        t = clamp((v - a) * (2**20 // (b - a)) >> 12, 0, 256)
        return (t * (512 - t) * level.share >> 8) * 65535

    def field(value: Callable[[Sample], int]) -> Rows:
        return [[value(level.at[x, y]) for x in level.xs] for y in level.ys]

    return (field(lambda s: s.height),
            field(lambda s: ramp(s.water, 80, min(400 + 12 * size, 1600))),
            field(lambda s: ramp(s.soil, 48, 560)))
