tsbm-arithmetic(5)

# NAME

tsbm-arithmetic - exactly what an edit does to each post

# DESCRIPTION

*tsbm-strokes*(5) says what the lines and keys of a stroke file mean. This page gives the
integer arithmetic behind them, for someone who needs to get the same bits in another program.
You do not need it to sculpt. *tsbm-dab*(5) has the weights of one dab, and *tsbm-erosion*(5)
has erosion.

# IDEAL VALUES

With _w_ the weight, _a_ the amount and _h_ the post:

```
raise    h + a w                   lower    h - a w
set      h + (a - h) w             max      the larger of h and a w
fill     h + max(a - h, 0) w       cut      h + min(a - h, 0) w
smooth   h + (mean - h) w          erode    h + (eroded - h) w
terrace  h + (T - h) w
```

For a terrace, with _h_ / _step_ = _n_ + _f_, _t_ = clamp((_f_ - 1/2) / _riser_ + 1/2, 0, 1)
and _T_ = _step_ (_n_ + 3 _t_^2 - 2 _t_^3). With *zero* and a mask or noise _M_, the weight is
the falloff times (_M_ - _zero_) / (1 - _zero_). Cubic sampling is the cubic B-spline. Slopes
are central differences. Reading past the world's edge gives the edge's post.

A path or an area takes the falloff at a distance _r_, and *none* is 1 up to _r_ = 1. On a path,
a post is projected on each segment, clamped to its ends, and _r_ is its distance over the
half-side there. The least _r_ wins, the earliest on a tie. On a curve of three places or more,
_r_ is the least over every place on the way, which differs only where the half-side changes.
For an area, with _d_ the distance from the outline, *edge*=*outside* has _r_ = 0 within and
_d_ / half-side beyond. *edge*=*inside* has max(0, 1 - _d_ / half-side) within.

One dab, path or area leaves a post within 8 units of its ideal value, or within 1% of
the change where a slope filter feathers. At full weight it is within 1/16 of a unit.
The bound grows as *tsbm-dab*(5) says for a hardness between 0.9 and 1, and by
1 / (2 - 2 _zero_) for a *zero* above 0.5. A post within 1/2^24 of the half-side, or
1/2^29 of a segment's length, of a path's hard edge or of a tie may fall either way.
A slope is found from posts and a cell that are rounded to 1/65536 of a unit, which
shows only under a narrow feather on a cell that is less than a unit long.

# ARITHMETIC

Everything here is in integers of unlimited size, with the notation of
*tsbm-dab*(5). Lengths are millimetres, angles have 2^32 to a turn, and shares have
2^16 to 1. A post runs from 0 to _top_ = 65535 \* 2^16.

```
len(v)            = isqrt((vx^2 + vy^2) * 2^40)
scale(v, p, q)    = (round(vx * p / q), round(vy * p / q))
part(a, b, s, L)  = a + round((b - a) * s / L), or a if s is 0
times(v, w)       = (v * w + 2^15) >> 16
```

## Values

Decimal numbers are read as the nearest IEEE double _d_, and these lines alone are
worked out in doubles, from left to right. A share in percent is first divided by 100.

```
share            round(d * 2^16); hardness and riser, round(d * 2^24)
units            round(d * 2^16)
percent          round(d * 65535 / 100 * 2^16)
```

With _range_ = _high_ - _low_ from the *heights* line:

```
rise(length)  = round(clamp(length, -2^14 range, 2^14 range) * top / range)
level(length) = rise(length - low)
```

A *step* has 16 more bits of fraction: 2^32 in place of 2^16, and _top_ \* 2^16 in
place of _top_.

## Directions

```
angle(x, y):
    if x and y are 0, give 0
    t = round(min(|x|, |y|) * 2^30 / max(|x|, |y|))
    v = 0
    for c in -2704563, 14694193, -37844775, 65624972,
             -94957942, 136323363, -227829097, 683564761:
        v = c + (v * (t * t >> 30) >> 30)
    a = (v * t + 2^29) >> 30
    if |y| > |x|: a = 2^30 - a
    if x < 0:     a = 2^31 - a
    if y < 0:     a = -a
    give a mod 2^32
```

