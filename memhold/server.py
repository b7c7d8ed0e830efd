"""One serving process: the application under uvicorn."""

import gc
import socket
from collections.abc import Callable

import uvicorn

from memhold.app import create_app
from memhold.listener import BACKLOG
from memhold.settings import Settings

_GRACE_SECONDS = 10
# Longer than clients and proxies keep an idle connection, so that we do not close one as they reuse it.
_KEEP_ALIVE_SECONDS = 75


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_ready: Callable[[], object]) -> None:
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # What start-up built lives for good. Scanning it again at each full collection would stall
        # every request in flight for tens of milliseconds.
        gc.collect()
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)
        self._on_ready()


def run(settings: Settings, listener: socket.socket, on_ready: Callable[[], object]) -> None:
    """Serve until SIGINT or SIGTERM, then let the requests in flight finish."""
    config = uvicorn.Config(
        create_app(settings),
        loop="uvloop",
        http="httptools",
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        backlog=BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    _Server(config, on_ready).run([listener])
