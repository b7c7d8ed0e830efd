"""The client and the MCP tools beside the raw HTTP calls that each makes, one call at a time."""

import asyncio
import socket
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import click
import orjson
from mcp import Client, StdioServerParameters
from memhold_client import AsyncMemhold, Memhold, Memory
from memhold_client.types import Receipt

from conformance.client import Api, new_key, payload
from conformance.companies import Company
from conformance.servers import throwaway_cluster

_SIZES = {"100 B": 100, "50 kB": 50_000}
_COLUMNS = ["Raw HTTP", "Memhold", "AsyncMemhold", "MCP tool"]
_STORED = 100
_QUERY = "late parcel"


class Job(NamedTuple):
    """One job, said in each way."""

    requests: list[bytes]
    method: Callable[[Any], Any]
    tool: tuple[str, dict[str, Any]] | None


def _jobs(memory: Memory, token: str, text: str, receipt: Receipt) -> dict[str, Job]:
    """The reads come first, so that they all see the same records."""
    scope, record_id = memory.scope, receipt["record_id"]
    headers = f"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n"

    def post(path: str, **fields: Any) -> bytes:
        body = orjson.dumps({"contract_version": 1, **fields})
        return f"POST /api/v1/memory/{path} {headers}Content-Length: {len(body)}\r\n\r\n".encode() + body

    def command(**operation: Any) -> bytes:
        return post("commands", scope=scope, idempotency_key=new_key(), operation=operation)

    address = urlencode({"contract_version": 1} | {name: value for name, value in scope.items() if value})
    read = f"GET /api/v1/memory/records/{record_id}?{address} {headers}\r\n".encode()
    expecting, seen = {"record_id": record_id, "expected_revision": 1}, {"id": record_id, "revision": 1}
    return {
        "Read one": Job([read], lambda memory: memory.get(record_id), None),
        "Recall ten": Job(
            [post("recall", scopes=[scope], query={"text": _QUERY})],
            lambda memory: memory.recall(_QUERY),
            ("recall", {"query": _QUERY}),
        ),
        "List twenty": Job(
            [post("query/ordered", scope=scope, query={"limit": 20})],
            lambda memory: memory.call("queryMemoryOrdered", {"query": {"limit": 20}}),
            ("list", {"limit": 20}),
        ),
        "Remember": Job(
            [command(type="create", record=payload(text))],
            lambda memory: memory.remember(text),
            ("remember", {"text": text}),
        ),
        "Read and update": Job(
            [read, command(type="update", record=payload(text), **expecting)],
            lambda memory: memory.update(receipt, text),
            ("update", {"text": text, **seen}),
        ),
        "Forget": Job([command(type="delete", **expecting)], lambda memory: memory.forget(receipt), ("forget", seen)),
    }


@click.command(help=__doc__)
@click.option("--calls", type=click.IntRange(min=1), default=50, show_default=True, help="The length of one turn.")
@click.option("--rounds", type=click.IntRange(min=1), default=3, show_default=True, help="Turns, after one to warm up.")
def main(calls: int, rounds: int) -> None:
    with throwaway_cluster() as cluster, Api(cluster.server.url) as api:
        company = Company(api.client(cluster.database.issue("bootstrap-master", "operator")["secret"]))
        click.echo(f"Median ms a call. Reads see {_STORED} memories, and recall ranks by text alone.")
        click.echo("Raw HTTP is ready bytes on an open socket, with no JSON written or read.\n")
        click.echo(f"| Job | Each memory | {' | '.join(_COLUMNS)} |\n{'| --- ' * (len(_COLUMNS) + 2)}|")
        for size in _SIZES:
            asyncio.run(_report(api.url, company.writer.token, size, calls, rounds))
        click.echo()
        for name in _COLUMNS[1:3]:
            click.echo(f"- Importing and making `{name}`: {_start_millis(name, api.url, rounds):.0f} ms")


async def _report(url: str, token: str, size: str, calls: int, rounds: int) -> None:
    text = ("The parcel for Lisbon is late again. " * _SIZES[size])[: _SIZES[size]]
    tools = StdioServerParameters(
        command=str(Path(sys.executable).with_name("memhold-mcp")),
        args=["--project", "bench", "--agent", size],
        env={"MEMHOLD_URL": url, "MEMHOLD_TOKEN": token},
    )
    async with AsyncExitStack() as stack:
        exchange = stack.enter_context(_raw_connection(url))
        blocking = stack.enter_context(Memhold(url, token)).scope("bench", size)
        awaiting = (await stack.enter_async_context(AsyncMemhold(url, token))).scope("bench", size)
        host = await stack.enter_async_context(Client(tools))
        stored, jobs_on = blocking.remember_many([text] * _STORED)[0], partial(_jobs, blocking, token, text)

        async def raw(job: Job) -> None:
            for request in job.requests:
                exchange(request)

        async def method(job: Job) -> None:
            job.method(blocking)

        async def tool(job: Job) -> None:
            assert job.tool is not None
            if (result := await host.call_tool(*job.tool)).is_error:
                raise RuntimeError(result.content)

        async def turn(name: str, way: Callable[[Job], Awaitable[object]]) -> list[float]:
            uses_up_a_record = name in ("Read and update", "Forget")
            receipts = blocking.remember_many([text] * calls) if uses_up_a_record else [stored] * calls
            latencies = []
            for job in [jobs_on(receipt)[name] for receipt in receipts]:
                began = time.perf_counter()
                await way(job)
                latencies.append(time.perf_counter() - began)
            return latencies

        for name, job in jobs_on(stored).items():
            ways = [raw, method, lambda job: job.method(awaiting), *([tool] if job.tool else [])]
            _, *turns = [[await turn(name, way) for way in ways] for _ in range(rounds + 1)]
            cells = [f"{median(chain(*column)) * 1000:.2f}" for column in zip(*turns, strict=True)]
            click.echo(f"| {name} | {size} | {' | '.join(cells if job.tool else [*cells, 'no tool'])} |")


@contextmanager
def _raw_connection(url: str) -> Iterator[Callable[[bytes], None]]:
    """Yield a function that sends a request and takes its whole reply."""
    address = urlsplit(url)
    with socket.create_connection((address.hostname, address.port or 80)) as sock, sock.makefile("rb") as replies:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def exchange(request: bytes) -> None:
            sock.sendall(request)
            status = replies.readline()
            headers = dict(line.split(b":", 1) for line in iter(replies.readline, b"\r\n"))
            body = replies.read(int(headers[b"content-length"]))
            if b" 200 " not in status:
                raise RuntimeError(body)

        yield exchange


def _start_millis(name: str, url: str, rounds: int) -> float:
    program = (
        f"import time; t = time.time(); from memhold_client import {name}; {name}({url!r}, ''); print(time.time() - t)"
    )
    return median(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(rounds)) * 1000


if __name__ == "__main__":
    main()
