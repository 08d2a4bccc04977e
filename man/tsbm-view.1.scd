tsbm-view(1)

# NAME

tsbm-view - show a terrain in 3D in the browser, and follow each save

# SYNOPSIS

*tsbm view* _FILE_ \[*--port* _N_] \[*--no-open*] \[_options_]

# DESCRIPTION

Prints the address of a page, opens it in the browser, and runs until it is interrupted.
_FILE_ is a stroke file, an edit log, or a heightmap alone. Nothing is written. The page is
part of the command and needs no network. It needs a browser with WebGL2. Without a
graphics card a frame may take seconds, and the picture is coarse while the camera moves.

The page follows every save of _FILE_, its includes, its masks and its heightmap, also by
editors that save by renaming. The camera stays where it is. If the exact posts take more
than a moment, a draft comes first. A newer save cancels the work on an older one.

A mistake shows with its line over the last good terrain, and on standard error. At the
start, an error that is not of some line, such as a missing _FILE_, ends the command with
the exit status that *tsbm*(1) gives.

# OPTIONS

*--port* _N_
	Listen on this port, in place of any free one.

*--no-open*
	Only print the address. Otherwise it goes to *xdg-open*(1), or on Windows to the
	default browser.

*--json*
	Print the address as a record with the key *url*.

The options *--heightmap*, *--size*, *--masks*, *--flip-y*, *-j* and those for reading a heightmap are
as in *tsbm-sculpt*(1).

# THE PAGE

North is the top of the map, where Y is least. Layers have the colours of *sculpt*
with *--preview*, and ground with no layers is coloured by height. A *sea* line gives water.

[[ *Mouse or key*
:[ *Does*
|  Drag
:  Orbit, or in the top view, pan
|  Right-drag, Shift-drag, arrows
:  Pan
|  Shift and arrows
:  Orbit
|  Scroll, pinch, + and -
:  Zoom
|  Double-click
:  Go to a place
|  Click, Enter
:  List the lines that made a place, as *tsbm probe* does
|  T, N, H
:  Top view, face north, see the whole world
|  C, G, S, W
:  Contours, grid, slope, sea
|  \[ and ]
:  Show each layer or zone alone, as its name in the legend does
|  D
:  Click out a *shape* line to copy. Backspace takes a point back
|  ?
:  Help

The spacing of contours and of the grid follows the zoom, and the legend states it. Every
fifth line is bold. The legend also moves the sun and exaggerates heights. The address
holds the camera's place, so a reload keeps the view.

Without a *heights* line, heights have no unit. They are drawn at a scale that suits the
first sight of them, and no slope is given.

# A HEIGHTMAP ALONE

A _FILE_ whose extension is that of a picture, an elevation file or a mask is shown with
no edits. Elevation is in metres, and the samples of a picture have no unit. Where
*sculpt* would ask for a *cell* line, *view* guesses, and says so on the page: a file that
states no cell gets 1m, and cells that are in degrees or not square are drawn as squares
of their north-south size.

# LARGE WORLDS

A world of up to 2304 posts a side is held whole, with its history, so a save runs only the
edits from the first that changed. The history takes up to 1 GiB. A change to an edit
that it no longer holds, to the heightmap, or to the *cell*, *heights*, *bounds*, *base* or
*layers* line, runs them all.

Of a larger world, the finest draft of that size is held in the same way. Finer drafts,
and at last the exact posts, are computed for 1024 by 1024 posts around the nearest ground
in view as the camera comes closer. Up to 256 MiB of them are kept, and a save keeps those that
it cannot reach. In the view, a change that comes after the last smoothing, erosion or
*ground* amount runs only the edits after that one. The page gives the cell of the
nearest ground. A click is always answered from the exact posts.

# THE SERVER

It listens on 127.0.0.1 alone. The address holds a random token of 128 bits, which is new at
each run. A request without the token, or whose *Host* is not 127.0.0.1 or localhost with that
port, is refused. It serves only the page and this terrain, which includes the text of the
lines that a click or an error names.

Other users of the machine may be able to read the address in the browser's command line.
To avoid that, give *--no-open* and paste it.

To see the page from another machine, forward the same port, as *ssh -L 8080:127.0.0.1:8080*
does for *--port 8080*.

# EXAMPLES

In the _samples_ folder of the source:

```
tsbm view island.strokes
tsbm view islet.strokes --size 769x513
tsbm view stamps/massif.png --no-open
```

# SEE ALSO

*tsbm*(1), *tsbm-sculpt*(1), *tsbm-strokes*(5)
