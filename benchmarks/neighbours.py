"""How much other work holds up a read by ID."""

import asyncio
from collections.abc import Callable

import click
import uvloop

from benchmarks import bench
from benchmarks.load import Job, Timing, drive_async
from conformance.client import Client, new_key, payload
from conformance.companies import Company
from conformance.searching import request

_SECONDS = 5


@click.command(help=__doc__)
def main() -> None:
    with bench.installation() as (_, master):
        company = Company(master)
        writer, many, large = (company.writer.at(agent_id=name) for name in ("reader", "many", "large"))
        read = bench.raw(writer, "read_memory", id=writer.create()["record_id"])
        bench.fill([many], 10_000)
        for _ in range(3):
            large.create_many([payload("Large. " * 8500)] * 50)

        def inventory(client: Client) -> Callable[[int], bytes]:
            query = {"text_contains": "absent", "scan_limit": 10_000}
            sent = bench.raw(
                company.admin, "query_company_memory", workspace_id=company.workspace_id(client), filter=query
            )
            return lambda number: sent

        def login(number: int) -> bytes:
            fields = {"tenant_id": company.id, "username": new_key(), "password": new_key()}
            source = f"X-Forwarded-For: 198.18.{number // 256 % 256}.{number % 256}\r\nHost:".encode()
            return bench.raw(master.api.client(), "login", **fields).replace(b"Host:", source, 1)

        def cold_search(number: int) -> bytes:
            name, fields = request("word", [1.0] * (number + 1))
            return bench.raw(many, name, **fields)

        bench.heading("Meanwhile", "Its rate a second", "Read p50, ms", "p99", "Slowest")
        for name, make, connections in [
            ("Nothing", login, 0),
            ("Inventory queries that examine 10,000 records", inventory(many), 1),
            ("Inventory queries that examine 8 MiB", inventory(large), 1),
            ("Indexes of 10,000 records being built", cold_search, 1),
            ("Wrong logins from many addresses, 32 at once", login, 32),
        ]:
            other, reads = uvloop.run(_together(master.api.url, bench.sending(make), connections, read))
            bench.row([name, f"{other.rate:.1f}", *(f"{reads.millis(percentile):.2f}" for percentile in (50, 99, 100))])


async def _together(url: str, job: Job, connections: int, read: bytes) -> tuple[Timing, Timing]:
    return await asyncio.gather(
        drive_async(url, job, connections=connections, seconds=_SECONDS, allowed=(401, 429, 503) * (connections > 1)),
        drive_async(url, bench.sending(lambda number: read), seconds=_SECONDS),
    )


if __name__ == "__main__":
    main()
