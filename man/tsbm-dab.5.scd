tsbm-dab(5)

# NAME

tsbm-dab - the arithmetic that turns a brush into weights

# DESCRIPTION

A dab gives each post of a grid a weight from 0 to 65536. The weights are the
same, bit for bit, on every processor and in every release. This page says what
they stand for, how close they come, and how to compute them exactly.

Post (_col_, _row_) stands at (_col_ \* _Cell_, _row_ \* _Cell_). A dab has:

_cx_, _cy_
	Its centre. All lengths are whole millimetres, up to 10^12.

_H_
	The half-side, from 1 mm to 8192 cells.

_angle_
	From +X toward +Y, with 2^32 to a turn. That is counter-clockwise in the
	world, and clockwise in a picture, which has row 0 at the top.

_mirror_
	Whether the mask's columns are reversed before it is turned.

_falloff_
	*none*, *linear* or *smooth*.

_hardness_
	The share of the radius that has full weight, from 0 to 2^24.

_mask_
	The dab reads the level that LevelFor(_H_, _Cell_) picks, as *tsbm*(5)
	describes. That level has _S_ by _S_ samples _u_ from 0 to 65535. A brush
	without a mask reads a single sample of 65535.

An angle given as _d_ degrees is round(fmod(_d_, 360) / 360 \* 2^32) modulo 2^32,
and a hardness given as _h_ is round(_h_ \* 2^24). Both are worked out in IEEE
doubles, from the double nearest to the text.

# WHAT THE WEIGHTS STAND FOR

With real numbers, _a_ the angle and _h_ the hardness from 0 to 1:

```
dx = col * Cell - cx                dy = row * Cell - cy
x  = ( dx cos a + dy sin a) / H     negated if mirrored
y  = (-dx sin a + dy cos a) / H
M  = u + (u >> 15), interpolated bilinearly at
     column (x + 1) / 2 * S - 1/2 and row (y + 1) / 2 * S - 1/2,
     with the border samples repeated outward
t  = clamp((1 - sqrt(x^2 + y^2)) / (1 - h), 0, 1)
     if h is 1: 1 up to and on the circle, and 0 outside
F  = none:    1 if |x| <= 1 and |y| <= 1, otherwise 0
     linear:  t
     smooth:  3 t^2 - 2 t^3
weight = F * M
```

# ACCURACY

For any mask, and anywhere within the limits, a weight differs from that formula
by no more than this many units of 1/65536:

```
hardness             S up to 4096          S up to 16384
up to 0.9, or 1      4                     5
between 0.9 and 1    5 + 0.1 / (1 - h)     5 + 0.1 / (1 - h)
```

Falloff *none* counts as hardness 1. Its edge is hard, and a post within
_H_ / 2^28 of that edge may be taken for inside or outside.

These hold exactly:

- Turning a dab by a quarter turn, or mirroring it, moves its weights and changes
  none. Nor does moving it by whole cells.
- Where the mask is white, a post in the core has 65536.
- Where the falloff is 1 and the angle is a multiple of a quarter turn, a post on
  the centre of a sample has that sample's _M_.
- At hardness 1 a post is inside just if _dx_^2 + _dy_^2 <= _H_^2. At a multiple of
  a quarter turn, a post is inside the square just if |_dx_| and |_dy_| <= _H_.

# THE EXACT ARITHMETIC

Everything below is in integers of unlimited size. *^* is a power, and other
operators bind as in C. *>>*
and *//* round down, even
below zero. *round*(_p_ / _q_) is the nearest integer, with halves away from zero.
*isqrt* is the square root rounded down.

## Sine and cosine

_c_ and _s_ are the cosine and the sine times 2^31. Start with the angle's place in
its quarter, and fold that into the first eighth of a turn:

```
b = angle mod 2^30
w = min(b, 2^30 - b) * 26986075409

series(list):
    v = 2^63
    for each k of the list:
        v = 2^63 - (((w * w >> 64) * v >> 64) // (k * (k - 1)))
    give v

c = (series(12, 10, 8, 6, 4, 2) + 2^31) >> 32
s = ((w * series(13, 11, 9, 7, 5, 3) >> 64) + 2^31) >> 32

if b > 2^29:              (c, s) = (s, c)
(angle >> 30) times over: (c, s) = (-s, c)
```

