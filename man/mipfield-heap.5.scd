mipfield-heap(5)

# NAME

mipfield-heap - a page allocator's saved state

# DESCRIPTION

The *Save* of *MipFieldAllocator* and *GapAllocator* writes these bytes, and the
*Restore* of either reads them, as do *mipfield sim --save* and *--restore*. They
hold the number of pages and each allocation, but no handle or alignment. They do
not depend on the allocator, the processor or the storage, and one state has just
one form.

Numbers are unsigned and little-endian.

[[ *Offset*
:[ *Bytes*
:[ *Holds*
|  0
:  4
:  The letters TSBH
|  4
:  4
:  The version: 1, or 2 if there are more than 2^32 pages
|  8
:  8
:  The size of the whole, in bytes
|  16
:  8
:  The pages, from 0 to 2^48
|  24
:  any
:  The allocations, lowest first
|  size - 4
:  4
:  The CRC-32 of all before it, as zlib computes it

An allocation is two numbers: the free pages between it and the one before, or
page 0, and then its own pages, which are at least 1. It ends within the heap.
Each number is LEB128, in as few bytes as will hold it: seven bits to a byte,
lowest first, with the top bit set in every byte but the last.

*Restore* checks all of this before it changes anything. It refuses bytes that
are cut short, that go on past the stated size, or that break any rule above.
Unless it is given another limit, *MipFieldAllocator* also refuses more than
268435456 pages, or more than it already has if that is larger. Only *GapAllocator*
can hold a heap of version 2. It refuses more than 67108864 allocations.

# EXAMPLE

The allocations of a heap with 3 pages at page 0, 1 at page 3 and 70000 at page
200 are:

```
00 03  00 01  c4 01 f0 a2 04
```

# SEE ALSO

*mipfield*(1), *mipfield-script*(5)
