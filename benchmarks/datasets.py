"""Reads the public retrieval sets. docs/performance.md says where each comes from and how the folder is laid out."""

import gzip
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import orjson


class Memory(NamedTuple):
    name: str
    text: str
    episode_type: str = "Observation"
    event_time_millis: int = 0


class Collection(NamedTuple):
    """What goes into one workspace, and each question with the names of the memories that answer it."""

    memories: list[Memory]
    questions: list[tuple[str, set[str]]]


def locomo(folder: Path) -> Iterator[Collection]:
    for file in sorted(folder.glob("locomo/*.json")):
        for sample in orjson.loads(file.read_bytes()):
            memories = list(_turns(sample["conversation"]))
            questions = [
                (each["question"], set(re.findall(r"D\d+:\d+", " ".join(each["evidence"]))))
                for each in sample["qa"]
                if each["category"] <= 4
            ]
            yield Collection(memories, [(text, evidence) for text, evidence in questions if evidence])


def _turns(conversation: dict) -> Iterator[Memory]:
    for sitting in (name for name in conversation if re.fullmatch(r"session_\d+", name)):
        start = datetime.strptime(conversation[f"{sitting}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for number, turn in enumerate(conversation[sitting]):
            image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            text = f"{turn['speaker']}: {turn['text']}{image}"
            yield Memory(turn["dia_id"], text, "Conversation", (int(start.timestamp()) + number) * 1000)


def scifact(folder: Path) -> Iterator[Collection]:
    abstracts = map(orjson.loads, gzip.decompress((folder / "scifact/corpus.jsonl.gz").read_bytes()).splitlines())
    claims = map(orjson.loads, (folder / "scifact/queries.jsonl").read_bytes().splitlines())
    yield Collection(
        [Memory(each["_id"], f"{each['title']} {each['text']}") for each in abstracts],
        [(each["text"], set(each["relevant"])) for each in claims],
    )


def xquad(folder: Path, language: str) -> Iterator[Collection]:
    articles = orjson.loads((folder / f"xquad/xquad.{language}.json").read_bytes())["data"]
    paragraphs = {str(n): each for n, each in enumerate(p for article in articles for p in article["paragraphs"])}
    yield Collection(
        [Memory(name, each["context"]) for name, each in paragraphs.items()],
        [(qa["question"], {name}) for name, each in paragraphs.items() for qa in each["qas"]],
    )
