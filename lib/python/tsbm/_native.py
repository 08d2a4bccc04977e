"""The library's functions, and the passing of values, buffers and errors to and from them."""

import array
import ctypes as c
import dataclasses
import functools
import mmap
import operator
import sys
import types
from typing import Any, Callable, Iterable, Optional, Protocol, TypeVar, Union, cast, get_args

from . import values as v
from ._callbacks import Call

T = TypeVar("T")
H = TypeVar("H", bound="Handle")


class ArrayLike(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


Buffer = Union[bytes, bytearray, memoryview, mmap.mmap, "array.array[Any]", ArrayLike]


class Error(Exception):
    """`status` is a Status, `code` its name, such as "bad-magic", and `line` 0 except in text."""

    def __init__(self, status: int, message: str, line: int = 0) -> None:
        super().__init__(status, message, line)
        self.status = status
        self.code = text(lib.tsbm_status_name(status))
        self.message = message
        self.line = line

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


def text(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def chars(string: str) -> bytes:
    if "\0" in string:
        raise ValueError(f"{string!r} has a NUL")
    return string.encode(errors="surrogateescape")


def fit(kind: Any, value: Any) -> Any:
    """The value, unless it is an integer that ctypes would silently wrap to fit that C type."""
    if kind in (c.c_int32, c.c_uint32, c.c_int64, c.c_uint64, c.c_size_t):
        is_numpy_bool = getattr(value, "dtype", None) == "bool"
        value = int(value) if is_numpy_bool else operator.index(value)
        if kind(value).value != value:
            sign = "a signed" if kind(-1).value < 0 else "an unsigned"
            raise OverflowError(f"{value} does not fit {sign} {8 * c.sizeof(kind)}-bit integer")
    return value


def integers(given: Iterable[int]) -> tuple[Any, int]:
    """An array of uint64, and its length."""
    fitted = [fit(c.c_uint64, value) for value in given]
    return (c.c_uint64 * len(fitted))(*fitted), len(fitted)


def fill(made: Any, fields: dict[str, Any]) -> Any:
    """Sets fields of a C struct, and gives the struct."""
    kinds = dict(made._fields_)
    for name, value in fields.items():
        try:
            setattr(made, name, fit(kinds[name], to_c(value)))
        except (TypeError, OverflowError) as error:
            raise type(error)(f"{name} cannot be {value!r}: {error}") from None
    return made


def _lay_out(kind: Any) -> Any:
    members = [("size", c.c_size_t)] if issubclass(kind, v.Sized) else []
    for field in dataclasses.fields(kind):
        annotated = get_args(field.type)
        members.append((field.name, annotated[1] if annotated else struct(field.type)))
    return type(kind.__name__, (c.Structure,), {"_fields_": members})


struct: Callable[[Any], Any] = functools.cache(_lay_out)  # The C struct of a dataclass.


def blank(kind: Any) -> Any:
    made = struct(kind)()
    if issubclass(kind, v.Sized):
        made.size = c.sizeof(made)
    return made


def to_c(value: Any) -> Any:
    if isinstance(value, str):
        return chars(value)
    if not dataclasses.is_dataclass(value):
        return value
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return fill(blank(type(value)), fields)


def from_c(kind: type[T], raw: Any) -> T:
    make: Any = (*get_args(kind), kind)[0]
    if dataclasses.is_dataclass(make):
        parts = ((f.name, from_c(f.type, getattr(raw, f.name))) for f in dataclasses.fields(make))
        return cast(T, make(**dict(parts)))
    return cast(T, text(raw) if make is str else make(raw))


def _to(kind: Any) -> Any:
    return c.POINTER(struct(kind))


_I32, _U32, _U64, _SIZE, _REAL = c.c_int32, c.c_uint32, c.c_uint64, c.c_size_t, c.c_double
_ANY, _TEXT = c.c_void_p, c.c_char_p
_NEW, _HASH, _COUNT = c.POINTER(_ANY), c.POINTER(_U64), c.POINTER(_SIZE)
_IN = _ANY, _SIZE
_OUT = _ANY, _SIZE, _COUNT
_SPEC, _BRUSH, _REGION, _TILE = _to(v.Spec), _to(v.Brush), _to(v.Region), _to(v.Tile)

FindMask = c.CFUNCTYPE(_I32, _ANY, _TEXT, _HASH)
LoadTile = StoreTile = c.CFUNCTYPE(_I32, _ANY, _TILE, _ANY)
AllocateTile = c.CFUNCTYPE(_ANY, _ANY)
FreeTile = c.CFUNCTYPE(None, _ANY, _ANY)
Job = c.CFUNCTYPE(None, _ANY, _I32)
RunJobs = c.CFUNCTYPE(None, _ANY, _I32, Job, _ANY)
AlignmentOf = c.CFUNCTYPE(_U64, _ANY, _U64)
Moved = c.CFUNCTYPE(None, _ANY, _U64, _U64, _U64)


class WorldOptions(c.Structure):
    _fields_ = [("size", _SIZE), ("budget_bytes", _SIZE), ("undo_bytes", _SIZE),
                ("most_work", c.c_int64), ("starting_hash", _U64), ("workers", _I32),
                ("user", _ANY), ("load_tile", LoadTile), ("store_tile", StoreTile),
                ("allocate_tile", AllocateTile), ("free_tile", FreeTile), ("run_jobs", RunJobs)]


# The result, then the arguments.
_PLAIN: dict[str, tuple[Any, ...]] = {
    "version": (_I32,),
    "status_name": (_TEXT, _I32),
    "message": (_TEXT,),
    "line": (c.c_int64,),
    "findings": (_TEXT,),
    "free": (None, _ANY),
}
# The arguments of those that give a status.
_CHECKED: dict[str, tuple[Any, ...]] = {
    "masks_make": (_SIZE, _NEW),
    "masks_decode": (_ANY, *_IN, _HASH),
    "masks_encode": (_ANY, _U64, *_OUT),
    "masks_info": (_ANY, _U64, _to(v.MaskInfo)),
    "masks_level": (_ANY, _U64, _I32, *_OUT),
    "masks_list": (_ANY, *_OUT),
    "masks_remove": (_ANY, _U64),
    "import_pixels": (_ANY, _to(v.Pixels), *_IN, _TEXT, _HASH),
    "import_file": (_ANY, _TEXT, *_IN, _TEXT, _HASH),
    "import_tip": (_ANY, _ANY, _SIZE, _TEXT, _HASH),
    "set_open": (_TEXT, *_IN, _NEW),
    "set_count": (_ANY, _COUNT),
    "set_name": (_ANY, _SIZE, *_OUT),
    "pack_open": (*_IN, _NEW),
    "pack_count": (_ANY, _COUNT),
    "pack_name": (_ANY, _SIZE, *_OUT),
    "pack_find": (_ANY, _TEXT, _HASH),
    "pack_info": (_ANY, _SIZE, _to(v.MaskInfo)),
    "pack_load": (_ANY, _U64, _ANY),
    "packer_make": (_NEW,),
    "packer_add": (_ANY, _TEXT, _ANY, _U64),
    "packer_write": (_ANY, *_OUT),
    "brush_init": (_BRUSH, _SIZE),
    "dab_bounds": (_ANY, _BRUSH, _REAL, _REAL, _REAL, _REGION),
    "dab": (_ANY, _BRUSH, _REAL, _REAL, _REAL, _REGION, *_IN, _SIZE),
    "edit_make": (_SPEC, _I32, _BRUSH, *_IN, _to(v.PackedPoint), _SIZE, *_OUT),
    "edit_cost": (_SPEC, *_IN, _to(v.Cost)),
    "edit_masks": (*_IN, *_OUT),
    "edits_make": (_SPEC, _NEW),
    "edits_read": (*_IN, FindMask, _ANY, _COUNT, _NEW),
    "edits_write": (_ANY, _I32, *_OUT),
    "edits_spec": (_ANY, _SPEC),
    "edits_count": (_ANY, _COUNT),
    "edits_get": (_ANY, _SIZE, *_OUT),
    "edits_add": (_ANY, *_IN),
    "world_make": (_SPEC, _ANY, c.POINTER(WorldOptions), _NEW),
    "world_spec": (_ANY, _SPEC),
    "world_info": (_ANY, _to(v.WorldState)),
    "world_layers": (_ANY, *_OUT),
    "world_apply": (_ANY, *_IN),
    "world_undo": (_ANY,),
    "world_redo": (_ANY,),
    "stroke_begin": (_ANY, *_IN),
    "stroke_extend": (_ANY, _to(v.PackedPoint)),
    "stroke_rest": (_ANY, _U32),
    "stroke_end": (_ANY, *_OUT),
    "stroke_offer": (_ANY, *_OUT),
    "stroke_cancel": (_ANY,),
    "world_take_changes": (_ANY, *_OUT),
    "world_read": (_ANY, _TEXT, _REGION, _I32, *_IN, _SIZE),
    "world_hash": (_ANY, _REGION, _HASH),
    "world_inventory": (_ANY, *_OUT),
    "world_differences": (_ANY, *_IN, *_OUT),
    "world_save_tile": (_ANY, _TILE, *_OUT),
    "world_restore_tile": (_ANY, *_IN),
    "world_store_all": (_ANY,),
    "world_resume": (_ANY, *_IN),
    "tile_hash": (_SPEC, _TILE, *_IN, _HASH),
    "replay_make": (_ANY, _REGION, _ANY, _NEW),
    "replay_window": (_ANY, _REGION, c.POINTER(WorldOptions), _NEW),
    "pages_make": (_I32, _U64, *_IN, _NEW),
    "pages_allocate": (_ANY, _U64, _U64, _I32, _to(v.Run)),
    "pages_reserve": (_ANY, _U64, _U64),
    "pages_resize": (_ANY, _U64, _U64),
    "pages_release": (_ANY, _U64),
    "pages_reset": (_ANY,),
    "pages_set_count": (_ANY, _U64),
    "pages_info": (_ANY, _to(v.PagesState)),
    "pages_list": (_ANY, *_OUT),
    "pages_defragment": (_ANY, _U64, AlignmentOf, Moved, _ANY, _HASH),
    "pages_save": (_ANY, *_OUT),
    "pages_restore": (_ANY, *_IN, _U64),
    "pages_validate": (_ANY,),
}


def _call(function: Any, *arguments: Any, undo: Optional[Callable[[], None]] = None) -> None:
    """Raises only if nothing changed. `undo` is for a function that its callbacks cannot fail."""
    fitted = map(fit, function.argtypes, arguments)
    with Call(any(getattr(each, "calls_back", False) for each in arguments)) as call:
        status = function(*fitted)
        error = Error(status, text(lib.tsbm_message()), lib.tsbm_line()) if status else None
        if call.raised and undo and not error:
            undo()
    cause = call.settle(failed=bool(error or undo))
    if cause is not None and not (error and isinstance(cause, Error)):
        raise cause
    if error:
        raise error from cause


def callback(kind: Any, function: Callable[..., Any], failure: Any = None) -> Any:
    """A C function of that kind. If `function` raises, it gives `failure`, or calls it."""
    def failed(raised: BaseException, *arguments: Any) -> Any:
        if isinstance(raised, Error) and raised.status and failure == v.Status.CALLBACK_FAILED:
            return raised.status
        return failure(*arguments) if callable(failure) else failure

    made = kind(Call.guard(function, failed, stops=bool(failure)))
    made.calls_back = True
    return made


def _load() -> Any:
    name = {"win32": "tsbm.dll", "darwin": "libtsbm.1.dylib"}.get(sys.platform, "libtsbm.so.1")
    try:
        library = c.CDLL(name, winmode=0)  # So that Windows searches its PATH.
    except OSError as error:
        raise ImportError(f"{error}; install tsbm, or put its library on the search path") from None
    if library.tsbm_version() < v.VERSION:
        raise ImportError(f"{name} is older than this module")
    bound = types.SimpleNamespace(library=library)
    for name, (result, *arguments) in _PLAIN.items():
        function = getattr(library, "tsbm_" + name)
        function.restype, function.argtypes = result, arguments
        setattr(bound, "tsbm_" + name, function)
    for name, kinds in _CHECKED.items():
        function = getattr(library, "tsbm_" + name)
        function.restype, function.argtypes = _I32, kinds
        setattr(bound, "tsbm_" + name, functools.partial(_call, function))
    return bound


lib = _load()


class Handle:
    """Freed by `with`, by close, or else by the garbage collector."""

    _as_parameter_: Optional[c.c_void_p] = None
    _free = staticmethod(lib.tsbm_free)  # The module's names may be gone at exit.

    def _make(self, function: Any, *arguments: Any, keep: Any = None) -> None:
        self._keep = keep  # What the library goes on pointing at.
        self.calls_back = getattr(keep, "calls_back", False)
        self._as_parameter_ = c.c_void_p()
        function(*arguments, self._as_parameter_)

    def close(self) -> None:
        handle, self._as_parameter_ = self._as_parameter_, None
        self._free(handle)
        self._keep = None

    def __enter__(self: H) -> H:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self._free(self._as_parameter_)
        self._as_parameter_ = None

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


def view(buffer: Buffer) -> memoryview:
    if isinstance(buffer, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        raise TypeError("the mask of a masked array would be ignored; pass array.filled(VALUE)")
    return memoryview(cast(Any, buffer))


def span(buffer: Buffer) -> tuple[Any, int]:
    """An address and a length in bytes, with no copy of bytes or of what is writable and whole."""
    seen = view(buffer)
    if isinstance(buffer, bytes) or seen.readonly or not seen.c_contiguous:
        return buffer if isinstance(buffer, bytes) else seen.tobytes(), seen.nbytes
    return (c.c_char * seen.nbytes).from_buffer(seen), seen.nbytes


FORMATS = {v.Sample.UINT8: "B", v.Sample.UINT16: "H", v.Sample.UINT32: "I", v.Sample.FLOAT: "f"}


def sample_of(seen: memoryview) -> v.Sample:
    letter = seen.format.lstrip("@=" + ("<" if sys.byteorder == "little" else ">"))
    for sample, known in FORMATS.items():
        if known == (letter if (letter, seen.itemsize) != ("L", 4) else "I"):
            return sample
    raise TypeError(f"samples are uint8, uint16, uint32 or float32, not of format {seen.format!r}")


def grid(region: v.Region, sample: v.Sample) -> memoryview:
    """Rows of zeros, which numpy.asarray takes with no copy."""
    if region.cols < 1 or region.rows < 1:
        raise Error(v.Status.BAD_VALUE, "the rectangle has no posts")
    letter: Any = FORMATS[sample]
    memory = bytearray(region.cols * region.rows * array.array(letter).itemsize)
    return memoryview(memory).cast(letter, [region.rows, region.cols])


def rows_of(out: Buffer, region: v.Region) -> tuple[Any, int, int]:
    """The address, length in bytes and pitch of a buffer, or of a window of a NumPy array."""
    seen = view(out)
    shapes = (region.rows, region.cols), (region.rows * region.cols,)
    if seen.readonly or seen.shape not in shapes:
        raise ValueError(f"give a writable buffer of {region.rows} rows of {region.cols}")
    if seen.c_contiguous:
        return *span(seen), 0
    down, across = (0, *(seen.strides or ()))[-2:]
    if across != seen.itemsize or down <= 0 or down % across or isinstance(out, memoryview):
        raise ValueError("give a buffer whose rows are contiguous, and in order")
    address = cast(ArrayLike, out).__array_interface__["data"][0]
    return address, (region.rows - 1) * down + region.cols * across, down // across


def number(kind: Any, function: Any, *arguments: Any) -> int:
    result = kind()
    function(*arguments, result)
    return int(result.value)


def record(kind: type[T], function: Any, *arguments: Any) -> T:
    result = blank(kind)
    function(*arguments, result)
    return from_c(kind, result)


def items(kind: Any, guess: int, function: Any, *arguments: Any) -> Any:
    """A result of unknown length, as a ctypes array."""
    count = c.c_size_t(guess)
    while True:
        out = (kind * count.value)()
        try:
            function(*arguments, out, len(out), count)
            return (kind * count.value).from_buffer(out)
        except Error as error:
            if error.status != v.Status.SHORT_BUFFER or count.value <= len(out):
                raise


def records(kind: type[T], function: Any, *arguments: Any) -> list[T]:
    return [from_c(kind, raw) for raw in items(struct(kind), 64, function, *arguments)]


def data(function: Any, *arguments: Any) -> bytes:
    return bytes(items(c.c_char, 32768, function, *arguments))


def string(function: Any, *arguments: Any) -> str:
    return text(bytes(items(c.c_char, 256, function, *arguments))[:-1])
