tsbm-ground(1)

# NAME

tsbm-ground, tsbm-shapes - make a heightmap and shapes of a real place

# SYNOPSIS

*tsbm ground* _FILE_... *--cell* _LENGTH_ \[*--centre* _LAT_,_LON_ *--size* _LENGTH_] *-o* _OUT.tif_ \[_options_]

*tsbm shapes* _FILE_... *--on* _GROUND.tif_ *-o* _OUT.strokes_ \[_options_]

# DESCRIPTION

*ground* turns downloaded elevation into a heightmap for *tsbm-sculpt*(1). *shapes* turns a
map's roads and lakes into *shape* lines on that heightmap. _docs/places.md_ in the source
is a guide to both.

Both use GDAL. Their results may differ a little between its versions, so keep them as
inputs to the stroke file.

A _FILE_ may be a folder, a _.zip_, a _.tar_ or a _.tar.gz_, which stands for the files in
it, or may end in _.gz_. *-* is standard input or output. *tsbm*(1) has the exit statuses,
*--json* and *--force*, and *tsbm-outputs*(5) says when an output is replaced.

*--input-crs* _CRS_
	The coordinate system of the inputs that state none, which are otherwise refused. It
	also holds for GeoJSON whose coordinates cannot be degrees. A _CRS_ is a code such as
	EPSG:27700, PROJ's text, well-known text, or a local file that holds one.

# TSBM GROUND

Makes one grid of square cells, north up, from the first band of any rasters that GDAL
reads. The output is a GeoTIFF of floats in metres, with no voids. It prints a comment, a
*cell* line and a *heights* line, which can start a stroke file.

*--cell* _LENGTH_
	The distance between posts. Give lengths a unit: 10m, 2km.

*--centre* _LAT_,_LON_
	The place of the middle post, in degrees of WGS 84. South and west are negative, or
	may be written as in 33.9S,70.6W.

*--size* _LENGTH_[x_LENGTH_]
	From the first post to the last, west to east and north to south. It is rounded up to
	an even number of cells. Without *--centre* and *--size*, the grid covers the inputs,
	and may have an even number of posts.

*--crs* _CRS_
	The grid's projection, which must be in metres. It is refused if lengths at the centre
	are over 5% wrong, or 1% in Web Mercator. By default it is the inputs' own, if they
	share one in metres that is true to 0.1% and whose north is within 3.5 degrees of true
	north. Otherwise it is a transverse Mercator centred on the place.

*--despike*
	Replace each sample of the inputs that stands alone, above or below its neighbours, by
	more than a metre and a quarter of the distance between samples. Summits and ridges stay.

*--height-unit* m|ft|us-ft
	The unit of the inputs' heights. By default it is the one that each file states, or feet
	if only its cells are in feet, or else metres. A file's scale and offset always apply.
	Heights are not moved from one vertical datum to another.

*--voids* nearest|_LEVEL_
	What fills the sea, and any part of the place that the inputs do not cover. *nearest*
	continues the ground around. _LEVEL_ is a length, such as 0m.

*-o*, *--output* _OUT.tif_
	The heightmap.

JSON: *output width height cell_m min_m max_m voids crs*. *voids* counts the posts that had
no data, and *crs* is a code or PROJ's text.

## Resampling

Going finer, posts are interpolated by a cubic that passes through the samples. Going coarser,
they are averaged: with that cubic's weights, widened to the cell, and from four samples to a
cell, with equal weights. A post stays within the heights of the samples around it, except on
a smooth summit or hollow, so a cliff gains no trench or lip.

Tiles of one format whose samples line up are read as one grid. Where other inputs overlap,
the finer wins, or of two alike, the later. The other fills in around it, and over 8 of its
own samples is raised or lowered to meet it.

Colour pictures are refused, as are ESRI grids that mix decimal points with commas or are cut
short. Among several files, the quality layers that come with
downloads are left out: names that end in \_num, \_edm, \_flm, \_hem, \_wbm, \_msk or \_stk.

## Where there is no data

Voids are found as for *tsbm sculpt*: the declared value, a mask or alpha band, and the
usual values such as -9999 and -32768.

Sea
	Voids that reach the edge of the data, and somewhere lie over 8 samples or posts from any
	height, take the lowest valid height. The edge is looked for up to 1000 samples beyond
	the place.

Ocean tiles
	SRTM and Copernicus have no tile where there is only ocean. So where tiles of whole
	degrees are missing, and the data beside them is at 0 m or void, they are sea too. Beside
	data at 0 m, the sea is at 0 m.

Outside the data
	Any other part of a *--size* that the inputs do not cover is refused, unless *--voids*
	says what is there. A place with no heights at all is always refused.

Holes
	All other voids are filled smoothly from their rim. So are the corners of a grid that
	covers inputs in another projection.

# TSBM SHAPES

Writes the lines and polygons of GeoJSON, GPX, KML, Shapefile, GeoPackage, OSM or any other
vector format that GDAL reads. The output is for *include*, in a stroke file whose *bounds*
start at 0,0 and which is sculpted on the whole heightmap, with no *--crop* or *--flip-y*.

Shapes are cut to a margin around the heightmap, of a tenth of its longer side and at least
100 m. They are thinned to within a quarter of a cell. Their heights are dropped, and points
and features with no usable coordinates are left out, with a note. If nothing lies on the heightmap, the files are refused.

Features of one name become the parts of one shape:

- Lines whose ends meet are joined, so that a road in pieces is graded as one. At a junction
  the straightest way goes through. A line keeps the direction of most of its length, and a
  loop is *closed*.
- Polygons are merged, and keep their holes. If lines have the same name, the polygons' name
  gains *-area*.

*--on* _GROUND.tif_
	The heightmap. It needs a coordinate system and square cells, and may not be in degrees.

*--name* _FIELD_
	The field or OSM tag that names the shapes; *name* by default. A name becomes lower-case
	words joined by hyphens, in any script. A feature with none takes the name of its file.

*--swap-axes*
	The files have latitude and longitude the wrong way round. A file that reaches the
	heightmap only that way is refused without it.

*-o*, *--output* _OUT.strokes_
	The shapes.

JSON: *output shapes*. *shapes* lists the names.

# THE NETWORK

Only local files are read. A file that names a URL is refused, and a GML file is read without
a remote schema. PROJ fetches no grids, whatever the environment says. On Linux, the kernel is
also told to refuse the command any socket; where that is not possible, netCDF is not read.

A VRT file may still name other local files.

# FILES

_tsbm-geo_
	The program that links GDAL, which *tsbm* starts for these two commands. It lies beside
	*tsbm*. It is in the package *tsbm-geo*, and CMake builds it with *-DTSBM_BUILD_GEO=ON*.

# LIMITS

A grid has at most 16385 posts a side. In the default projection it is at most 1800 km wide.
A place at a pole needs elevation in a polar projection.

Memory follows the size of the grid, and not of the inputs, except for formats that GDAL
reads whole, such as KML.

# EXAMPLES

```
tsbm ground places/*.hgt --centre 46.5N,8E --size 4kmx2km --cell 20m -o ground.tif
tsbm shapes places/map.geojson --on ground.tif -o map.strokes --json
```

# SEE ALSO

*tsbm*(1), *tsbm-sculpt*(1), *tsbm-strokes*(5)
