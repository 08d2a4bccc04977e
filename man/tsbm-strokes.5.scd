tsbm-strokes(5)

# NAME

tsbm-strokes - brush strokes that replay to the same heightmap everywhere

# SYNOPSIS

```
cell 1m
brush mask=masks/hill.tsbm half-side=40m angle=30 amount=2000
dab 100m,120m
stroke spacing=10m 10m,10m 200m,80m 220m,200m
```

# DESCRIPTION

*tsbm sculpt* replays a stroke file on a heightmap, line by line. Post (_col_,
_row_) of the heightmap stands at _col_ and _row_ times the cell, so X runs to the
right of a picture and Y runs down it. Dabs may hang over the edge.

The file is UTF-8, or UTF-16 as PowerShell saves it, with any line endings. Blanks
part the words of a line, except inside double quotes. A *#* that starts a word
starts a comment. Keywords, keys, named values and units may be in any letter case.

A _length_ is a whole number of millimetres, written bare or with *mm*, *cm* or
*m*: 500, 50cm and 0.5m are the same. A _point_ is two lengths of either sign, with
a comma and no space between them.

# LINES

*cell* _length_
	The distance between posts. It comes before the first dab, and cannot change.

*brush* _key_=_value_...
	Replaces the brush. Nothing carries over from the one before.

*dab* _point_
	One dab, centred there.

*stroke* *spacing*=_length_ _point_...
	A dab at the first point, and another after each _length_ along the path
	through the points. The last point has a dab only if the spacing lands there.

# BRUSH KEYS

*half-side*=_length_
	From the brush's centre to the middle of a side. Required.

*amount*=_N_
	In units of height, a whole number from 0 to 65535. Required.

*mask*=_hash_|_path_
	Sixteen hex digits are a hash, which *tsbm sculpt* looks for among the masks
	and images below each *--masks* folder, and among the .tsbm files beside the
	stroke file. Anything else is the path of a mask or an image, relative to the
	stroke file, in double quotes if it has spaces. By default, or with a hash of
	all zeros, there is no mask.

*angle*=_degrees_
	Turns the mask from +X toward +Y, which looks clockwise in a picture. 0 by
	default.

*mirror*=*yes*|*no*
	Reverses the mask's columns before it is turned. *no* by default. *true* and
	*false* are accepted too.

*falloff*=*smooth*|*linear*|*none*
	*smooth*, the default, and *linear* fade out to a circle. *none* keeps the
	whole square.

*hardness*=_share_
	How much of the radius has full weight, from 0 to 1. 0.5 by default.

*mode*=*raise*|*lower*|*set*|*max*
	*raise*, the default, adds the amount times the weight, and *lower* takes it
	away. *set* draws heights toward the amount. *max* lifts them to the amount
	times the weight, so that its dabs do not pile up.

# ARITHMETIC

Everything here is in integers of unlimited size, with the notation of
*tsbm-dab*(5), which gives the weights.

## Where dabs fall

Distances along a path have 20 bits of fraction. A stroke puts a dab on its first
point and sets _next_ = _spacing_ \* 2^20. Then, for each segment from A to B:

```
length = isqrt(((Bx - Ax)^2 + (By - Ay)^2) * 2^40)
while next <= length:
    dab at Ax + round((Bx - Ax) * next / length),
           Ay + round((By - Ay) * next / length)
    next = next + spacing * 2^20
next = next - length
```

Cutting a path into as many as a million segments moves no dab by more than 1 mm
along either axis.

## What a dab does

Heights have 16 bits of fraction, so that weak dabs add up: _h_ starts as the
heightmap's value times 2^16. With _w_ the post's weight, from 0 to 65536:

```
raise:  h = min(h + amount * w, 65535 * 2^16)
lower:  h = max(h - amount * w, 0)
set:    h = h + (((amount * 2^16 - h) * w + 2^15) >> 16)
max:    h = max(h, amount * w)
```

After the last dab, each height becomes (_h_ + 2^15) >> 16.

## The heightmap's hash

The hash function of *tsbm*(5), over the width and the height as 32 bits each and
then the heights as 16 bits each, row after row, all little-endian.

# LIMITS

A length or coordinate is at most 10^12 mm, and a half-side at most 8192 cells. A
line is at most 1 MiB, and a file makes at most 10^7 dabs. A dab costs only the
posts that it covers on the heightmap, whose sides are at most 16385.

# SEE ALSO

*tsbm*(1), *tsbm*(5), *tsbm-dab*(5)
