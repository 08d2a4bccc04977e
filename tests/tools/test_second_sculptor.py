"""The manual alone must give the bits of `tsbm sculpt`, and read what `tsbm strokes` writes."""

import os
import random
import struct

from harness import ToolTest
from second_edits import FALLOFFS, MODES, digest, read_log, read_text
from second_sculptor import Sculptor, Vector, corners, length, rounded
from test_dab import mask_bytes, noise

MASKS = {digest(mask_bytes(rows)): rows
         for rows in (noise(random.Random(side), side) for side in (2, 8, 32))}


class Scribbler(random.Random):
    """Writes a stroke file for a small world, which often lies across the corner of four tiles."""

    def text(self, lines):
        self.cell = self.choice([1, 7, 500, 1000, 1000, 30_000, self.randint(1, 10**6)])
        far = self.choice([0, 3, 10**11 // self.cell // 64])
        self.corner = [64 * self.randint(-far, far) - self.randint(0, 12) for _ in "xy"]
        self.low = self.choice([None, 0, -20 * self.cell, self.randint(-10**5, 10**5)])
        self.range = self.randint(10 * self.cell, 60 * self.cell)
        text = [f"cell {self.cell}", "bounds %d,%d,14x11" % tuple(self.corner)]
        if self.low is not None:
            text.append(f"heights {self.low}mm {self.low + self.range}mm")
        text += [f"base {self.level()}",
                 f"brush half-side={9 * self.cell} mask={max(MASKS):016x} amount=40% mode=set",
                 f"dab {self.place()}"]
        for _ in range(lines):
            text += [self.brush(), self.edit()]
            text += self.choice([[]] * 9 + [["undo"], ["undo", "undo", "redo", "redo"]])
        return "\n".join(text) + "\n"

    def some(self, likelihood, **keys):
        return [f"{key.replace('_', '-')}={value}" for key, value in keys.items()
                if self.random() < likelihood]

    def share(self, most=1):
        return self.choice([0, most, f"{self.uniform(0, 100 * most):.2f}%"]
                           + [f"{self.uniform(0, most):.6f}"] * 3)

    def rise(self, most=0.3, start=0):
        share = self.uniform(most / 10, most)
        lengths = [f"{start + 1 + int(share * (self.range - 1))}mm"] * 2 * (self.low is not None)
        return self.choice([f"{share * 65535:.4f}", f"{share * 100:.3f}%", *lengths])

    def level(self):
        return self.rise(1, self.low or 0)

    def amount(self):
        if self.mode in ("set", "fill", "cut") and self.random() < 0.5:
            return self.choice(["ground", f"ground+{self.rise()}", f"ground-{self.rise()}"])
        return self.rise() if self.mode in ("raise", "lower") else self.level()

    def cells(self, most):
        return self.randint(self.cell, most * self.cell)

    def brush(self):
        self.mode = self.choice(MODES)
        words = [f"brush mode={self.mode} half-side={self.cells(7)}"]
        if self.mode == "smooth":
            words += self.some(0.6, radius=self.cells(4))
        elif self.mode == "terrace":
            words += [f"step={self.rise(0.1)}", *self.some(0.6, riser=self.uniform(0.001, 1))]
        else:
            words.append(f"amount={self.amount()}")
        if self.mode in ("raise", "lower"):
            words += self.some(0.4, zero=self.share(0.99))
        words += [f"mask={self.choice([0, *MASKS]):016x}" for _ in range(self.randint(0, 3))]
        words += self.some(
            0.3, angle=round(self.uniform(-400, 400), 2), mirror="yes", follow="yes", pile="no",
            falloff=self.choice(FALLOFFS), hardness=self.share(), strength=self.share(),
            sampling="cubic", layer=self.choice(["rock", "snö"]), seed=self.randrange(2**32),
            jitter_position=self.cells(3), jitter_angle=self.choice([180, 12.5]),
            jitter_size=self.share(), jitter_amount=self.share())
        if self.random() < 0.25:
            words += [self.choice([f"height={self.level()}:", f"height=:{self.level()}",
                                   "height=20%:45%"]), *self.some(0.7, height_feather=self.rise())]
        if self.random() < 0.25 and self.low is not None:
            words += [self.choice(["slope=32:", "slope=:50.5", "slope=5:70"]),
                      *self.some(0.7, slope_feather=self.randint(1, 30))]
        return " ".join(words)

    def place(self):
        grain = self.choice([1, self.cell])
        return "%d,%d" % tuple((first * self.cell + self.randint(-3 * self.cell, 16 * self.cell))
                               // grain * grain for first in self.corner)

    def edit(self):
        kind = self.choice(["dab", "stroke", "stroke", "path", "path", "scatter"])
        spacing = [] if kind in ("dab", "path") else [f"spacing={2 * self.cell + self.cells(4)}"]
        if kind == "scatter":
            corners = zip(*(self.sample(range((first - 3) * self.cell, (first + 16) * self.cell), 2)
                            for first in self.corner))
            return " ".join([kind, *spacing, *("%d,%d" % corner for corner in corners)])
        places = [self.place()]
        for _ in range(0 if kind == "dab" else self.randint(0, 4)):
            places.append(self.choice(places) if self.random() < 0.25 else self.place())
        points = []
        for place in places:
            own = self.some(0.25, half_side=self.cells(7), strength=self.share())
            own += self.some(0.25 * (self.mode not in ("smooth", "terrace")), amount=self.amount())
            own += self.some(0.25 * (kind == "stroke"), dabs=self.randint(1, 2))
            points.append(",".join([place, *own]))
        return " ".join([kind, *spacing, *self.some(0.5 * (kind != "dab"), curve="yes"), *points])


class SecondSculptor(ToolTest):
    def setUp(self):
        super().setUp()
        for name, rows in MASKS.items():
            self.write(f"{name}.tsbm", mask_bytes(rows))

    def test_the_manual_is_enough_for_the_same_bits(self):
        for seed in range(int(os.environ.get("TSBM_SEEDS", 40))):
            text = Scribbler(seed).text(6)
            with self.subTest(text):
                self.write("s.strokes", text)
                file = read_text(text)
                second = Sculptor(file, MASKS)
                got = self.tsbm("sculpt", "s.strokes", "-o", "h.r16", "--force", "--json").json
                self.assertEqual(list(struct.unpack("<154H", self.read("h.r16"))),
                                 [(h + 2**15) >> 16 for h in second.layers["height"].values()])
                self.assertEqual(got["exact_hash"], second.exact_hash(file.bounds))

                window = file.bounds[0] + seed % 9, file.bounds[1] + seed % 7, 5, 4
                got = self.tsbm("sculpt", "s.strokes", "--region=%d,%d,%dx%d" % window,
                                "-o", "h.r16", "--force", "--json").json
                self.assertEqual(got["exact_hash"], second.exact_hash(window))

    def test_the_manual_is_enough_to_read_a_log(self):
        for seed in range(8):
            text = Scribbler(seed).text(20)
            self.tsbm("strokes", self.write("s.strokes", text), "-o", f"{seed}.edits")
            self.assertEqual(read_log(self.read(f"{seed}.edits")), read_text(text))

    def test_the_manual_is_enough_for_an_even_grade(self):
        pick = random.Random(3).randrange
        places = [Vector(pick(10**6), pick(10**6)) for _ in range(7)]
        road = " ".join("%d,%d" % place for place in places)
        self.write("s.strokes", "cell 1m\nbrush half-side=9m mode=set amount=100\n"
                   f"path curve=yes grade=even {road},amount=60000")
        self.tsbm("strokes", "s.strokes", "-o", "s.edits")
        marks = [0]
        for at in range(len(places) - 1):
            way = corners(places, at, 1000)
            marks.append(marks[-1] + (sum(length(q - p) for p, q in zip(way, way[1:])) >> 20))
        points = read_log(self.read("s.edits")).edits[0].points
        self.assertEqual([point["amount"][0] for point in points[1:]],
                         [(100 << 16) + rounded((59900 << 16) * s, marks[-1]) for s in marks[1:]])
