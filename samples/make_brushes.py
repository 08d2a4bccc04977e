#!/usr/bin/env python3
"""Draws the sample brushes from seeded noise, and writes them beside this file. Needs NumPy."""

import math
import random
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Shape = Callable[[float, float], float]  # A height for x and y in -1..1.
Grid = NDArray[np.float64]
Chance = np.random.RandomState  # The one generator whose numbers NumPy promises to keep.

SLOPES = [(math.cos(a), math.sin(a)) for a in (random.Random(n).uniform(0, 7) for n in range(509))]


def ease(low: float, high: float, value: float) -> float:
    t = min(1.0, max(0.0, (value - low) / (high - low)))
    return t * t * (3 - 2 * t)


def noise(x: float, y: float) -> float:
    """Gradient noise, from about -0.7 to 0.7."""
    total = 0.0
    for col in (math.floor(x), math.floor(x) + 1):
        for row in (math.floor(y), math.floor(y) + 1):
            dx, dy = x - col, y - row
            gx, gy = SLOPES[(col * 73856093 ^ row * 19349663) % len(SLOPES)]
            total += (gx * dx + gy * dy) * ease(1, 0, abs(dx)) * ease(1, 0, abs(dy))
    return total


def rolling(x: float, y: float, octaves: int = 5) -> float:
    return sum(noise(x * 2**n + 7 * n, y * 2**n - 3 * n) * 0.46**n for n in range(octaves))


def jagged(x: float, y: float) -> float:
    """Crests where noise crosses zero, with the finer ones only on high ground. About 0 to 1."""
    total, height = 0.0, 1.0
    for octave in range(6):
        height = (1 - 1.5 * abs(noise(x, y))) ** 2 * min(1.0, 1.6 * height)
        total += height * 0.47**octave
        x, y = 1.6 * x - 1.2 * y + 5.2, 1.2 * x + 1.6 * y + 1.3
    return total / 1.8


def hill(x: float, y: float) -> float:
    r = math.hypot(x, y) * (1 + 0.3 * rolling(1.4 * x + 3.3, 1.4 * y + 1.7, 2))
    return ease(1, 0, r) * (1 + 0.22 * rolling(3 * x + 9.1, 3 * y + 4.6))


def crater(x: float, y: float) -> float:
    r = math.hypot(x, y) * (1 + 0.13 * rolling(2 * x + 6.4, 2 * y + 2.2, 4))
    turn = math.atan2(y, x) + 0.25 * noise(4 * x, 4 * y)
    gullies = jagged(2.6 * math.cos(turn) + r + 11, 2.6 * math.sin(turn) + 0.5 * r + 4)
    flank = math.pow(max(0.0, (1 - r) / 0.62), 1.8) * (0.84 + 0.2 * gullies)
    bowl = 0.3 + 0.66 * (r / 0.38) ** 3 + 0.04 * rolling(7 * x, 7 * y)
    return min(flank, bowl)


def ridge(x: float, y: float) -> float:
    across = abs(y - 0.3 * rolling(1.3 * x + 2.5, 8.4, 4))
    body = math.pow(max(0.0, 1 - math.hypot(across / 0.7, 0.25 * x)), 1.6)
    return body * ease(1.05, 0.2, abs(x)) * (0.55 + 0.45 * jagged(3.2 * x + 1.9, 2 * y + 7.7))


def peak(x: float, y: float) -> float:
    cone = math.pow(max(0.0, 1 - math.hypot(x, y)), 1.15)
    return cone * (0.3 + jagged(1.7 * x + 4, 1.7 * y + 13))


def mesa(x: float, y: float) -> float:
    r = math.hypot(x, y) + 0.26 * rolling(2.1 * x + 5.5, 2.1 * y + 3.1)
    return 0.45 * ease(0.95, 0.45, r) + 0.25 * ease(0.6, 0.52, r) + 0.3 * ease(0.44, 0.37, r)


def draw(shape: Shape, width: int, height: int, white: int) -> list[list[int]]:
    """The shape, brought to zero inside the border and scaled so that its top is white."""
    def at(col: int, row: int) -> float:
        x, y = (2 * col + 1) / width - 1, (2 * row + 1) / height - 1
        return max(0.0, shape(x, y)) * ease(0.98, 0.8, math.hypot(x, y))

    rows = [[at(col, row) for col in range(width)] for row in range(height)]
    top = max(value for row in rows for value in row)
    return [[round(value / top * white) for value in row] for row in rows]


def write_png(name: str, rows: list[bytes], bits: int, channels: int) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    width = len(rows[0]) * 8 // bits // channels
    header = struct.pack(">IIBBxxx", width, len(rows), bits, 6 if channels == 4 else 0)
    above = [bytes(len(rows[0]))] + rows
    data = b"".join(b"\2" + bytes((a - b) % 256 for a, b in zip(*pair))
                    for pair in zip(rows, above))
    (Path(__file__).parent / name).write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(data, 9))
        + chunk(b"IEND"))


