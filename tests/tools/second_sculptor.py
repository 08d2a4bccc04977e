"""A second implementation of tsbm-arithmetic(5), which follows it line by line."""

import itertools
import math
import struct
from collections import namedtuple

from second_brush import Brush, clamp, cosine_and_sine, rounded
from second_edits import FALLOFFS, MODES, TOP, digest

Values = namedtuple("Values", "half_side strength amount")
Segment = namedtuple("Segment", "a b u first last flare")
Dab = namedtuple("Dab", "centre values turn origin number")


class Vector(namedtuple("Vector", "x y")):
    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y)

    def __rmul__(self, factor):
        return Vector(factor * self.x, factor * self.y)

    def __matmul__(self, other):
        return self.x * other.x + self.y * other.y


def length(v):
    return math.isqrt(v @ v * 2**40)


def scale(v, p, q):
    return Vector(rounded(v.x * p, q), rounded(v.y * p, q))


def unit(v):
    return scale(v, 2**50, length(v))


def part(first, last, s, whole):
    return Values(*(a + rounded((b - a) * s, whole) for a, b in zip(first, last)))


def times(v, w):
    return (v * w + 2**15) >> 16


def angle(x, y):
    if x == y == 0:
        return 0
    t = rounded(min(abs(x), abs(y)) * 2**30, max(abs(x), abs(y)))
    v = 0
    for c in (-2704563, 14694193, -37844775, 65624972,
              -94957942, 136323363, -227829097, 683564761):
        v = c + (v * (t * t >> 30) >> 30)
    a = (v * t + 2**29) >> 30
    if abs(y) > abs(x):
        a = 2**30 - a
    if x < 0:
        a = 2**31 - a
    return (-a if y < 0 else a) % 2**32


