"""A second implementation of tsbm-dab(5) and tsbm-arithmetic(5), line by line."""

import math
from dataclasses import dataclass


def rounded(p, q):
    size = (2 * abs(p) + q) // (2 * q)
    return -size if p < 0 else size


def clamp(value, low, high):
    return max(low, min(value, high))


def cosine_and_sine(angle):
    b = angle % 2**30
    w = min(b, 2**30 - b) * 26986075409

    def series(*ks):
        v = 2**63
        for k in ks:
            v = 2**63 - (((w * w >> 64) * v >> 64) // (k * (k - 1)))
        return v

    c = (series(12, 10, 8, 6, 4, 2) + 2**31) >> 32
    s = ((w * series(13, 11, 9, 7, 5, 3) >> 64) + 2**31) >> 32
    if b > 2**29:
        c, s = s, c
    for _ in range(angle >> 30):
        c, s = -s, c
    return c, s


def level_for(rows, half, cell):
    """The rows of the level that a dab reads."""
    while len(rows) > 1 and 4 * half <= cell * len(rows):
        rows = [[(a[i] + a[i + 1] + b[i] + b[i + 1] + 2) >> 2 for i in range(0, len(a), 2)]
                for a, b in zip(rows[::2], rows[1::2])]
    return rows


@dataclass
class Brush:
    mask: list
    cell: int
    half: int
    degrees: float = 0
    mirror: bool = False
    falloff: str = "smooth"
    hardness: float = 0.5

    def __post_init__(self):
        turns = math.fmod(self.degrees, 360) / 360 * 2**32
        self.c, self.s = cosine_and_sine(rounded(*turns.as_integer_ratio()) % 2**32)
        self.ring = 2**24 - rounded(*float(self.hardness * 2**24).as_integer_ratio())
        self.u = level_for(self.mask or [[65535]], self.half, self.cell)
        self.reach = self.half
        if self.falloff == "none":
            self.reach = rounded(self.half * (abs(self.c) + abs(self.s)), 2**31)

    def soft_falloff(self, nx, ny):
        n = self.ring.bit_length() - 1 - 2
        rim = (2**(n + 24) + self.ring - 1) // self.ring
        r = math.isqrt(rounded(nx * rim, 2**31)**2 + rounded(ny * rim, 2**31)**2)
        f = clamp(rim - r, 0, 2**n) * 2**(30 - n)
        if self.falloff == "linear":
            return f
        t = (f + 2**13) >> 14
        return t * 2**14 + ((t * (65536 - t) >> 13) * (t - 32768) >> 4)

    def sample(self, x, y):
        side = len(self.u)

        def place(p, bits):
            return clamp((((p + 2**30) * side * 2**bits + 2**30) >> 31) - 2**(bits - 1),
                         0, (side - 1) * 2**bits)

        def along(j):
            row = self.u[j % side]
            return (row[i] * (2**15 - fx) + row[(i + 1) % side] * fx + 2**14) >> 15

        i, fx = divmod(place(x, 15), 2**15)
        j, fy = divmod(place(y, 16), 2**16)
        return along(j) * (2**16 - fy) + along(j + 1) * fy

    def weight(self, centre, col, row):
        dx, dy = col * self.cell - centre[0], row * self.cell - centre[1]
        if max(abs(dx), abs(dy)) > self.reach:
            return 0
        nx, ny = rounded(dx * 2**31, self.half), rounded(dy * 2**31, self.half)
        x = rounded(nx * self.c, 2**32) + rounded(ny * self.s, 2**32)
        y = rounded(-nx * self.s, 2**32) + rounded(ny * self.c, 2**32)
        if self.mirror:
            x = -x
        if self.falloff == "none":
            f = 2**30 if max(abs(x), abs(y)) <= 2**30 else 0
        elif self.ring < 4:
            f = 2**30 if dx**2 + dy**2 <= self.half**2 else 0
        else:
            f = self.soft_falloff(nx, ny)
        p = f * self.sample(x, y) >> 32
        return (p + (p >> 16) + 2**13) >> 14


def centres(path, spacing):
    yield path[0]
    upcoming = spacing * 2**20
    for (ax, ay), (bx, by) in zip(path, path[1:]):
        length = math.isqrt(((bx - ax)**2 + (by - ay)**2) * 2**40)
        while upcoming <= length:
            yield (ax + rounded((bx - ax) * upcoming, length),
                   ay + rounded((by - ay) * upcoming, length))
            upcoming += spacing * 2**20
        upcoming -= length


MODES = {
    "raise": lambda h, amount, w: min(h + amount * w, 65535 * 2**16),
    "lower": lambda h, amount, w: max(h - amount * w, 0),
    "set": lambda h, amount, w: h + (((amount * 2**16 - h) * w + 2**15) >> 16),
    "max": lambda h, amount, w: max(h, amount * w),
}


def sculpt(heights, width, strokes):
    """Each stroke is a brush, a mode, an amount, a path and a spacing."""
    heights = [h * 2**16 for h in heights]
    for brush, mode, amount, path, spacing in strokes:
        for centre in centres(path, spacing):
            heights = [MODES[mode](h, amount, brush.weight(centre, i % width, i // width))
                       for i, h in enumerate(heights)]
    return [(h + 2**15) >> 16 for h in heights]
