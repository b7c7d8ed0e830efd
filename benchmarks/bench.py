"""What the benchmarks of Memhold alone share: a throw-away server, raw requests, and tables."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any
from urllib.parse import urlencode

import click
import psutil

from benchmarks.corpus import TEXTS
from benchmarks.load import Exchange, Job, drive, request
from conformance.client import Api, Client, new_key, payload
from conformance.servers import Cluster, Server, throwaway_cluster


@contextmanager
def installation(*options: str) -> Iterator[tuple[Cluster, Client]]:
    """Yield a new server's cluster and its master key. It has no embedder unless the options name one."""
    with throwaway_cluster(*options) as cluster, Api(cluster.server.url) as api:
        token = cluster.database.issue("bootstrap-master", "operator")["secret"]
        yield cluster, api.client(token, api.client(token).get_global_identity())


def raw(client: Client, name: str, /, **fields: Any) -> bytes:
    method, path, query, body = client.prepare(name, **fields)
    return request(f"{path}?{urlencode(query)}" if query else path, body, client.token, method.upper())


def sending(make: Callable[[int], bytes]) -> Job:
    """A job of one request, which must succeed."""

    def job(number: int) -> Exchange:
        yield make(number)

    return job


def creation(record: dict[str, Any]) -> dict[str, Any]:
    return {"idempotency_key": new_key(), "operation": {"type": "create", "record": record}}


def fill(writers: list[Client], each: int, record: Callable[[int], dict[str, Any]] | None = None) -> None:
    """Give each writer's workspace this many records, by default of 300 bytes."""
    record, numbers = record or (lambda number: payload(TEXTS[number % len(TEXTS)])), count()
    batches = [(writer, min(500, each - start)) for start in range(0, each, 500) for writer in writers]

    def batch(number: int) -> bytes:
        writer, size = batches[number]
        return raw(writer, "execute_memory_batch", commands=[creation(record(next(numbers))) for _ in range(size)])

    drive(writers[0].api.url, sending(batch), connections=4, operations=len(batches))


def resident_mib(server: Server) -> float:
    return float(psutil.Process(server.process.pid).memory_info().rss) / 2**20


def heading(*names: str) -> None:
    click.echo()
    row(names)
    row(["---"] * len(names))


def row(cells: Iterable[object]) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")
