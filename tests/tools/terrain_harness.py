"""What the tests of `tsbm sculpt` share: a small world, and pictures as lists of rows."""

import struct
import zlib

from file_formats import read_png
from harness import ToolTest

HEAD = "cell 2m\nheights -50m 550m\nbase 20m\n"
# Every kind of edit, with smoothing, ground and filters, which all read beyond their own posts.
EDITS = """brush half-side=50m hardness=0 amount=70m pile=no jitter-size=0.4 seed=7
stroke spacing=30m curve=yes 10m,10m 70m,30m,strength=0.7 130m,80m
brush half-side=9m mode=fill amount=ground+4m
scatter spacing=30m 0,0 120m,90m
brush half-side=10m hardness=0.1 mode=cut amount=ground-6m
path curve=yes 0m,80m 60m,60m,half-side=15m 130m,10m
brush half-side=30m mode=smooth radius=4m
stroke spacing=25m 20m,20m 120m,70m
brush half-side=60m layer=grass amount=80%
dab 40m,40m
dab 50m,40m
brush half-side=200m falloff=none layer=rock mode=set amount=100% slope=40: slope-feather=20
dab 60m,40m
"""
WORLD = HEAD + "bounds 0,0,71x45\n" + EDITS


def rows_of(samples, width, channels=1):
    pixels = list(zip(*[iter(samples)] * channels)) if channels > 1 else list(samples)
    return [pixels[at:at + width] for at in range(0, len(pixels), width)]


def crop(rows, col, row, width, height):
    """Past the last column or row, those repeat."""
    return [[rows[min(y, len(rows) - 1)][min(x, len(rows[0]) - 1)] for x in range(col, col + width)]
            for y in range(row, row + height)]


def read_exr(data):
    """Each channel's 32-bit words by its name, from a file of ZIP blocks, and the width."""
    header, at = {}, 8
    while data[at]:
        name, kind, rest = data[at:].split(b"\0", 2)
        size = int.from_bytes(rest[:4], "little")
        header[name] = rest[4:4 + size]
        at += len(name) + len(kind) + 6 + size
    names = [chr(letter) for letter in header[b"channels"][:-1:18]]
    width, height = (end + 1 for end in struct.unpack("<4i", header[b"dataWindow"])[2:])
    words = []
    for block, start in enumerate(struct.unpack_from(f"<{(height + 15) // 16}Q", data, at + 1)):
        plain = data[start + 8:start + 8 + struct.unpack_from("<i", data, start + 4)[0]]
        if len(plain) < 4 * width * len(names) * min(16, height - 16 * block):
            halves = bytearray(zlib.decompress(plain))
            for i in range(1, len(halves)):
                halves[i] = (halves[i - 1] + halves[i] - 128) % 256
            plain = bytearray(len(halves))
            plain[::2], plain[1::2] = halves[:len(halves) // 2], halves[len(halves) // 2:]
        words += rows_of(struct.unpack(f"<{len(plain) // 4}I", plain), width)
    return {name: words[i::len(names)] for i, name in enumerate(names)}


class TerrainTest(ToolTest):
    def sculpt(self, strokes, words, **how):
        self.write("s.strokes", strokes)
        return self.tsbm("sculpt", "s.strokes", *words.split(), **how)

    def picture(self, name):
        width, height, _, samples = read_png(self.read(name))
        return rows_of(samples, width, len(samples) // (width * height))

    def raw(self, name, width):
        kind = "<f" if name.endswith(".r32") else "<H"
        return rows_of([value for (value,) in struct.iter_unpack(kind, self.read(name))], width)
