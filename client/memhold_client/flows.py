"""Lets one piece of logic serve both blocking and async code.

A flow is a generator that writes `yield` where async code would write `await`. What it yields is the result of a
call that may be either kind. The blocking runner hands that straight back; the async one awaits it first.
"""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Generator, Iterator
from functools import wraps
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Protocol, TypeVar, cast, overload

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Flow = Generator[Any, Any, T]


class Page(NamedTuple):
    """Items, and the flow that fetches the next page if there is one."""

    items: list[Any]
    rest: Flow[Page] | None


class Blocking:
    sleep = staticmethod(time.sleep)

    def run(self, flow: Flow[T]) -> T:
        result = None
        while True:
            try:
                result = flow.send(result)
            except StopIteration as end:
                return cast(T, end.value)
            if isinstance(result, Coroutine):  # Going on would count work as done that never ran.
                result.close()
                raise TypeError("An async destination needs AsyncMemhold.")

    def iterate(self, flow: Flow[Page] | None) -> Iterator[Any]:
        while flow is not None:
            items, flow = self.run(flow)
            yield from items


class Awaiting:
    @staticmethod
    async def sleep(seconds: float) -> None:
        import asyncio  # Blocking programs are spared the import.

        await asyncio.sleep(seconds)

    async def run(self, flow: Flow[T]) -> T:
        try:
            step = next(flow)
            while True:
                try:
                    result = await step if isinstance(step, Awaitable) else step
                except Exception as error:
                    step = flow.throw(error)
                else:
                    step = flow.send(result)
        except StopIteration as end:
            return cast(T, end.value)

    async def iterate(self, flow: Flow[Page] | None) -> AsyncIterator[Any]:
        while flow is not None:
            items, flow = await self.run(flow)
            for item in items:
                yield item


Runner = TypeVar("Runner", bound=Blocking | Awaiting)


class Runs(Generic[Runner]):
    """The base of classes whose methods are flows. The type parameter decides what those methods return."""

    _runner: Runner


class _Method(Protocol[P, T_co]):
    @overload
    def __get__(self, instance: Runs[Blocking], owner: Any, /) -> Callable[P, T_co]: ...
    @overload
    def __get__(self, instance: Runs[Awaiting], owner: Any, /) -> Callable[P, Coroutine[Any, Any, T_co]]: ...


class _Listing(Protocol[P, T_co]):
    @overload
    def __get__(self, instance: Runs[Blocking], owner: Any, /) -> Callable[P, Iterator[T_co]]: ...
    @overload
    def __get__(self, instance: Runs[Awaiting], owner: Any, /) -> Callable[P, AsyncIterator[T_co]]: ...


class Pages(Generic[T_co]):
    """The flow of a listing's first page, marked with the type of its items."""

    def __init__(self, first: Flow[Page]) -> None:
        self.first = first


def method(function: Callable[Concatenate[Any, P], Flow[T]]) -> _Method[P, T]:
    """Make a flow a method that returns its result, or in async code a coroutine."""

    @wraps(function)
    def run(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return self._runner.run(function(self, *args, **kwargs))

    return cast("_Method[P, T]", run)


def listing(function: Callable[Concatenate[Any, P], Pages[T]]) -> _Listing[P, T]:
    """Make a method return an iterator over every page's items, or in async code an async iterator."""

    @wraps(function)
    def iterate(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return self._runner.iterate(function(self, *args, **kwargs).first)

    return cast("_Listing[P, T]", iterate)
