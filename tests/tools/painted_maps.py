"""Painted maps, whose true coverage is known."""

import struct
import zlib

from file_formats import png_chunk

RED, YELLOW, ORANGE = (255, 0, 0), (255, 255, 0), (255, 128, 0)
WHITE, NEARLY_RED = (255, 255, 255), (250, 0, 0)


def colour_png(rows, bits=8, palette=None):
    """From rows of tuples of 1 to 4 channels, from 0 to 255."""
    kind = 3 if palette else {1: 0, 2: 4, 3: 2, 4: 6}[len(rows[0][0])]
    if palette:
        rows = [[(palette.index(pixel),) for pixel in row] for row in rows]
    data = b"".join(b"\0" + bytes(v for pixel in row for v in pixel for _ in range(bits // 8))
                    for row in rows)
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", len(rows[0]), len(rows), bits, kind, 0, 0, 0),
              *([b"PLTE" + bytes(v for colour in palette for v in colour)] if palette else []),
              b"IDAT" + zlib.compress(data), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(png_chunk, chunks))


def island(x, y):
    """A red disc that lies across white and yellow, and apart from it, orange and nearly red."""
    for colour, cx, cy, radius in (RED, 24, 24, 15), (ORANGE, 52, 14, 7), (NEARLY_RED, 14, 54, 7):
        if (x - cx) ** 2 + (y - cy) ** 2 < radius ** 2:
            return colour
    return WHITE if 8 * x + y < 200 else YELLOW


def painted(paint, wanted, width=64, height=64):
    """The antialiased picture, and how much of each pixel is the wanted colour, from 0 to 255."""
    rows, cover = [], []
    for y in range(height):
        rows.append([])
        for x in range(width):
            seen = [paint(x + i / 4, y + j / 4) for i in range(4) for j in range(4)]
            rows[-1].append(tuple((sum(channel) + 8) // 16 for channel in zip(*seen)))
            cover.append(255 * seen.count(wanted) / 16)
    return rows, cover