## Spans and segments

A _span_ joins each point to the next one at another place. Where a place is
repeated, the span that arrives has the values of its first point, and the one that
leaves has those of its last. A straight span is one _segment_, and so is a curve of
only one span. Otherwise, for the span from A to B, with P the place before A and Q
the one after B:

```
unit(v) = scale(v, 2^50, len(v))
handle(i, o):
    m = unit(i) + unit(o)
    if len(m) < 2^34: m = (-unit(i)y, unit(i)x)
    reach = isqrt((L >> 10) * (min(len(i), len(o)) >> 10))
    give scale(m, reach * 2^10, 3 * len(m))

d = B - A                       L = len(d)
e = handle(A - P, d)            f = d - handle(d, Q - B)
if there is no P: e = scale(f, 1, 2)
if there is no Q: f = scale(e + d, 1, 2)

bend = len(f - 2 e) + len(d + e - 2 f)
n = 1 + min(256 * bend // L, (L >> 20) // max(cell, 32), 511)
corner(i) = A + scale(3 i (n - i) ((n - i) e + i f) + i^3 d, 1, n^3)
```

The segments join corners 0 to _n_, leaving out any of no length. A span's length _S_
is the sum of their *len*. At a distance _s_ along it, the half-side, the strength
and the amount are each part(A's, B's, _s_, _S_), with any ground added first. The
ground at X is in column (2 X + _cell_) // (2 _cell_), and likewise for Y.

*grade*=*even* gives a point the amount part(_a_, _b_, _s_, _L_), where _s_ is the sum of
_S_ >> 20 over the spans from the point with _a_ to this one, and _L_ the same to the point
with _b_. A log holds those amounts, and not the key.

A closed way has its first point again at the end, and on a curve, P and Q go round
with it. An outline is a closed way.

## Where dabs fall

A stroke puts dab 0 on its first point, with that point's values, and sets _next_ = _spacing_ \* 2^20. Then, for
each segment from A to B, with the dabs numbered on:

```
while next <= len(B - A):
    dab at A + scale(B - A, next, len(B - A))
    next = next + spacing * 2^20
next = next - len(B - A)
```

Cutting a way into as many as a million segments moves no dab by more than 1 mm along
either axis.

With *follow*, angle(B - A) is added to each dab's angle. A stroke that has a span
then starts with _next_ = 0, so that dab 0 lies on the first segment; on one that has
none, dab 0 comes last, at the last point.

The dabs of *dabs*=_N_ are numbered -1, -2 and so on through the stroke, and have
their point's values. With *follow* they gain the angle from the place before, if
there is one. They come as soon as a live stroke could lay them: after the span that
arrives at their place, or on a curve, before it.

A scatter from A to B has ceil(|Bx - Ax| / _spacing_) squares across, and likewise
down. They are laid row after row. With each sign that of B - A, square (_i_, _j_) has:

```
origin = (Ax +- i * spacing, Ay +- j * spacing)        number = 0
dab at origin + (+- below(spacing, 0), +- below(spacing, 1)),
    unless that is beyond B
```

## Chance

This is modulo 2^64, with *xor* after the shift. A stroke's _origin_ is its first point.
If the edit's line has a seed, the origin is (0, 0), and a scatter's square has the
number _j_ \* 2^32 + _i_.

```
mix(z):
    z = z + 0x9e3779b97f4a7c15
    z = (z xor z >> 30) * 0xbf58476d1ce4e5b9
    z = (z xor z >> 27) * 0x94d049bb133111eb
    give z xor z >> 31

key = mix(mix(mix(mix(seed) + origin x) + origin y) + number)
u(c) = mix(key + c) >> 32
```

And this is not:

```
below(n, c) = n * u(c) >> 32

the mask is number below(count of masks, 2), from 0
distance  = jitter-position * isqrt(u(3)) >> 16
centre   += scale((cosine, sine) of the angle u(4), distance, 2^31)
angle    += below(2 * jitter-angle, 5) - jitter-angle
half-side -= half-side * below(jitter-size, 6) >> 16
strength  -= strength * below(jitter-amount, 7) >> 16
```