## Position

The _reach_ is round(_H_ \* (|_c_| + |_s_|) / 2^31) for falloff *none*, and
otherwise _H_. A post whose |_dx_| or |_dy_| is more than the reach has weight 0.
For the others:

```
nx = round(dx * 2^31 / H)           ny = round(dy * 2^31 / H)
x  = round( nx * c / 2^32) + round(ny * s / 2^32)
y  = round(-nx * s / 2^32) + round(ny * c / 2^32)
if mirrored: x = -x
```

Each term depends on the column alone or on the row alone, so a weight does not
depend on which other posts are computed.

## Falloff

_F_ runs from 0 to 2^30. For *none*, it is 2^30 if |_x_| and |_y_| are at most
2^30, and otherwise 0. For the others, let _ring_ = 2^24 - _hardness_. If _ring_
is less than 4, _F_ is 2^30 if _dx_^2 + _dy_^2 <= _H_^2, and otherwise 0. If not:

```
n   = floor(log2(ring)) - 2
rim = (2^(n + 24) + ring - 1) // ring
r   = isqrt(round(nx * rim / 2^31)^2 + round(ny * rim / 2^31)^2)
F   = clamp(rim - r, 0, 2^n) * 2^(30 - n)
```

That is *linear*. *smooth* goes on:

```
t = (F + 2^13) >> 14
F = t * 2^14 + ((t * (65536 - t) >> 13) * (t - 32768) >> 4)
```

## Mask

The column has 15 bits of fraction and the row has 16:

```
place(p, bits) = clamp((((p + 2^30) * S * 2^bits + 2^30) >> 31)
                       - 2^(bits - 1), 0, (S - 1) * 2^bits)

i = place(x, 15) >> 15              fx = place(x, 15) mod 2^15
j = place(y, 16) >> 16              fy = place(y, 16) mod 2^16

along(j) = (u[i, j] * (2^15 - fx) + u[i + 1, j] * fx + 2^14) >> 15
V        = along(j) * (2^16 - fy) + along(j + 1) * fy
```

u[_i_, _j_] is the sample in column _i_ and row _j_. One past the last column or
row is only ever multiplied by 0.

With *sampling*=*cubic*, _V_ comes from the cubic B-spline over four by four samples,
whose columns and rows are clamped to the level. Each axis has 16 bits of fraction, and
the bounds under ACCURACY grow by 2:

```
spot(p) = (((p + 2^30) * S * 2^16 + 2^30) >> 31) - 2^15
i = spot(x) >> 16                   j = spot(y) >> 16

b(p, k), with f = spot(p) mod 2^16:
    k = 0:  (((2^16 - f)^3 >> 32) + 3) // 6
    k = 1:  (2^18 + 3 - 3 * (f^2 * (2^17 - f) >> 32)) // 6
    k = 3:  ((f^3 >> 32) + 3) // 6
    k = 2:  2^16 less the other three

along(j) = (2^15 + the sum of u[i + k - 1, j] * b(x, k)) >> 16
V        = the sum of along(j + k - 1) * b(y, k)
```

## Weight

```
p      = F * V >> 32
weight = (p + (p >> 16) + 2^13) >> 14
```

# EXAMPLE

Take the 8-bit mask whose rows are 0, 255 and 128, 1. With a half-side of 2.5 m, a
cell of 1 m, an angle of 30 degrees and the smooth falloff at hardness 0.5, a dab at
(100 mm, 0) gives these weights to columns and rows -2 to 2:

```
     0     72   1496   4080      0
   996  11136  18578  39427  12190
  7314  23073  23847  38224  27121
  1736  20374  15512  21668   6812
     0   1281   1624     39      0
```

# SEE ALSO

*tsbm*(1), *tsbm*(5), *tsbm-strokes*(5), *tsbm-arithmetic*(5)
