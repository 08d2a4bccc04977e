tsbm-sculpt(1)

# NAME

tsbm-sculpt - replay strokes or an edit log into heights and maps

# SYNOPSIS

*tsbm sculpt* _STROKES_ \[*--heightmap* _FILE_|*--size* _W_x_H_] *-o* _FILE_ \[_options_]

*tsbm probe* _FILE_ _X_,_Y_... \[_options_]

*tsbm strokes* _FILE_ \[*-o* _OUT_] \[*--masks* _DIR_] \[*--salvage*]

# DESCRIPTION

These commands take a stroke file, which *tsbm-strokes*(5) describes, or an edit log,
which *tsbm-edits*(5) does. An error names its line, or in a log, its record from 1.
*sculpt* and *strokes* point out each edit that may take minutes, such as a stroke whose
spacing has lost its unit; *sculpt* does so before it starts, and then goes on. It refuses an edit
that would take over an hour. In a file that has a *heights* line and uses units, both commands also
warn of a length with no unit, and of an amount under 1000 with none.

*tsbm*(1) has the exit statuses, and *--json*, *--force* and *-j* or *--jobs*.

*--masks* _DIR_
	Look in this folder, set or pack for masks named by hash. May be repeated. The
	_.tsbm_ files beside the strokes are always searched.

# TSBM SCULPT

Replays the edits, and prints the hash of the heights, which is the same on every
machine. Nothing is written unless the whole file replays. Give at least one of *-o*,
*--preview*, *--splat* and *--normals*. On a terminal, a long run shows its progress.

The files of a run land together or not at all. Files that an earlier run wrote under the
same output name, and this run no longer makes, are removed unless they have been changed.
*tsbm-outputs*(5) has the rules.

Under a *heights* line, float and elevation files are metres, in and out, and keep their
fraction. A 16-bit file spans that line's range. Without the line, a heightmap is rounded
to 16 bits, and floats run from 0 to 1 or over *--range*.

For each path with a *grade* or a *bank* it gives the line, the length, and the greatest
grade, cut and fill along the centre. It reports dabs that touched no post, and heights that did not fit. For those it replays
again, to find the *heights* line that would hold them. That advice is right only for
amounts given as lengths, because bare units, shares and 16-bit heightmaps stretch with the *heights* line.

## Where it starts

*--size* _W_x_H_
	Start from flat ground at the *base*, this many posts across and down. A *bounds* line does the same, and if both are
	given they must agree.

*--heightmap* _FILE_
	This picture's colour, or an elevation file, with its first pixel at the first post
	of any *bounds*. It keeps its size, is never scaled by its peak, and is held whole.
	Of the import options it takes *--crop*, *--channel*, *--range*, *--raw-size*,
	*--big-endian* and *--allow*. From an options file it takes no *--channel* but
	*terrarium* and *mapbox*, and under *heights*, no *--range*. Give only one:
	*tsbm-ground*(1) joins several, and resamples one that is in degrees.

	If the file states its cell, the *cell* line may be left out. A heightmap is refused
	if the *heights* line cannot hold it, if its cell differs from the *cell* line by over
	1%, is not square or is in degrees, or if it looks like packed RGB or swapped bytes.
	So are plain floats that run from 0 to 1, until *--range* or *--height-unit* says
	whether they are shares or metres.

*--allow* clipped|cell|packed-rgb|swapped-bytes
	Go on in spite of that refusal. *clipped* flattens the heights that do not fit, and
	counts them as saturated. *cell* takes each sample as one post.

*--height-unit* m|ft|us-ft
	The unit of the file's heights, which become metres. By default it is the one that
	the file states, or feet if only its cells are in feet, or else metres.

*--voids* nearest|_LEVEL_
	What fills the sea: voids that reach the file's edge, and somewhere lie over 8 posts
	from any valid sample. By default it is the lowest valid height. _LEVEL_ is a length,
	such as -5m. All other voids take the nearest valid height.

*--range* _LO_:_HI_|auto
	The floats that stand for 0 and 65535, in and out, in place of metres.

## What it writes

