"""Carries what a callback raises, Ctrl-C included, to the call that ran the callback."""

import logging
import signal
import threading
from typing import Any, Callable, Optional


class _Thread(threading.local):
    call: Optional["Call"] = None  # None while the user's code runs, even inside a callback.


_thread = _Thread()


def _log(raised: BaseException) -> None:
    logging.getLogger("tsbm").error("a callback raised, but that did not fail the call that ran it",
                                    exc_info=raised)


class Call:
    """One call into the library, as a context manager.

    Python raises KeyboardInterrupt at the next line that it runs, which is usually the first line
    of a callback, outside any `try`. ctypes would drop the exception and hand the library an
    arbitrary result. So a call that has callbacks holds Ctrl-C until it can be caught.
    """

    def __init__(self, calls_back: bool) -> None:
        self.raised: list[BaseException] = []
        self._held: Optional[BaseException] = None
        self._outer = _thread.call
        holds = calls_back and threading.current_thread() is threading.main_thread()
        self._handler: Any = signal.getsignal(signal.SIGINT) if holds else None

    def __enter__(self) -> "Call":
        if callable(self._handler):
            signal.signal(signal.SIGINT, self._hold)
        _thread.call = self
        return self

    def __exit__(self, *_: object) -> None:
        if callable(self._handler):
            signal.signal(signal.SIGINT, self._handler)
        _thread.call = self._outer

    def _hold(self, number: int, frame: Any) -> None:
        try:
            self._handler(number, frame)
        except BaseException as interrupt:
            if _thread.call is not self:
                raise
            self._held = interrupt
            self.raised.append(interrupt)

    def settle(self, failed: bool) -> Optional[BaseException]:
        """The exception for the call to raise, if any. The others are logged."""
        interrupts = [each for each in self.raised if not isinstance(each, Exception)]
        cause = next(iter(interrupts or (self.raised if failed else ())), None)
        for each in self.raised:
            if each is not cause and isinstance(each, Exception):
                _log(each)
        return cause

    @staticmethod
    def guard(function: Callable[..., Any], failed: Callable[..., Any],
              stops: bool) -> Callable[..., Any]:
        """If `function` raises, the result is failed(exception, *arguments).

        `stops` says that this result fails the call, so that a Ctrl-C on hold can do so too.
        """
        def guarded(*arguments: Any) -> Any:
            call = _thread.call
            if call and call._held and stops:
                interrupt, call._held = call._held, None
                return failed(interrupt, *arguments)
            try:
                _thread.call = None
                result = function(*arguments)
                _thread.call = call
                return result
            except BaseException as raised:
                _thread.call = call
                (call.raised.append if call else _log)(raised)
                return failed(raised, *arguments)
        return guarded
