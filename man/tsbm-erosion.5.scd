tsbm-erosion(5)

# NAME

tsbm-erosion - how far erosion reaches, and its arithmetic

# DESCRIPTION

*mode*=*erode* computes three values for each post: an eroded height, a flow mask and
a deposit mask. They are the same, bit for bit, on every processor, in every window and
in every release. This page says how to compute them. *tsbm-strokes*(5) has the keys.

Erosion runs on a pyramid of grids, from coarse to fine. The coarsest grid, with
samples about a quarter of *size* apart, cuts the largest valleys. Each finer grid
starts from that result and adds smaller ones. On each grid, rain runs downhill for up
to 28 steps. It cuts where it gathers and drops soil where the slope eases, while rock
that is steeper than about 39 degrees falls as scree.

Level ground stays exactly level, except next to a slope. There a fan may spread onto
it from above, or a gully cut into it from below. Water leaves at the edge of the
world.

# REACH

A post's values depend on no height that is 16 times *size* or more from it along
either axis. A window must therefore replay that much ground around itself.

In the terms of the next section, the exact reach in cells is _steps_ + 1 for level 0,
plus (_steps_ + 3.5) \* 2^_k_ for each other level _k_. A *size* of 8 cells has a reach of
84, one of 62 has 934, and one of 1000 has 15574.

# ARITHMETIC

Everything here is in integers of unlimited size. Both // and >> round down, and they
bind as tightly as \* does. *mod* gives a result that is not negative. *mix* is that of
*tsbm-arithmetic*(5). The inputs are:

_size_
	In cells, from 1 to 4096.

_amount_
	From 0 to 65536.

_seed_
	From 0 to 2^32 - 1.

_rise_
	The length of a cell in the units of a post, from 1 to 2^46.

_post_(_col_, _row_)
	The heights before erosion, from 0 to _top_ = 65535 \* 2^16. Outside the world
	it means the nearest post inside.

```
clamp(v, a, b) = min(max(v, a), b)
part(a, b)     = a * b >> 16
hash(a, b)     = mix((a + b) mod 2^64)
```

## Levels

Level 0 always exists, and so does each level _k_ with at least 4 steps. _K_ is the last.
Sample (_x_, _y_) of level _k_ covers the posts with (_col_ >> _k_, _row_ >> _k_) = (_x_, _y_). A
level has the samples that cover a post of the world, and these constants:

```
steps     = min((16 * size >> k) - 36, 28), but on level 0
            clamp(16 * size - 36, 4, 20)
key       = hash(hash(seed, 0), k)
share     = min((amount + 63) // 64, 256)
length    = min(rise * 2^k, 2^32 - 1)
unit      = max((the number of bits in length) - 12, 2)
run       = length >> unit
rate      = (amount + 8192) * 75 // 512,
            then max(min(3, K) - k, 0) times: rate = rate * 7 // 8
lift      = rate * steps * 7 // 128
roughness = min(rate * min(steps, 16) * (7 if k < 3, else 13) // 64, 32000)
capacity  = (rate + 3000) // 140
creep     = 12000 on level 0, else 6144
repose    = run * 13 // 16
rockfall  = run >> (2 * max(k, 1))
```

A sample's _ground_ is the mean of up to 16 posts. With _n_ = min(2^_k_, 4) and
_g_ = 2^_k_ // _n_, it is the sum, for _i_ and _j_ from 0 to _n_ - 1, of:

```
post((n * x + i) * g + g // 2, (n * y + j) * g + g // 2) // n^2
```

The sections from "Inheriting" to "A level's result" are carried out for each level,
from _K_ down to 0.

## Inheriting

On level _K_, each sample has _base_ = _ground_, and no _water_ or _soil_. Other levels
inherit from the level above, whose values are written here in capitals. A sample
that the level above lacks stands for the nearest one that it has.

```
CHANGE = (HEIGHT >> 2) - (GROUND >> 2)

warp(a, b):
    Q = the four samples (2 a - 1 or 2 a, 2 b - 1 or 2 b) of the level above
    relief = ((greatest GROUND in Q) - (least GROUND in Q)) >> unit
    cliff = max(8 * relief // (run + 1) - 16, 0)
    s = 11 * max(16 - (sum of SOIL in Q) // 40 - cliff, 2)
    h = hash(hash(key + 2, b), a)
    give ((h mod 128 - 64) * s >> 8, ((h >> 7) mod 128 - 64) * s >> 8)

blend(f, u, v, n):
    a = u // n    p = u mod n    b = v // n    q = v mod n
    give (f(a, b)     * (n - p) + f(a + 1, b)     * p) * (n - q) +
         (f(a, b + 1) * (n - p) + f(a + 1, b + 1) * p) * q
```

For sample (_x_, _y_):

