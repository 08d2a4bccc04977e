"""Allocators of pages."""

import ctypes as c
from typing import Callable, Optional, Sequence

from . import _native as n
from ._native import Buffer, lib
from .values import Allocator, PagesState, Place, Run, Status


class Pages(n.Handle):
    """A call that its allocator lacks is an Error. FIRST_FIT has them all."""

    def __init__(self, count: int, allocator: Allocator = Allocator.FIRST_FIT,
                 alignments: Sequence[int] = ()) -> None:
        self._make(lib.tsbm_pages_make, allocator, count, *n.integers(alignments))

    @property
    def state(self) -> PagesState:
        return n.record(PagesState, lib.tsbm_pages_info, self)

    def allocate(self, count: int, alignment: int = 1, place: Place = Place.ANY) -> Optional[Run]:
        """None if there is no room."""
        try:
            return n.record(Run, lib.tsbm_pages_allocate, self, count, alignment, place)
        except n.Error as error:
            if error.status != Status.NO_ROOM:
                raise
            return None

    def reserve(self, first: int, count: int) -> None:
        lib.tsbm_pages_reserve(self, first, count)

    def resize(self, id: int, count: int) -> None:
        lib.tsbm_pages_resize(self, id, count)

    def move(self, source: int, target: int) -> None:
        """Moves the run that starts at page source, to pages that are all free."""
        lib.tsbm_pages_move(self, source, target)

    def release(self, id: int) -> None:
        lib.tsbm_pages_release(self, id)

    def reset(self) -> None:
        lib.tsbm_pages_reset(self)

    def set_count(self, count: int) -> None:
        lib.tsbm_pages_set_count(self, count)

    def runs(self) -> list[Run]:
        return n.records(Run, lib.tsbm_pages_list, self)

    def defragment(self, budget: int, moved: Callable[[int, int, int], None],
                   alignment_of: Callable[[int], int] = lambda first: 1) -> int:
        """Calls moved(from, to, count), and gives the pages moved. An alignment of 0 pins a run.

        If either function raises, every run goes back to where it was before this call.
        """
        moves: list[tuple[int, int]] = []

        def move(_: object, source: int, target: int, count: int) -> None:
            moves.append((source, target))
            moved(source, target, count)

        def undo() -> None:
            for source, target in reversed(moves):
                self.move(target, source)

        def align(_: object, first: int) -> object:
            return n.to_c(c.c_uint64, alignment_of(first))

        total = c.c_uint64()
        lib.tsbm_pages_defragment(self, budget, n.callback("tsbm_alignment_of", align, 0),
                                  n.callback("tsbm_moved", move), None, c.byref(total), undo=undo)
        return total.value

    def save(self) -> bytes:
        return n.data(lib.tsbm_pages_save, self)

    def restore(self, saved: Buffer, most_pages: int = 0) -> None:
        """Refuses a heap of more than most_pages, or for 0, than the library's default."""
        lib.tsbm_pages_restore(self, *n.span(saved), most_pages)

    def validate(self) -> None:
        lib.tsbm_pages_validate(self)
