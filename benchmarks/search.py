"""Search through HTTP on one connection: cold, warm, and with a write between every two searches."""

import time
from collections.abc import Callable
from typing import Any

import click
import numpy as np

from benchmarks import bench
from benchmarks.load import Exchange, drive, fetch
from conformance import searching
from conformance.client import Client, payload
from conformance.companies import Company
from conformance.servers import Cluster, wait_until
from domain.embeddings import RECALL, Binding
from domain.records import Record
from domain.vectors import pack

_MODEL = "Xenova/all-MiniLM-L6-v2"
_SEARCHES = 200
_random = np.random.default_rng(11)
_WORDS = np.array(["".join(_random.choice(list("etaoinshrdlucm"), _random.integers(3, 9))) for _ in range(50_000)])
_ZIPF = np.cumsum(1 / np.arange(1, len(_WORDS) + 1))


def _text(words: int) -> str:
    """Words whose frequencies fall off as a language's do. None of the common ones is a stop word."""
    return " ".join(_WORDS[_ZIPF.searchsorted(_random.uniform(0, _ZIPF[-1], words))])


def _turn(number: int) -> dict[str, Any]:
    return payload(
        f"{'Ann' if number % 2 else 'Bo'}: {_text(45)}", episode_type="Conversation", event_time_millis=number
    )


def _vector(dimensions: int) -> Any:
    return _random.normal(size=dimensions).astype(np.float32)


@click.command(help=__doc__)
@click.option("--recalled", default=100_000, show_default=True, help="Records in the workspace that recall ranks.")
def main(recalled: int) -> None:
    with bench.installation() as (cluster, master):
        bench.heading("Search", "Records", "Cold, s", "Memory, MiB", "Warm p50 / p99, ms", "After a write, ms")
        for records, dimensions in [(10_000, 384), (5183, 1536)]:
            _exact_searches(cluster, Company(master).writer, records, dimensions)
        company = Company(master)
        bench.fill([company.writer], recalled, _turn)
        _preload_vectors(cluster)

        def recall() -> tuple[str, dict[str, Any]]:
            return "recall_memory", {"query": {"text": f"Ann {_text(7)}"}}

        _measure(cluster, company.writer, ["Recall, default model", f"{recalled:,}"], recall, "--embedder=local")


def _exact_searches(cluster: Cluster, writer: Client, records: int, dimensions: int) -> None:
    bench.fill([writer], records, _turn)
    stored = writer.records()

    def attach(number: int) -> bytes:
        return bench.raw(writer, "attach_memory_embedding", **searching.attachment(stored[number], _vector(dimensions)))

    drive(writer.api.url, bench.sending(attach), connections=16, operations=records)
    whole = {"scan_bytes_limit": 2**28}
    for name, ask in {
        "Lexical": lambda: searching.request(_text(8), **whole),
        "Semantic": lambda: searching.request(vector=_vector(dimensions)),
        "Hybrid": lambda: searching.request(_text(8), _vector(dimensions), **whole),
    }.items():
        _measure(cluster, writer, [name, f"{records:,} of {dimensions:,} dimensions"], ask)


def _preload_vectors(cluster: Cluster) -> None:
    """Store random vectors as the model's, which would take minutes to make real ones."""
    with cluster.database.connect() as reader, cluster.database.connect() as sql:
        with sql.cursor().copy("COPY embeddings FROM STDIN") as copy:
            rows = reader.cursor().stream(
                "SELECT company_id, workspace_id, body, checksum, record_id::text FROM records"
            )
            for *place, body, checksum, record_id in rows:
                made = Binding.for_recall(
                    Record(body, checksum, record_id, 0, False), _MODEL, pack(_vector(384), RECALL)
                )
                copy.write_row([*place, *made.key, made.body, made.checksum])
        done = "SELECT company_id, workspace_id, %s, memory_sequence, '', 0 FROM workspace_heads"
        sql.execute(f"INSERT INTO embedding_progress {done}", [_MODEL])


def _measure(cluster: Cluster, writer: Client, labels: list[str], ask: Callable[[], Any], *options: str) -> None:
    """On a new server, so that its growth is this one index."""

    def question(client: Client = writer) -> bytes:
        name, fields = ask()
        return bench.raw(client, name, **fields)

    def checked(raw_request: bytes) -> Exchange:
        body = yield raw_request
        if body.count(b'"score"') < 10 or b'"model":null' in body:
            raise click.ClickException(f"A wrong answer: {body[-300:]!r}")

    with cluster.database.serve(f"--max-scan-bytes={2**28}", *options) as server:
        url, small = server.url, writer.at(agent_id="small")
        small.create()
        wait_until(lambda: fetch(url, question(small)).get("embedding", {"model": True})["model"])
        before, started = bench.resident_mib(server), time.perf_counter()
        fetch(url, question())
        cold, memory = time.perf_counter() - started, bench.resident_mib(server) - before

        questions = [question() for _ in range(_SEARCHES)]
        warm = drive(url, lambda number: checked(questions[number]), operations=_SEARCHES)
        after_writes: list[float] = []

        def write_then_search(number: int) -> Exchange:
            yield bench.raw(writer, "execute_memory_command", **bench.creation(_turn(number)))
            began = time.perf_counter()
            yield from checked(questions[number])
            after_writes.append(1000 * (time.perf_counter() - began))

        drive(url, write_then_search, operations=_SEARCHES)
    figures = f"{warm.millis(50):.1f} / {warm.millis(99):.1f}", f"{np.median(after_writes):.1f}"
    bench.row([*labels, f"{cold:.1f}", f"{memory:.0f}", *figures])


if __name__ == "__main__":
    main()