def axes(side: int) -> tuple[Grid, Grid]:
    """x and y, from -1 to 1."""
    line = (2 * np.arange(side, dtype=float) + 1) / side - 1
    return np.tile(line, (side, 1)), np.tile(line[:, None], (1, side))


def fade(low: float, high: float, value: Grid) -> Grid:
    t: Grid = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def waves(side: int) -> Grid:
    """How many waves cross the grid, at each place of its Fourier transform."""
    line = np.fft.fftfreq(side, 1 / side)
    return np.array(np.hypot(line, line[:, None]))


def filtered(grid: Grid, gain: Grid) -> Grid:
    return np.array(np.fft.ifft2(np.fft.fft2(grid) * gain).real)


def blur(grid: Grid, samples: float) -> Grid:
    return filtered(grid, np.exp(-2 * (np.pi * samples * waves(len(grid)) / len(grid)) ** 2))


def clouds(chance: Chance, side: int, longest: float, decay: float = 2) -> Grid:
    """Noise of deviation 1, whose longest waves fit so many times across."""
    k = waves(side)
    grid = filtered(chance.normal(size=(side, side)),
                    fade(0, longest, k) / np.maximum(k, longest) ** decay)
    return grid / float(grid.std())


def doubled(grid: Grid) -> Grid:
    return blur(grid.repeat(2, 0).repeat(2, 1), 0.8)


def carve(chance: Chance, land: Grid, uplift: Grid, steps: int, pace: float, cliff: float) -> Grid:
    """Lifts the land while streams cut it, each as fast as its slope and its catchment allow."""
    side, count = len(land), land.size
    places = np.arange(count).reshape(side, side)
    ways = [(row, col) for row in (-1, 0, 1) for col in (-1, 0, 1) if row or col]
    beside = np.array([np.roll(places, way, (0, 1)).ravel() for way in ways])
    lengths = np.array([math.hypot(*way) for way in ways])
    for _ in range(steps):
        height = land.ravel()
        # Chance in the choice of a way down keeps streams off the grid's eight directions.
        falls = (height - height[beside]) / lengths[:, None] * chance.uniform(0.2, 1, beside.shape)
        way = falls.argmax(0)
        drains = (falls.max(0) > 0) & (uplift.ravel() > 0)
        # Each jump goes twice as far downstream as the last, until all end in one spare place.
        jumps = [np.append(np.where(drains, beside[way, places.ravel()], count), count)]
        while jumps[-1].min() < count:
            jumps.append(jumps[-1][jumps[-1]])
        area = np.ones(count + 1)
        for jump in jumps:
            area += np.bincount(jump, area, count + 1)
        power = pace * drains * (area[:-1] / count + 0.0006) ** 0.45 * side / lengths[way]
        steepness = np.hypot(*np.gradient(land)).ravel() * side / height.max()
        power *= 1 + np.minimum(steepness / cliff, 2) ** 3  # Cliffs crumble.
        # Solve new = (old + uplift + power * new below) / (1 + power), along the same jumps.
        new = np.append((height + pace * uplift.ravel()) / (1 + power), 0)
        share = np.append(power / (1 + power), 0)
        for jump in jumps:
            new, share = new + share * new[jump], share * share[jump]
        land = np.where(uplift > 0, new[:-1].reshape(side, side), 0)
    return land


def rain(chance: Chance, land: Grid, showers: int) -> Grid:
    """Drops roll down, taking soil where they speed up and leaving it where they slow."""
    side, drops = len(land), land.size // 12
    for _ in range(showers):
        slopes = np.array(np.gradient(land)).reshape(2, -1)
        place = chance.uniform(0, side - 1, (2, drops))
        velocity, load, change = np.zeros((2, drops)), np.zeros(drops), np.zeros(land.size)
        for _ in range(50):
            row, col = np.rint(place).astype(int)
            at = row * side + col
            slope = slopes.take(at, 1)
            velocity = 0.6 * velocity - slope
            heading = velocity / (np.hypot(*velocity) + 1e-9)
            taken = 0.12 * (np.maximum(-(slope * heading).sum(0), 0) - load)
            change -= np.bincount(at, taken, land.size)
            load += taken
            place = np.clip(place + heading, 0, side - 1)
        change = np.tanh(2 * change)
        dug = blur(np.minimum(change, 0).reshape(side, side), 0.7)
        land = land + 0.25 * dug * fade(0.15, 0.7, np.hypot(*slopes).reshape(side, side))
    return land


