tsbm-strokes(5)

# NAME

tsbm-strokes - edits that replay to the same terrain everywhere

# SYNOPSIS

```
cell 4m
heights -100m 1400m
bounds 0,0,2049x2049
base -40m
layers grass rock sand
shape coast curve=yes 1km,4km 3km,1km 6.5km,1.5km 7km,6km 3km,7km
brush half-side=2.5km hardness=0 edge=inside amount=900m warp=300m
area @coast
brush mask=ridge.png half-side=600m amount=200m pile=no jitter-angle=180
stroke spacing=400m curve=yes 3km,3km 4km,2.5km,strength=0.7 5km,3.5km
brush mode=erode size=250m flow=streams
area all
brush half-side=4m mode=set amount=ground bank=35
path grade=8% curve=yes 2km,4km 3km,5.8km 5km,6km
brush layer=rock amount=100% slope=32:
area all
```

# DESCRIPTION

A stroke file is a list of edits to a terrain, which *tsbm sculpt* carries out in order.
This page has its lines and keys. *tsbm-arithmetic*(5) has the exact arithmetic.

The terrain is a grid of _posts_, one _cell_ apart. Each post has a height, and a value on
each painted _layer_. Post (_col_, _row_) stands at _col_ and _row_ times the cell, so X runs
to the right of a picture and Y runs down it. A post's value is from 0 to 65535 _units_,
with 16 bits of fraction, and the *heights* line says what those are in metres. A _dab_ is
one press of the brush. Edits may hang over the world's edge.

The file is UTF-8, or UTF-16 as PowerShell saves it, with any line endings. Blanks
separate the words of a line, except inside double quotes, straight or curly. Outside
quotes, U+2212 is a minus. A *#* that starts a word starts a comment, and a line
that ends in \\ continues on the next. Numbers have a decimal point, never a comma. All but paths may
be in any letter case.

# VALUES

_length_
	A whole number of millimetres, written bare or with *mm*, *cm*, *m* or *km*: 500,
	50cm and 0.5m are the same.

_share_
	From 0 to 1, or from 0% to 100%.

_amount_
	Bare units, with any fraction; a share of the range, as 40%; or, in a file with a
	*heights* line, a length with its unit. It is a _rise_, or difference, for *raise*
	and *lower*, and otherwise a _level_. Lengths convert in the same way on every
	layer.

	For *set*, *fill* and *cut* it may be *ground*, *ground+*_rise_ or
	*ground-*_rise_: the nearest post of the brush's layer, as it was before the edit.
	A stroke reads it at its first point, a path at each point, and a scatter under
	each dab. An area takes the mean under its corners, or under 32 of them. A point that gives its own amount reads it there.

_point_
	X and Y, two lengths of either sign, with a comma and no space between them. After
	more commas it may give its own *half-side*, *strength* and *amount*, as in
	10m,20m,strength=0.5. What it does not give is the brush's. Between points they
	change linearly with distance.

	On a stroke, *dabs*=_N_ lays _N_ more dabs on the point, as a resting pen does. No
	other dab moves.

	In an edit, *@*_NAME_ stands for the points of a *shape*.

# LINES

*cell* _length_
	The distance between posts. It comes before the first edit, and cannot change.

*heights* _length_ _length_
	What 0 and 65535 units stand for.

*base* _level_
	Where heights start when no heightmap is given; 0 units by default. Other layers
	start at 0.

*bounds* _COL,ROW,WxH_
	The world's edges, in posts, in place of *--size*.

*sea* _level_
	Previews draw water up to this level. It changes no post.

*layers* _name_...
	These layers are weight-blended: at each post they sum to 1, and the first starts
	at 1. What an edit adds to one, it takes from the others in proportion. What it
	takes goes to them likewise, or if they are all 0, to the first. So any can be
	painted over any other. They are the splat map, in this order. Any other layer is a
	_zone_, which serves *where* and *--layer*, and is not drawn.

	Without this line, every layer is drawn, and later ones cover earlier ones.

The last five lines come before the first brush.

*include* _file_
	Reads that file's lines in place of this one. Its path, and the paths in it, are
	relative to the file that has them. An error names both files.

*shape* _NAME_ \[*curve*=*yes*] \[*closed*=*yes*] _point_...
	Names the points, with those keys. A name that is given again gains a _part_. A
	stroke or a path makes an edit of each part, and *undo* takes them back together.
	An area or a scatter takes all the parts as outlines, and a place is within if an
	odd number surround it, so a lake may hold an island.

	Outlines ignore the points' own values. A brush on a layer ignores their amounts,
	unless those are percentages, so one shape can both grade a road and paint it.

