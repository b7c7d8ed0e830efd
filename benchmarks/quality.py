"""How well recall and `bm25_v1` find the labelled answers of public sets, through HTTP."""

import time
from collections import defaultdict
from math import log2
from pathlib import Path
from statistics import mean

import click

from benchmarks import bench, datasets
from benchmarks.datasets import Collection
from conformance.client import Api, Client, payload
from conformance.companies import Company
from conformance.searching import recall, search
from conformance.servers import wait_until

_RANKERS = ["`bm25_v1`", "Recall, no model", "Recall, default model"]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    sets = {
        "LoCoMo": datasets.locomo(folder),
        "SciFact": datasets.scifact(folder),
        **{f"XQuAD, {language}": datasets.xquad(folder, language) for language in ("en", "de", "zh")},
    }
    with (
        bench.installation("--embedder=local") as (cluster, master),
        cluster.database.serve("--embedder=none") as plain,
        Api(plain.url) as no_model,
    ):
        click.echo("Each cell is recall@10 / nDCG@10.")
        bench.heading("Set", "Questions", *_RANKERS)
        for name, collections in sets.items():
            marks = defaultdict(list)
            for collection in collections:
                writer = Company(master).writer
                names = _load(writer, collection)
                for question, answers in collection.questions:
                    replies = (
                        _by_bm25(writer, question),
                        recall(writer.on(no_model), question),
                        _embedded(writer, question),
                    )
                    for ranker, reply in zip(_RANKERS, replies, strict=True):
                        marks[ranker].append(
                            _marks([names[hit["record"]["record_id"]] for hit in reply["hits"]], answers)
                        )
            cells = (" / ".join(f"{mean(each):.4f}" for each in zip(*marks[r], strict=True)) for r in _RANKERS)
            bench.row([name, f"{len(marks[_RANKERS[0]]):,}", *cells])


def _load(writer: Client, collection: Collection) -> dict[str, str]:
    """Store the memories in order, check that they page back byte for byte, and return their names by record ID."""
    stored = {}
    for start in range(0, len(collection.memories), 500):
        batch = collection.memories[start : start + 500]
        records = [payload(m.text, episode_type=m.episode_type, event_time_millis=m.event_time_millis) for m in batch]
        stored |= {receipt["record_id"]: m for receipt, m in zip(writer.create_many(records), batch, strict=True)}
    read = {record["record_id"]: record["payload"]["content"]["primary"] for record in writer.records()}
    if read != {record_id: memory.text for record_id, memory in stored.items()}:
        raise click.ClickException("The memories did not come back as they were stored.")
    return {record_id: memory.name for record_id, memory in stored.items()}


def _by_bm25(writer: Client, question: str) -> dict:
    page = search(writer, question, scan_bytes_limit=2**26)
    if not page["exhaustive"]:
        raise click.ClickException("The scan was cut short.")
    return page


def _embedded(writer: Client, question: str) -> dict:
    def attempt() -> dict | None:
        reply = recall(writer, question)
        return reply if reply["embedding"]["model"] and not reply["embedding"]["pending_records"] else time.sleep(1)

    return wait_until(attempt, seconds=3600)


def _marks(found: list[str], answers: set[str]) -> tuple[float, float]:
    gain = sum(1 / log2(rank + 2) for rank, name in enumerate(found) if name in answers)
    return len(answers.intersection(found)) / len(answers), gain / sum(
        1 / log2(n + 2) for n in range(min(10, len(answers)))
    )


if __name__ == "__main__":
    main()
