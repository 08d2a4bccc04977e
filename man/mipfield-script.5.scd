mipfield-script(5)

# NAME

mipfield-script - scripts and traces for the page allocators

# DESCRIPTION

*mipfield sim* runs scripts. *mipfield replay* runs scripts and tables of
lifetimes. A file is a script if all of it reads as one, and otherwise a table.

Both are UTF-8 or UTF-16, with or without a byte order mark, and with any line
ending. Keywords and column names may be in any letter case, and blank lines are
ignored. A line may be up to 1 MiB. An error names the file and the line.

# SCRIPTS

A line holds one operation. Blanks part its words, except inside double quotes,
and a word that starts with *#* starts a comment. Counts are pages, not bytes.
_COUNT_ and _N_ are whole numbers from 1, and _FIRST_ and _PAGES_ from 0.
The library's *Recorder* writes such scripts.

*alloc* _NAME_ _COUNT_ [*align* _N_] [*top*|*padded*]
	Takes _COUNT_ pages at the lowest page where they fit that is a multiple of
	_N_, which need not be a power of two. With *top*, at the highest. With
	*padded*, in the lowest free run of _COUNT_ + _N_ - 1 pages or more.

*reserve* _NAME_ _FIRST_ _COUNT_
	Takes exactly these pages.

*resize* _NAME_ _COUNT_
	Grows or shrinks an allocation without moving it.

*move* _NAME_ _FIRST_
	Moves an allocation to start at this page. All of its new pages must be free
	beforehand. The *Recorder* writes one for each move made by defragmenting.

*free* _NAME_
	Gives its pages back, and forgets the name.

*pages* _N_
	Grows or shrinks the heap to _N_ pages. It is refused if it would cut off an
	allocation, or past 4294967296.

*defrag* [_PAGES_]
	Moves allocations to gather the free pages: at most _PAGES_ pages in all, or
	until nothing moves. The next *defrag* goes on from there. Each move is to
	pages that are free beforehand, and keeps the alignment. The largest free run
	gets shorter only by padding, and by at most a sixteenth of the free pages.
	What was reserved or taken from the top moves too. A later release may choose
	other moves.

*show*
	Draws the tree. *replay* ignores it.

A name is any word, and its letter case counts. It is an error to allocate a name
that is live, or to resize, move or free one that is unknown.

A request that finds no room, or reaches past the end, changes nothing and is no
error. After a failed *alloc* or *reserve* the name may be allocated again, and
resizing, moving or freeing it does nothing. So one script runs on a heap of any
size.

```
alloc terrain 12
alloc "shadow map" 4 align 8  # Pages 16 to 19.
resize terrain 16
free "shadow map"
```

# TABLES OF LIFETIMES

A table is a CSV whose header names these columns, in any order. The other
spellings are those of google/minimalloc. Other columns are ignored.

*id*, *buffer_id* or *buffer*
	A name for reports and pictures. It need not be unique.

*lower*, *start* or *begin*; *upper* or *end*
	Whole numbers in any unit of time. The allocation is live from *lower* until
	just before *upper*, or through *end*.

*size*
	Bytes, bare or with *K*, *M* or *G*. They round up to whole pages.

*alignment* or *align*
	Optional, and in bytes: the first page starts on a multiple of it.

*gaps*
	Not read; a note says so.

Each row is two operations. At equal times frees come first, and then rows in
the order of the file. A row with no duration, or whose size is 0 or empty, is
skipped and counted.

```
id,lower,upper,size
heightmap,0,600,8M
upload,5,9,358400
```

- The header is the first line that names the four columns; lines above it are
  titles. It may start with *#*, as NumPy writes it, if no other does. A later
  header replaces it.
- Cells are parted by commas, semicolons, tabs or *|*, as in the header. A cell
  may be in double quotes, with a quote inside it doubled.
- Empty rows are ignored, and so are comments: lines that start with *#* and a
  blank, with *##*, or with *#* if no cell is a number. So *#12* can be an id.
- A row is refused if it ends before its times or size, has more cells than the
  header, or has the id *total* and the sum of the sizes above.
- A number may end in zero decimals, as in *12.0*, and a size may be *1.5M*.
  Forms that could be misread are refused: *1.000*, *1,024* and *1E+06*.

# SEE ALSO

*mipfield*(1)
