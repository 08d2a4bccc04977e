"""Edits, worlds and replays. An edit is the bytes of its record: to apply, to send and to log."""

import ctypes as c
from dataclasses import dataclass
from typing import Any, Callable, Iterable, Iterator, Optional, Sequence, Union

from . import _native as n
from ._native import Buffer, lib
from .masks import Masks
from .values import (AS_LOG, AS_TEXT, JOBS_FAILED, TILE_BYTES, Brush, Change, Cost, EditKind,
                     PackedPoint, Point, Region, Sample, Spec, Status, Tile, WorldState)


def make_edit(spec: Spec, kind: EditKind, brush: Optional[Brush] = None,
              points: Iterable[Point] = (), more_masks: Sequence[int] = ()) -> bytes:
    """A dab is a stroke of one point, and a scatter has two corners."""
    packed = [n.to_c(point.packed()) for point in points]
    return n.data(lib.tsbm_edit_make, n.to_c(spec), kind, n.to_c(brush),
                  *n.integers(more_masks),
                  (n.struct(PackedPoint) * len(packed))(*packed), len(packed))


def edit_cost(spec: Spec, edit: Buffer) -> Cost:
    return n.record(Cost, lib.tsbm_edit_cost, n.to_c(spec), *n.span(edit))


def edit_masks(edit: Buffer) -> list[int]:
    return list(n.items(c.c_uint64, 4, lib.tsbm_edit_masks, *n.span(edit)))


