"""A host and its guests. They take and give bytes, over any transport that keeps their order."""

import ctypes as c
from abc import ABC, abstractmethod
from typing import Any, Callable, Optional, Sequence, Union

from . import _native as n
from ._header import TYPES
from ._native import Buffer, Error, lib
from .edits import FindMask, make_edit
from .masks import Masks
from .values import REASON_BYTES, Allowance, Cost, EditKind, GuestState, Region, Spec, Status
from .world import World, WorldOptions

# Gets a player, an edit and its cost. It gives None to allow the edit, or the reason to refuse it.
Allow = Callable[[int, bytes, Cost], Optional[str]]


def _hook(allow: Optional[Allow]) -> Any:
    if allow is None:
        return TYPES["tsbm_allow"](0)

    def judge(_: Any, player: int, edit: int, size: int, cost: Any, reason: int) -> int:
        assert allow is not None
        why = allow(player, c.string_at(edit, size), n.from_c(Cost, cost[0]))
        if why is None:
            return Status.OK
        if not isinstance(why, str):
            raise TypeError("allow gives None, or the reason to refuse as a str")
        text = why.encode()[:REASON_BYTES].decode(errors="ignore").encode()
        c.memmove(reason, text, len(text))
        return Status.BAD_VALUE
    return n.callback("tsbm_allow", judge, Status.CALLBACK_FAILED)


class _Sharer(n.Handle, ABC):
    world: World

    def _share(self, function: Any, world: World, *arguments: Any) -> None:
        self._make(function, world, *arguments, keep=(world._keep, arguments))
        self.world = world
        self.calls_back = any(getattr(each, "calls_back", False) for each in (world, *arguments))

    @abstractmethod
    def apply(self, edit: Buffer) -> None: ...

    def edit(self, text: str, find_mask: FindMask = None) -> None:
        """Brush and edit lines. Each edit counts, or is refused, by itself."""
        for edit in self.world.parse(text, find_mask):
            self.apply(edit)

    def undo(self) -> None:
        """Takes back one's own last edit, whatever others have done since."""
        self.apply(make_edit(self.world.spec, EditKind.UNDO))

    def redo(self) -> None:
        self.apply(make_edit(self.world.spec, EditKind.REDO))


class Host(_Sharer):
    """Guests may use the world's layers, and the masks listed, or by default all of the world's.

    If `allow` raises, the edit is refused, and the exception goes to the logger "tsbm".
    """

    def __init__(self, world: World, allowance: Optional[Allowance] = None,
                 masks: Optional[Sequence[int]] = None, allow: Optional[Allow] = None) -> None:
        listed = n.integers(() if masks is None else (0, *masks))
        self._share(lib.tsbm_host_make, world, allowance, *listed, _hook(allow), None)

    def connect(self, player: int, allowance: Optional[Allowance] = None) -> None:
        """For each new connection. A player keeps their number when they come back."""
        lib.tsbm_host_connect(self, player, allowance)

    def disconnect(self, player: int, forget: bool = False) -> None:
        lib.tsbm_host_disconnect(self, player, forget)

    def receive(self, player: int, data: Buffer) -> None:
        """A refused edit is no error. After an Error, send the output and close the connection."""
        lib.tsbm_host_receive(self, player, *n.span(data))

    def take_output(self, player: int) -> bytes:
        """What to send now. Call it for every player every frame."""
        return n.data(lib.tsbm_host_take_output, self, player)

    def apply(self, edit: Buffer) -> None:
        """An edit of the game's own."""
        lib.tsbm_host_apply(self, *n.span(edit))


class Guest(_Sharer):
    """Read its `world` and draw on it as on any other. End strokes and edit through the guest.

    Given masks, or nothing, it starts with an empty world, of up to 4 GiB. A given world is sent
    what it lacks.
    """

    def __init__(self, start: Union[World, Masks, None] = None) -> None:
        world = start if isinstance(start, World) else World(
            Spec(1, Region(0, 0, 1, 1)), start, WorldOptions(budget_bytes=2 ** 32 - 1))
        self._share(lib.tsbm_guest_make, world)

    @property
    def state(self) -> GuestState:
        return n.record(GuestState, lib.tsbm_guest_info, self)

    def connect(self) -> None:
        """For each new connection. Edits that were not answered are sent again, and count once."""
        lib.tsbm_guest_connect(self)

    def receive(self, data: Buffer) -> None:
        """After an Error, close the connection."""
        lib.tsbm_guest_receive(self, *n.span(data))

    def take_output(self) -> bytes:
        return n.data(lib.tsbm_guest_take_output, self)

    def end_stroke(self) -> None:
        """The stroke shows until the host answers."""
        lib.tsbm_guest_end_stroke(self)

    def apply(self, edit: Buffer) -> None:
        lib.tsbm_guest_apply(self, *n.span(edit))

    def take_refusals(self) -> list[Error]:
        """Why edits did not count, since the last call."""
        refusals: list[Error] = []
        while True:
            try:
                lib.tsbm_guest_take_refusal(self)
                return refusals
            except Error as error:
                if error.status < 0:
                    raise
                refusals.append(error)
