tsbm-edits(5)

# NAME

tsbm-edits - edits, edit logs and saved tiles as bytes

# DESCRIPTION

These are the byte forms of what *tsbm-strokes*(5) describes. A game sends single
records, and appends the same bytes to a log, a file whose name ends in *.edits*.
*tsbm strokes* turns a log into text and back, and *tsbm sculpt* replays either.

A _number_ is seven bits to a byte, the lowest first, with the top bit set on all but
the last byte. A _signed_ is the number 2 _v_ for _v_ >= 0, and otherwise -2 _v_ - 1. A
_text_ is its length as a number, and then its bytes. Whatever has a fixed size is
little-endian.

# RECORDS

```
number    the length of the body
bytes     the body, whose first byte is its tag
4 bytes   the low 32 bits of the hash of all the above
```

The hash is that of *tsbm*(5). A tag also stands for a version: a body that changes its
form gets a new tag, and a tag that is not known is refused.

```
0 stroke or dab    1 path    2 scatter    3 undo    4 redo    5 area
16 or 19 a log's header    17 or 20 a saved tile    18 an inventory
```

The checksum catches accidents, and anyone can forge it. What it guards is still
checked.

# LOGS

The bytes 0x89, E, D and T; the version, 1, as a byte; a header record; and a record for
each edit, undo and redo. A log that is cut or damaged gives back every record before
the fault.

After its tag, the header has a signed each for the cell, the column, row, width and
height of the bounds, the low and high heights, and the base. Bounds or heights that are
not set are zeros. A text for each layer that is named so far follows, to the end. With
blended layers or a sea the tag is 19, and two more signeds come before the texts: how
many layers are blended, and the sea's level or -1. A header has only one form, and any other is refused.

# EDITS

Undo and redo are their tags alone. The others go on:

```
number    bit i says that value i is not its default
signed    each such value, in order; a text for 36, 40 and 41
number    how many masks, or 0 for just the hash 0
8 bytes   each mask's hash
text      the layer, or nothing for height
number    how many points
1 byte    which points have which values
          the columns
numbers   to the end, one for each outline of a named polygon:
          twice its count of points, plus 1 if it is a curve
```

The values are on the scales of *tsbm-arithmetic*(5), with yes as 1. The default is 0 where
none is given here.

```
 0 half-side          10 amount is ground   20 zero
 1 amount             11 radius             21 step
 2 spacing            12 follow             22 riser, 2^22
 3 mode               13 sampling is cubic  23 lowest height, -2^63
 4 hardness, 2^23     14 mirror             24 highest, 2^63 - 1
 5 angle              15 seed               25 height-feather
 6 pile, 1            16 jitter-angle       26 lowest slope, -2^63
 7 curve              17 jitter-size        27 highest, 2^63 - 1
 8 strength, 2^16     18 jitter-position    28 slope-feather
 9 falloff, 2         19 jitter-amount      29 edge is inside

30 noise              35 warp-size          40 flow
31 octaves            36 where              41 deposit
32 roughness, 2^15    37 bank               42 closed
33 ridged             38 reach, 100000      43 the line's seed, -1
34 warp               39 size               44 grade
```

Modes count from 0 as raise, lower, set, max, fill, cut, smooth, terrace and erode, and
falloffs as none, linear and smooth. *where* has a space between its layers. A grade is in
millionths, or -1 for *fall*. An area with no points is the whole world.

The columns are X, Y, strength, half-side, amount and dabs. An amount is doubled, with 1
added if it is from the ground, and dabs=0 counts as not given. Every point has an X and
a Y. For the other four, two bits of the byte each, from the lowest, say that no point (0),
every point (1) or some points (2) have it. A column that any point has is:

```
bits      for some points only: one a point, set if it has a value
signed    the first value
number    if there are more: the width w of the widest step,
          and for X and Y at least 4
bits      w for each step from one value to the next,
          folded as a signed is
```

Bits fill bytes from the lowest, and each run of them ends with its byte. An edit has
only one form, and any other is refused.

A mouse stroke with pressure takes about 40 bytes and 6 a point. It stays within 8 a
point for steps of up to 4 km.

# SAVED TILES

After the tag, 20, come the layer as a text, the tile's _x_ and _y_ as signeds, and its 4096
posts, _packed_. Posts outside the world are saved at their base.

To pack them, each post, row after row, has a guess taken from it, modulo 2^32 and
from -2^31. The guess is left + above - above-left, where a post outside the tile is 0. One
byte then gives how many low bits are 0 in all those differences, up to 31. Each difference is
shifted down by that many, and folded as a signed is. They follow in blocks of 16:

```
1 to 32       the block's width w, and then 16 values of w bits
64 to 255     stands for 1 to 192 blocks of zeros
```

A tile with the tag 17 is read too. It has each difference as a signed, with no shift and
no blocks.

# INVENTORIES

After the tag, for each tile that a world has changed, come its layer, _x_ and _y_ as
above, and 8 bytes: what it adds to the exact hash.

# SEE ALSO

*tsbm*(1), *tsbm*(5), *tsbm-strokes*(5), *tsbm-world*(5)
