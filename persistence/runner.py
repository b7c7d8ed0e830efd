"""Runs plain functions that use SQLAlchemy on the event loop, suspending them at each statement.

SQLAlchemy's asyncio extension does the same with a new greenlet for each function, and with a layer of adapters
that switches out of it several times a statement.
"""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

from greenlet import getcurrent, greenlet

R = TypeVar("R")
_DONE = object()


def wait_for(awaitable: Awaitable[R]) -> R:
    """`await`, for a plain function that a runner is running."""
    result: R = cast(greenlet, getcurrent().parent).switch(awaitable)
    return result


def _run_each(tray: list[Any]) -> None:
    """Work and results pass through the tray. A greenlet would keep the arguments of a switch, content and all."""
    loop = cast(greenlet, getcurrent().parent)
    while True:
        tray.append(tray.pop()())
        loop.switch(_DONE)


class Runner:
    """Runs one function at a time."""

    def __init__(self) -> None:
        self._tray: list[Any] = []
        self._greenlet = greenlet(_run_each)

    async def __call__(self, work: Callable[[], R]) -> R:
        if self._greenlet.dead:  # The last function raised.
            self._greenlet = greenlet(_run_each)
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
