"""Edits and lists of them. An edit is the bytes of its record: to apply, to send and to log."""

import ctypes as c
import os
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Optional, Sequence, Union

from . import _native as n
from ._header import TYPES
from ._native import Buffer, lib
from .masks import Brush, Masks
from .values import AS_LOG, AS_TEXT, Cost, EditKind, Own, Point, Spec, Status

FindMask = Optional[Callable[[str], int]]  # Gives the hash for a mask's path, as Pack.find does.
Where = Union[Point, Sequence[float]]  # Or (x, y), or what a ray met.
Folder = Union[str, "os.PathLike[str]"]


def finder(find_mask: FindMask) -> tuple[Any, None]:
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


def c_point(point: Where) -> Any:
    if not isinstance(point, Point):
        point = Point(point[0], point[1])
    given = {name: value for name, value in vars(point).items() if value is not None}
    own = Own.GROUND if given.pop("ground", False) else 0
    own += sum(flag for name, flag in Own.__members__.items() if name.lower() in given)
    return n.fill(n.struct("Point"), own=own, **given)


def make_edit(spec: Spec, kind: EditKind, brush: Optional[Brush] = None,
              points: Iterable[Where] = (), more_masks: Sequence[int] = ()) -> bytes:
    """A dab is a stroke of one point, and a scatter has two corners."""
    packed = [c_point(point) for point in points]
    return n.data(lib.tsbm_edit_make, spec, kind, brush,
                  *n.integers(more_masks),
                  (n.struct("Point") * len(packed))(*packed), len(packed))


def edit_cost(spec: Spec, edit: Buffer) -> Cost:
    return n.record(Cost, lib.tsbm_edit_cost, spec, *n.span(edit))


def edit_masks(edit: Buffer) -> list[int]:
    return list(n.items(c.c_uint64, 4, lib.tsbm_edit_masks, *n.span(edit)))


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
                    *finder(find_mask), None if whole is None else c.byref(whole))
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
            _reader(folder), *finder(find_mask), masks)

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
