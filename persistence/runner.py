"""Runs plain functions that use SQLAlchemy on the event loop, suspending them at each statement.

`AsyncConnection.run_sync` does the same in a new greenlet each time. A greenlet maps and unmaps memory for its
frames, which is a fifth of what a short statement costs, so this keeps one.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from greenlet import greenlet

R = TypeVar("R")


class _Result:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


class _Greenlet(greenlet):
    __sqlalchemy_greenlet_provider__ = True  # SQLAlchemy then switches out of it with whatever it awaits.


def _run_each(work: Callable[[], Any] | None) -> None:
    while True:
        handed = [_Result(cast(Callable[[], Any], work)())]
        work = None  # An idle greenlet must not keep the last request's input or result alive.
        work = cast(greenlet, greenlet.getcurrent().parent).switch(handed.pop())


class Runner:
    """Runs one function at a time."""

    def __init__(self) -> None:
        self._greenlet = _Greenlet(_run_each)

    async def __call__(self, work: Callable[[], R]) -> R:
        if self._greenlet.dead:  # The last function raised.
            self._greenlet = _Greenlet(_run_each)
        awaited = self._greenlet.switch(work)
        while not isinstance(awaited, _Result):
            try:
                value = await awaited
            except BaseException as error:
                awaited = self._greenlet.throw(type(error), error, error.__traceback__)
            else:
                awaited = self._greenlet.switch(value)
        return cast(R, awaited.value)
