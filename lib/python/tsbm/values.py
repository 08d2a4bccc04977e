"""The constants and structs of <tsbm/tsbm.h>, which says what each means.

Lengths are metres, angles degrees, and shares from 0 to 1. A height is in metres on the layer
"height" of a world that has real heights, and is otherwise a share of the range.
"""

import ctypes as c
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from math import inf
from typing import Annotated, Optional

VERSION = 2
LAYER_BYTES = 40
TILE_SIDE = 64
TILE_POSTS = 4096
TILE_BYTES = 16384
AS_TEXT = 0
AS_LOG = 1
JOBS_FAILED = -1


class Status(IntEnum):
    OK = 0
    NULL_ARGUMENT = -1
    WRONG_SIZE = -2
    WRONG_HANDLE = -3
    SHORT_BUFFER = -4
    OUT_OF_MEMORY = -5
    CALLBACK_FAILED = -6
    UNEXPECTED = -7
    NO_ROOM = -8
    SHORT_HEADER = 1
    BAD_MAGIC = 2
    BAD_VERSION = 3
    BAD_BITS = 4
    BAD_SIDE = 5
    TOO_FEW_BYTES = 6
    TRAILING_BYTES = 7
    HASH_COLLISION = 8
    OVER_BUDGET = 9
    UNKNOWN_HASH = 10
    UNKNOWN_FORMAT = 11
    UNSUPPORTED_FORMAT = 12
    CORRUPT_IMAGE = 13
    NEEDS_RAW_SIZE = 14
    NEEDS_RANGE = 15
    NEEDS_SIDE = 16
    NOT_FINITE = 17
    BAD_TEXT = 18
    BAD_VALUE = 19
    PAST_LIMIT = 20
    DAMAGED = 21
    CANNOT_UNDO = 22
    CORRUPT_PACK = 23
    UNKNOWN_NAME = 24


class Sample(IntEnum):
    UINT8 = 1
    UINT16 = 2
    UINT32 = 3
    FLOAT = 4


class Falloff(IntEnum):
    NONE = 0
    LINEAR = 1
    SMOOTH = 2


class Mode(IntEnum):
    RAISE = 0
    LOWER = 1
    SET = 2
    MAX = 3
    FILL = 4
    CUT = 5
    SMOOTH = 6
    TERRACE = 7


class EditKind(IntEnum):
    STROKE = 0
    PATH = 1
    SCATTER = 2
    UNDO = 3
    REDO = 4


class Own(IntFlag):
    STRENGTH = 1
    HALF_SIDE = 2
    AMOUNT = 4
    GROUND = 8


class Allocator(IntEnum):
    FIRST_FIT = 0
    PLAIN = 1
    GAP = 2
    LOCK_FREE = 3


class Place(IntEnum):
    ANY = 0
    QUICK = 1
    TOP = 2


# Each field names its C type, from which the struct is laid out.
I32 = Annotated[int, c.c_int32]
U32 = Annotated[int, c.c_uint32]
I64 = Annotated[int, c.c_int64]
U64 = Annotated[int, c.c_uint64]
Size = Annotated[int, c.c_size_t]
Real = Annotated[float, c.c_double]
Flag = Annotated[bool, c.c_int32]
Layer = Annotated[str, c.c_char * LAYER_BYTES]


class Sized:
    """In C, it starts with its size."""


@dataclass(frozen=True)
class Region:
    col: I64
    row: I64
    cols: I64
    rows: I64


@dataclass(frozen=True)
class MaskInfo(Sized):
    side: I32
    bits: I32
    levels: I32
    bytes: Size


@dataclass(frozen=True)
class Pixels(Sized):
    width: I32
    height: I32
    channels: I32
    type: Annotated[Sample, c.c_int32]
    row_bytes: Size = 0


@dataclass(kw_only=True)
class Brush(Sized):
    """tsbm-strokes(5) says what each field does."""

    mask: U64 = 0
    half_side: Real = 0
    angle: Real = 0
    hardness: Real = 0.5
    falloff: Annotated[Falloff, c.c_int32] = Falloff.SMOOTH
    mirror: Flag = False
    layer: Layer = "height"
    mode: Annotated[Mode, c.c_int32] = Mode.RAISE
    ground: Flag = False
    amount: Real = 0
    strength: Real = 1
    zero: Real = 0
    radius: Real = 0
    step: Real = 0
    riser: Real = 0.25
    pile: Flag = True
    cubic: Flag = False
    height_low: Real = -inf
    height_high: Real = inf
    height_feather: Real = 0
    slope_low: Real = -inf
    slope_high: Real = inf
    slope_feather: Real = 0
    spacing: Real = 0
    curve: Flag = False
    follow: Flag = False
    jitter_position: Real = 0
    jitter_angle: Real = 0
    jitter_size: Real = 0
    jitter_amount: Real = 0
    seed: U32 = 0


@dataclass(frozen=True)
class Spec(Sized):
    cell: Real
    bounds: Region = Region(0, 0, 0, 0)
    low: Real = 0
    high: Real = 0
    base: Real = 0


@dataclass(frozen=True)
class PackedPoint(Sized):
    x: Real
    y: Real
    own: U32
    dabs: U32
    strength: Real
    half_side: Real
    amount: Real


@dataclass(frozen=True)
class Point:
    """What it does not give, it takes from the brush. `ground` needs an amount."""

    x: float
    y: float
    strength: Optional[float] = None
    half_side: Optional[float] = None
    amount: Optional[float] = None
    ground: bool = False
    dabs: int = 0

    def packed(self) -> PackedPoint:
        values = self.strength, self.half_side, self.amount
        flags = Own.STRENGTH, Own.HALF_SIDE, Own.AMOUNT
        own = sum(int(flag) for flag, value in zip(flags, values) if value is not None)
        return PackedPoint(self.x, self.y, own + Own.GROUND * self.ground, self.dabs,
                           *(value or 0 for value in values))


@dataclass(frozen=True)
class Cost(Sized):
    bounds: Region
    dabs: I64
    work: I64


@dataclass(frozen=True)
class Tile:
    layer: Layer
    x: I64
    y: I64


@dataclass(frozen=True)
class Change:
    layer: Layer
    posts: Region


@dataclass(frozen=True)
class WorldState(Sized):
    hash: U64
    bytes: Size
    can_undo: Flag
    can_redo: Flag
    drawing: Flag


@dataclass(frozen=True)
class Run:
    first: U64
    count: U64
    id: U64


@dataclass(frozen=True)
class PagesState(Sized):
    pages: U64
    used: U64
    largest_free_run: U64
    metadata_bytes: U64
