tsbm(5)

# NAME

tsbm - the brush mask format, and how a picture becomes a mask

# DESCRIPTION

This page is enough to write a second implementation. What it says of version 1
holds in every later release.

Below, *div* is division of integers, rounded down. Arithmetic on reals is IEEE
double precision, with each operation rounded to nearest in the order written,
and none fused.

# CANONICAL BYTES

```
offset  bytes              content
0       4                  "TSBM"
4       1                  version: 1
5       1                  bits: 8 or 16
6       2                  side, little-endian: 1, 2, 4 ... 16384
8       side^2 * bits / 8  samples, row after row, little-endian
```

Nothing follows. The column grows with the brush's own +X and the row with its
+Y; pictures show row 0 at the top.

A reader refuses, in this order, with the codes *short-header*, *bad-magic*,
*bad-version*, *bad-bits*, *bad-side*, *too-few-bytes* and *trailing-bytes*.

The hash is XXH3-64 with seed 0 over all these bytes, with 0 replaced by 1,
printed as 16 lower-case hex digits. *xxhsum -H3* confirms it.

```
5453424d 01 08 0100 ff                 246818d15108ce5a
5453424d 01 08 0200 00ff8001           36aee7d5c7cfa67e
5453424d 01 10 0200 0000ffff0080ff7f   fb011f63b993037f
```

# VALUES AND MIPS

A 16-bit sample is its own _u_, from 0 to 65535. An 8-bit sample _s_ has
_u_ = 257 _s_. A dab uses _M_ = _u_ + _u_ div 32768, so that white is 65536.

Level 0 is the mask. Each next level has half the side, down to one sample, and
holds (_a_ + _b_ + _c_ + _d_ + 2) div 4 for each 2 x 2 box of _u_. Mips are
neither stored nor hashed.

A dab of half-side _H_ samples the last level _k_ for which
2 _H_ 2^_k_ <= _cell_ x _side_, or level 0 if there is none. *tsbm-dab*(5) goes
on from there.

# IMPORT

A picture is 1 to 4 channels of 8-bit, 16-bit or float samples. Depths under 8
bits have been scaled to 8. White is 255, 65535 or 1. A gray picture's one
channel answers to red, green and blue; a picture without alpha has a white one.

*--crop* comes before every step; what it keeps is the picture.

## 1. Channel

Under *--colour*, steps 1 and 2 are replaced by COLOURS, below.

_The colour_, which *gray* names, is the first colour channel that is not
constant, or else the first. A pixel is _opaque_ if twice its alpha is at least
white. *auto* takes the first of these that applies:

. The colour, if alpha is constant.
. Alpha, if the colour is all zero.
. The colour, if every pixel is opaque.
. Alpha, if over the opaque pixels the colour's largest and smallest values are
  within a sixteenth of white, or the colour is always that close to alpha. For
  floats these differences are in single precision.
. Otherwise *masked*, with the finding *two-shapes*.

With each channel as _u_, the two mixtures are:

```
luma   = (13933 red + 46871 green + 4732 blue + 32768) div 65536
masked = (colour * alpha + 32767) div 65535
```

The luma of a gray picture is its gray, and a picture without alpha is not
masked.

Where a format defines colour as premultiplied, *masked* is the stored colour.
For all else each colour sample _c_ first becomes _c_ / _a_, where _a_ is alpha
as a share of white: held within _T_ of zero, rounded to the picture's type, and
0 where _a_ is 0. _T_ is white, or twice the largest _c_ if that is above white.
Nothing is divided if alpha is constant, if every _c_ equals its alpha, or if
some |_c_| is above _T_ (_a_ + 1/64) and so cannot have been multiplied.

## 2. Range

This step is for floats, and for heights as under ELEVATION. A pixel's _value_ is its chosen channel, or
(13933 red + 46871 green + 4732 blue) / 65536, or the colour times alpha. A
value that is NaN or infinite is refused.

Without *--range*, _LO_ is 0 and _HI_ is the larger of 1 and the largest value,
and a value below -_HI_ / 16 is refused. With *--range auto* they are the
smallest and largest value; if those are equal, every _u_ is 0. Then, with the
result clamped to 0 to 65535:

```
level(v) = floor((v - LO) / (HI - LO) * 65535 + 0.5)

one channel: u = level(v)
luma:        u = floor((13933 level(red) + 46871 level(green)
                        + 4732 level(blue)) / 65536 + 0.5)
masked:      u = floor(level(colour) * floor(alpha * 65535 + 0.5)
                       / 65535 + 0.5)
```

In a mixture, a level is held within 10^30 of zero. Rounding before mixing makes
floats agree with a 16-bit file of the same picture.

Signed and 32-bit integers are floats: each is divided by its type's white _W_
and rounded to single precision. A range within -1.001 to 1.001 is in those
shares. Any other is in the integers' own units: one colour channel is
multiplied by _W_ and rounded to a whole number, and for any other channel the
range is multiplied by 1 / _W_.