def tile_hash(spec: Spec, tile: Tile, posts: Buffer) -> int:
    """What a tile of exact posts adds, modulo 2**64, to a world's hash."""
    if n.sample_of(n.view(posts)) != Sample.UINT32:
        raise TypeError("exact posts are uint32")
    address, size = n.span(posts)
    return n.number(c.c_uint64, lib.tsbm_tile_hash, n.to_c(spec), n.to_c(tile), address, size // 4)


class Edits(n.Handle):
    """A spec and a list of edits: a stroke file, or a log."""

    whole_bytes: Optional[int] = None  # After a salvage, where the log's whole records end.

    def __init__(self, spec: Spec) -> None:
        self._make(lib.tsbm_edits_make, n.to_c(spec))

    @staticmethod
    def read(data: Union[Buffer, str], find_mask: Optional[Callable[[str], int]] = None,
             salvage: bool = False) -> "Edits":
        """From text or a log. `find_mask` gives the hash for a path, as Pack.find does."""
        def find(_: Any, path: bytes, mask: Any) -> int:
            assert find_mask is not None
            mask[0] = n.fit(c.c_uint64, find_mask(n.text(path)))
            return Status.OK

        finder = (n.FindMask(0) if find_mask is None
                  else n.callback(n.FindMask, find, Status.CALLBACK_FAILED))
        whole = c.c_size_t() if salvage else None
        edits = Edits.__new__(Edits)
        edits._make(lib.tsbm_edits_read, *n.span(data.encode() if isinstance(data, str) else data),
                    finder, None, whole)
        edits.whole_bytes = None if whole is None else whole.value
        return edits

    @property
    def spec(self) -> Spec:
        return n.record(Spec, lib.tsbm_edits_spec, self)

    def __len__(self) -> int:
        return n.number(c.c_size_t, lib.tsbm_edits_count, self)

    def __getitem__(self, index: int) -> bytes:
        return n.data(lib.tsbm_edits_get, self, range(len(self))[index])

    def __iter__(self) -> Iterator[bytes]:
        return (self[index] for index in range(len(self)))

    def add(self, edit: Buffer) -> None:
        lib.tsbm_edits_add(self, *n.span(edit))

    def text(self) -> str:
        return n.text(n.data(lib.tsbm_edits_write, self, AS_TEXT))

    def log(self) -> bytes:
        """It grows by appending edits to it."""
        return n.data(lib.tsbm_edits_write, self, AS_LOG)


@dataclass(frozen=True, kw_only=True)
class WorldOptions:
    """As tsbm_world_options: 0 is each number's default, and undo_bytes=1 keeps no history.

    What a function raises comes out of the world's call, which then changes nothing. If the call
    succeeds all the same, as it does after free_tile, the exception goes to the logger "tsbm".
    """

    budget_bytes: int = 0
    undo_bytes: int = 0
    most_work: int = 0
    starting_hash: int = 0
    workers: int = 0
    # Each gets the tile's 4096 exact posts as uint32, to fill in place or to keep. A height is
    # (metres - low) / (high - low) * 0xffff0000.
    load_tile: Optional[Callable[[Tile, memoryview], None]] = None
    store_tile: Optional[Callable[[Tile, memoryview], None]] = None
    allocate_tile: Optional[Callable[[], Optional[int]]] = None  # Gives an address.
    free_tile: Optional[Callable[[int], None]] = None
    run_jobs: Optional[Callable[[int, Callable[[int], None]], None]] = None


def _tile_callback(function: Callable[[Tile, memoryview], object], fills: bool) -> Any:
    def call(_: Any, tile: Any, posts: int) -> int:
        copy = bytearray(c.string_at(posts, TILE_BYTES))  # The caller may keep it.
        returned: object = function(n.from_c(Tile, tile[0]), memoryview(copy).cast("I"))
        if fills and returned is not None:
            raise TypeError("load_tile fills the posts that it is given, and returns nothing")
        if fills:
            c.memmove(posts, n.span(copy)[0], TILE_BYTES)
        return Status.OK
    return n.callback(n.LoadTile, call, Status.CALLBACK_FAILED)


def _jobs_callback(function: Callable[[int, Callable[[int], Any]], None]) -> Any:
    def call(_: Any, count: int, job: Any, batch: int) -> None:
        function(count, lambda index: job(batch, n.fit(c.c_int32, index)))
    return n.callback(n.RunJobs, call, lambda _, count, job, batch: job(batch, JOBS_FAILED))


def _allocate_callback(function: Callable[[], Optional[int]]) -> Any:
    return n.callback(n.AllocateTile, lambda _: n.fit(c.c_size_t, function() or 0))


def _free_callback(function: Callable[[int], None]) -> Any:
    return n.callback(n.FreeTile, lambda _, address: function(address))


def _options(options: WorldOptions) -> Any:
    wrappers: dict[str, Callable[[Any], Any]] = {
        "load_tile": lambda function: _tile_callback(function, fills=True),
        "store_tile": lambda function: _tile_callback(function, fills=False),
        "allocate_tile": _allocate_callback,
        "free_tile": _free_callback,
        "run_jobs": _jobs_callback,
    }
    given = {name: wrappers[name](value) if name in wrappers else value
             for name, value in vars(options).items() if value is not None}
    made = n.fill(n.WorldOptions(c.sizeof(n.WorldOptions)), given)
    made.calls_back = any(name in given for name in wrappers)
    return made


class World(n.Handle):
    """Layers of posts. One thread at a time may use it, and a call that fails changes nothing."""

    def __init__(self, spec: Spec, masks: Masks, options: WorldOptions = WorldOptions()) -> None:
        native = _options(options)
        self._make(lib.tsbm_world_make, n.to_c(spec), masks, native, keep=native)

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

    def hash(self, region: Optional[Region] = None) -> int:
        if region is None:
            return self.state.hash
        return n.number(c.c_uint64, lib.tsbm_world_hash, self, n.to_c(region))

    def apply(self, edit: Buffer) -> None:
        lib.tsbm_world_apply(self, *n.span(edit))

    def undo(self) -> None:
        lib.tsbm_world_undo(self)

    def redo(self) -> None:
        lib.tsbm_world_redo(self)

    def begin_stroke(self, brush: Brush, point: Point, more_masks: Sequence[int] = ()) -> None:
        stroke = make_edit(self.spec, EditKind.STROKE, brush, [point], more_masks)
        lib.tsbm_stroke_begin(self, *n.span(stroke))

    def extend_stroke(self, point: Point) -> None:
        lib.tsbm_stroke_extend(self, n.to_c(point.packed()))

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

    def read(self, region: Optional[Region] = None, layer: str = "height",
             sample: Sample = Sample.FLOAT) -> memoryview:
        """Rows of heights, or of UINT16 or exact UINT32 posts. numpy.asarray does not copy them."""
        region = region or self.spec.bounds
        out = n.grid(region, sample)
        self.read_into(out, region, layer)
        return out

    def read_into(self, out: Buffer, region: Region, layer: str = "height") -> None:
        """Fills float32, uint16 or uint32, which may be a window of a larger NumPy array."""
        lib.tsbm_world_read(self, n.chars(layer), n.to_c(region), n.sample_of(n.view(out)),
                            *n.rows_of(out, region))

    def inventory(self) -> bytes:
        return n.data(lib.tsbm_world_inventory, self)

    def differences(self, inventory: Buffer = b"") -> list[Tile]:
        """The tiles to send to the peer whose inventory this is; by default, all that changed."""
        return n.records(Tile, lib.tsbm_world_differences, self, *n.span(inventory))

    def save_tile(self, tile: Tile) -> bytes:
        return n.data(lib.tsbm_world_save_tile, self, n.to_c(tile))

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
        self._make(lib.tsbm_replay_make, edits, n.to_c(bounds), masks)

    def window(self, region: Optional[Region] = None,
               options: WorldOptions = WorldOptions()) -> World:
        """By default the whole, which can be edited further."""
        native = _options(options)
        world = World.__new__(World)
        world._make(lib.tsbm_replay_window, self, n.to_c(region), native, keep=native)
        return world