*brush* _key_=_value_...
	Replaces the brush. Nothing carries over from the one before.

Each of the next five lines is one _edit_. Any may have *seed*=_N_, which replaces the
brush's. Chance then does not depend on where the edit is, so it can be moved unchanged.

*dab* _point_
	One dab, centred there.

*stroke* *spacing*=_length_ \[*curve*=*yes*] \[*closed*=*yes*] _point_...
	A dab at the first point, and another after each _length_ along the way through
	the points. The last point has a dab only if the spacing lands there. With
	*curve*, the way passes through every point with no corner or loop. With *closed*,
	it goes on to the first point again.

*path* \[*curve*=*yes*] \[*closed*=*yes*] \[*grade*=*even*|*fall*|_N_%] _point_...
	A continuous band with no dabs, for roads, ramps and rivers. The falloff runs from the
	centre line out to the half-side, and each post takes its strength and amount from the
	nearest place on that line. The brush's masks, angle, jitter and *pile* play no part.

	With *grade*=*even*, an inner point that gives no amount takes one by its distance
	along the way between the nearest that do, or the ends, so that a winding road
	climbs evenly. Those two amounts cannot be *ground*.

	The other grades need a brush with *amount*=*ground*, and any offset. With _N_%, the
	level follows the ground under the whole way, smoothed, and is nowhere steeper than
	that. With *fall* it never rises, and is nowhere above the ground plus the offset, so
	a river drains. A point with its own amount _pins_ the level there. Pins that cannot
	be joined are refused, with the grade that they need.

*area* \[*curve*=*yes*] _point_... | *@*_NAME_ | *all*
	Acts on a polygon, or on the whole world. It costs only the posts that are
	computed, whatever its size. See *edge* and *mask*.

*scatter* *spacing*=_length_ _point_ _point_ | *@*_NAME_
	One dab at a random place in each square of that side, counted from the first
	corner toward the second. Those outside the rectangle are dropped. With a shape, the
	squares fill the rectangle around it, and a dab is kept if its centre is within.

*undo*, *redo*
	Takes back the last edit in force, or restores the last one taken back. A new edit
	leaves nothing to redo. The brush stays as it is.

# BRUSH KEYS

A brush gives each post a _weight_ from 0 to 1, which says how fully the edit acts there. The
weight is the falloff, times any mask and noise, times the strength and the filters.

## What it does

*mode*=_name_
	What happens at full weight. At a lower weight, a post moves only that share of the way.

```
raise    goes up by the amount; the default
lower    goes down by the amount
set      goes to the amount
fill     goes up to the amount, if it is lower
cut      goes down to the amount, if it is higher
max      is at least the amount times the weight
smooth   goes to the mean of the posts around it
terrace  goes to a staircase
erode    goes to the eroded ground
```

*amount*=_amount_
	Required, except to smooth, terrace or erode. With *fill* and *ground+*_rise_, a stamp
	sits on any ground.

*strength*=_share_
	Scales the weight. It is 1 by default.

*layer*=_name_
	Paints that layer instead of changing heights. A name is up to 32 bytes of letters,
	digits, -, \_, full stops and any visible character that is not ASCII or a quote. A to Z
	are put in lower case. A file may name 32 layers.

*pile*=*yes*|*no*
	By default, dabs that overlap add up. With *no*, each dab works from the ground as it
	was before the edit, and a post keeps the result that moved it farthest, so depth does
	not depend on spacing. Wherever *yes* and *no* are taken, so are *true* and *false*.

*radius*=_length_
	For *smooth*: how far around each post the mean is taken, as a square, from 1 cell, the
	default, to 256. Each dab smooths what the one before it left.

*step*=_rise_, *riser*=_share_
	For *terrace*. The treads lie on multiples of the step, counted from 0 m. The step must be
	at least one unit. The riser is the share of each step that is wall, 0.25 by default.

*size*=_length_, *flow*=_layer_, *deposit*=_layer_
	For *erode*, which needs a *heights* line and a size: about the spacing of the
	largest valleys, up to 4096 cells. Its amount is a share, 50% by default, that says
	how far erosion has gone. Water cuts branching valleys, what it carries settles on
	gentle ground, and cliffs shed scree. The *flow* layer is painted where water ran,
	and the *deposit* layer where it left soil. A post depends on ground up to 16 sizes away.

## Its size and its edge

*half-side*=_length_
	The brush's radius: from its centre to the middle of a side. On a path it is half the
	width, and on an area it is the width of the soft edge. Only an area may leave it out.

*falloff*=*smooth*|*linear*|*none*, *hardness*=_share_
	*smooth*, the default, and *linear* fade out to a circle. The hardness is the share of
	the radius that has full weight, 0.5 by default. *none* keeps the whole square.

