"""Bounds how much expensive work runs at once, and shares the waiting fairly."""

import asyncio
from collections import deque

from domain.errors import MemholdError

_MOST_WAITING = 4096
_MOST_WAITING_OF_ONE_PARTY = 512


class Pool:
    """A few slots. Parties take turns at a freed one, so a party with a long queue delays only itself."""

    def __init__(self, slots: int, wait_seconds: float, refusal: type[MemholdError]) -> None:
        self.slots = slots
        self._free = slots
        self._wait_seconds = wait_seconds
        self._refusal = refusal
        self._queues: dict[str, deque[asyncio.Future[None]]] = {}

    def waiting(self) -> int:
        return sum(map(len, self._queues.values()))

    async def take(self, party: str) -> None:
        if self._free:
            self._free -= 1
            return
        if (
            not self._wait_seconds
            or len(self._queues.get(party, ())) >= _MOST_WAITING_OF_ONE_PARTY
            or self.waiting() >= _MOST_WAITING
        ):
            raise self._refusal
        loop = asyncio.get_running_loop()
        turn = loop.create_future()
        self._queues.setdefault(party, deque()).append(turn)
        timer = loop.call_later(self._wait_seconds, self._give_up, party, turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled() and turn.exception() is None:  # It had been given the slot already.
                self.release()
            raise
        finally:
            timer.cancel()

    def release(self) -> None:
        while self._queues:
            party = next(iter(self._queues))
            queue = self._queues.pop(party)
            turn = queue.popleft()
            if queue:
                self._queues[party] = queue
            if not turn.cancelled():
                turn.set_result(None)
                return
        self._free += 1

    def _give_up(self, party: str, turn: asyncio.Future[None]) -> None:
        if turn.done():
            return
        self._queues[party].remove(turn)
        if not self._queues[party]:
            del self._queues[party]
        turn.set_exception(self._refusal())
