"""A second implementation of COLOURS in tsbm(5)."""

from itertools import product


def apart(a, b):
    return max(abs(u - v) for u, v in zip(a, b))


def shares_of(rows, target):
    """From rows of 8-bit RGBA."""
    every = {(x, y): pixel[:3] for y, row in enumerate(rows) for x, pixel in enumerate(row)}
    seen = {(x, y): colour for (x, y), colour in every.items() if rows[y][x][3]}
    off = {at: apart(colour, target) for at, colour in seen.items()}

    def within(at, k):
        square = ((at[0] + i, at[1] + j) for j in range(-k, k + 1) for i in range(-k, k + 1))
        return [other for other in square if other in seen]

    close = {at for at in seen if off[at] <= 16}
    steps = [((x - 1, y), (x, y), (x + 1, y)) for x, y in close
             if 0 < x < len(rows[0]) - 1 and every[x - 1, y] != every[x, y]]
    ripples = sum({left, right} <= close and every[left] != every[right]
                  and any((p - u) * (p - v) > 0
                          for u, p, v in zip(every[left], every[at], every[right]))
                  for left, at, right in steps)
    n = 12 if ripples >= 8 and 16 * ripples > len(steps) else 0
    flat = {at for at in seen if all(apart(seen[o], seen[at]) <= n for o in within(at, 1))}

    def regions(at):
        found = []
        for o in within(at, 4):
            if o in flat and off[o] > 2 * n and all(apart(seen[o], r) > n for r in found):
                found.append(seen[o])
        return found[:8]

    def blend(p, a, b):
        whole = max(1, sum((v - u) ** 2 for u, v in zip(a, b)))
        along = min(max(sum((w - u) * (v - u) for w, u, v in zip(p, a, b)), 0), whole)
        miss = max(abs((w - u) * whole - (v - u) * along) for w, u, v in zip(p, a, b)) // whole
        return apart(a, b), whole, along, miss

    def exact(p, pairs, k):
        return any(miss <= k + span // 32 for span, _, _, miss in (blend(p, *ab) for ab in pairs))

    def explained(p, a):
        span, whole, along, miss = blend(p, a, target)
        length = whole - 2 * n * span
        share = (255 * min(max(along - n * span, 0), length) + length // 2) // length
        return share if miss <= 2 * n + span // 4 else None

    def is_seed(at):
        others = regions(at) + [seen[o] for o in within(at, 1) if off[o] > 4 * n]
        return (any(o in flat and off[o] <= n for o in within(at, 4))
                or not exact(seen[at], product(others, others), 3 * n))

    seeds = {at for at in seen if off[at] <= n and is_seed(at)}

    def share(at):
        if at in seeds:
            return 255
        p, around = seen[at], regions(at)
        if (at in flat and off[at] > 2 * n or not seeds.intersection(within(at, 4))
                or exact(p, product(around, around), n)):
            return 0
        beside = [seen[o] for o in within(at, 1)]
        shares = [0 if exact(p, [(r, o) for o in beside if explained(o, r) is None], n)
                  else explained(p, r) for r in around if explained(p, r) is not None]
        if shares:
            return min(shares)
        far = max([p, *beside], key=lambda colour: apart(colour, target))
        if apart(far, target) <= 4 * n:
            return 255
        return 0 if exact(p, product([*around, far], repeat=2), n) else explained(p, far) or 0

    return [(share((x, y)) * rows[y][x][3] + 127) // 255 if (x, y) in seen else 0 for x, y in every]
