"""Prometheus metrics. Each serving process counts in files of its own, and the first process adds them up.

prometheus_client chooses where it counts when it is imported, so it is imported only once the folder is known.
"""

import asyncio
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from click import ClickException

from memhold.listener import url_of

_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_SAMPLE_SECONDS = 0.1
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


@contextmanager
def exposed(host: str, port: int) -> Iterator[str]:
    """Serve the sums of this process and its workers, and yield their URL."""
    with tempfile.TemporaryDirectory(prefix="memhold-metrics-") as folder:
        os.environ[_FOLDER] = folder
        from prometheus_client import CollectorRegistry, multiprocess, start_http_server

        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        try:
            server, _ = start_http_server(port, host, registry)
        except OSError as error:
            raise ClickException(f"Cannot serve metrics on {host!r}, port {port}: {error}") from error
        with server:
            try:
                yield f"{url_of(server.socket)}/metrics"
            finally:
                server.shutdown()


def forget(pid: int) -> None:
    """Drop a dead worker's gauges. Its counts stay, so that no total goes down."""
    from prometheus_client import multiprocess

    multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]


class Metrics:
    """One process's instruments."""

    def __init__(self, slots_waiting: Callable[[], int]) -> None:
        from prometheus_client import Counter, Gauge, Histogram

        requests = Counter("memhold_requests", "Requests answered.", ["operation", "status"], registry=None)
        seconds = Histogram(
            "memhold_request_duration_seconds", "Time to answer.", ["operation"], buckets=_BUCKETS, registry=None
        )
        self._in_flight = Gauge(
            "memhold_requests_in_flight", "Requests not yet answered.", multiprocess_mode="livesum", registry=None
        )
        self._waiting = Gauge(
            "memhold_slots_waiting", "Reads waiting for a retrieval slot.", multiprocess_mode="livesum", registry=None
        )
        self._slots_waiting = slots_waiting
        # Finding a labelled series costs more than counting in it.
        self._requests_of, self._seconds_of = cache(requests.labels), cache(seconds.labels)
        self.in_flight = 0

    def count(self, operation: str, status: int, seconds: float) -> None:
        self._requests_of(operation, status).inc()
        self._seconds_of(operation).observe(seconds)

    def keep_sampling(self) -> None:
        self._in_flight.set(self.in_flight)
        self._waiting.set(self._slots_waiting())
        asyncio.get_running_loop().call_later(_SAMPLE_SECONDS, self.keep_sampling)
