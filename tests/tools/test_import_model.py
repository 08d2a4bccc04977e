"""A second implementation of import, written from tsbm(5), must agree on every sample."""

import math
import random
import struct

from file_formats import mask, png
from harness import ToolTest


def weights(n, span, side):
    """A dict of weights for each output sample, their unit, and the picture's area."""
    rows, covers = [], []
    for i in range(side):
        start = 2 * span * i + side * (n - span)

        def common(low, high):
            return max(0, min(high, start + 2 * span) - max(low, start))

        covers.append(common(0, 2 * side * n))
        if span >= side:
            rows.append({j: common(2 * side * j, 2 * side * (j + 1)) for j in range(n)})
        else:
            j, part = divmod(min(max(start + span - side, 0), 2 * side * (n - 1)), 2 * side)
            total = (32768 * covers[i] + span) // (2 * span)
            rows.append({j + 1: total * part // (2 * side), j: total - total * part // (2 * side)})
    area = ([i for i in range(side) if covers[i] == 2 * span]
            or [i for i in range(side) if covers[i] > 0])
    return [{j: w for j, w in row.items() if w} for row in rows], \
        2 * span if span >= side else 32768, area


def fade(area, side, band):
    depths = [min(i - area[0], area[-1] - i, band) if i in area else 0 for i in range(side)]
    return [(65536 * e * e * (3 * band - 2 * e) + band**3 // 2) // band**3 for e in depths]


def model(pixels, width, height, deep, flags):
    """The canonical bytes for RGBA pixels of u."""
    mix = {"green": lambda p: p[1], "alpha": lambda p: p[3],
           "luma": lambda p: (13933 * p[0] + 46871 * p[1] + 4732 * p[2] + 32768) // 65536,
           "masked": lambda p: (p[0] * p[3] + 32767) // 65535}[flags["channel"]]
    u = [65535 - mix(p) if "invert" in flags else mix(p) for p in pixels]
    low, high = min(u), max(u)
    if "normalize" in flags and low != high:
        u = [(65535 * (v - low) + (high - low) // 2) // (high - low) for v in u]
    rows = [u[at:at + width] for at in range(0, len(u), width)][::-1 if "flip-y" in flags else 1]

    side = flags["side"]
    span = {"pad": max(width, height), "crop": min(width, height)}.get(flags["fit"])
    across, dx, cols = weights(width, span or width, side)
    down, dy, lines = weights(height, span or height, side)
    rows = [[(sum(wx * wy * rows[y][x] for x, wx in xs.items() for y, wy in ys.items())
              + dx * dy // 2) // (dx * dy) for xs in across] for ys in down]
    if "fade" in flags:
        shorter = min(len(cols), len(lines))
        band = max(1, math.floor(flags["fade"] * ((shorter - 1) // 2) / 100 + 0.5))
        rows = [[(v * fx * fy + 2**31) // 2**32 for v, fx in zip(row, fade(cols, side, band))]
                for row, fy in zip(rows, fade(lines, side, band))]
    bits = flags.get("bits", 16 if deep or (width, height) != (side, side) else 8)
    return mask(side, [v if bits == 16 else (v + 128) // 257 for row in rows for v in row], bits)


class Model(ToolTest):
    def test_random_pictures_and_options(self):
        dice = random.Random(5)
        for trial in range(120):
            side = 2 ** dice.randrange(6)
            width, height = (dice.choice((side, dice.randint(2, 45))) for _ in "xy")
            bits = dice.choice((8, 16))
            samples = [dice.randrange(2**bits) for _ in range(4 * width * height)]
            flags = {"side": side, "fit": dice.choice(("pad", "crop", "stretch")),
                     "channel": dice.choice(("green", "alpha", "luma", "masked"))}
            optional = {"invert": None, "normalize": None, "flip-y": None, "bits": 24 - bits,
                        "fade": dice.randint(1, 400) / 4}
            flags.update({name: value for name, value in optional.items() if dice.random() < 0.4})
            words = [f"--{name}" + (f"={value}" if value else "") for name, value in flags.items()]
            u = [s * (257 if bits == 8 else 1) for s in samples]
            expected = model(list(zip(*[iter(u)] * 4)), width, height, bits == 16, flags)
            actual = self.tsbm("encode", "-", *words, stdin=png(width, height, samples, bits)).raw
            self.assertEqual(actual, expected, f"trial {trial}: {width}x{height} {words}")

    def test_floats(self):
        dice = random.Random(6)
        data = struct.pack("<1024f", *(dice.uniform(-0.1, 3) for _ in range(1024)))
        self.write("a.r32", data)
        values = struct.unpack("<1024f", data)
        for low, high, words in ((0, max(values), []), (0.3, 2.1, ["--range=0.3:2.1"])):
            levels = [math.floor((v - low) / (high - low) * 65535 + 0.5) for v in values]
            self.assertEqual(self.tsbm("encode", "a.r32", "-o", "-", *words).raw,
                             mask(32, [min(max(level, 0), 65535) for level in levels]))
