"""Brush masks, terrain and page allocators, through tsbm's shared library.

<tsbm/tsbm.h> says what each call does. Whatever takes bytes or an array takes any buffer, and
grids come back as memoryviews, so NumPy works with no copy, and is never imported.
"""

from ._native import Buffer, Error
from .masks import Brush, BrushSet, Masks, Pack, Packer, findings
from .pages import Pages
from .values import (TILE_BYTES, TILE_POSTS, TILE_SIDE, VERSION, Allocator, Change, Cost, EditKind,
                     Falloff, MaskInfo, Mode, PagesState, PathReport, Place, Point, Region, Run,
                     Sample, Spec, Status, Tile, WorldState)
from .world import Edits, Replay, World, WorldOptions, edit_cost, edit_masks, make_edit, tile_hash

__all__ = [
    "TILE_BYTES", "TILE_POSTS", "TILE_SIDE", "VERSION", "Allocator", "Brush", "BrushSet", "Buffer",
    "Change", "Cost", "EditKind", "Edits", "Error", "Falloff", "MaskInfo", "Masks", "Mode", "Pack",
    "Packer", "Pages", "PagesState", "PathReport", "Place", "Point", "Region", "Replay", "Run",
    "Sample", "Spec", "Status", "Tile", "World", "WorldOptions", "WorldState", "edit_cost",
    "edit_masks", "findings", "make_edit", "tile_hash",
]