def corners(places, at, cell):
    """Of the span that leaves places[at] on a curve."""
    a, d = places[at], places[at + 1] - places[at]
    whole = length(d)

    def handle(i, o):
        m = unit(i) + unit(o)
        if length(m) < 2**34:
            m = Vector(-unit(i).y, unit(i).x)
        reach = math.isqrt((whole >> 10) * (min(length(i), length(o)) >> 10))
        return scale(m, reach * 2**10, 3 * length(m))

    e = handle(a - places[at - 1], d) if at > 0 else None
    f = d - handle(d, places[at + 2] - places[at + 1]) if at + 2 < len(places) else None
    e = e or scale(f, 1, 2)
    f = f or scale(e + d, 1, 2)
    bend = length(f - 2 * e) + length(d + e - 2 * f)
    n = 1 + min(256 * bend // whole, (whole >> 20) // max(cell, 32), 511)
    return [a + scale(3 * i * (n - i) * ((n - i) * e + i * f) + i**3 * d, 1, n**3)
            for i in range(n + 1)]


def cross(v, w):
    return v.x * w.y - v.y * w.x


def with_neighbours(segments):
    return enumerate(zip([None, *segments], segments, [*segments[1:], None]))


def straight_claims(segments, x):
    """The r, the number and the t of each segment that offers itself to the post at x."""
    def thinner(segment, half):
        return not segment or min(segment.first.half_side, segment.last.half_side) < half

    for i, (before, (a, b, u, first, last, _), after) in with_neighbours(segments):
        h0, h1 = first.half_side, last.half_side
        forward, whole = (x - a) @ u, (b - a) @ u
        if 0 <= forward <= whole:
            t = forward and rounded(forward * 2**30, whole)
            yield rounded(abs(cross(u, x - a)) * 2**24, h0 * 2**30 + (h1 - h0) * t), i, t
            continue
        if forward < 0:
            v, h, t, counts = a, h0, 0, thinner(before, h0)
        else:
            v, h, t, counts = b, h1, 2**30, thinner(after, h1) or (x - after.a) @ after.u < 0
        if counts and (x - v) @ (x - v) <= h**2:
            yield math.isqrt(rounded((x - v) @ (x - v) * 2**48, h**2)), i, t


def curve_claims(segments, x):
    def mitre(s, after):
        return rounded(cross(s.u, after.u), 2**45) if s and after else 0

    def parted(s, after):
        return not s or not after or s.last.half_side != after.first.half_side

    def foot(before, s):
        f, d = (x - s.a) @ s.u >> 14, cross(s.u, x - s.a) >> 14
        pull = times(abs(d), s.flare)
        h = s.first.half_side * 2**16 + times(f, s.flare)
        at = f + (rounded(pull * abs(d), h) if h > abs(pull) >> 4 else clamp(s.flare, -1, 1) << 50)
        return f, d, at, at - times(d, mitre(before, s))

    for i, (before, s, after) in with_neighbours(segments):
        f, d, at, start = foot(before, s)
        whole = (s.b - s.a) @ s.u >> 14
        end = at + times(d, mitre(s, after)) - whole
        if start >= 0 > end:
            t = rounded(start * 2**30, start - end)
        elif end >= 0 and (parted(s, after) or foot(s, after)[3] < 0):
            t = 2**30
        elif start < 0 and parted(before, s):
            t = 0
        else:
            continue
        at, h0, h1 = clamp(at, 0, whole), s.first.half_side, s.last.half_side
        h = h0 * 2**30 + (h1 - h0) * rounded(at * 2**30, whole)
        yield math.isqrt(rounded((f - at) * 2**38, h)**2 + rounded(d * 2**38, h)**2), i, t


def chance(seed, origin, number):
    def mix(z):
        z = (z + 0x9e3779b97f4a7c15) % 2**64
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9 % 2**64
        z = (z ^ z >> 27) * 0x94d049bb133111eb % 2**64
        return z ^ z >> 31

    key = mix(mix(mix(mix(seed) + origin.x) + origin.y) + number)
    return lambda n, c: n * (mix(key + c) >> 32) >> 32


class CubicBrush(Brush):
    def sample(self, x, y):
        side = len(self.u)

        def taps(p):
            i, f = divmod((((p + 2**30) * side * 2**16 + 2**30) >> 31) - 2**15, 2**16)
            b = [(((2**16 - f)**3 >> 32) + 3) // 6,
                 (2**18 + 3 - 3 * (f**2 * (2**17 - f) >> 32)) // 6, 0, ((f**3 >> 32) + 3) // 6]
            b[2] = 2**16 - sum(b)
            return [(clamp(i + k - 1, 0, side - 1), b[k]) for k in range(4)]

        across = taps(x)
        return sum(((2**15 + sum(self.u[j][i] * b for i, b in across)) >> 16) * down
                   for j, down in taps(y))


class Sculptor:
    """Replays a file within its bounds. `masks` has the rows of each hash."""

    def __init__(self, file, masks):
        self.file, self.masks = file, {0: None, **masks}
        col, row, width, height = file.bounds
        self.cols, self.rows = range(col, col + width), range(row, row + height)
        self.posts = [Vector(col, row) for row in self.rows for col in self.cols]
        self.layers = {name: dict.fromkeys(self.posts, self.base(name))
                       for name in ["height", *file.layers]}
        done, undone = [], []
        for edit in file.edits:
            if edit.kind == "undo":
                undone.append(done.pop())
            elif edit.kind == "redo":
                done.append(undone.pop())
            else:
                done, undone = done + [edit], []
        for edit in done:
            self.apply(edit)

    def base(self, layer):
        return self.file.base if layer == "height" else 0

    def read(self, layer, col, row):
        return layer[clamp(col, self.cols[0], self.cols[-1]),
                     clamp(row, self.rows[0], self.rows[-1])]

    def apply(self, edit):
        self.edit, self.mode = edit, MODES[edit.mode]
        self.before = dict(self.layers[edit.layer])
        self.filters = {post: self.filter(*post) for post in self.posts}
        if edit.kind == "path":
            self.lay(self.sweep(), pile=True)
            return
        for dab in self.scatter() if edit.kind == "scatter" else self.stroke():
            self.lay(self.weigh(dab), edit.pile)

    def grounded(self, amount, ground, at):
        cell = self.file.cell
        return amount + ground * self.read(self.before, *((2 * v + cell) // (2 * cell) for v in at))

    def stops(self):
        """Each place, with the values and the resting dabs of each point on it."""
        edit, first = self.edit, self.edit.points[0]
        for place, points in itertools.groupby(edit.points, lambda p: Vector(p["x"], p["y"])):
            usual = edit.amount, edit.ground
            origin = place if edit.kind == "path" else (first["x"], first["y"])
            yield place, [
                (Values(p.get("half_side", edit.half_side), p.get("strength", edit.strength),
                        self.grounded(*p.get("amount", usual), place if "amount" in p else origin)),
                 p.get("dabs", 0)) for p in points]

    def spans(self, stops):
        """The segments of each, with a function from a distance on the segment to the values."""
        places = [place for place, _ in stops]
        for at, ((a, leaving), (b, arriving)) in enumerate(zip(stops, stops[1:])):
            curved = self.edit.curve and len(places) > 2
            way = corners(places, at, self.file.cell) if curved else [a, b]
            pairs = [(p, q) for p, q in zip(way, way[1:]) if p != q]
            marks = [0, *itertools.accumulate(length(q - p) for p, q in pairs)]

            def values_from(mark, ends=(leaving[-1][0], arriving[0][0]), whole=marks[-1]):
                return lambda s: part(*ends, mark + s, whole)

            yield [(p, q, values_from(mark)) for (p, q), mark in zip(pairs, marks)]

    def stroke(self):
        edit, stops = self.edit, list(self.stops())
        origin, spans = stops[0][0], self.spans(stops)
        numbers, resting = itertools.count(), itertools.count(-1, -1)
        upcoming = 0 if edit.follow else edit.spacing * 2**20

        def walk(segments):
            nonlocal upcoming
            for a, b, values in segments:
                while upcoming <= length(b - a):
                    yield Dab(a + scale(b - a, upcoming, length(b - a)), values(upcoming),
                              angle(*(b - a)), origin, next(numbers))
                    upcoming += edit.spacing * 2**20
                upcoming -= length(b - a)

        if not edit.follow:
            yield Dab(origin, stops[0][1][0][0], 0, origin, next(numbers))
        for at, (place, points) in enumerate(stops):
            if at > edit.curve:
                yield from walk(next(spans))
            turn = angle(*(place - stops[at - 1][0])) if at else 0
            for values, dabs in points:
                yield from (Dab(place, values, turn, origin, next(resting)) for _ in range(dabs))
        for segments in spans:
            yield from walk(segments)
        if edit.follow and len(stops) == 1:
            yield Dab(origin, stops[0][1][-1][0], 0, origin, 0)

    def scatter(self):
        edit = self.edit
        a, b = (Vector(p["x"], p["y"]) for p in edit.points)
        sx, sy = (-1 if d < 0 else 1 for d in b - a)
        for y in range(a.y, b.y, sy * edit.spacing):
            for x in range(a.x, b.x, sx * edit.spacing):
                below = chance(edit.seed, Vector(x, y), 0)
                at = Vector(x + sx * below(edit.spacing, 0), y + sy * below(edit.spacing, 1))
                if sx * (at.x - b.x) <= 0 and sy * (at.y - b.y) <= 0:
                    yield Dab(at, Values(edit.half_side, edit.strength, None), 0, Vector(x, y), 0)

    def weigh(self, dab):
        """Each post with its w and its a."""
        edit, below = self.edit, chance(self.edit.seed, dab.origin, dab.number)
        half, strength, amount = dab.values
        distance = edit.jitter_position * math.isqrt(below(2**32, 3)) >> 16
        centre = dab.centre + scale(Vector(*cosine_and_sine(below(2**32, 4))), distance, 2**31)
        turn = (edit.angle + edit.follow * dab.turn + below(2 * edit.jitter_angle, 5)
                - edit.jitter_angle)
        half -= half * below(edit.jitter_size, 6) >> 16
        strength -= strength * below(edit.jitter_amount, 7) >> 16
        if amount is None:
            amount = self.grounded(edit.amount, edit.ground, centre)
        shape = (self.file.cell, half, turn % 2**32 * 360 / 2**32, edit.mirror,
                 FALLOFFS[edit.falloff], edit.hardness / 2**24)
        mask = self.masks[edit.masks[below(len(edit.masks), 2)]]
        brush, plain = (CubicBrush if edit.sampling else Brush)(mask, *shape), Brush(None, *shape)
        for post in self.posts:
            w = brush.weight(centre, *post)
            if edit.zero:
                w = rounded((w * 2**16 - plain.weight(centre, *post) * edit.zero)
                            * rounded(2**40, 2**16 - edit.zero), 2**40)
            yield post, times(w, strength), amount

    def sweep(self):
        stops = list(self.stops())
        segments = []
        for span in self.spans(stops):
            whole = sum(length(b - a) for a, b, _ in span)
            growth = span[0][2](whole).half_side - span[0][2](0).half_side
            flare = clamp(rounded(growth * 2**36, whole), -2**18, 2**18)
            segments += [Segment(a, b, unit(b - a), values(0), values(length(b - a)), flare)
                         for a, b, values in span]
        place, last = stops[0][0], stops[0][1][-1][0]
        segments = segments or [Segment(place, place, Vector(2**30, 0), last, last, 0)]
        claims = curve_claims if self.edit.curve and len(stops) > 2 else straight_claims
        falloff, ring = FALLOFFS[self.edit.falloff], 2**24 - self.edit.hardness
        for post in self.posts:
            r, i, t = min(claims(segments, self.file.cell * post), default=(2**25, 0, 0))
            if r > 2**24:
                continue
            f = 2**16
            if falloff != "none" and 2**24 - r < ring:
                f = rounded((2**24 - r) * 2**16, ring)
                if falloff == "smooth":
                    f = (f**2 * (3 * 2**16 - 2 * f) + 2**31) >> 32
            _, strength, amount = (a + (((b - a) * (t >> 2) + 2**27) >> 28)
                                   for a, b in zip(segments[i].first, segments[i].last))
            yield post, times(f, strength), amount

    def filter(self, col, row):
        def passes(v, low, high, feather):
            d = max(low - v, v - high, 0)
            return rounded((feather - d) * 2**16, feather) if 0 < d < feather else 2**16 * (d == 0)

        edit, file, h = self.edit, self.file, self.layers["height"]
        gx = abs(self.read(h, col + 1, row) - self.read(h, col - 1, row)) >> 1
        gy = abs(self.read(h, col, row + 1) - self.read(h, col, row - 1)) >> 1
        run = max(file.rise(file.cell), 1) if file.low != file.high else 1
        slope = angle(run, math.isqrt(gx**2 + gy**2))
        return times(passes(h[col, row], edit.height_low, edit.height_high, edit.height_feather),
                     passes(slope, edit.slope_low, edit.slope_high, edit.slope_feather))

    def mean(self, layer, col, row):
        k = clamp(self.edit.radius // self.file.cell, 1, 256)
        near = range(-k, k + 1)
        return rounded(sum(self.read(layer, col + i, row + j) for i in near for j in near),
                       len(near)**2)

    def terrace(self, h):
        file, step = self.file, self.edit.step
        m = (h - (file.level(0) if file.low != file.high else 0)) * 2**16 % step
        r = max(rounded(step * self.edit.riser, 2**24), 1)
        t = rounded(clamp(m - (step - r) // 2, 0, r) * 2**30, r)
        s = (t * t >> 30) * (3 * 2**30 - 2 * t) >> 30
        return h - (m >> 16) + ((step >> 16) * s >> 30)

    def lay(self, weights, pile):
        layer = self.layers[self.edit.layer]
        source = dict(layer) if pile else self.before
        for post, w, a in weights:
            h, w = source[post], times(w, self.filters[post])
            if w == 0:
                continue
            if self.mode == "smooth":
                a = self.mean(source, *post)
            elif self.mode == "terrace":
                a = self.terrace(h)
            change = {"raise": times(a, w), "lower": -times(a, w), "max": max(times(a, w) - h, 0),
                      "fill": times(max(a - h, 0), w), "cut": times(min(a - h, 0), w)}
            result = clamp(h + change.get(self.mode, times(a - h, w)), 0, TOP)
            if pile or abs(result - h) > abs(layer[post] - h):
                layer[post] = result

    def exact_hash(self, window):
        col0, row0, width, height = window
        cols, rows, total = range(col0, col0 + width), range(row0, row0 + height), 0
        for name, layer in self.layers.items():
            for x, y in {(col // 64, row // 64) for col in cols for row in rows}:
                posts = [layer[col, row] if col in cols and row in rows else self.base(name)
                         for row in range(64 * y, 64 * y + 64)
                         for col in range(64 * x, 64 * x + 64)]
                if set(posts) != {self.base(name)}:
                    total += digest(struct.pack("<2q", x, y) + name.encode()
                                    + struct.pack("<4096I", *posts))
        return f"{total % 2**64:016x}"
