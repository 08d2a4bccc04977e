"""The library's functions, and the passing of values, buffers and errors to and from them."""

import array
import ctypes as c
import dataclasses
import functools
import mmap
import operator
import re
import sys
import types
from typing import Any, Callable, Iterable, Optional, Protocol, TypeVar, Union, cast

import numpy as np
from numpy.typing import NDArray

from . import values as v
from ._callbacks import Call
from ._files import find, missing_libraries
from ._header import FUNCTIONS, TYPES

T = TypeVar("T")
H = TypeVar("H", bound="Handle")
_INTEGERS = {c.c_int32, c.c_uint32, c.c_int64, c.c_uint64, c.c_size_t}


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


def to_c(kind: Any, value: Any) -> Any:
    """The value as that C type. It refuses what ctypes would silently wrap or cut short."""
    if kind in _INTEGERS:
        if type(value) is not int:  # NumPy's bool has no __index__.
            value = int(value) if getattr(value, "dtype", None) == "bool" else operator.index(value)
        if kind(value).value != value:
            sign = "a signed" if kind(-1).value < 0 else "an unsigned"
            raise OverflowError(f"{value} does not fit {sign} {8 * c.sizeof(kind)}-bit integer")
    elif isinstance(value, bytes) and kind is c.c_char_p:
        raise TypeError("text is a str, not bytes")
    elif isinstance(value, str):
        if "\0" in value:
            raise ValueError(f"{value!r} has a NUL")
        return value.encode(errors="surrogateescape")
    elif hasattr(value, "__dataclass_fields__"):
        return fill(kind._type_ if issubclass(kind, c._Pointer) else kind, **vars(value))
    return value


def integers(given: Iterable[int]) -> tuple[Any, int]:
    """An array of uint64, and its length."""
    fitted = [to_c(c.c_uint64, value) for value in given]
    return (c.c_uint64 * len(fitted))(*fitted), len(fitted)


def fill(kind: Any, /, **fields: Any) -> Any:
    """A C struct with its size and those fields set."""
    kinds = dict(kind._fields_)
    made = kind(c.sizeof(kind)) if "size" in kinds else kind()
    for name, value in fields.items():
        if "has_" + name in kinds:
            setattr(made, "has_" + name, value is not None)
            value = 0 if value is None else value
        try:
            setattr(made, name, to_c(kinds[name], value))
        except (TypeError, OverflowError) as error:
            raise type(error)(f"{name} cannot be {value!r}: {error}") from None
        except KeyError:
            raise TypeError(f"a {kind.__name__} has no field {name!r}") from None
    return made


@functools.cache
def struct(name: str) -> Any:
    """The C struct for the name of a class: tsbm_mask_info for "MaskInfo"."""
    return TYPES["tsbm" + re.sub("([A-Z])", r"_\1", name).lower()]


def from_c(kind: type[T], raw: Any) -> T:
    make: Any = kind
    if dataclasses.is_dataclass(make):
        parts = ((f.name, from_c(f.type, getattr(raw, f.name))) for f in dataclasses.fields(make)
                 if getattr(raw, "has_" + f.name, True))
        return cast(T, make(**dict(parts)))
    if make == Optional[float]:
        make = float
    return cast(T, text(raw) if make is str else make(raw))


def _call(function: Any, *arguments: Any, undo: Optional[Callable[[], None]] = None) -> None:
    """Raises only if nothing changed. `undo` is for a function that its callbacks cannot fail."""
    fitted = map(to_c, function.argtypes, arguments)
    with Call(any([getattr(each, "calls_back", False) for each in arguments])) as call:
        status = function(*fitted)
        error = Error(status, text(lib.tsbm_message()), lib.tsbm_line()) if status else None
        if call.raised and undo and not error:
            undo()
    cause = call.settle(failed=bool(error or undo)) if call.raised else None
    if cause is not None and not (error and isinstance(cause, Error)):
        raise cause
    if error:
        raise error from cause


def callback(kind: str, function: Callable[..., Any], failure: Any = None) -> Any:
    """A C function of that kind. If `function` raises, it gives `failure`, or calls it."""
    def failed(raised: BaseException, *arguments: Any) -> Any:
        if isinstance(raised, Error) and raised.status and failure == v.Status.CALLBACK_FAILED:
            return raised.status
        return failure(*arguments) if callable(failure) else failure

    made = TYPES[kind](Call.guard(function, failed, stops=bool(failure)))
    made.calls_back = True
    return made


def _load() -> Any:
    name = find("library")
    try:
        library = c.CDLL(name, winmode=0)  # So that Windows searches its PATH.
    except OSError as error:
        otherwise = f"{error}; install tsbm, or put its library on the search path"
        raise ImportError(missing_libraries(name) or otherwise) from None
    if library.tsbm_version() < v.VERSION:
        raise ImportError(f"{name} is older than this module")
    bound = types.SimpleNamespace()
    for name, (gives_status, result, parameters) in FUNCTIONS.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
        setattr(bound, name, functools.partial(_call, function) if gives_status else function)
    return bound


lib = _load()


class Handle:
    """Freed by `with`, by close, or else by the garbage collector."""

    _as_parameter_: Optional[c.c_void_p] = None
    _free = staticmethod(lib.tsbm_free)  # The module's names may be gone at exit.

    def _make(self: H, function: Any, *arguments: Any, keep: Any = None) -> H:
        self._keep = keep  # What the library goes on pointing at.
        self.calls_back = getattr(keep, "calls_back", False)
        self._as_parameter_ = c.c_void_p()
        function(*arguments, c.byref(self._as_parameter_))
        return self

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
    if isinstance(buffer, np.ma.MaskedArray):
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


def grid(region: v.Region, sample: v.Sample, *channels: int) -> NDArray[Any]:
    """Rows of zeros."""
    if region.cols < 1 or region.rows < 1:
        raise Error(v.Status.BAD_VALUE, "the rectangle has no posts")
    return np.zeros((region.rows, region.cols, *channels), FORMATS[sample])


def reals(given: Any, kind: Any = np.float64) -> NDArray[Any]:
    """Any numbers as floats of that kind."""
    if isinstance(given, np.ndarray):
        view(given)
    return np.asarray(given).astype(kind, casting="same_kind", copy=False)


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
    function(*arguments, c.byref(result))
    return int(result.value)


def record(kind: type[T], function: Any, *arguments: Any) -> T:
    result = fill(struct(kind.__name__))
    function(*arguments, result)
    return from_c(kind, result)


def items(kind: Any, guess: int, function: Any, *arguments: Any) -> Any:
    """A result of unknown length, as a ctypes array."""
    count = c.c_size_t(guess)
    while True:
        out = (kind * count.value)()
        try:
            function(*arguments, out, len(out), c.byref(count))
            return (kind * count.value).from_buffer(out)
        except Error as error:
            if error.status != v.Status.SHORT_BUFFER or count.value <= len(out):
                raise


def records(kind: type[T], function: Any, *arguments: Any) -> list[T]:
    return [from_c(kind, raw) for raw in items(struct(kind.__name__), 64, function, *arguments)]


def data(function: Any, *arguments: Any, guess: int = 32768) -> bytes:
    return bytes(items(c.c_char, guess, function, *arguments))


def string(function: Any, *arguments: Any) -> str:
    return text(bytes(items(c.c_char, 256, function, *arguments))[:-1])
