"""Worlds, and replays of any window of one."""

import ctypes as c
import math
from dataclasses import dataclass, replace
from typing import Any, Callable, Optional, Sequence, Union, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native as n
from ._native import Buffer, lib
from .edits import Edits, FindMask, Folder, Where, c_point, finder, make_edit
from .masks import Brush, Masks
from .values import (JOBS_FAILED, TILE_BYTES, Change, EditKind, PathReport, Region, Sample, Spec,
                     Status, Tile, Vector, WorldState)


def tile_hash(spec: Spec, tile: Tile, posts: Buffer) -> int:
    """What a tile of exact posts adds, modulo 2**64, to a world's hash."""
    if n.sample_of(n.view(posts)) != Sample.UINT32:
        raise TypeError("exact posts are uint32")
    address, size = n.span(posts)
    return n.number(c.c_uint64, lib.tsbm_tile_hash, spec, tile, address, size // 4)


def saved_masks(data: Buffer) -> list[int]:
    """The masks that a saved world's history uses. Only revising those edits needs them."""
    return list(n.items(c.c_uint64, 16, lib.tsbm_saved_masks, *n.span(data)))


@dataclass(frozen=True, kw_only=True)
class WorldOptions:
    """As tsbm_world_options: 0 is each number's default, and undo_bytes=1 keeps no history.

    What a function raises comes out of the world's call, which then changes nothing. If the call
    succeeds all the same, as it does after free_tile, the exception goes to the logger "tsbm".
    """

    budget_bytes: int = 0
    undo_bytes: int = 0
    most_work: int = 0
    most_edit_bytes: int = 0
    starting_hash: int = 0
    workers: int = 0
    # Each gets the tile's 4096 exact posts as uint32, to fill in place or to keep. A height is
    # (metres - low) / (high - low) * 0xffff0000.
    load_tile: Optional[Callable[[Tile, NDArray[np.uint32]], None]] = None
    store_tile: Optional[Callable[[Tile, NDArray[np.uint32]], None]] = None
    allocate_tile: Optional[Callable[[], Optional[int]]] = None  # Gives an address.
    free_tile: Optional[Callable[[int], None]] = None
    run_jobs: Optional[Callable[[int, Callable[[int], None]], None]] = None


def _options(options: WorldOptions) -> Any:
    given = {name: value for name, value in vars(options).items() if value is not None}

    def tile_call(name: str, tile: Any, posts: int) -> int:
        copy = bytearray(c.string_at(posts, TILE_BYTES))  # The caller may keep it.
        returned = given[name](n.from_c(Tile, tile[0]), np.frombuffer(copy, np.uint32))
        if name == "load_tile":
            if returned is not None:
                raise TypeError("load_tile fills the posts that it is given, and returns nothing")
            c.memmove(posts, n.span(copy)[0], TILE_BYTES)
        return Status.OK

    def run_jobs(_: Any, count: int, job: Any, batch: int) -> None:
        given["run_jobs"](count, lambda index: job(batch, n.to_c(c.c_int32, index)))

    # Each C callback, and how it reports an exception.
    callbacks: dict[str, tuple[Callable[..., Any], Any]] = {
        "load_tile": (lambda _, *tile: tile_call("load_tile", *tile), Status.CALLBACK_FAILED),
        "store_tile": (lambda _, *tile: tile_call("store_tile", *tile), Status.CALLBACK_FAILED),
        "allocate_tile": (lambda _: n.to_c(c.c_size_t, given["allocate_tile"]() or 0), None),
        "free_tile": (lambda _, address: given["free_tile"](address), None),
        "run_jobs": (run_jobs, lambda _, count, job, batch: job(batch, JOBS_FAILED)),
    }
    wrapped = {name: n.callback("tsbm_" + name, *callbacks[name])
               for name in callbacks if name in given}
    made = n.fill(n.struct("WorldOptions"), **(given | wrapped))
    made.calls_back = bool(wrapped)
    return made


class World(n.Handle):
    """Layers of posts. One thread at a time may use it, and a call that fails changes nothing."""

    def __init__(self, spec: Spec, masks: Optional[Masks] = None,
                 options: WorldOptions = WorldOptions()) -> None:
        native = _options(options)
        self._make(lib.tsbm_world_make, spec, masks or Masks(), native, keep=native)

    @staticmethod
    def from_heights(heights: ArrayLike, spec: Spec, masks: Optional[Masks] = None,
                     options: WorldOptions = WorldOptions()) -> "World":
        """From rows of metres, or of uint16 that run from the spec's low to its high.

        A spec with no bounds takes them from the rows.
        """
        rows = n.reals(heights, np.float32)
        if np.asarray(heights).dtype.char == "H":
            rows = np.asarray(heights, np.uint16)
        if rows.ndim != 2:
            raise ValueError("heights have the shape (rows, cols)")
        if spec.bounds == Region(0, 0, 0, 0):
            spec = replace(spec, bounds=Region(0, 0, rows.shape[1], rows.shape[0]))
        if rows.shape != (spec.bounds.rows, spec.bounds.cols):
            raise ValueError(f"give {spec.bounds.rows} rows of {spec.bounds.cols} heights")
        native = _options(options)
        return World.__new__(World)._make(
            lib.tsbm_world_from_heights, spec, n.sample_of(n.view(rows)), *n.span(rows),
            masks or Masks(), native, keep=native)

    @staticmethod
    def load(data: Buffer, masks: Optional[Masks] = None, options: WorldOptions = WorldOptions(),
             most_bytes: int = 0) -> "World":
        """From what `save` gave. It refuses more than `most_bytes` of tiles, by default 16 GiB."""
        native = _options(options)
        return World.__new__(World)._make(lib.tsbm_world_load, *n.span(data), masks or Masks(),
                                          native, most_bytes, keep=native)

    def save(self) -> bytes:
        """The spec, the changed tiles and the history."""
        return n.data(lib.tsbm_world_save, self, guess=self.state.bytes + 65536)

    @staticmethod
    def from_strokes(text: Union[Buffer, str], masks: Optional[Masks] = None,
                     find_mask: FindMask = None, bounds: Optional[Region] = None,
                     options: WorldOptions = WorldOptions(), *,
                     folder: Optional[Folder] = None) -> "World":
        """The world that a whole stroke file makes. `bounds` stands in for its bounds line.

        The text may include the files in `folder`, and name its pictures.
        """
        masks = masks or Masks()
        edits = (Edits.read(text, find_mask) if folder is None
                 else Edits.read_files(text, folder, masks, find_mask))
        return Replay(edits, masks, bounds).window(None, options)

    def close(self) -> None:
        if self._as_parameter_:
            self.hash()  # Raises inside one of the world's callbacks, where it cannot be freed.
        super().close()

    @property
    def spec(self) -> Spec:
        return n.record(Spec, lib.tsbm_world_spec, self)

    @property
    def state(self) -> WorldState:
        return n.record(WorldState, lib.tsbm_world_info, self)

    def layers(self) -> list[str]:
        return n.string(lib.tsbm_world_layers, self).split(" ")

    def paths(self) -> list[PathReport]:
        """Each path with a grade or a bank, in the replay that made this world."""
        return n.records(PathReport, lib.tsbm_world_paths, self)

    def hash(self, region: Optional[Region] = None) -> int:
        if region is None:
            return self.state.hash
        return n.number(c.c_uint64, lib.tsbm_world_hash, self, region)

    def edit(self, text: str, find_mask: FindMask = None) -> None:
        """Applies brush and edit lines: all of them, or if one fails, none."""
        lib.tsbm_world_edit(self, text, *finder(find_mask))

    def parse(self, text: str, find_mask: FindMask = None) -> Edits:
        """The edits that those lines would apply."""
        return Edits.__new__(Edits)._make(lib.tsbm_world_parse, self, text, *finder(find_mask))

    def apply(self, edit: Buffer) -> None:
        lib.tsbm_world_apply(self, *n.span(edit))

    def undo(self) -> None:
        lib.tsbm_world_undo(self)

    def redo(self) -> None:
        lib.tsbm_world_redo(self)

    def history(self) -> list[int]:
        """The ids of the edits in force that can still be changed, oldest first."""
        return list(n.items(c.c_uint64, 256, lib.tsbm_world_history, self))

    def last_edit(self) -> int:
        return n.number(c.c_uint64, lib.tsbm_world_last_edit, self)

    def edit_at(self, id: int) -> bytes:
        return n.data(lib.tsbm_world_edit_at, self, id)

    def take_back(self, id: int) -> None:
        """Removes a past edit. The later ones are done again over what is left."""
        lib.tsbm_world_take_back(self, id)

    def put_back(self, id: int) -> None:
        lib.tsbm_world_put_back(self, id)

    def replace(self, id: int, edit: Union[str, Buffer], find_mask: FindMask = None) -> None:
        """Changes a past edit to another: its bytes, or a brush line and one edit line."""
        if isinstance(edit, str):
            edits = self.parse(edit, find_mask)
            if len(edits) != 1:
                raise ValueError(f"the text has {len(edits)} edits; give one")
            edit = edits[0]
        lib.tsbm_world_replace(self, id, *n.span(edit))

    def begin_stroke(self, brush: Union[str, Brush], point: Where, more_masks: Sequence[int] = (),
                     *, spacing: float = 0, curve: bool = False,
                     find_mask: FindMask = None) -> None:
        """From a `brush` line, by default with dabs a quarter of its half-side apart; or from a
        Brush, which has its own spacing."""
        if isinstance(brush, str) and not len(more_masks):
            lib.tsbm_stroke_begin_text(self, brush, c_point(point), spacing, curve,
                                       *finder(find_mask))
        elif isinstance(brush, Brush) and not (spacing or curve or find_mask):
            stroke = make_edit(self.spec, EditKind.STROKE, brush, [point], more_masks)
            lib.tsbm_stroke_begin(self, *n.span(stroke))
        else:
            raise TypeError("spacing, curve and find_mask go with text; more_masks with a Brush")

    def extend_stroke(self, point: Where) -> None:
        lib.tsbm_stroke_extend(self, c_point(point))

    def rest_stroke(self, dabs: int = 1) -> None:
        lib.tsbm_stroke_rest(self, dabs)

    def end_stroke(self) -> bytes:
        """The edit that gives what was drawn."""
        return n.data(lib.tsbm_stroke_end, self)

    def offer_stroke(self) -> bytes:
        """The same, for a server to put in order. It counts when it comes back."""
        return n.data(lib.tsbm_stroke_offer, self)

    def cancel_stroke(self) -> None:
        lib.tsbm_stroke_cancel(self)

    def take_changes(self) -> list[Change]:
        return n.records(Change, lib.tsbm_world_take_changes, self)

    def heights(self, region: Optional[Region] = None, level: int = 0) -> NDArray[np.float32]:
        """Rows of metres, north first."""
        return self.read(region, level=level)

    def read(self, region: Optional[Region] = None, layer: str = "height",
             sample: Sample = Sample.FLOAT, level: int = 0) -> NDArray[Any]:
        """Rows of heights or shares, or of UINT16 or exact UINT32 posts.

        With a level, of every 2**level-th post: the region's (c, r) is (c << level, r << level).
        """
        if isinstance(region, str):
            raise TypeError(f"the region comes first; write read(layer={region!r})")
        if region is None:
            col, row, cols, rows = vars(self.spec.bounds).values()
            edges = col, row, col + cols, row + rows
            left, top, right, bottom = (-(-edge >> level) for edge in edges)
            region = Region(left, top, max(right - left, 1), max(bottom - top, 1))
        out = n.grid(region, sample)
        self.read_into(out, region, layer, level)
        return out

    def read_into(self, out: Buffer, region: Region, layer: str = "height", level: int = 0) -> None:
        """Fills float32, uint16 or uint32, which may be a window of a larger NumPy array."""
        arguments = n.sample_of(n.view(out)), *n.rows_of(out, region)
        if level == 0:
            lib.tsbm_world_read(self, layer, region, *arguments)
        else:
            lib.tsbm_world_read_level(self, layer, region, level, *arguments)

    def normals(self, region: Optional[Region] = None) -> NDArray[np.float32]:
        """Rows of each post's smooth unit normal, as x, y and up."""
        region = region or self.spec.bounds
        out = n.grid(region, Sample.FLOAT, 3)
        lib.tsbm_world_read_normals(self, region, n.span(out)[0], out.size)
        return out

    def splat(self, region: Optional[Region] = None, first_layer: int = 0,
              channels: int = 4) -> NDArray[np.uint8]:
        """Rows of the drawn layers' weights. Over all of those layers they sum to 255."""
        region = region or self.spec.bounds
        out = n.grid(region, Sample.UINT8, channels)
        lib.tsbm_world_read_splat(self, region, first_layer, channels, n.span(out)[0], out.size)
        return out

    @overload
    def height_at(self, x: float, y: float) -> float: ...
    @overload
    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any: ...

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """On two triangles a cell. Arrays of places give an array."""
        places = np.stack(np.broadcast_arrays(n.reals(x), n.reals(y), 0.0), axis=-1).copy("C")
        vectors = places.ctypes.data_as(c.POINTER(n.struct("Vector")))
        lib.tsbm_world_heights_at(self, vectors, places.size // 3)
        return float(places[2]) if places.ndim == 1 else places[..., 2].copy()

    def normal_at(self, x: float, y: float) -> Vector:
        """Of the triangle there, with length 1."""
        normal = n.struct("Vector")()
        lib.tsbm_world_normal_at(self, x, y, normal)
        return Vector(normal.x, normal.y, normal.height)

    def raycast(self, origin: ArrayLike, direction: ArrayLike,
                reach: float = math.inf) -> Optional[Vector]:
        """Where a ray first meets the ground, or None. Each is (x, y, height), in metres."""
        start, way = (n.struct("Vector")(*Vector(*n.reals(each))) for each in (origin, direction))
        place = n.struct("Vector")()
        met = n.number(c.c_int32, lib.tsbm_world_raycast, self, start, way, reach, place)
        return Vector(place.x, place.y, place.height) if met else None

    def height_range(self, region: Optional[Region] = None) -> tuple[float, float]:
        """Of the lowest and the highest post, without a scan."""
        low, high = c.c_double(), c.c_double()
        lib.tsbm_world_range(self, region or self.spec.bounds, c.byref(low), c.byref(high))
        return low.value, high.value

    def inventory(self) -> bytes:
        return n.data(lib.tsbm_world_inventory, self)

    def differences(self, inventory: Buffer = b"") -> list[Tile]:
        """The tiles to send to the peer whose inventory this is; by default, all that changed."""
        return n.records(Tile, lib.tsbm_world_differences, self, *n.span(inventory))

    def save_tile(self, tile: Tile) -> bytes:
        return n.data(lib.tsbm_world_save_tile, self, tile)

    def restore_tile(self, saved: Buffer) -> None:
        lib.tsbm_world_restore_tile(self, *n.span(saved))

    def store_all(self) -> None:
        lib.tsbm_world_store_all(self)

    def resume(self, inventory: Buffer) -> None:
        """From the inventory of the world that last used the store."""
        lib.tsbm_world_resume(self, *n.span(inventory))


class Replay(n.Handle):
    """Edits, checked, of which threads may each compute a window."""

    def __init__(self, edits: Edits, masks: Masks, bounds: Optional[Region] = None) -> None:
        self._make(lib.tsbm_replay_make, edits, bounds, masks)

    def window(self, region: Optional[Region] = None,
               options: WorldOptions = WorldOptions()) -> World:
        """By default the whole, which can be edited further."""
        native = _options(options)
        return World.__new__(World)._make(lib.tsbm_replay_window, self, region, native, keep=native)
