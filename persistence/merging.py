"""Lets requests that are waiting at the same moment share one trip to the database."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_GROUP_WEIGHT = 256
_FEW = 8


class Merger(Generic[T, R]):
    """Runs one group at a time in each line. There is no timer: a group is whoever arrived during the last one.

    Nobody joins a group that has started, so every answer is newer than its question.
    """

    def __init__(self, run: Callable[[list[T]], Awaitable[Sequence[R | Exception]]]) -> None:
        self._run = run
        self._lines: dict[Hashable, deque[tuple[T, int, asyncio.Future[R]]]] = {}
        self._newest: dict[Hashable, asyncio.Future[R]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def submit(self, item: T, *, line: Hashable = None, weight: int = 1) -> asyncio.Future[R]:
        loop = asyncio.get_running_loop()
        if line not in self._lines:
            self._lines[line] = deque()
            task = loop.create_task(self._serve(line))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        answer = self._newest[line] = loop.create_future()
        self._lines[line].append((item, weight, answer))
        return answer

    def newest(self, line: Hashable) -> asyncio.Future[R] | None:
        """The answer that the line will give last, if anyone is waiting in it."""
        return self._newest.get(line)

    async def _serve(self, line: Hashable) -> None:
        waiting, last = self._lines[line], 0
        try:
            while waiting:
                # Clients ask again once answered. Kept in two halves, one is here while the other is in the database.
                half = max(_FEW, (last + len(waiting) + 1) // 2)
                items: list[T] = []
                answers, total = [], 0
                while waiting and total < _GROUP_WEIGHT and len(items) < half:
                    item, weight, answer = waiting.popleft()
                    items.append(item)
                    answers.append(answer)
                    total += weight
                await self._answer(items, answers)
                last = len(items)
                if waiting:
                    # In one turn of the loop their replies are made, and in the next they are sent.
                    await asyncio.sleep(0)
                    await asyncio.sleep(0)
        finally:
            del self._lines[line], self._newest[line]

    async def _answer(self, items: list[T], answers: list[asyncio.Future[R]]) -> None:
        try:
            outcomes = await self._run(items)
        except Exception as error:
            outcomes = [error] * len(items)
        for answer, outcome in zip(answers, outcomes, strict=True):
            if answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                answer.set_exception(outcome)
            else:
                answer.set_result(outcome)
