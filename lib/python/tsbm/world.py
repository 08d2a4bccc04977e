"""Edits, worlds and replays. An edit is the bytes of its record: to apply, to send and to log."""

import ctypes as c
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Optional, Sequence, Union

from . import _native as n
from ._header import TYPES
from ._native import Buffer, lib
from .masks import Brush, Masks
from .values import (AS_LOG, AS_TEXT, JOBS_FAILED, TILE_BYTES, Change, Cost, EditKind, Own,
                     PathReport, Point, Region, Sample, Spec, Status, Tile, WorldState)

FindMask = Optional[Callable[[str], int]]  # Gives the hash for a mask's path, as Pack.find does.
Folder = Union[str, "os.PathLike[str]"]


def _finder(find_mask: FindMask) -> tuple[Any, None]:
    """A tsbm_find_mask and its `user`."""
    if find_mask is None:
        return TYPES["tsbm_find_mask"](0), None

    def find(_: Any, path: bytes, mask: int) -> int:
        assert find_mask is not None
        c.c_uint64.from_address(mask).value = n.to_c(c.c_uint64, find_mask(n.text(path)))
        return Status.OK
    return n.callback("tsbm_find_mask", find, Status.CALLBACK_FAILED), None


def _reader(folder: Folder) -> Any:
    """A tsbm_read_file that reads nothing outside the folder, even through a link."""
    top = Path(folder).resolve(strict=True)
    data = b""  # The library reads it after the callback returns.

    def read(_: Any, path: bytes, address: int, count: int) -> int:
        nonlocal data
        file = Path(os.path.realpath(top / n.text(path)))
        if not (file.is_relative_to(top) and os.path.isfile(file)):
            return Status.UNKNOWN_NAME
        data = file.read_bytes()
        c.c_void_p.from_address(address).value = c.cast(c.c_char_p(data), c.c_void_p).value
        c.c_size_t.from_address(count).value = len(data)
        return Status.OK
    return n.callback("tsbm_read_file", read, Status.CALLBACK_FAILED)


def _point(point: Point) -> Any:
    given = {name: value for name, value in vars(point).items() if value is not None}
    own = Own.GROUND if given.pop("ground", False) else 0
    own += sum(flag for name, flag in Own.__members__.items() if name.lower() in given)
    return n.fill(n.struct("Point"), own=own, **given)


def make_edit(spec: Spec, kind: EditKind, brush: Optional[Brush] = None,
              points: Iterable[Point] = (), more_masks: Sequence[int] = ()) -> bytes:
    """A dab is a stroke of one point, and a scatter has two corners."""
    packed = [_point(point) for point in points]
    return n.data(lib.tsbm_edit_make, spec, kind, brush,
                  *n.integers(more_masks),
                  (n.struct("Point") * len(packed))(*packed), len(packed))


def edit_cost(spec: Spec, edit: Buffer) -> Cost:
    return n.record(Cost, lib.tsbm_edit_cost, spec, *n.span(edit))


def edit_masks(edit: Buffer) -> list[int]:
    return list(n.items(c.c_uint64, 4, lib.tsbm_edit_masks, *n.span(edit)))


def tile_hash(spec: Spec, tile: Tile, posts: Buffer) -> int:
    """What a tile of exact posts adds, modulo 2**64, to a world's hash."""
    if n.sample_of(n.view(posts)) != Sample.UINT32:
        raise TypeError("exact posts are uint32")
    address, size = n.span(posts)
    return n.number(c.c_uint64, lib.tsbm_tile_hash, spec, tile, address, size // 4)


class Edits(n.Handle):
    """A spec and a list of edits: a stroke file, or a log."""

    whole_bytes: Optional[int] = None  # After a salvage, where the log's whole records end.

    def __init__(self, spec: Spec) -> None:
        self._make(lib.tsbm_edits_make, spec)

    @staticmethod
    def read(data: Union[Buffer, str], find_mask: FindMask = None,
             salvage: bool = False) -> "Edits":
        """From a whole stroke file, or a log."""
        whole = c.c_size_t() if salvage else None
        edits = Edits.__new__(Edits)
        edits._make(lib.tsbm_edits_read, *n.span(data.encode() if isinstance(data, str) else data),
                    *_finder(find_mask), None if whole is None else c.byref(whole))
        edits.whole_bytes = None if whole is None else whole.value
        return edits

    @staticmethod
    def read_files(data: Union[Buffer, str], folder: Folder, masks: Masks,
                   find_mask: FindMask = None) -> "Edits":
        """From a stroke file that may include the files in `folder`, and name its pictures.

        The pictures are imported into `masks`, unless `find_mask` answers for them.
        """
        return Edits.__new__(Edits)._make(
            lib.tsbm_edits_read_files, *n.span(data.encode() if isinstance(data, str) else data),
            _reader(folder), *_finder(find_mask), masks)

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
    most_edit_bytes: int = 0
    starting_hash: int = 0
    workers: int = 0
    # Each gets the tile's 4096 exact posts as uint32, to fill in place or to keep. A height is
    # (metres - low) / (high - low) * 0xffff0000.
    load_tile: Optional[Callable[[Tile, memoryview], None]] = None
    store_tile: Optional[Callable[[Tile, memoryview], None]] = None
    allocate_tile: Optional[Callable[[], Optional[int]]] = None  # Gives an address.
    free_tile: Optional[Callable[[int], None]] = None
    run_jobs: Optional[Callable[[int, Callable[[int], None]], None]] = None


def _options(options: WorldOptions) -> Any:
    given = {name: value for name, value in vars(options).items() if value is not None}

    def tile_call(name: str, tile: Any, posts: int) -> int:
        copy = bytearray(c.string_at(posts, TILE_BYTES))  # The caller may keep it.
        returned = given[name](n.from_c(Tile, tile[0]), memoryview(copy).cast("I"))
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

    def __init__(self, spec: Spec, masks: Masks, options: WorldOptions = WorldOptions()) -> None:
        native = _options(options)
        self._make(lib.tsbm_world_make, spec, masks, native, keep=native)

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
        lib.tsbm_world_edit(self, text, *_finder(find_mask))

    def parse(self, text: str, find_mask: FindMask = None) -> Edits:
        """The edits that those lines would apply."""
        return Edits.__new__(Edits)._make(lib.tsbm_world_parse, self, text, *_finder(find_mask))

    def apply(self, edit: Buffer) -> None:
        lib.tsbm_world_apply(self, *n.span(edit))

    def undo(self) -> None:
        lib.tsbm_world_undo(self)

    def redo(self) -> None:
        lib.tsbm_world_redo(self)

    def begin_stroke(self, brush: Union[str, Brush], point: Point, more_masks: Sequence[int] = (),
                     *, spacing: float = 0, curve: bool = False,
                     find_mask: FindMask = None) -> None:
        """From a `brush` line with a spacing, or from a Brush, which has its own."""
        if isinstance(brush, str) and not len(more_masks):
            lib.tsbm_stroke_begin_text(self, brush, _point(point), spacing, curve,
                                       *_finder(find_mask))
        elif isinstance(brush, Brush) and not (spacing or curve or find_mask):
            stroke = make_edit(self.spec, EditKind.STROKE, brush, [point], more_masks)
            lib.tsbm_stroke_begin(self, *n.span(stroke))
        else:
            raise TypeError("spacing, curve and find_mask go with text; more_masks with a Brush")

    def extend_stroke(self, point: Point) -> None:
        lib.tsbm_stroke_extend(self, _point(point))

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
        lib.tsbm_world_read(self, layer, region, n.sample_of(n.view(out)), *n.rows_of(out, region))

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