def mountain(seed: int, side: int, width: float, age: float) -> Grid:
    """Its streams are carved coarse and then finer. Age, from 0 to 1, rounds it."""
    chance = Chance(seed)
    x, y = axes(32)
    r = np.hypot(x, (y + 0.06 * clouds(chance, 32, 1.5, 3)) / width)
    uplift = fade(1.1, 0.1, r * (1 + 0.07 * clouds(chance, 32, 3, 3)))
    uplift *= fade(0.98, 0.8, np.hypot(x, y))
    haste, cliff = 1 + 2 * age, 3.5 + 6 * age
    land = 0.3 * uplift * (1 + 0.25 * clouds(chance, 32, 3))
    land = carve(chance, land, uplift, 60, 0.2 * haste, cliff)
    for steps, pace in ((40, 0.06), (30, 0.025), (14, 0.01), (7, 0.004)):
        land, uplift = doubled(land), np.maximum(doubled(uplift) - 1e-4, 0)
        size = len(land)
        land *= 1 + 0.4 / size * clouds(chance, size, size / 16)
        hardness = np.exp(0.25 * clouds(chance, size, 8, 1.3))
        land = carve(chance, land, uplift * hardness, steps, pace * haste, cliff)
    land += age * (blur(land, 5) - land)
    for _ in range(8):  # Soil settles in the low valleys.
        land += fade(0.4 * land.max(), 0, land) * np.maximum(blur(land, 1.5) - land, 0)
    if side > len(land):
        land = doubled(land)
    land *= 0.25 * side / float(land.max())  # In samples, so that slopes are true.
    land += (1 - age) * fade(0, 0.15 * side, land) * clouds(chance, side, 30, 1.9) * side / 1100
    land = rain(chance, land, round(12 * (1 - 0.7 * age)))
    return (land - 0.1) * fade(0.99, 0.8, np.hypot(*axes(side)))


def boulders(seed: int, count: int) -> Grid:
    """One large stone and smaller ones beside it, each a block with faces split off."""
    chance = Chance(seed)
    x, y = axes(64)
    land = np.zeros_like(x)
    for n in range(count):
        size = (0.68 - 0.05 * count) / (1 + 0.55 * n)
        u = x - (chance.uniform(-0.1, 0.65) if n else -0.06 * count)
        v = y - (chance.uniform(-0.5, 0.5) if n else 0)
        faces = [size + chance.uniform(-0.4, 0.4) * u + chance.uniform(-0.4, 0.4) * v]
        for turn in np.arange(7) * 0.9 + chance.uniform(0, 0.7, 7):
            outward = u * math.cos(turn) + v * math.sin(turn)
            faces.append(chance.uniform(1.4, 4) * (size * chance.uniform(0.7, 1.2) - outward))
        land = np.maximum(land, np.min(faces, 0))
    return land * fade(0.98, 0.85, np.hypot(x, y))


def rough(seed: int) -> Grid:
    """Knolls and ledges, above and below one half."""
    chance = Chance(seed)
    land = clouds(chance, 512, 7, 2.1)
    land += 0.07 * np.sin(5 * land) * fade(-0.5, 1, clouds(chance, 512, 5, 3))
    land *= fade(1, 0.6, np.hypot(*axes(512)))
    return 0.5 + 0.5 * land / float(np.abs(land).max())


def patches(seed: int) -> Grid:
    """Ragged islands of white, for paint that no filter outlines."""
    rim = fade(0.6, 1, np.hypot(*axes(512)))
    return fade(0.1, 0.6, clouds(Chance(seed), 512, 5, 1.45) - 4 * rim)


def write_stamp(name: str, land: Grid, bits: int) -> None:
    """As 16-bit gray. To keep the file small, only the foot, where steps would show, has all 16."""
    step = np.where(land < 1 / 128, 1, 2 ** (16 - bits))
    rows = np.clip(np.rint(land * 65536 / step) * step, 0, 65535).astype(">u2")
    write_png(f"stamps/{name}.png", [row.tobytes() for row in rows], 16, 1)


def main() -> None:
    for shape in (hill, crater, ridge):
        rows = [struct.pack(">256H", *row) for row in draw(shape, 256, 256, 65535)]
        write_png(f"brushes/{shape.__name__}.png", rows, 16, 1)
    write_png("brushes/mesa.png", [bytes(row) for row in draw(mesa, 256, 256, 255)], 8, 1)
    # As brushes often come: not square, and white all over with the shape in alpha.
    rows = [b"".join(b"\xff\xff\xff%c" % a for a in row) for row in draw(peak, 300, 200, 255)]
    write_png("image.png", rows, 8, 4)

    for name, land in (("peak", mountain(1, 1024, 1, 0)), ("massif", mountain(2, 1024, 0.8, 0)),
                       ("downs", mountain(4, 512, 0.9, 0.85))):
        write_stamp(name, land / float(land.max()), 13)
    for name, land in (("boulder", boulders(1, 1)), ("stones", boulders(2, 3)),
                       ("rubble", boulders(3, 6))):
        write_stamp(name, land / float(land.max()), 12)
    write_stamp("rough", rough(1), 10)
    write_png("stamps/patches.png", [bytes(row) for row in (255 * patches(1)).astype("u1")], 8, 1)


if __name__ == "__main__":
    main()