*-o*, *--output* _FILE_
	A 16-bit _.png_, _.pgm_, _.r16_ or _.raw_, or a float _.exr_, _.tif_ or _.r32_. Raw
	files are little-endian. A _.tif_ keeps the heightmap's place on the earth, through
	*--crop*, *--region*, *--tiles*, *--flip-y* and *--draft*.

*--layer* _NAME_
	The layer that *-o* writes and that the report is of, in place of *height*. Its
	floats run from 0 to 1.

*--splat* _PNG_
	Up to four layers as 8-bit RGBA that sums to 255, in the order of the *layers* line.
	Without that line, layers go in the order first named, later ones cover earlier ones,
	and the first takes what is left. With *{n}* in the name
	it writes four to a file, counted from 0, and the sum is across the files.

*--normals* _PNG_
	8-bit RGB, with red to the right, green to the top of the picture as OpenGL has it,
	and blue up from the ground. Slopes are central differences of the exact posts, and
	one-sided at the edge of the world. It needs a *heights* line.

*--preview* _PNG_
	The terrain from above, lit from the top left, and under *heights* shaded to true
	scale. A layer has a natural colour if a word of its name starts with a usual one,
	such as grass, forest, field, dirt, mud, sand, gravel, rock, snow, ice, water, path
	or road, and otherwise a bright one. Where none is painted the ground is bare,
	unless the first layer is only named: then it lies under all. Ground below a *sea*
	line is blue, and zones are not drawn. With neither
	*heights* nor layers the picture is gray.

*--contours* _LENGTH_
	Draw contours on the preview at each multiple of this height. Every fifth is heavier,
	and is labelled here and there. They fade where they would run together. It needs a
	*heights* line.

*--grid* _LENGTH_
	Draw a line on the preview at each multiple of this distance, which is at least four
	cells. Labels along the top and the left give X and Y in metres.

*--draft* _N_
	Compute only every _N_th post, counted from post 0, for an overview of a large world.
	The edits are replayed on a cell _N_ times as large, which takes about 1/_N_^2 of the
	time, and never less than tracing their outlines. The result is approximate. Smoothing
	and erosion that are finer than that cell are left out, slopes are gentler, and a
	scatter of tiny dabs becomes one of fewer, larger dabs. The report and the preview
	say that it is a draft, and *--for* is refused. *--region* still counts real posts,
	and *--tiles* counts those of the draft.

*--flip-y*
	Rows run from the bottom up, in the heightmap and in every output, and tiles are
	counted from the bottom. Green still points to the top of the picture as written.

*--for* unity|unreal|terrain3d
	Lay the files out as that engine's importer reads them, and print what to type into
	it. It needs a *heights* line. The heights go to *-o*, and the layers beside them,
	or to the name that *--splat* gives. Tiles get the engine's own ending in place of
	*{x}* and *{y}*. The engine decides which way rows run, so *--flip-y* is then only
	for the heightmap. _docs/engines.md_ in the source has the steps for each.

	*unity* gets a square _.raw_ from the south, and splat maps. *unreal* gets a _.png_
	or _.r16_, a gray weight map for each layer, and normals with green down.
	*terrain3d* gets an RGB _.exr_ in metres, or a _.r16_ or _.raw_, and a control map.
	The extension of another format is refused, and standard output gets the engine's first format.

	A map is padded to a size that the engine takes, by repeating its edge. A size, cell
	or range of heights that the importer would clamp or round is refused.

## Parts of a world

With *--region* or *--tiles*, a world may be 2^31 posts a side. A part has exactly the bits that
it has in the whole, and so do its normals and, under *heights*, its preview, apart from the
labels at its edge.

*sculpt* computes a large map in bands, or a few tiles at a time, as a rule within 320 MiB.
Finished rows wait on the output's disk until all are done. Each part must also compute
the ground that it reads around itself, so after wide smoothing or erosion the parts are
larger: *sculpt* takes more memory rather than do over twice the work of the whole. A
heightmap and an _.exr_ are held whole, and so is a map with a preview and no *heights*.

*--region* _COL_,_ROW_,_W_x_H_
	Compute only these posts. Edits that cannot affect them are skipped.

