"""The constants and structs of <tsbm/tsbm.h>, which says what each means.

Lengths are metres, angles degrees, and shares from 0 to 1. A height is in metres on the layer
"height" of a world that has real heights, and is otherwise a share of the range.
"""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import NamedTuple, Optional

VERSION = 2
LAYER_BYTES = 40
BLENDED_BYTES = 1056
TILE_SIDE = 64
TILE_POSTS = 4096
TILE_BYTES = 16384
AS_TEXT = 0
AS_LOG = 1
JOBS_FAILED = -1
REASON_BYTES = 256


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


@dataclass(frozen=True)
class Region:
    col: int
    row: int
    cols: int
    rows: int


@dataclass(frozen=True)
class MaskInfo:
    side: int
    bits: int
    levels: int
    bytes: int


@dataclass(frozen=True)
class Spec:
    cell: float
    bounds: Region = Region(0, 0, 0, 0)
    low: float = 0
    high: float = 0
    base: float = 0
    sea: Optional[float] = None
    blended: str = ""  # As on a `layers` line, such as "grass rock".


@dataclass(frozen=True)
class PathReport:
    line: int
    length: float
    grade: float
    cut: float
    fill: float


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


@dataclass(frozen=True)
class Cost:
    bounds: Region
    dabs: int
    work: int


@dataclass(frozen=True)
class Tile:
    layer: str
    x: int
    y: int


@dataclass(frozen=True)
class Change:
    layer: str
    posts: Region


@dataclass(frozen=True)
class WorldState:
    hash: int
    bytes: int
    can_undo: bool
    can_redo: bool
    drawing: bool


class Vector(NamedTuple):
    """A place or a direction."""

    x: float
    y: float
    height: float


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """What one player may ask of a host. 0 is each number's default, which suits strangers."""

    most_work: int = 0
    work_a_second: int = 0
    most_edits: int = 0
    edits_a_second: int = 0
    most_edit_bytes: int = 0
    most_world_bytes: int = 0
    catch_up_bytes_a_second: int = 0


@dataclass(frozen=True)
class GuestState:
    pending: int
    in_step: bool


@dataclass(frozen=True)
class Run:
    first: int
    count: int
    id: int


@dataclass(frozen=True)
class PagesState:
    pages: int
    used: int
    largest_free_run: int
    metadata_bytes: int
