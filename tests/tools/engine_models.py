"""What two importers make of files and of the numbers typed into them, clamping and all."""

import math
import struct


def clamp(value, low, high):
    return min(max(value, low), high)


def units(path):
    return [unit / 65535 for (unit,) in struct.iter_unpack("<H", path.read_bytes())]


def unity_batch(folder, fields):
    """The Terrain Toolbox's Batch mode: each post's height by its X and Z, in metres."""
    across, down = fields["Tiles X Axis"], fields["Tiles Z Axis"]
    width = int(clamp(fields["Total Terrain Width"], 1, 100_000)) // across
    length = int(clamp(fields["Total Terrain Length"], 1, 100_000)) // down
    tall = clamp(fields["Terrain Height"], 1, 10_000)
    x0, y0, z0 = fields["Start Position"]
    files = sorted(folder.glob("*.raw"))
    assert len(files) == across * down, files
    posts = {}
    for index, path in enumerate(files):
        heights = units(path)
        side = math.isqrt(len(heights))
        assert side & side - 1 == 0 and fields["Heightmap Resolution"] == side + 1
        for row in range(side + 1):
            for col in range(side + 1):
                place = (x0 + (index // down + col / side) * width,
                         z0 + (index % down + row / side) * length)
                height = y0 + tall * heights[min(row, side - 1) * side + min(col, side - 1)]
                assert posts.setdefault(place, height) == height, f"a crack at {place}"
    return posts


def terrain3d(folder, records, version):
    """Imports each record's .r16 in turn. Gives the vertex spacing, and the rows of heights."""
    regions = {}
    for record in records:
        fields = record["import"]
        size, spacing = fields["Region Size"], clamp(fields["Vertex Spacing"], 0.25, 100)
        assert size in (64, 128, 256, 512, 1024, 2048)
        typed = fields["Import Position"]
        if version != "1.0":
            typed = fields.get("Import Position after 1.0", typed)
        col0, row0 = (clamp(int(n), -8192, 8192) / (spacing if version == "1.0" else 1)
                      for n in typed)
        width, height = (clamp(n, 0, 16384) for n in fields["R16 Size"])
        assert max(col0 + width, row0 + height) <= 16 * size, "the image will not fit"
        low, high = fields["R16 Range"]
        heights = [low + unit * (high - low) for unit in units(folder / record["output"])]
        # Each slice of the picture becomes a whole region, with 0 m where the picture ends.
        for top in range(0, height, size):
            for left in range(0, width, size):
                regions[(col0 + left) // size, (row0 + top) // size] = [
                    [heights[y * width + x] if x < width and y < height else 0
                     for x in range(left, left + size)] for y in range(top, top + size)]
    across, down = (int(max(axis)) + 1 for axis in zip(*regions))
    return spacing, [sum((regions[x, y][row] for x in range(across)), [])
                     for y in range(down) for row in range(size)]
