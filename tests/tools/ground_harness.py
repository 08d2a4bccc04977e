"""What the tests of heightmaps share: a sloping plane, and the metres that sculpt gives."""

import re
import struct

from harness import ToolTest

WIDTH, HEIGHT = 32, 24
PLANE = [[200 + 20 * col + 10 * row for col in range(WIDTH)] for row in range(HEIGHT)]
HOLE = [(col, row) for col in (11, 12, 13) for row in (8, 9, 10)]
HEIGHTS = "heights -100m 3000m\n"
TEN = "cell 10m\n" + HEIGHTS


def with_voids(rows, places, value):
    return [[value if (col, row) in places else height for col, height in enumerate(line)]
            for row, line in enumerate(rows)]


def filled(rows, places):
    """Each void takes the nearest valid height: the leftmost, then the upper, on a tie."""
    valid = [(x, y) for y in range(len(rows)) for x in range(len(rows[0])) if (x, y) not in places]
    result = [list(line) for line in rows]
    for col, row in places:
        x, y = min(valid, key=lambda p: ((p[0] - col) ** 2 + (p[1] - row) ** 2, p))
        result[row][col] = rows[y][x]
    return result


class GroundTest(ToolTest):
    def sculpt(self, file, *words, strokes=TEN, status=0):
        self.write("s.strokes", strokes)
        return self.tsbm("sculpt", "s.strokes", "--heightmap", file, "-o", "out.r32", "--force",
                         *words, status=status)

    def gives(self, rows, file, *words, strokes=TEN):
        outcome = self.sculpt(file, *words, strokes=strokes)
        got = [metres for (metres,) in struct.iter_unpack("<f", self.read("out.r32"))]
        wanted = [metres for line in rows for metres in line]
        self.assertEqual(len(got), len(wanted))
        self.assertLess(max(abs(a - b) for a, b in zip(got, wanted)), 0.001, file)
        return outcome

    def refusal(self, file, *words, strokes=TEN):
        return self.sculpt(file, *words, strokes=strokes, status=3).err

    def advised(self, message, keyword):
        return [line + "\n" for line in re.findall(f"'({keyword} [^']*)'", message)]

    def has_cell(self, file, metres, *words):
        """With no cell line, a dab at 3 cells lands on the fourth post alone."""
        dab = f"brush half-side={metres / 2:.3f}m mode=set amount=-100m\ndab {3 * metres:.3f}m,0m\n"
        self.sculpt(file, *words, strokes=HEIGHTS + dab)
        first = struct.unpack_from("<6f", self.read("out.r32"))
        self.assertEqual([height < -99 for height in first], [col == 3 for col in range(6)], file)
