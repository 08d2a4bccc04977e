"""A second implementation of noise, warp, areas, grades and banks, from tsbm-arithmetic(5)."""

import math

from second_brush import clamp, cosine_and_sine, rounded
from second_erosion import hashed
from second_sculptor import Vector, length, scale, times, unit

ONE = 2**16


def spline(t):
    w0, w3 = ((2**19 - t)**3 >> 38) // 6, (t**3 >> 38) // 6
    w1 = (3 * t * t * (t - 2**20) + 2**59 >> 38) // 6
    return w0, w1, 2**19 - w0 - w1 - w3, w3


def noise(place, seed, stream, size, least, octaves=24, roughness=2**15, ridged=False):
    heights = [ONE]
    while len(heights) < octaves and size >> len(heights) >= 2 * least:
        heights.append(times(heights[-1], roughness))
    whole = sum(heights) if ridged else math.isqrt(sum(h * h for h in heights))
    total = 0
    for k, height in enumerate(heights):
        own = hashed(hashed(hashed(seed, 0), stream), k)
        spacing, gain = max(size >> k + 1, least), height * 2**12 // whole
        i, x = divmod(place.x + (spacing * hashed(~own, 0) >> 64), spacing)
        j, y = divmod(place.y + (spacing * hashed(~own, 1) >> 64), spacing)
        octave = sum(
            a * b * (((hashed(hashed(own, j + n), i + m) >> 48 ^ 2**15) - 2**15) * gain >> 15)
            for m, a in enumerate(spline(rounded(x * 2**19, spacing)))
            for n, b in enumerate(spline(rounded(y * 2**19, spacing))))
        total += abs(octave) if ridged else octave
    x = clamp(math.trunc(total / 2**34), -ONE, ONE)
    return (ONE - x)**3 >> 32 if ridged else (x * (3 * 2**32 - x * x) + 2**49) >> 34


def warped(place, seed, warp, size, cell):
    v = Vector(*(noise(place, seed, stream, size, 2 * cell, 7) - 2**15 for stream in (1, 2)))
    return place + scale(v, warp, max(math.isqrt(v @ v) + 1, 2**15))


def cut(corners, piece):
    places = corners[:1]
    for a, b in zip(corners, corners[1:]):
        n = (length(b - a) >> 20) // piece + 1
        places += [a + scale(b - a, i + 1, n) for i in range(n)]
    return places


def area_r(outline, col, row, cell, half_side, inside):
    """For a half-side of a cell or more. None, if the post is not touched."""
    def q(a, b):
        return rounded(a * abs(b) * (-1 if b < 0 else 1), half_side * 2**6)

    x, (i, j) = Vector(col * cell, row * cell), (col % 64, row % 64)
    o, within, d = x - cell * Vector(i, j), False, math.inf
    for a, b in zip(outline, outline[1:]):
        u = unit(b - a)
        sx, sy = q(cell, u.x), q(cell, u.y)
        start, end = (q((o - v).x, u.x) + q((o - v).y, u.y) + i * sx + j * sy for v in (a, b))
        aside = q((o - a).x, u.y) - q((o - a).y, u.x) + i * sy - j * sx
        d = min(d, math.isqrt(max(-start, end, 0)**2 + aside**2))
        a, b = sorted((a, b), key=lambda v: v.y)
        within ^= a.y <= x.y < b.y and a.x + rounded((b.x - a.x) * (x.y - a.y), b.y - a.y) <= x.x
    if within or d <= 256:
        return max(2**24 - d, 0) if inside else 0
    return None if inside or d > 2**24 else d


def graded(stations, ground, rise_a_km, radius):
    """The levels of a path with no pins."""
    for _ in range(2):
        sides = [min(radius, i, len(ground) - 1 - i) for i in range(len(ground))]
        ground = [sum(ground[i - r:i + r + 1]) // (2 * r + 1) for i, r in enumerate(sides)]
    climbs = [0]
    for a, b in zip(stations, stations[1:]):
        run = length(b - a) >> 12
        climbs.append(climbs[-1] + max(rounded(run * rise_a_km, 256_000_000) - 1, 0))
    return [max(g - abs(c - at) for g, c in zip(ground, climbs))
            + min(g + abs(c - at) for g, c in zip(ground, climbs)) >> 1 for at in climbs]


def banked(place, h, stations, levels, half_side, reach, degrees, rise_a_metre):
    """Beside a bed whose legs are far apart."""
    cosine, sine = cosine_and_sine(rounded(degrees * 2**32, 360))
    ceiling, floor = math.inf, -math.inf
    for a, b, first, last in zip(stations, stations[1:], levels, levels[1:]):
        u = unit(b - a)
        forward = (place - a) @ u
        along = clamp(forward, 0, (b - a) @ u)
        level = first + rounded((last - first) * along, (b - a) @ u)
        away = Vector(forward - along >> 28, (place - a) @ Vector(u.y, -u.x) >> 28)
        beyond = math.isqrt(away @ away) - 4 * half_side
        left = min(rounded((4 * reach - beyond) * 2**18, 4 * reach), ONE)
        if left <= 0:
            continue
        fade = ONE - ((left * left * (3 * ONE - 2 * left) + 2**31) >> 32)
        z = rounded(beyond * rounded(rise_a_metre * sine, cosine), 4000)
        ceiling = min(ceiling, level + z + times(max(h - level - z, 0), fade))
        floor = max(floor, level - z - times(max(level - z - h, 0), fade))
    return (ceiling + floor) >> 1 if ceiling < floor else clamp(h, floor, ceiling)
