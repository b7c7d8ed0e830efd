"""What a record can be filtered or favoured by, spelt as terms so that postings can find it."""

from typing import Any

import orjson

from domain.records import Record
from search import analysers

APPROVED = "approved"


def tag(value: str) -> str:
    return f"tag {value}"


def episode_type(value: Any) -> str:
    return f"type {orjson.dumps(value).decode()}"


def metadata(key: str, value: Any) -> str:
    # 1 and 1.0 are the same JSON number, and neither is true or "1".
    same = f"{value:.0f}" if isinstance(value, float) and value.is_integer() else orjson.dumps(value).decode()
    return f"metadata {'0' if same == '-0' else same} {key}"


def date(term: str) -> str:
    return f"date {term}"


def speaker(term: str) -> str:
    return f"speaker {term}"


TURN = episode_type("Conversation")


def for_scans(record: Record) -> list[str]:
    payload = record.fields["payload"]
    return [episode_type(payload["episode_type"]), *map(tag, payload["tags"])]


def for_recall(record: Record) -> list[str]:
    payload = record.fields["payload"]
    found = for_scans(record)
    found += [metadata(*pair) for pair in payload["metadata"].items() if isinstance(pair[1], str | int | float)]
    found += map(date, analysers.date_terms(payload["event_time_millis"]))
    if TURN in found:
        found += map(speaker, analysers.speaker_terms(payload["content"]["primary"]))
    if record.fields.get("review", {}).get("disposition") == "approved":
        found.append(APPROVED)
    return found
