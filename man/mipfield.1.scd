mipfield(1)

# NAME

mipfield - try out the mip field and the page allocators

# SYNOPSIS

*mipfield sim* *--pages* _N_ [_OP_...] [_OPTION_...]++
*mipfield sim* *--restore* _FILE_ [_OP_...] [_OPTION_...]++
*mipfield layout* *--pages* _N_ [_OPTION_...]++
*mipfield replay* _TRACE_ [_OPTION_...]++
*mipfield* [_COMMAND_] *--help*++
*mipfield* *--version*

# DESCRIPTION

A mip field is a binary tree of bits. Mip 0 is the root, the last mip has a slot
for each page, and each mip has half the slots of the one below, rounded up. The
allocator gives a slot two bits: ANY if a page below it is used, and ALL if every
one is. A request gets exactly the pages it asks for, at the lowest place where
they fit. *mipfield* runs the library's own allocators.

Results go to standard output, and errors to standard error. *-* is standard
input or output.

# DIAGRAMS

```
$ mipfield sim --pages 8 "alloc a 3" "reserve b 6 2"
alloc a 3             takes pages 0 to 2
reserve b 6 2         takes pages 6 to 7
                 Mip
       +           0
   +-------+       1
 #---+   .---#     2
#-# #-. .-. #-#    3
a a a       b b
0 1 2 3 4 5 6 7  Page
5 of 8 pages used, 3 free, largest free run 3
```

Each slot is centred over its pages, and dashes join siblings. *.* is free, *+*
is ANY alone, and *#* is ANY and ALL. The letters are the pages' owners, with a
key unless each is the owner's whole name. After a single step, *^* marks the
pages that changed, and a terminal highlights the slots that did.

A tree too wide for the terminal shows its upper mips. A column is then several
pages, lettered for whichever of its first 16 owners holds most, and *--focus*
opens a subtree.

# ALLOCATORS

*first-fit*
	The default, which has every operation.

*plain*
	The same placements, from a whole mip field with no tuning. It lacks *top*,
	*padded*, *pages*, *move* and *defrag*, cannot be saved or restored, and takes at
	most 16777216 pages.

*gap*
	Size classes, in constant time. Its placements are its own, and may change in
	a later release; the tree that is drawn only pictures them. It lacks *reserve*,
	*top*, *padded* and *move*. Where its quick search misses, *mipfield* asks for
	the exhaustive one.

An operation that the allocator lacks is an error.

# SHARED OPTIONS

*--pages* _N_
	Pages in the heap, from 1 to 4294967296.

*--allocator* _NAME_
	For *sim* and *replay*: one of those under *ALLOCATORS*.

*--focus* _MIP_,_SLOT_
	For *sim* and *layout*: draw only the subtree under this slot.

*--json*
	Print one object, with the keys listed for each command. Later releases may
	add keys. A failure is *{"path", "error": {"code", "message"}}*.

# COMMANDS

## mipfield sim --pages N [OP...]

Runs operations, says what each did or why it found no room, and draws the tree.
Each _OP_ is one line of a script, in quotes; see *mipfield-script*(5). The
arguments run first, then the script, then the seeded steps. With none of these
and no *--restore*, it gives a short demonstration.

*--restore* _FILE_
	Start from a saved heap, as in *mipfield-heap*(5), in place of *--pages*. It may
	have up to 4294967296 pages, and be from either allocator. Its allocations are
	named a1, a2 and so on, lowest first. Alignments are not saved, so *defrag* may
	move these to any page.

*--save* _FILE_
	Save the heap as it is at the end.

*--force*
	Let *--save* replace a file that it did not write. See *tsbm-outputs*(5).

*--script* _FILE_
	Operations, one a line. With *-*, each is answered as it arrives. At a
	terminal the tree is drawn each time, and a mistake does not end the run.

*--seed* _N_
	Invent operations from this seed, 208 by default. They are the same on every
	machine.

*--steps* _N_
	How many to invent: 8 by default, and at most 10000000. If there are no more
	than 32, each is drawn.

*--each*
	Draw the tree after each change.

*--explain*
	After each *alloc*, draw the slots that the plain search read, with *?* for
	the rest and *^* under its answer, and say what each told. It descends from
	the root, lower half first: a slot without ANY extends the free run, one with
	ALL ends it, and any other is opened. Not for *gap*, *top* or *padded*.

