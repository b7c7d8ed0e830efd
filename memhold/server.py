"""One serving process: the application under uvicorn."""

import ctypes
import gc
import resource
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import cast

import uvicorn

from memhold import logs
from memhold.app import create_app
from memhold.connection import MOST_CONNECTIONS, Connection, close_idle, drop_slow
from memhold.listener import BACKLOG
from memhold.settings import Settings

_GRACE_SECONDS = 10
_TICKS_A_SECOND = 10
_M_ARENA_MAX = -8


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, settings: Settings, on_ready: Callable[[], object]) -> None:
        super().__init__(config)
        self._settings = settings
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # What start-up built lives for good. Scanning it again at each full collection would stall
        # every request in flight for tens of milliseconds.
        gc.collect()
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)
        self._on_ready()

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_A_SECOND == 0:
            connections = cast(set[Connection], self.server_state.connections)
            close_idle(connections)
            drop_slow(connections, self._settings.client_timeout_seconds)
        return await super().on_tick(counter)


def run(settings: Settings, listener: socket.socket, on_ready: Callable[[], object]) -> None:
    """Serve until SIGINT or SIGTERM, then let the requests in flight finish."""
    logs.set_level(settings.log_level)
    _allow_open_files(2 * MOST_CONNECTIONS)
    _share_one_heap()
    config = uvicorn.Config(
        create_app(settings),
        loop="uvloop",
        http=Connection,
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        backlog=BACKLOG,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    _Server(config, settings, on_ready).run([listener])


def _share_one_heap() -> None:
    """glibc would give each thread a heap, and what an evicted index frees in one is of no use to the others."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def _allow_open_files(count: int) -> None:
    """At the usual limit of 1,024, a crowd of clients would leave no descriptor for a database connection."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        with suppress(ValueError):  # macOS has a ceiling below the hard limit that it reports.
            resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
