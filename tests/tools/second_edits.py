"""Stroke files and edit logs, read by tsbm-strokes(5) and tsbm-edits(5) alone. Both are trusted."""

import functools
import io
import math
import re
import subprocess
from dataclasses import dataclass, field
from decimal import Decimal
from types import SimpleNamespace

from second_brush import clamp, rounded

TOP = 65535 * 2**16
KINDS = "stroke path scatter undo redo".split()
MODES = "raise lower set max fill cut smooth terrace".split()
FALLOFFS = "none linear smooth".split()
VALUES = dict(  # With their defaults, in the order of a record.
    half_side=0, amount=0, spacing=0, mode=0, hardness=2**23, angle=0, pile=1, curve=0,
    strength=2**16, falloff=2, ground=0, radius=0, follow=0, sampling=0, mirror=0, seed=0,
    jitter_angle=0, jitter_size=0, jitter_position=0, jitter_amount=0, zero=0, step=0, riser=2**22,
    height_low=-2**63, height_high=2**63 - 1, height_feather=0,
    slope_low=-2**63, slope_high=2**63 - 1, slope_feather=0)


@functools.lru_cache(maxsize=None)
def digest(data):
    printed = subprocess.run(["xxhsum", "-H3"], input=data, capture_output=True, check=True).stdout
    return int(re.search(rb"[0-9a-f]{16}", printed)[0], 16) or 1


@dataclass
class Edits:
    cell: int = 0
    bounds: tuple = (0, 0, 0, 0)
    low: int = 0
    high: int = 0
    base: int = 0
    layers: list = field(default_factory=list)
    edits: list = field(default_factory=list)

    def rise(self, mm, top=TOP):
        span = self.high - self.low
        return rounded(clamp(mm, -2**14 * span, 2**14 * span) * top, span)

    def level(self, mm):
        return self.rise(mm - self.low)


def make_edit(kind, masks=(), layer="height", points=(), **values):
    """A point is a dictionary of x, y and what else it gives."""
    return SimpleNamespace(kind=kind, masks=list(masks) or [0], layer=layer, points=list(points),
                           **{**VALUES, **values})


def nearest(double):
    return rounded(*double.as_integer_ratio())


def length(word):
    number, unit = re.fullmatch("(.*?)(mm|cm|m|)", word).groups()
    return int(Decimal(number) * {"m": 1000, "cm": 10}.get(unit, 1))


def share(word, one=2**16):
    return nearest((float(word[:-1]) / 100 if word.endswith("%") else float(word)) * one)


def degrees(word):
    return nearest(math.fmod(float(word), 360) / 360 * 2**32) % 2**32


def read_text(text):
    """Of a file in lower case, with no comments, that names its masks by hash."""
    file = Edits()

    def rise(word, one=2**16):
        if word.endswith("m"):
            return file.rise(length(word), 65535 * one)
        return nearest((float(word[:-1]) * 65535 / 100 if word[-1] == "%" else float(word)) * one)

    def level(word):
        return file.level(length(word)) if word.endswith("m") else rise(word)

    def amount(word, mode):
        if word.startswith("ground"):
            return rise(word[6:] or "0"), 1
        return (rise if MODES[mode] in ("raise", "lower") else level)(word), 0

    def settings(pairs):
        values = {}
        for key, word in pairs:
            key = key.replace("-", "_")
            if key == "mask":
                values.setdefault("masks", []).append(int(word, 16))
            elif key in ("height", "slope"):
                for end, part in zip(("_low", "_high"), word.split(":")):
                    if part:
                        values[key + end] = (level if key == "height" else degrees)(part)
            else:
                values[key] = next(read for keys, read in readers if key in keys.split())(word)
        return values

    readers = [
        ("half_side spacing radius jitter_position", length),
        ("strength zero jitter_size jitter_amount", share),
        ("hardness riser", lambda word: share(word, 2**24)),
        ("angle jitter_angle slope_feather", degrees),
        ("pile curve follow mirror sampling", lambda word: int(word in ("yes", "true", "cubic"))),
        ("step", lambda word: rise(word, 2**32)), ("height_feather", rise), ("seed dabs", int),
        ("mode", MODES.index), ("falloff", FALLOFFS.index), ("layer amount", str)]

    def point(word, mode):
        x, y, *rest = word.split(",")
        own = settings(part.split("=") for part in rest)
        if "amount" in own:
            own["amount"] = amount(own["amount"], mode)
        return {"x": length(x), "y": length(y), **own}

    for keyword, *words in filter(None, map(str.split, text.splitlines())):
        given = settings(word.split("=") for word in words if "=" in word and "," not in word)
        if keyword == "cell":
            file.cell = length(words[0])
        elif keyword == "heights":
            file.low, file.high = map(length, words)
        elif keyword == "base":
            file.base = level(words[0])
        elif keyword == "bounds":
            file.bounds = tuple(map(int, re.split("[,x]", words[0])))
        elif keyword == "brush":
            brush = {"mode": 0, "layer": "height", **given}
            if "amount" in brush:
                brush["amount"], brush["ground"] = amount(brush["amount"], brush["mode"])
            if brush["layer"] not in ["height", *file.layers]:
                file.layers.append(brush["layer"])
        elif keyword in ("undo", "redo"):
            file.edits.append(make_edit(keyword))
        else:
            points = [point(word, brush["mode"]) for word in words if "," in word]
            file.edits.append(make_edit(keyword.replace("dab", "stroke"), points=points,
                                        **brush, **given))
    return file


def unfold(number):
    return -(number + 1) // 2 if number % 2 else number // 2


class Bytes(io.BytesIO):
    def more(self):
        return self.tell() < len(self.getvalue())

    def fixed(self, size):
        return int.from_bytes(self.read(size), "little")

    def number(self):
        byte = self.fixed(1)
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def signed(self):
        return unfold(self.number())

    def text(self):
        return self.read(self.number()).decode()

    def bits(self, count, width):
        run = self.fixed((count * width + 7) // 8)
        return [(run >> i * width) % 2**width for i in range(count)]

    def record(self):
        start = self.tell()
        body = self.read(self.number())
        assert digest(self.getvalue()[start:self.tell()]) % 2**32 == self.fixed(4)
        return Bytes(body)


def read_edit(body):
    kind = KINDS[body.fixed(1)]
    if kind in ("undo", "redo"):
        return make_edit(kind)
    given = body.number()
    values = {name: body.signed() for i, name in enumerate(VALUES) if given >> i & 1}
    masks = [body.fixed(8) for _ in range(body.number())]
    layer = body.text() or "height"
    points = [{} for _ in range(body.number())]
    for name, who in zip("x y strength half_side amount dabs".split(), [1, 1, *body.bits(4, 2)]):
        if who == 0:
            continue
        has = body.bits(len(points), 1) if who == 2 else [1] * len(points)
        column = [body.signed()]
        if sum(has) > 1:
            for step in body.bits(sum(has) - 1, body.number()):
                column.append(column[-1] + unfold(step))
        for point, value in zip((p for p, bit in zip(points, has) if bit), column):
            point[name] = divmod(value, 2) if name == "amount" else value
    assert not body.more()
    return make_edit(kind, masks, layer, points, **values)


def read_log(data):
    log = Bytes(data)
    assert log.read(5) == b"\x89EDT\x01"
    header = log.record()
    assert header.fixed(1) == 16
    cell, *bounds, low, high, base = (header.signed() for _ in range(8))
    file = Edits(cell, tuple(bounds), low, high, base)
    while header.more():
        file.layers.append(header.text())
    while log.more():
        file.edits.append(read_edit(log.record()))
    return file