```
(u, v)     = (32 x - 16, 32 y - 16) + (blend(warp, x, y, 4) >> 4)
enlarge(F) = (blend(F, u, v, 64) + 2048) >> 12
water      = 2 * enlarge(WATER)
soil       = enlarge(SOIL)
c          = enlarge(CHANGE)

N      = the four samples ((x +- 1) >> 1, (y +- 1) >> 1) of the level above
own    = ground >> 2
smooth = blend(GROUND >> 4, 2 x - 1, 2 y - 1, 4) >> 2
t      = clamp(c + smooth - own, min(c, 0, each CHANGE in N), max(c, 2 c))
t      = clamp(t, min(0, each (HEIGHT >> 2) - own in N),
                  max(0, each (HEIGHT >> 2) - own in N))
base   = ground + 4 t
```

## Slopes

A sample's _start_ is _base_ >> _unit_. The level is then given a border, one sample wide:
first at both ends of each row, and then at both ends of each column, the new ones
included. With _e_ the start of the sample on the edge, and _i_ that of the next one
inward, or _e_ if there is none, a border sample has:

```
start = e + clamp(e - i, -16000, 16000)
```

Its _change_, _water_ and _load_ are always 0. The neighbours of a sample are numbered
from 0 to 7. The first four are its _sides_ and the others its _corners_:

```
(1, 0)  (-1, 0)  (0, 1)  (0, -1)  (1, 1)  (-1, -1)  (-1, 1)  (1, -1)
```

Below, a name with [_n_] is the value of neighbour _n_.

```
fall(n)     = clamp(start - start[n], -16000, 16000) + change - change[n]
side        = the greatest fall to a side
corner      = the greatest fall to a corner
slope(a, b) = max(a, b - part(b, 19195), 0)
down        = slope(side, corner)
up          = slope(-(the least fall to a side), -(the least fall to a corner))
```

## Before the first step

Each sample has no _outlet_, and a _load_ of 0. The falls here take every _change_ as 0.

```
z      = (hash(key, x) xor hash(2^64 - 1 - key, y)) * 0x9e3779b1 mod 2^32
z      = (z xor (z >> 15)) * 0x85ebca6b mod 2^32
noise  = z >> 16, less 65536 if that is over 32767
hollow = -(the sum over the sides of clamp(fall(n), -4000, 4000)) >> 1
s      = clamp(min(down, up) - 4 * soil, 0, 4095)
bump   = part((noise mod 256 - 128) * 256, roughness)
change = part(2 s, lift) + part(4 s, bump)
```

Here and after each step, a sample next to the border has its _change_ raised to 0 if
it is negative.

## A step

Steps are numbered _t_ = 0 to _steps_ - 1. All samples take a step together: a name with '
is a new value, and the others are from before the step. Where several neighbours have
the greatest fall, the one with the lowest number is chosen.

```
chance  = (noise + 633 * (min(t, 8) on level 0, else t)) mod 1024 * 20 + 8000
outlet' = none if down <= 4
          else the corner with the greatest fall,
              if corner - part(corner, chance) > side
          else the side with the greatest fall

w = the sum of water[n] over the neighbours whose outlet is this sample
l = the sum of load[n] over the same
if this sample has no outlet: w = w + (water >> 1), and l = l + load
if down > 4: w = w + 1
water' = min(w, 3600)
l      = min(l, 3600)

s     = clamp(down - 40, 0, 4095)
e     = clamp(water' - 1, 0, 255)
power = part(8 * min(64 e, 4 e + 600), rate + part(noise, rate))
spare = part(8 s, min(water', 255) * capacity) - (l >> 2)
cut   = min(max(spare, -(up >> 3)), part(8 s, power), s >> 1)
load' = min(l - (l >> 3) + cut, 3600)

scree = (clamp(up - repose, 0, rockfall) - clamp(down - repose, 0, rockfall)) >> 2

dip    = clamp(((the sum over the sides of change[n]) >> 1) - 2 * change, -4000, 4000)
loose  = 32 * clamp(soil - 60, 0, 256)
spread = (max(part(dip, creep), -(up >> 2)) + part(dip + hollow, loose) + 1) >> 1

pit     = min(-max(side, corner), 8000)
move    = clamp(scree + spread - cut, -(down >> 1), up >> 1)
move    = max(move, pit + clamp(pit, 0, 2))
change' = clamp(change + move, -8000, 8000)
soil'   = clamp(soil + move, 0, 8000)
```

## A level's result

After the last step, a sample hands on its _water_, its _soil_, and:

```
height = clamp(base + (change * share * 2^unit >> 8), 0, top)
```

## The three values

The samples of level 0 are the posts. The eroded height is their _height_, and the two
masks run from 0 to _top_:

```
ramp(v, a, b):
    t = clamp((v - a) * (2^20 // (b - a)) >> 12, 0, 256)
    give (t * (512 - t) * share >> 8) * 65535

flow    = ramp(water, 80, min(400 + 12 * size, 1600))
deposit = ramp(soil, 48, 560)
```

# SEE ALSO

*tsbm-strokes*(5), *tsbm-sculpt*(1)
