#!/usr/bin/env python3
"""Draws the sample brushes from seeded noise, and writes them beside this file."""

import math
import random
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

Shape = Callable[[float, float], float]  # A height for x and y in -1..1.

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


def main() -> None:
    for shape in (hill, crater, ridge):
        rows = [struct.pack(">256H", *row) for row in draw(shape, 256, 256, 65535)]
        write_png(f"brushes/{shape.__name__}.png", rows, 16, 1)
    write_png("brushes/mesa.png", [bytes(row) for row in draw(mesa, 256, 256, 255)], 8, 1)
    # As brushes often come: not square, and white all over with the shape in alpha.
    rows = [b"".join(b"\xff\xff\xff%c" % a for a in row) for row in draw(peak, 300, 200, 255)]
    write_png("image.png", rows, 8, 4)


if __name__ == "__main__":
    main()
