"""Masks, their import, packs and dabs. A mask is named by its hash."""

import ctypes as c
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Optional

import numpy as np
from numpy.typing import NDArray

from . import _native as n
from ._native import Buffer, lib
from .values import MaskInfo, Region, Sample


class Brush:
    """A dataclass with the fields and defaults of tsbm_brush. New brush keys are only in text."""

    if TYPE_CHECKING:
        def __init__(self, **fields: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


def _give_brush_its_fields() -> None:
    defaults = n.fill(n.struct("Brush"))
    lib.tsbm_brush_init(defaults, defaults.size)
    values = {name: getattr(defaults, name) for name, _ in defaults._fields_[1:]}
    for name, value in values.items():
        setattr(Brush, name, n.text(value) if isinstance(value, bytes) else value)
    Brush.__annotations__ = dict.fromkeys(values, Any)
    dataclass(kw_only=True)(Brush)


_give_brush_its_fields()


def findings() -> list[str]:
    """What this thread's last import or BrushSet has to tell the artist, each as "CODE: TEXT"."""
    return n.text(lib.tsbm_findings()).splitlines()


class BrushSet(n.Handle):
    """A file of many tips: ABR, GIH, VBR, a Krita bundle or a zip."""

    def __init__(self, data: Buffer, name: str = "") -> None:
        span = n.span(data)
        self._make(lib.tsbm_set_open, name, *span, keep=span)

    def names(self) -> list[str]:
        count = n.number(c.c_size_t, lib.tsbm_set_count, self)
        return [n.string(lib.tsbm_set_name, self, index) for index in range(count)]


class Masks(n.Handle):
    """Any thread may use it. `options` are flags of `tsbm encode`, such as "--side 512"."""

    def __init__(self, budget_bytes: int = 0) -> None:
        self._make(lib.tsbm_masks_make, budget_bytes)

    def decode(self, data: Buffer) -> int:
        """From the bytes of a .tsbm file."""
        return n.number(c.c_uint64, lib.tsbm_masks_decode, self, *n.span(data))

    def encode(self, mask: int) -> bytes:
        return n.data(lib.tsbm_masks_encode, self, mask)

    def import_file(self, data: Buffer, name: str = "", options: str = "") -> int:
        return n.number(c.c_uint64, lib.tsbm_import_file, self, name, *n.span(data), options)

    def import_pixels(self, pixels: Buffer, options: str = "") -> int:
        """From uint8, uint16 or floats, of shape (rows, cols) or (rows, cols, channels)."""
        seen = n.view(pixels)
        if seen.ndim not in (2, 3):
            raise ValueError("pixels have the shape (rows, cols) or (rows, cols, channels)")
        height, width, channels = (*(seen.shape or ()), 1)[:3]
        if seen.format == "d":  # NumPy's default.
            pixels = n.reals(pixels, np.float32)
            seen = n.view(pixels)
        layout = n.fill(n.struct("Pixels"), width=width, height=height, channels=channels,
                        type=n.sample_of(seen))
        return n.number(c.c_uint64, lib.tsbm_import_pixels, self, layout, *n.span(pixels), options)

    def import_tip(self, tips: BrushSet, index: int, options: str = "") -> int:
        return n.number(c.c_uint64, lib.tsbm_import_tip, self, tips, index, options)

    def info(self, mask: int) -> MaskInfo:
        return n.record(MaskInfo, lib.tsbm_masks_info, self, mask)

    def level(self, mask: int, level: int = 0) -> NDArray[np.uint16]:
        """One mip, as rows of uint16."""
        side = max(self.info(mask).side >> max(level, 0), 1)
        out = n.grid(Region(0, 0, side, side), Sample.UINT16)
        n.number(c.c_size_t, lib.tsbm_masks_level, self, mask, level, n.span(out)[0], side * side)
        return out

    def hashes(self) -> list[int]:
        return list(n.items(c.c_uint64, 64, lib.tsbm_masks_list, self))

    def remove(self, mask: int) -> None:
        lib.tsbm_masks_remove(self, mask)

    def dab_bounds(self, brush: Brush, cell: float, x: float, y: float) -> Region:
        return n.record(Region, lib.tsbm_dab_bounds, self, brush, cell, x, y)

    def dab(self, brush: Brush, cell: float, x: float, y: float,
            region: Optional[Region] = None) -> NDArray[np.uint32]:
        """Rows of uint32 weights, from 0 to 65536, over the region or else the dab's bounds."""
        region = region or self.dab_bounds(brush, cell, x, y)
        out = n.grid(region, Sample.UINT32)
        lib.tsbm_dab(self, brush, cell, x, y, region, n.span(out)[0], region.cols * region.rows, 0)
        return out


class Pack(n.Handle):
    def __init__(self, data: Buffer) -> None:
        span = n.span(data)
        self._make(lib.tsbm_pack_open, *span, keep=span)

    def names(self) -> list[str]:
        count = n.number(c.c_size_t, lib.tsbm_pack_count, self)
        return [n.string(lib.tsbm_pack_name, self, index) for index in range(count)]

    def info(self, index: int) -> MaskInfo:
        return n.record(MaskInfo, lib.tsbm_pack_info, self, index)

    def find(self, name: str) -> int:
        """By name, or by the path of the file that was packed."""
        return n.number(c.c_uint64, lib.tsbm_pack_find, self, name)

    def load(self, masks: Masks, mask: int = 0) -> None:
        """One mask, or by default, all."""
        lib.tsbm_pack_load(self, mask, masks)


class Packer(n.Handle):
    def __init__(self) -> None:
        self._make(lib.tsbm_packer_make)

    def add(self, name: str, masks: Masks, mask: int) -> None:
        lib.tsbm_packer_add(self, name, masks, mask)

    def write(self) -> bytes:
        return n.data(lib.tsbm_packer_write, self)
