"""Several serving processes on one socket. Run as a module, this file is one of them.

uvicorn's own supervisor leaves its workers serving when it is killed. Here each worker has a channel to the
parent: the settings arrive on it, the worker reports on it that it is ready, and either side's death closes it.
"""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait

from click import ClickException

from memhold import metrics, process
from memhold.settings import Settings

logger = logging.getLogger(__name__)

_STOP_SECONDS = 20
_RETRY_SECONDS = 1


class _Worker:
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self.ready = False
        self.channel, theirs = Pipe()
        with theirs:
            descriptors = [theirs.fileno(), listener.fileno()]
            # -P keeps the working folder off the import path. In a session of its own, a worker hears of
            # Ctrl-C only from us.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *map(str, descriptors)],
                stdin=subprocess.DEVNULL,
                pass_fds=descriptors,
                start_new_session=True,
            )
            self.channel.send(settings)  # Not as arguments, where any user could read the database password.

    def join(self) -> None:
        try:
            self.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.channel.close()


def supervise(settings: Settings, listener: socket.socket, count: int, on_ready: Callable[[], object]) -> None:
    """Keep `count` workers serving until we are interrupted."""
    workers: list[_Worker] = []
    announced = False
    try:
        while True:
            while len(workers) < count:
                workers.append(_Worker(settings, listener))
            speaking = wait([worker.channel for worker in workers])
            for worker in [worker for worker in workers if worker.channel in speaking]:
                try:
                    worker.ready = worker.channel.recv()
                except (EOFError, ConnectionError):
                    worker.join()
                    workers.remove(worker)
                    if settings.metrics:
                        metrics.forget(worker.process.pid)
                    status = worker.process.returncode
                    if not announced:
                        raise ClickException(f"A worker exited with status {status} at start-up.") from None
                    logger.warning("A worker exited with status %d; starting another.", status)
                    if not worker.ready:
                        time.sleep(_RETRY_SECONDS)
            if not announced and all(worker.ready for worker in workers):
                announced = True
                on_ready()
    finally:
        listener.close()  # Or new clients would queue on our copy, where nobody will accept them.
        for worker in workers:
            worker.process.terminate()
        for worker in workers:
            worker.join()


def _work(channel: Connection, listener: socket.socket) -> None:
    def exit_with_parent() -> None:
        wait([channel])
        os._exit(1)  # At once, so that the next server finds the port free.

    process.prepare()
    settings = channel.recv()
    threading.Thread(target=exit_with_parent, daemon=True).start()
    from memhold import server

    server.run(settings, listener, on_ready=lambda: channel.send(True))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _work(Connection(int(sys.argv[1])), socket.socket(fileno=int(sys.argv[2])))
