"""Turns a text and a few keywords into a record's payload."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from memhold_client.types import EpisodeType


class Fields(TypedDict, total=False):
    """What a memory can have beside its text."""

    tags: list[str]
    metadata: dict[str, Any]
    episode_type: EpisodeType
    event_time_millis: int
    valid_until_millis: int | None
    secondary: str | None
    context: str | None
    data: Any


class NewMemory(Fields):
    text: str


_IN_CONTENT = {"text": "primary", "secondary": "secondary", "context": "context", "data": "data"}


def new_payload(fields: Mapping[str, Any]) -> dict[str, Any]:
    blank = {"episode_type": "Observation", "event_time_millis": time.time_ns() // 1_000_000, "content": {}}
    return changed_payload(blank, fields)


def changed_payload(payload: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    changed = {**payload, "content": dict(payload["content"])}
    for name, value in fields.items():
        _refuse_nan(name, value)
        if name in _IN_CONTENT:
            changed["content"][_IN_CONTENT[name]] = value
        else:
            changed[name] = value  # The server refuses a name that it does not know.
    return changed


def _refuse_nan(name: str, value: Any) -> None:
    """orjson would write it as null, and the memory would be stored changed."""
    if isinstance(value, float) and not math.isfinite(value):
        raise TypeError(f"{name} holds {value}, which JSON cannot.")
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _refuse_nan(name, item)