On other 8- and 16-bit pictures _LO_:_HI_ has no effect, and *auto* is
_normalize_, below.

## 3. Fixes

In this order, each on request:

```
invert:     u = 65535 - u
normalize:  u = (65535 (u - min) + (max - min) div 2) div (max - min),
            unless max = min
flip-y:     the rows in reverse
```

Voids count for neither _min_ nor _max_, and become 0 just before the flip.

*--auto-invert* first imports the picture with no fade. If that gives the
finding *inverted*, it imports it again with _invert_ the other way.

## 4. Fit

The default side _S_ is the first power of two at or above the picture's longer
side, except that 2^n + 1, from 33 up, gives 2^n. It is refused if _S_ > 1024
and _S_^2 is over 64 times the picture's pixels. A picture that is _S_ by _S_ is
not touched; any other is _resampled_.

Take one axis, along which the picture has _n_ samples. A span of _L_ samples
about its centre is to fill the side: the longer side to pad, the shorter to
crop, or _n_ to stretch. With positions in units of 1 / (2 _S_) of a sample,
source sample _j_ and output sample _i_ cover:

```
source(j) = 2 S j            to  2 S (j + 1)
output(i) = 2 L i + S (n - L)  to  2 L (i + 1) + S (n - L)
cover(i)  = the length of output(i) that lies within 0 to 2 S n
```

If _L_ >= _S_, areas are averaged. The weight _w_(_i_, _j_) is the length that
the two have in common, and the unit _D_ is 2 _L_.

If _L_ < _S_, it is bilinear. The unit _D_ is 32768, and two weights are not
zero:

```
p = clamp(start of output(i) + L - S, 0, 2 S (n - 1))
j = p div 2 S
t = (32768 cover(i) + L) div 2 L
w(i, j + 1) = (t * (p mod 2 S)) div 2 S
w(i, j)     = t - w(i, j + 1)
```

The two axes are combined exactly, and rounded once. _Z_ is
floor(65535 _SHARE_ + 0.5) under *--zero*, and otherwise 0:

```
u = (Z Dx Dy + sum of wx * wy * (source - Z) + Dx Dy / 2) div (Dx Dy)
```

## 5. Fade

The fade comes after the fit, which would otherwise crop it off or blur it back
above zero. Along each axis the _picture's area_ is the output samples whose
cover is 2 _L_, or if there are none, those whose cover is above 0. With _m_ the
shorter side of that area, and _d_ a sample's distance in samples from the
nearer of the area's first and last along one axis:

```
b = max(1, floor(PERCENT * ((m - 1) div 2) / 100 + 0.5))
e = min(d, b), or 0 outside the area
f = (65536 e^2 (3 b - 2 e) + b^3 div 2) div b^3
u = (u fx fy + Z (2^32 - fx fy) + 2^31) div 2^32
```

A _PERCENT_ of 0 is no fade.

## 6. Depth

The default is 8 bits for an 8-bit picture that was not resampled, and otherwise
16. An 8-bit sample is (_u_ + 128) div 257.

# COLOURS

*--colour* gives an 8-bit picture of how much of each pixel has the colour _T_.
It goes on from step 3.

Red, green, blue and alpha are each read as in steps 1 and 2, with floats from 0
to 1, and made 8-bit as in step 6. Pixels whose alpha is 0 get 0, are never
close, and are not within any distance of another.

The distance |_a_ - _b_| is the largest difference in red, green or blue.
The pixels _within_
_k_ of a pixel are those of the picture in the square of side 2 _k_ + 1 around
it, taken row after row from the top left.

*Noise.* A pixel _p_ is _close_ if |_p_ - _T_| <= 16. A close pixel with a left
neighbour _l_ and a right neighbour _r_ is a _step_ if _p_ differs from _l_. A
step is a _ripple_ if _l_ and _r_ are close and differ from each other, and in
some channel (_p_ - _l_) (_p_ - _r_) > 0. _N_ is 12 if there are at least 8
ripples and 16 times their number is more than the steps. Otherwise it is 0.

*Regions.* A pixel is _flat_ if all pixels within 1 differ from it by at most
_N_. The _regions_ around a pixel are the first 8 flat pixels within 4 that
differ from _T_ by over 2 _N_, and from each earlier region by over _N_.

*Blends.* For _p_ as a blend from _A_ to _B_, with sums and the largest taken
over the three channels:

```
span  = |B - A|
whole = max(1, sum of (B - A)^2)
along = clamp(sum of (p - A) (B - A), 0, whole)
miss  = (largest abs((p - A) whole - (B - A) along)) div whole
L     = whole - 2 N span
share = (255 clamp(along - N span, 0, L) + L div 2) div L
```

The blend is _exact to_ _k_ if _miss_ <= _k_ + _span_ div 32. _A_ may equal _B_.

*Seeds.* A pixel with |_p_ - _T_| <= _N_ is a _seed_ if some flat pixel within 4
is also that near to _T_. Otherwise, take the regions around it, and the pixels
within 1 that differ from _T_ by over 4 _N_. It is a seed unless it is a blend of
two of those, exact to 3 _N_. A picture with no seed is refused.

