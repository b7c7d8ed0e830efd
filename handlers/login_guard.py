"""Keeps logins from being used to guess passwords or to slow the server down."""

import asyncio
import os
import sys
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from domain.errors import LoginBusy, LoginRateLimited
from handlers.admission import Pool

R = TypeVar("R")

_WINDOW_SECONDS = 60
_ATTEMPTS_FOR_A_USERNAME = 8
_ATTEMPTS_FROM_AN_ADDRESS = 120
_HASHING_SLOTS = 2
_HASHING_WAIT_SECONDS = 2


@dataclass
class _Window:
    ends: float
    attempts: int = 0


class LoginGuard:
    def __init__(self) -> None:
        self._windows: OrderedDict[Hashable, _Window] = OrderedDict()
        self._slots = Pool(_HASHING_SLOTS, _HASHING_WAIT_SECONDS, LoginBusy)
        self._threads = ThreadPoolExecutor(_HASHING_SLOTS, "passwords", initializer=yield_the_cpu)

    def count_attempt(self, address: str, company_id: str, username: str) -> None:
        now = time.monotonic()
        while self._windows and next(iter(self._windows.values())).ends <= now:
            self._windows.popitem(last=False)
        limits = {address: _ATTEMPTS_FROM_AN_ADDRESS, (company_id, username): _ATTEMPTS_FOR_A_USERNAME}
        if any(key in self._windows and self._windows[key].attempts >= most for key, most in limits.items()):
            raise LoginRateLimited
        for key in limits:
            self._windows.setdefault(key, _Window(now + _WINDOW_SECONDS)).attempts += 1

    async def hash(self, address: str, work: Callable[..., R], *args: Any) -> R:
        await self._slots.take(address)
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *args)
        finally:
            self._slots.release()


def yield_the_cpu() -> None:
    """Lower the calling thread's priority. Other systems would lower the whole process's."""
    if sys.platform == "linux":
        os.nice(10)