*--tiles* _N_
	Files of _N_ by _N_ posts that share their edge posts. Each output's name needs
	*{x}* and *{y}*, which count from 0, and its folders are made. A ragged last tile
	repeats its edge. There may be 262,144. Tiles that an earlier run
	cut from another *--region* are not replaced without *--force*.

*--only* _X_,_Y_
	With *--tiles*, remake this tile and leave the rest. May be repeated. Give the other
	flags as when the tiles were made. It is refused if the tiles that are there have
	another size, extent, direction, cell or *heights* line.

## JSON

One record, or one for each tile, with its *x* and *y*.

*path output outputs width height layers region*
	*outputs* lists every file of the record, and *output* is the last: that of *-o*.
	*region* is the posts that they cover, as *--region* takes them.

*hash exact_hash*
	The first is of the 16-bit picture that *-o* would hold, with any padding and
	without *--flip-y*. The second
	is of the exact posts of every layer in *region*, and equals the hash of
	that rectangle in an engine's world. *tsbm-arithmetic*(5) defines both.

*min max min_m max_m*
	In units, and under *heights*, in metres.

*dabs dabs_outside saturated_low saturated_high*
	For a part or a draft, *dabs* are those that touch it, and none is outside.

*paths*
	For each path with a *grade* or a *bank* that runs through or near *region*: *line length_m
	grade cut_m fill_m*. The last three are the greatest, and a *grade* of 0.08 is 8%.

*draft*
	With *--draft*: its _N_.

*green*
	With *--normals*: "up" or "down".

*import*
	With *--for*: what to type, by the label of each field.

# TSBM PROBE

Says what is at the post nearest to each place: its height, its slope, its layers, and the
lines of the edits that changed its height or any layer, in order. An edit from an
included file counts as the *include* line. Give each length a unit, as in 120m,1.5km.

Only what those posts depend on is computed, so the world may be of any size. It takes
the options under *Where it starts*, and *--flip-y* for the heightmap. _FILE_ may also
be a heightmap alone. A place outside the world is a usage error.

The JSON has a record for each place:

*x_m y_m*
	Where the post lies.

*height_m slope units*
	The slope is in degrees, from the post's four neighbours. With no *heights* line the
	first two are null, and *units*, from 0 to 65535, is the only height.

*layers lines*
	Each layer and zone by name, from 0 to 1, and the numbers of the lines.

*easting northing*
	If the heightmap has a place on the earth, in the unit of its coordinate system.

# TSBM STROKES

Checks the file, and reports what it holds, the posts that it touches and about how long
it would take. A mask that is not found gets a note, or with *--masks*, is an error.

*-o*, *--output* _OUT_
	Write a log if the name ends in _.edits_, and otherwise text. The extension of another
	format, such as _.png_, is refused. Either replays to the
	same terrain, keeps *undo* and *redo*, drops comments, and names masks by hash.

*--salvage*
	Keep the whole records of a log that is cut or damaged, which otherwise exits 3.

JSON: *path edits in_force dabs masks layers work salvaged*, and any *output*. *masks*
lists hashes. *dabs* and *work* are those of the edits in force: a scatter counts its
squares, and a unit of work is about a nanosecond.

# EXAMPLES

In the _samples_ folder of the source:

```
tsbm strokes islet.strokes -o islet.edits
tsbm sculpt islet.edits --masks masks/ --size 769x513 -o islet.r16
tsbm sculpt islet.strokes --size 769x513 --region 300,200,65x65 -o part.png
tsbm sculpt islet.strokes --size 769x513 --tiles 257 -o 'tiles/{x}_{y}.png'
tsbm sculpt islet.strokes --size 769x513 --tiles 257 --only 2,0 -o 'tiles/{x}_{y}.png'
tsbm sculpt island.strokes --draft 8 --preview map.png --contours 100m --grid 1km
tsbm probe islet.strokes --size 769x513 380m,250m
```

# SEE ALSO

*tsbm*(1), *tsbm-view*(1), *tsbm-ground*(1), *tsbm-strokes*(5), *tsbm-edits*(5), *tsbm-outputs*(5)