*Shares.* A colour _A_ _explains_ a pixel if the blend from _A_ to _T_ has
_miss_ <= 2 _N_ + _span_ div 4. The pixel's _s_ is the first that applies:

. 255, for a seed.
. 0, if it is flat and |_p_ - _T_| > 2 _N_, or if there is no seed within 4.
. 0, if it is a blend of two regions around it, exact to _N_.
. The least _share_ of the regions around it that explain it. A region's is 0
  if _p_ is also a blend, exact to _N_, from that region to a pixel within 1
  that the region does not explain.
. With _F_ as the pixel within 1 that differs most from _T_, being _p_ itself or
  else the first on a tie: 255 if |_F_ - _T_| <= 4 _N_.
. 0, if it is a blend, exact to _N_, of two among those regions and _F_.
. The _share_ of _F_, if that explains it, and otherwise 0.

The sample is (_s_ alpha + 127) div 255.

# ELEVATION

An elevation file's _height_ is its first band, or the colour channel named, as
a single-precision _sample_ times its _scale_, plus its _offset_:

```
              sample                scale          offset
GeoTIFF       as stored             GDAL's, or 1   GDAL's, or 0
HGT, ASC      as stored             1              0
Terragen      as stored             s / 65536 * m  b * m
terrarium     65536 R + 256 G + B   1 / 256        -32768
mapbox        65536 R + 256 G + B   0.1            -10000
```

A GeoTIFF with no such scale or offset, and with a vertical system among its keys,
takes them from the third axis of its pixel scale and first tie point.

For Terragen, _s_ and _b_ are the two numbers of ALTW, and _m_ is the third of
SCAL, or 30. Heights are rounded to single precision, and go through step 2 as
one channel of floats; the default depth is 16 bits. If the file holds integers
and no scale or offset, a range within -1.001 to 1.001 is first multiplied by
their white. Unsigned 8- and 16-bit files are pictures unless there is a range.

A grid that starts in the south or the east is first turned to start in the
north-west. For a heightmap, the scale and offset are each multiplied by the metres
in the heights' unit: 0.3048 for a foot, and 1200 / 3937 for a US survey foot.

A _void_ is NaN or the value that the file declares, which from 3.4 x 10^38
outward stands for all such values of its sign. So is a sample whose mask band or
alpha band is 0, and a packed pixel whose alpha is 0. Voids count for no range. A
picture of voids alone is refused.

A _marker_ is a sample of -9999, -32767, -32768 or -99999, or a finite one from
3.4 x 10^38 outward. It is a void if it lies outside the range of the other valid
samples by more than 1000, and by more than an eighth of that range. In packed RGB
the marker is black, and the 1000 is metres. Terragen files have no markers, and
other floats have them only as a heightmap or under *--range*.

# TIPS

In a Krita bundle, with _W_ as white, a PNG's one channel is:

```
gray = (11 red + 16 green + 5 blue) div 32
tip  = ((W - gray) * alpha + W div 2) div W
```

A colour tip in a GBR or a GIH is its alpha, or the above if all of that is
white. A 16-bit ABR tip with no sample _s_ above 32768 is
(65535 _s_ + 16384) div 32768.

A VBR gives a radius _R_, _n_ spikes, a hardness _h_, an aspect _a_ and an
angle. A sample's offset from the centre is turned by the angle, and then into
the nearest spike's frame, giving _x_ along it and _y_ across. Its distance _d_
is the length of (_x_, _a y_): Euclidean for a circle, the larger part for a
square, and their sum for a diamond.

```
f(d) = (d / R) ^ (0.4 / max(1 - h, 4e-7))
w(d) = 0 if d > R, else 1 - 2 f^2 if f < 0.5, else 2 (1 - f)^2
P(i) = the mean of w(|i + k| / 4) for k = -1.5, -0.5, 0.5, 1.5
```

_P_ is read at 4 _d_: linearly between two entries that differ by under 1/32,
and otherwise at the nearer. Then _u_ = floor(65535 _P_ + 0.5). A side is the
shape's extent rounded up, plus one if that is even; with over two spikes the
extent is twice the length of (_R_, _R_ / _a_). Powers, sines and cosines come
from series in doubles, so that every machine gives the same bits.

# HEIGHTMAPS

Heights are the colour, as _u_, at the picture's own size. Floats go through
_level_ with the range given, or with 0 to 1, outside which they are refused. A
void takes the value of the valid sample nearest in a straight line: the
leftmost on a tie, and then the upper.

Voids that are joined by their sides are _sea_ if one lies on the file's edge, and
one is more than 8 samples from every valid sample. That is judged before any
*--crop*. Sea takes the file's lowest valid height; where heights are rounded to 16
bits, it takes the lowest within the crop.

Float output is _LO_ + _u_ / 65535 x (_HI_ - _LO_), rounded to single precision.

# SEE ALSO

*tsbm*(1), *tsbm-dab*(5), *tsbm-strokes*(5)
