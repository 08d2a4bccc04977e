tsbm(1)

# NAME

tsbm - make, inspect and sculpt with brush masks for terrain

# SYNOPSIS

*tsbm* _COMMAND_ [_ARGUMENT_...]++
*tsbm* [_COMMAND_] *--help*++
*tsbm* *--version*

# DESCRIPTION

A mask is a square of 8- or 16-bit samples that scales a terrain brush. It is
named by the hash of its content, and the same picture with the same options
gives the same hash on every machine. *tsbm*(5) has the format and the
arithmetic.

Wherever a _MASK_ is taken, an image is too, and stands for the mask that it
would become. *-* is standard input or output. After *--*, nothing is an option.

A folder means the masks, images and sets below it, by extension in any letter
case, in sorted order, with hidden ones left out. The number skipped is
reported. A bad file stops no other.

A _SET_ is a Photoshop _.abr_, a GIMP _.gih_ or _.vbr_, a Krita _.bundle_, a
_.zip_ of images, or a pack. It is taken wherever a folder is, and stands for
its tips; a zip or a pack only when it is named. _PATH_*#*_N_ is its _N_th tip
from 1, in any command, hash list or stroke file, unless a file has that very
name. _PATH_*#*_NAME_ works in the same places. _NAME_ is the tip's name as *info*
prints it, or the words of that in any letter case, or in a pack, a mask's hash.
A name that several tips share is refused. A set of one tip is also taken as a _MASK_. White is where a tip paints. A
damaged tip fails alone. What is not a picture, such as a computed or an SVG
tip, is named in a note and has no number.

For a file that is not a set, _PATH_*#*_RRGGBB_ is where the picture has that
colour, as under *--colour*. _PATH_*#red*, *#green*, *#blue* and *#alpha* are one
channel. They work in any command, hash list or stroke file, and win over any
option. Their masks are named after both parts: _map.png#ff0000_ becomes
_map-ff0000.tsbm_.