JSON: *allocator pages used free largest_free results any all allocations*.
*results* has an entry for each operation but *show*: the first page, the _N_ of
*pages*, or the pages that *defrag* or *move* moved; or null if it was refused or
the name's allocation had failed. *any* and *all* have a string of 0 and 1 for each
mip, root first, and are left out above 65536 pages. Each of *allocations* has
*name first_page pages*. After a *defrag* or *move* there is *moves*, in order,
each with *name from to pages*. With *--explain* there is *visited*, which for each result
is null or a list of [mip, slot].

## mipfield layout --pages N

Lists each mip's slots and the one-byte elements that hold them, and draws the
tree. Slots fill an element from its low bits and never straddle two. Each mip
starts on an element.

*--bits* _N_
	Bits in a slot, from 1 to 8; 1 by default.

*--mark* _MIP_,_SLOT_,_BIT_
	Star this bit, and say which pages it stands for and where it is stored.

JSON: *pages bits levels elements*; *mips*, each with *mip slots offset
elements*; and, if asked for, *mark* with *first_page pages element mask*.

## mipfield replay TRACE

Replays a script or a table of lifetimes, as in *mipfield-script*(5). Without
*--pages* there is room for all, until the script's first *pages*: only an
overlap can fail, *defrag* works within the pages needed so far, and *top* is an
error, because such a heap has no top. It reports:

*peak live*
	The most pages in use at once.

*peak end*
	The highest page reached, plus one. With room for all, this is the smallest
	heap in which first fit would give the same results.

*fragmentation*
	1 - peak live / peak end: what perfect packing would have saved.

*moved*
	The pages that *defrag* and *move* moved, if any.

*failed*
	How many requests found no room. The first is given with its reason.

The options are:

*--page-size* _SIZE_
	Bytes in a page, bare or with *K*, *M* or *G*; 4K by default.

*--svg* _FILE_
	Draw pages against time, with a line for the pages in use and a red tick for
	each failure. Up to 5000 allocations are boxes, which a browser names when
	pointed at; more are shown as shading. With *-*, the picture takes the place
	of the report.

*--compare*
	A row for each allocator: peak end, fragmentation, failures, metadata and the
	time of a call. Where one lacks an operation, a line says what stood in:
	*reserve*, *top* and *padded* run as an ordinary *alloc*, *defrag* and *move*
	are left out, and the largest of the *pages* holds throughout.

	The last line says whether first-fit or gap suits the trace, and why. The first
	of these that applies decides: the trace uses *reserve* or *top*, which gap
	lacks; one has fewer failures; one's peak end is over 5% lower; one is over 1.25
	times as fast, which may vary from run to run; one has less metadata.

	Metadata and time are of a bare allocator that is just large enough, with the
	four commonest alignments declared, leaving out requests aligned to their own
	size. Time is the best mean of as many runs as fit in 30 ms. A move of
	first-fit's counts as a reserve and a free, and the rest of defragmenting is not
	timed. Plain is timed for at most a second, and not past its limit; its other
	figures come from first-fit's placements, which are the same.

*--force*
	Let the picture replace a file that is not an earlier picture of a replay. See
	*tsbm-outputs*(5).

JSON: *path allocator page_size operations skipped peak_live peak_end
fragmentation moved failed first_failure*. The last is null, or has *line name
pages free largest_free reason*. *--compare* prints an object for each allocator,
and adds *metadata_bytes*, *lacks*, *ns_per_call*, which is null if no call was
timed, and *suits*, which is the reason for the one that suits and null for the rest.

# EXIT STATUS

*0*
	Done. No room is a result, not an error.

*2*
	Wrong usage.

*3*
	A wrong operation or row, or past a limit.

*4*
	Could not read or write, or out of memory.

# ENVIRONMENT

*COLUMNS*
	The width that diagrams fit; otherwise the terminal's, or 80.

*NO_COLOR*
	If set, nothing is highlighted.

# EXAMPLES

In the _samples_ folder:

```
mipfield sim --pages 32
mipfield sim --pages 16 --script fragment.ops --each
mipfield sim --pages 16 --explain "reserve a 1 5" "alloc b 3"
mipfield sim --pages 16 "reserve a 3 4" "alloc b 2 top" defrag "pages 8"
mipfield sim --pages 64 --steps 40 --save aged.heap
mipfield sim --restore aged.heap --allocator gap defrag
mipfield layout --pages 32 --mark 3,6,0
mipfield replay streaming.csv --page-size 64K --pages 900
mipfield replay streaming.csv --svg streaming.svg
mipfield replay streaming.csv --compare
```

# SEE ALSO

*mipfield-script*(5), *mipfield-heap*(5), *tsbm*(1)
