"""Runs plain functions that use SQLAlchemy on the event loop, suspending them at each statement.

`AsyncConnection.run_sync` does the same in a new greenlet each time. A greenlet maps and unmaps memory for its
frames, which is a fifth of what a short statement costs, so this keeps one.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from greenlet import greenlet

R = TypeVar("R")
_DONE = object()


class _Greenlet(greenlet):
    __sqlalchemy_greenlet_provider__ = True  # SQLAlchemy then switches out of it with whatever it awaits.


def _run_each(tray: list[Any]) -> None:
    """Work and results pass through the tray. A greenlet would keep the arguments of a switch, content and all."""
    loop = cast(greenlet, greenlet.getcurrent().parent)
    while True:
        tray.append(tray.pop()())
        loop.switch(_DONE)


class Runner:
    """Runs one function at a time."""

    def __init__(self) -> None:
        self._tray: list[Any] = []
        self._greenlet = _Greenlet(_run_each)

    async def __call__(self, work: Callable[[], R]) -> R:
        if self._greenlet.dead:  # The last function raised.
            self._greenlet = _Greenlet(_run_each)
        self._tray.append(work)
        awaited = self._greenlet.switch(self._tray)
        while awaited is not _DONE:
            try:
                value = await awaited
            except BaseException as error:
                awaited = self._greenlet.throw(type(error), error, error.__traceback__)
            else:
                awaited = self._greenlet.switch(value)
        return cast(R, self._tray.pop())