On Windows, whose shells do not expand wildcards, the command itself expands *\**
and *?* in its operands, in sorted order. They do not match a dot that starts a name.
A path may have either kind of slash, and paths that the command puts together have */*.

With no path, *hash*, *info*, *check*, *mips* and *show* read standard input if
it is a pipe or a file, and otherwise the _.tsbm_ files in the current folder.

Results go to standard output; notes, progress and errors go to standard error.
In a file name, control characters and bytes that are not UTF-8 are printed as
*\\x*_NN_.

The files of a run land together or not at all, and are on the disk when it ends.
A file is not touched if it would not change. A link is written through. A read-only
file is not replaced. If standard output is closed early, a command ends
quietly; *encode*, *pack*, *check* and *hash --check* finish their work first.

*--version* prints the release. On Windows, a second line says what that build lacks.

A length _L_ is whole millimetres, bare or with *mm*, *cm* or *m*, such as
*0.5m*. A _SIZE_ is bytes, bare or with *K*, *M* or *G*.

# SHARED OPTIONS

*--json*
	Print one object a line, with the keys listed for each command. Later
	releases may add keys. A failure is *{"path", "error": {"code", "message"}}*.
	Beside *side* and *bits*, a tip adds the *name* that its set gives it,
	*--range auto* the *range* that it chose, and a picture that fitting enlarged
	the factor, as *enlarged*.

*-j*, *--jobs* _N_
	Threads to use; by default one for each core. Output does not depend on it.
	Files being read share 512 MiB, and one at a time may go beyond that.

*--force*
	Replace what is in the way. Without it a command replaces only its own earlier
	output, unchanged since, and never an input. A hidden file in each output folder
	lists that output: see *tsbm-outputs*(5).

# COMMANDS

## tsbm encode IMAGE|DIR|SET...

Writes _NAME.tsbm_ beside each image, and prints its hash, what was decided, and
the hash of any mask that it replaced. Masks among the inputs are skipped,
unless one alone is sent to *-o* _FILE_, which imports it afresh. Two images
bound for one output both fail. Encoding a folder or a set again removes the masks
of pictures that have gone from it.

A set's tips go in a folder of its name, each under its number and the letters
and digits of its own name, unless that is the set's: _chalks.abr#7_ may become
_chalks/007-soft.tsbm_.

It reads PNG, EXR, TIFF, PSD, TGA, BMP, JPEG, Netpbm, GBR and raw files, and as
elevation, GeoTIFF, SRTM _.hgt_, ESRI _.asc_ and Terragen _.ter_. A file is
known by its content, except for TGA, _.hgt_ and raw: _.r8_, _.r16_, _.raw_ (as
_.r16_) and _.r32_ (floats). Samples are data: gamma and colour profiles are
ignored. The hash of a JPEG or a lossy EXR depends on the decoder's version.

*-o*, *--output* _FILE_|_DIR_/
	The mask's file, or a folder in which to mirror the inputs.

*--check*
	Write nothing. Print OK, STALE or MISSING for each output, and ORPHAN for a mask
	whose picture is gone. Exit 1 unless all are OK. The JSON of an orphan has only
	*path output changed orphan*.

JSON: *path output hash side bits channel resampled findings changed old_hash*.

## tsbm pack MASK|DIR|SET... -o FILE

Puts the masks in one file, _NAME.tsbmpack_, which *tsbm-pack*(5) describes.
Each distinct mask is stored once, under all its names. The same inputs and the
same version of zstd give the same bytes. If any input fails, nothing is written.

A name is the path that *encode* would write, below its folder and without
_.tsbm_, such as _rocks/granite_ or _chalks/007-soft_. The masks of a pack keep
their names. If different masks want one name, an image comes before a _.tsbm_
file, and otherwise the first keeps it; the next is _NAME~2_, with a note.

JSON, one object for all: *output masks names bytes changed*. *masks* counts the
distinct ones.

## tsbm hash [MASK|DIR|SET...]

Prints the hash, two spaces and the path, as *sha256sum*(1) does. A line that
starts with a backslash has escapes in its path.

*-c*, *--check* [_LIST_]
	Check each file of such a list, or of one from *xxhsum -H3*. If no list follows
	the flag, it is the first operand, or else standard input. Paths are from the
	current folder, and may have backslashes. Further operands are more lists, or
	else masks: then check just those, and fail any that is not listed.

*--quiet*
	With *--check*, print only the files that fail.

*--status*
	With *--check*, print only errors: the exit status answers.

*--ignore-missing*
	With *--check*, pass over files that are not there. Exit 1 if none is.

*--duplicates*
	Print only the groups of files that share a hash, with a blank line between
	groups. A mask where *encode* puts it is not its source's duplicate, and nor is
	a symbolic link.

JSON: *path hash*, and with *--check*, *expected ok*.

## tsbm info [MASK|DIR|SET...]

Prints the header, the hash, the memory that the mask takes with its mips, and
statistics on a scale of 0 to 65535.

JSON: *path hash side bits levels bytes min max mean distinct border_max
histogram*.

## tsbm check [MASK|DIR|SET...]

Validates each mask, and lists its FINDINGS.

*--strict*
	Exit 1 if there is any but *voids*, *faint* and *mid-gray*. See *--allow*.

JSON: *path hash findings messages*.

## tsbm show [MASK|DIR|SET...]

Draws each mask, row 0 at the top: in half blocks on a terminal, and in ASCII
when piped or under *NO_COLOR*.

*--shade*
	Draw it as terrain, lit from the top left.

*--mips*
	Draw the levels that fit, side by side.

*-o*, *--output* _PNG_
	Write a contact sheet instead, labelled with name, size and hash. Letters
	beyond ASCII are drawn as *?*.

## tsbm diff A B

Compares samples on a scale of 0 to 65535, so that an 8-bit mask can equal a
16-bit one, and exits 1 if they differ. Masks of different sizes always differ. A note says
when an image was resampled to become a mask.

*--native*
	Compare two pictures of one size as they are, with no fitting. A pixel differs
	by the most that any of its channels does; *--channel* picks one, and against a
	gray picture, one with alpha is read for its shape. Without *--range* _LO_:_HI_,
	floats and heights beyond 0 to 1 share one scale, from the lowest of either to
	the highest, which a note gives, and any two that differ do so by at least 1.
	Voids count as the nearest valid height.

*--tolerance* _N_
	Differences up to _N_ do not count.

*-o*, *--output* _PNG_
	Draw them: orange where _B_ is higher, and blue where it is lower.

JSON: *same max_difference differing*, the *col* and *row* of the largest
difference, and *a* and *b*, each with *path hash side bits resampled*, or with
*--native*, *path width height*. What does not apply is null.

## tsbm decode MASK -o FILE

Exports the samples with nothing lost, so that encoding the export gives the
same hash. An 8-bit mask exported to a deeper format needs *--bits 8* for that.

*-o*, *--output* _FILE_
	A _.png_, _.pgm_, float _.exr_, or raw file. Standard output gets a PNG.

*--level* _K_
	Export this mip, in 16 bits.

JSON: *path output hash level side bits*.

## tsbm mips [MASK|DIR|SET...]

Prints a table of the levels.

*--dump*
	Add the samples. On a terminal, only those of the levels that fit.

*--level* _K_
	Only this level; 0 is the finest.

*--q16*
	Use the scale of a dab, on which white is 65536 rather than 65535.

*--half-side* _L_ *--cell* _L_
	Mark the level that such a brush samples.

JSON: *path hash side bits level_for levels*. Each level has *level side min max
mean*, and with *--dump*, flat *samples*.

## tsbm level-for MASK|--side N --cell L

Prints the level that a dab samples, and flags a mask that would be magnified or
a brush smaller than a cell.

*--cell* _L_
	The distance between posts.

*--half-side* _L_,...
	The brushes to ask about. Without it, print the half-sides that each level
	serves.

JSON: *half_side_mm cell_mm level level_side samples_per_cell cells_across
magnified under_one_cell*; without *--half-side*, *cell_mm level level_side
min_half_side_mm max_half_side_mm*.

## tsbm dab MASK --half-side L --cell L

Previews the weights that one dab gives the posts, just as *sculpt* applies
them. Post (col, row) stands at col and row times the cell. *tsbm-dab*(5) has
the arithmetic.

*--half-side* _L_
	From the brush's centre to the middle of a side.

*--at* _X_,_Y_
	The dab's centre; 0,0 by default.

*--angle* _DEG_
	Turn the mask from +X toward +Y. That is counter-clockwise in the world, but
	looks clockwise in a picture, which has row 0 at the top.

*--mirror*
	Reverse the mask's columns before turning it.

*--falloff* smooth|linear|none
	The first two fade out to a circle; *none* keeps the whole square.

*--hardness* _H_
	The share of the radius at full weight, from 0 to 1; 0.5 by default.

*-o*, *--output* _FILE_
	Save a 16-bit pixel for each post, in a format that *decode* writes.

JSON: *path hash level col0 row0 cols rows*, and flat *weights* from 0 to 65536.

## tsbm sculpt STROKES -o FILE

Replays a stroke file or an edit log into heights, splat maps, normals and a
preview: whole, in part or in tiles. *tsbm-sculpt*(1) describes it.

## tsbm view FILE

Shows a terrain in 3D in the browser, and follows each save of its files.
*tsbm-view*(1) describes it.

## tsbm probe FILE X,Y...

Says what is at places on a terrain, and which lines made it. It is in *tsbm-sculpt*(1).

## tsbm strokes FILE

Checks a stroke file or an edit log, and turns either into the other. It too is
in *tsbm-sculpt*(1).

## tsbm ground FILE... --cell L -o OUT.tif

Joins elevation files of any projection into one heightmap in metres. *tsbm-ground*(1)
describes it.

## tsbm shapes FILE... --on GROUND.tif -o OUT.strokes

Turns a map's lines and polygons into shapes on that heightmap. It too is in
*tsbm-ground*(1).

## tsbm tree MASK|DIR...

Loads each mask, with its mips, into a page resource, and draws the allocator's
tree with who owns which pages, as *mipfield*(1) does. A mask with no room is
reported as out of memory, and stops no other. JSON, one object for all: *pages
page_size allocator used free largest_free any all allocations*.

*--pages* _N_
	Pages in the heap. By default 32, or the power of two that holds the masks.

*--page-size* _SIZE_
	A power of two, from 64 bytes. By default the least that fits the masks.

*--focus* _MIP_,_SLOT_
	Draw only the subtree under this slot.

# IMPORT OPTIONS

These say how an image becomes a mask. But for *--allow*, they have no effect on
a mask. They may stand in text files, with *#* comments. Every command honours
those and says so. Of the following, the later wins, and can turn a flag off, as
in *--invert=no*:

. _.tsbm-options_ in the image's folder or one above, the nearer later. The
  search ends at a repository's root, which has _.git_, _.hg_, _.svn_, _.jj_ or
  _.plastic_.
. _NAME.EXT.tsbm-options_ beside the image or set.
. _NAME.EXT#N.tsbm-options_ for one tip, with its name or its number as _N_, or
  for one colour or channel, in lower case.
. The command line.

*--crop* _COL_,_ROW_,_W_x_H_
	Read only this part, counted from 0 at the top left, before any other step.

*--channel* auto|gray|red|green|blue|alpha|luma|masked|terrarium|mapbox
	*auto*, the default, finds the shape in the colour or in alpha. *gray* is the
	colour: the first colour channel that is not constant. *masked* is the colour
	times alpha. The last two read metres packed in RGB, as those map tiles have
	them. Asking for an alpha that is not there, or is all opaque, gets a note.

*--colour* _RRGGBB_
	In place of a channel, read where the picture has this colour. A pixel on an
	antialiased edge gets its share, times its alpha; edges may be about three
	pixels wide. Other colours get 0, however similar. The exception is a picture
	with noise, such as a JPEG, where colours need to differ by about 40 of 255 in
	some channel. A colour that the picture lacks is refused, and the message names
	its commonest colours. In an options file, leave out the *#*.

*--range* _LO_:_HI_|auto
	The values that become black and white; others are clamped. *auto* is from the
	lowest valid sample to the highest. It is for floats, elevation, and signed or
	32-bit integers, in the file's own units, though on those integers a range
	within 1.001 of 0 means shares of the type. Without it, white is 1 or the peak,
	whichever is higher, and well negative values are refused. On other pictures
	*auto* is *--normalize*, and _LO_:_HI_ has no effect. Under *auto*, a note names
	a lowest or highest height that lies far from all others.

*--invert*
	Swap black and white.

*--auto-invert*
	Swap them just where *inverted* would be reported.

*--normalize*
	Stretch the samples from black to white.

*--flip-y*
	Swap top and bottom.

*--fade* _PERCENT_
	Bring the picture's border to zero, easing in over this much of the way to its
	centre.

*--zero* _SHARE_
	What padding and the fade fall to, from 0 to 1; 0.5 suits a mid-gray alpha.

*--side* _N_
	A power of two. By default the first that holds the picture, except that a
	heightmap's 2^n + 1 becomes 2^n.

*--fit* pad|crop|stretch
	How a picture becomes square. The default centres it and pads with black.

*--bits* 8|16
	By default 16, or 8 for a picture of 8 bits or fewer that is already a square
	of the right side.

*--raw-size* _W_x_H_
	The size of a raw file that is not square.

*--big-endian*
	A raw file's high byte comes first.

*--allow* _CODE_,...
	These FINDINGS are intended: they are not reported, and do not fail *--strict*.
	Each use adds to the others, in options files too. The codes *clipped* and *cell*
	are for heightmaps; see *tsbm-sculpt*(1).

# FINDINGS

No fix is applied unasked. The first seven suggest that the import went wrong or
lost something, so every command that imports prints them. The border is the
outermost ring of samples, not counting padding while that is known. A message
starts with "slight:" where the fault will hardly show.

*blank*
	Every sample is zero. Try another *--channel*, or *--range auto*.

*inverted*
	The border's median is 90% or more, and some sample is under 90%. Never for a
	format that fixes the polarity, such as GBR. Try *--invert*.

*two-shapes*
	Colour and alpha both hold a shape, and were multiplied. Choose with
	*--channel*.

*scaled-float*
	Floats above 1 were divided by their peak. Choose a scale with *--range*.

*swapped-bytes*
	A raw file is far smoother in the other byte order. Try *--big-endian*.

*packed-rgb*
	The picture looks like heights packed in RGB. Try *--channel terrarium* or
	*mapbox*, with *--range auto*.

*voids*
	So many of an elevation file's samples had no height. They count for no range,
	and become 0 in a mask. In a heightmap they are filled, as *tsbm-sculpt*(1) says.

*hard-border*
	Some border sample is above 2%, which can leave a step in the terrain. Try
	*--fade*.

*few-levels*
	A deep picture of 4096 pixels or more has 3 to 256 distinct values, so slopes
	will terrace. Export a deeper original, or accept it with *--bits 8*.

*faint*
	The mask is not blank, and its peak is under 5%. Try *--normalize*.

*mid-gray*
	Nine tenths of the border lie from 40% to 60%, with samples above and below.
	Sculpt with *zero=0.5*, so that it both raises and lowers.

# EXIT STATUS

The highest that was met.

*0*
	Done.

*1*
	Done, and the answer is no: masks differ, a listed hash is wrong, an output is
	stale, or *--strict* found something.

*2*
	Wrong usage.

*3*
	Invalid or unsupported input, or past a limit.

*4*
	Could not read or write, a file is in the way, or out of memory.

# ENVIRONMENT

*NO_COLOR*
	If not empty, draw in ASCII.

*COLUMNS*, *LINES*
	The room to draw in, in place of the terminal's size.

*TSBM_SIMD*
	If *off*, use the scalar code; if *avx2*, leave AVX-512 unused. Results are the same.

# FILES

_NAME.EXT.aux.xml_, _NAME.EXT.msk_, _NAME.prj_, and world files such as _NAME.tfw_
	What GIS programs keep beside a grid. They are read for its voids, units, cell
	and orientation.

_lib/tsbm/libtsbm_codecs-\*.so_
	On Linux, the code for EXR, TIFF and zip, which is loaded only for such a
	file. It is looked for beside the command, and then under its prefix.

# LIMITS

A mask's side is at most 16384; that of an image, a heightmap or a dab, 16385.
Lengths are at most 10^12 mm, and a dab's half-side 8192 cells. A line of text
is at most 1 MiB. A contact sheet holds 30,960 masks, or 14,976 with *--mips*.
A set has at most 65,536 tips, and a zip or bundle unpacks to at most 4 GiB.

# EXAMPLES

In the _samples_ folder of the source:

```
tsbm encode brushes/ -o masks/
tsbm check masks/ --strict
tsbm encode brushes/ -o masks/ --check
tsbm pack brushes/ -o brushes.tsbmpack
tsbm info brushes.tsbmpack#2
tsbm hash masks/ > hashes.txt
tsbm hash --check hashes.txt
tsbm show masks/ --shade -o sheet.png
tsbm sculpt islet.strokes --size 769x513 -o islet.png
```

# SEE ALSO

*tsbm-sculpt*(1), *tsbm-view*(1), *tsbm-ground*(1),
*tsbm*(5), *tsbm-dab*(5), *tsbm-pack*(5), *tsbm-strokes*(5),
*mipfield*(1)