A scatter's dab reads the ground under its centre after this, and every dab picks its
mask's level by the half-side that is left.

## Noise and warp

*mix* and the sums inside it are modulo 2^64. Noise of a _size_ has an octave _k_ for 0,
and for each _k_ under *octaves* with _size_ >> _k_ >= 2 _least_. For *noise*, _least_ is the
cell and the _stream_ is 0.

```
spline(t): four weights, with u = 2^19 - t
    w0 = (u^3 >> 38) // 6          w3 = (t^3 >> 38) // 6
    w1 = (3 t^2 (t - 2^20) + 2^59 >> 38) // 6
    w2 = 2^19 - w0 - w1 - w3

own = mix(mix(mix(seed) + stream) + k)
spacing = max(size >> k + 1, least)
offset = (spacing * mix(not own) >> 64, spacing * mix(not own + 1) >> 64)
height = 2^16 for k = 0, and then times(the last height, roughness)
gain = height * 2^12 // (the sum of the heights if ridged,
                         otherwise isqrt(the sum of their squares))
lattice(i, j) = (mix(mix(own + j) + i), as signed, >> 48) * gain >> 15

(i, j) = (X + offset) // spacing
a = spline(round((Xx + offset x) mod spacing * 2^19 / spacing)); b for y
octave = the sum over m, n from 0 to 3 of a[m] b[n] lattice(i + m, j + n)

x = the sum of the octaves, or if ridged of their magnitudes, over 2^34,
    rounded toward 0 and clamped to +-2^16
N = (2^16 - x)^3 >> 32 if ridged; otherwise (x (3 * 2^32 - x^2) + 2^49) >> 34
```

A warp has two noises of its size, in streams 1 and 2, with 7 octaves, a roughness of
2^15, and two cells as _least_:

```
v = (N1 - 2^15, N2 - 2^15)
move(X) = X + scale(v, warp, max(isqrt(vx^2 + vy^2) + 1, 2^15))
```

## A dab's weight

*tsbm-dab*(5) gives _W_, from 0 to 2^16, which with noise becomes times(_W_, _N_). With
*zero*, and _W0_ the weight that the dab would have with no mask or noise:

```
W = round((W * 2^16 - W0 * zero) * round(2^40 / (2^16 - zero)) / 2^40)
```

Then _w_ = times(_W_, _strength_).

## A path's weight

A segment from A to B has half-sides _H0_ and _H1_ at its ends, and strengths and
amounts likewise. A path with no span is one segment of no length at its last point,
with _u_ = (2^30, 0). Unless the path is a curve of more than one span, each segment
offers the post at X an _r_ and a _t_:

```
u = unit(B - A)                 E = (B - A) . u
forward = (X - A) . u

if 0 <= forward <= E:
    t = round(forward * 2^30 / E), or 0 if forward is 0
    sideways = |(X - A)x * uy - (X - A)y * ux|
    r = round(sideways * 2^24 / (H0 * 2^30 + (H1 - H0) * t))
else, with V and H those of the nearer end, and t = 0 or 2^30:
    r = isqrt(round(|X - V|^2 * 2^48 / H^2)), if |X - V|^2 <= H^2
```

An end is left out where a neighbouring segment is sure to be as near. The start
counts only if there is no segment before, or one of that segment's half-sides is less
than _H0_. The end counts only if there is no segment after, or one of that segment's
half-sides is less than _H1_, or the post's _forward_ on that segment is below 0.

On a curve of more than one span, segments meet along mitres. A segment is _parted_
from a neighbour that it lacks, or whose half-side at their corner is not its own. The
_mitre_ from a segment with _u_ to the next with _v_ is round((_ux_ _vy_ - _uy_ _vx_) / 2^45), and
0 at the path's ends. With _G_ what the half-side gains over the whole span:

```
flare = clamp(round(G * 2^36 / S), -2^18, 2^18)
f = forward >> 14               l = E >> 14
d = ((X - A)y * ux - (X - A)x * uy) >> 14

pull = times(|d|, flare)        k = H0 * 2^16 + times(f, flare)
foot = f + round(pull * |d| / k), if k > |pull| >> 4;
       otherwise f + 2^50 * the sign of flare, which may be 0
start = foot - times(d, the mitre at A)
end   = foot + times(d, the mitre at B) - l

if start >= 0 and end < 0:
    t = round(start * 2^30 / (start - end))
else if end >= 0, and it is parted at B or the next one's start < 0:
    t = 2^30
else if start < 0, and it is parted at A:
    t = 0
else it offers nothing

s = clamp(foot, 0, l)
H = H0 * 2^30 + (H1 - H0) * round(s * 2^30 / l)
r = isqrt(round((f - s) * 2^38 / H)^2 + round(d * 2^38 / H)^2)
```

Either way, the earliest of the least _r_ wins, if that is at most 2^24:

```
at(a, b) = a + (((b - a) * (t >> 2) + 2^27) >> 28)

ring = 2^24 - hardness
F = 2^16 for none, or if 2^24 - r >= ring; otherwise
    linear: round((2^24 - r) * 2^16 / ring)
    smooth: (F^2 * (3 * 2^16 - 2 F) + 2^31) >> 32, of that
w = times(F, at(strengths))         a = at(amounts)
```

On a path or an area, noise and *zero* act on _w_ as they do on a dab's _W_.

## An area's weight

To _cut_ a segment by a length _p_ is to make _n_ = (len >> 20) // _p_ + 1 pieces of it, with
corners at A + scale(B - A, _i_, _n_), each moved by any warp. An outline's _edges_ are its
segments cut by 1024 cells, or with a warp by max(size >> 8, 2 cells) if that is less.

An edge from A to B, with A the higher in the picture, _crosses_ a place X if
Ay <= Xy < By and Ax + round((Bx - Ax) (Xy - Ay) / (By - Ay)) <= Xx. A post is within if
an odd number cross it, or if _d_ <= 256. With O the first post of its tile of 64 by 64,
(_i_, _j_) its place there, and _U_ the larger of the cell and the half-side plus any reach:

```
u = unit(B - A)                 q(a, b) = round(a * |b| * sign(b) / (U * 2^6))
sx = q(cell, ux)                sy = q(cell, uy)
past(V) = q((O - V)x, ux) + q((O - V)y, uy) + i sx + j sy
aside = q((O - A)x, uy) - q((O - A)y, ux) + i sy - j sx
d = the least over the edges of isqrt(max(-past(A), past(B), 0)^2 + aside^2)
```

That is _r_, with 2^24 to the half-side; for a half-side under a cell it is scaled to be
so, rounding down. _F_ and _w_ are then a path's.

An area's mask is read from the smallest level with at least as many samples a side as
the rectangle has cells along its longer side, or else from level 0. The samples' outer
edges lie on the rectangle, or half a cell outside the world's posts. Their weights
have 19 bits, linear or from *spline*. The sample _M_ is rounded to 16 bits, and
times(_N_, _M_ + (_M_ >> 15)) then acts as noise does.

A warped path with no bank, *fall* or _N_% has its _d_ from such edges too, and its
values from the way as it was drawn.

## Grades and banks

These cut the way by the cell. A _station_ stands at each corner, and the _run_ between two
is len >> 12. Its _g_ is the ground there plus the brush's offset, where for *fall* the
ground is the lowest of the four posts around.

```
smooth(g) = twice, the mean of R stations to either side, rounded down,
    where R = clamp(4 half-side // cell, 8, 256), or what the nearer end leaves
allowed = max(round(run * rise(grade in millionths) / 256000000) - 1, 0)
over(g)   the lowest levels, nowhere under g, that step by at most that
under(g)  the highest such levels nowhere over g

N%:   clamp((over(smooth(g)) + under(smooth(g))) >> 1, over(pins), under(pins))
fall: with m the least g so far, min(m, smooth(m), the last pin's level)
```