*edge*=*outside*|*inside*
	Where an area's soft edge lies. With *outside*, the default, the whole area has full
	weight, and it fades over a half-side beyond the outline. With *inside*, the weight
	grows from nothing at the outline over a half-side inward, as a hill does. With no
	half-side, the edge is hard.

*bank*=_degrees_, *reach*=_length_
	For *set*, *fill* and *cut* on a path or an area, in place of a falloff. The bed is
	level out to the half-side. Beyond it, the ground is cut or filled only as much as
	keeps it within that slope, up to 85 degrees, of every part of the bed. Where two legs of
	a hairpin are too close for that, the bank between them is steeper. Banks end at the
	reach, 100 m by default, and ease out over its last quarter.

*warp*=_length_, *warp-size*=_length_
	Makes an area's outline or a path ragged, by moving it up to the warp. The bends are
	the size across, by default four times the warp. The same shape, seed and keys give
	the same outline in any mode.

## Masks and noise

*mask*=_hash_|_path_
	Sixteen hex digits are a hash, which *tsbm sculpt* looks for in each *--masks*,
	and among the .tsbm files beside the stroke file. Anything else is the path of a
	mask or an image, relative to the stroke file, in double quotes if it has spaces.
	By default, or with a hash of all zeros, there is no mask. If the key is repeated,
	each dab picks one by chance.

	An area stretches its mask over the rectangle around it, or over the world, so a
	sketch can lie over the map. Its picture is imported with no padding.
	_FILE_#_RRGGBB_ is where a picture has that colour, and _FILE_#red, #green, #blue or
	#alpha is a channel.

*angle*=_degrees_, *mirror*=*yes*|*no*
	The mask's columns are reversed if it is mirrored. It is then turned from +X
	toward +Y, which looks clockwise in a picture.

*follow*=*yes*|*no*
	Adds the stroke's direction to the angle.

*sampling*=*linear*|*cubic*
	Use *cubic* for a mask that is magnified, so that it shows no facets. It takes several
	times as long.

*noise*=_length_, *octaves*=_N_, *roughness*=_share_, *ridged*=*yes*|*no*
	Fractal noise from 0 to 1, fixed to the world, whose largest features are that far
	across. It multiplies the weight as a mask does. Each octave is half as wide as the
	one before, and its height is that one's times the roughness, 0.5 by default. There are
	up to 24, and they stop at two cells. Ridged noise has sharp crests.

*zero*=_share_
	For *raise* and *lower* with a mask or noise: the gray that does nothing, up to 0.99.
	White still gives the full amount, and darker parts work the other way. Use 0.5 for a
	mid-gray mask.

## Where it acts

*height*=_level_:_level_, *height-feather*=_rise_++
*slope*=_degrees_:_degrees_, *slope-feather*=_degrees_
	Act only on ground within that range. Either end may be left out, as in *slope=30:*.
	The weight fades to nothing over the feather, outside the range. These filters read
	the heights as they were before the edit. A slope needs a *heights* line.

*where*=_layer_, *where*=-_layer_
	Act only where that layer was painted before the edit, or with the minus, only where
	it was not. It may be repeated.

## Chance

*jitter-position*=_length_, *jitter-angle*=_degrees_
	Moves each dab up to that far in any direction, or turns it up to that much either
	way, at most 180.

*jitter-size*=_share_, *jitter-amount*=_share_
	Makes each dab up to that share smaller, or weaker.

*seed*=_N_
	Picks another outcome for jitter, noise, warp and erosion. It is from 0, the default,
	to 2^32 - 1. Changing other lines never changes this one's outcome. Jitter also depends
	on the stroke's first point, or on the scatter's squares, and the others on the place.

# LIMITS

A length or coordinate is at most 10^12 mm, and a half-side at most 8192 cells. A
world is at most 2^31 posts a side, and its heights lie within 16384 times their range
of 0 m. A line is at most 1 MiB, and a brush has at most 256 masks. Neighbouring
points of a path or a curve are at most 1000 km apart along either axis, which is also
the most *jitter-position*. A path's half-side is at most 100 km, and a scatter at most
2^31 squares a side. A warp or a reach is at most 100 km. Includes go 32 deep, and hold
256 MiB in all, and the uses of shapes add up to at most 4,000,000 points.

At most 10^7 dabs are computed for one window. Those that it does not depend on do not
count, and a dab costs only the posts that it does depend on.

# SEE ALSO

*tsbm-sculpt*(1), *tsbm-arithmetic*(5), *tsbm-edits*(5)
