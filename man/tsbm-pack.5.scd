tsbm-pack(5)

# NAME

tsbm-pack - many brush masks in one file

# DESCRIPTION

A pack, _.tsbmpack_, holds each distinct mask once, under one or more names. Its
index can be searched where it lies, by hash or by name, and one mask can be
unpacked and checked without reading another. *tsbm pack* writes one, and a
program opens one with _tsbm::Pack_.

This page is enough to write a second implementation. What it says of version 1
holds in every later release. Integers are unsigned and little-endian, and
nothing is padded or aligned.

# LAYOUT

```
offset  bytes  content
0       4      "TSBP"
4       4      version: 1
8       8      checksum
16      4      M, the number of masks
20      4      N, the number of names
24      4      T, the bytes of text
28      20 M   mask records
        8 N    name records
        T      text
               data, to the end of the file
```

The checksum is XXH3-64 with seed 0 over the bytes from 0 to the end of the text,
leaving out its own eight, with 0 replaced by 1.

A mask record is:

```
0   8  the mask's hash, as in tsbm(5)
8   8  where its data ends, from the start of the data
16  2  side: 1, 2, 4 ... 16384
18  2  bits: 8 or 16
```

Hashes rise strictly, and none is 0. A mask's data begins where the one before it
ends, the first at 0. The last ends with the file.

A name record is:

```
0   4  the number of its mask's record, from 0
4   4  where its name ends, from the start of the text
```

A name begins where the one before it ends, the first at 0. The last ends at _T_.
Names rise strictly, compared byte by byte as unsigned, a prefix first. A name is
1 to 4096 bytes with no NUL, meant as UTF-8. It is a label: a reader must not
trust it as a path.

# A MASK'S DATA

Let _s_(_x_, _y_) be the sample in column _x_ and row _y_, or 0 where either is
negative, and let _W_ be 2^_bits_. Each sample becomes a number _z_:

```
r = (s(x,y) - s(x-1,y) - s(x,y-1) + s(x-1,y-1)) mod W, from 0 to W - 1
z = 2 r            if r < W / 2
z = 2 (W - r) - 1  otherwise
```

These numbers, row after row, are cut into bands of 65536. A mask with fewer is
one band. A band's first row is predicted from the last of the band before.

Each band in turn is stored as a plane of its numbers' low bytes and then, at 16
bits, a plane of their high bytes. Each plane is one Zstandard frame (RFC 8878),
with no dictionary. Nothing lies between the frames or after them. How hard to
compress is the writer's choice, so another version of zstd may give other bytes
for the same masks.

# ERRORS

Opening a pack refuses, in this order:

*bad-magic*, *short-header*, *bad-version*
	The first 28 bytes are not a header of version 1.

*too-few-bytes*
	The file ends before the text does.

*corrupt-pack*
	The checksum differs, or a record breaks a rule above.

*too-few-bytes*, *trailing-bytes*
	The file does not end where the last mask does.

Loading a mask gives *corrupt-pack* if a frame does not unpack to just its plane,
if bytes are left over, or if the samples do not have the record's hash. The other
masks still load. A name or hash that the pack lacks is *unknown-name* or
*unknown-hash*.

A small pack can hold very large masks. Loading all of them at once is refused as
*past-limit*, before any is unpacked, if with their mips they would take more than
8 GiB, or than the limit that the caller gives.

# SEE ALSO

*tsbm*(1), *tsbm*(5)