If a pin lies lower than *fall* would, the levels since the last pin sink by a share of
the difference that grows with distance, but not below it. A graded path is then a path
through its stations.

With a bank, lengths are quarters of a millimetre. Each piece has a _level_ and a
half-side at the place on it that is nearest to the post, and _b_ is the post's distance
from there less that half-side. For an area there is one piece, and _b_ is at least 0.

```
slope = round(rise(1 m) * sine / cosine of the bank)
z = round(b * slope / 4000)
ease = 2^16 up to 3/4 of the reach, and 0 from the reach; between them, the
       smooth F of round((reach - b) * 2^18 / reach)
ceiling = level + z + times(max(h - level - z, 0), 2^16 - ease)
floor   = level - z - times(max(level - z - h, 0), 2^16 - ease)
```

With C the lowest ceiling and F the highest floor of the pieces whose _ease_ is not 0,
_a_ is (C + F) >> 1 if C < F, and otherwise _h_ clamped between them. _w_ is the strength.
An area instead has _a_ = _h_ clamped to _level_ +- _z_, and _w_ = times(_ease_, _strength_).

Beyond the bed, a piece's slope is raised, up to 12 in 1, for each station whose own
bank's box meets the piece's bed. With _D_ the distance to it, _H_ the half-side, and _e_
their difference in level less _z_ at _b_ = _H_, the slope is at least
4000 _e_ // max(_D_ - 3 _H_ // 2, _H_ // 2 + 1).

## Filters

With _h_ the heights before the edit, and a filter that is not set giving 2^16:

```
pass(v): d = the distance from v to the filter's range
         give 2^16 if d is 0; 0 if d >= feather;
         otherwise round((feather - d) * 2^16 / feather)

gx = |h[col + 1, row] - h[col - 1, row]| >> 1, and gy likewise
slope = angle(max(rise(cell), 1), isqrt(gx^2 + gy^2))
P = times(pass(h), pass(slope))
for each where, with v = (its layer's post + 32767) // 65535:
    P = times(P, v), or times(P, 2^16 - v)
w = times(w, P)
```

## Modes

```
raise:    h + times(a, w)
lower:    h - times(a, w)
max:      max(h, times(a, w))
set:      h + times(a - h, w)
fill:     h + times(max(a - h, 0), w)
cut:      h + times(min(a - h, 0), w)
smooth:   as set, with a = round(sum of the square / its count)
erode:    as set, with the eroded height; as max, on flow and deposit
terrace:  as set, with
    Z = level(0 m), or 0 with no heights line
    m = ((h - Z) * 2^16) mod step
    R = max(round(step * riser / 2^24), 1)
    t = round(clamp(m - (step - R) // 2, 0, R) * 2^30 / R)
    s = (t * t >> 30) * (3 * 2^30 - 2 t) >> 30
    a = h - (m >> 16) + ((step >> 16) * s >> 30)
```

The result is clamped to 0 and _top_. With *pile*=*no*, it replaces the post only if
it is farther than the post from what the post was before the edit. A 16-bit height is
(_h_ + 2^15) >> 16.

When a blended layer's post changes, the others share the _rest_, _top_ less that post.
With _T_ their total, their running sums _s_ in order become round(_s_ \* _rest_ / _T_). If
_T_ is 0, the first layer gets the rest.

## Hashes

Both use the hash function of *tsbm*(5), over little-endian numbers.

A heightmap's hash is over its width and height as 32 bits each, and then its 16-bit
heights, row after row.

The exact hash of a world, or of a window on it, is the sum modulo 2^64 over the tiles
of every layer. Tile (_x_, _y_) is the 64 by 64 posts from (64 _x_, 64 _y_), with those
outside the window taken to be at the layer's base. If all are at the base, it adds
nothing. Otherwise it adds the hash of _x_ and _y_ as 64 bits each, the bytes of the
layer's name, which may be *height*, and the posts as 32 bits each, row after row.

# SEE ALSO

*tsbm-strokes*(5), *tsbm-dab*(5), *tsbm-erosion*(5)
