"""Brush masks, terrain and page allocators, through tsbm's shared library.

<tsbm/tsbm.h> says what each call does. Whatever takes bytes or an array takes any buffer, and
grids come back as NumPy arrays, with the north row first.
"""

from ._native import Buffer, Error
from .command import sculpt
from .edits import Edits, edit_cost, edit_masks, make_edit
from .masks import Brush, BrushSet, Masks, Pack, Packer, findings
from .net import Guest, Host
from .pages import Pages
from .values import (TILE_BYTES, TILE_POSTS, TILE_SIDE, VERSION, Allocator, Allowance, Change, Cost,
                     EditKind, Falloff, GuestState, MaskInfo, Mode, PagesState, PathReport, Place,
                     Point, Region, Run, Sample, Spec, Status, Tile, Vector, WorldState)
from .world import Replay, World, WorldOptions, saved_masks, tile_hash

__all__ = [
    "TILE_BYTES", "TILE_POSTS", "TILE_SIDE", "VERSION", "Allocator", "Allowance", "Brush",
    "BrushSet", "Buffer", "Change", "Cost", "EditKind", "Edits", "Error", "Falloff", "Guest",
    "GuestState", "Host", "MaskInfo", "Masks", "Mode", "Pack", "Packer", "Pages", "PagesState",
    "PathReport", "Place", "Point", "Region", "Replay", "Run", "Sample", "Spec", "Status", "Tile",
    "Vector", "World", "WorldOptions", "WorldState", "edit_cost", "edit_masks", "findings",
    "make_edit", "saved_masks", "sculpt", "tile_hash",
]
