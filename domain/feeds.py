"""The three feeds. They share one journal and one checkpoint mechanism, and all that tells them apart is here."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

import orjson

from domain import relations
from domain.errors import (
    CheckpointNotFound,
    CheckpointRegression,
    IdempotencyConflict,
    JournalHistoryConflict,
    MemholdError,
    RecoveryNotFound,
    StorageInconsistency,
)
from domain.journal import MEMORY, RELATIONS, Event
from domain.stored import Store
from domain.values import Json
from domain.workspaces import Workspace


class Write(NamedTuple):
    """A way to write a checkpoint."""

    key_space: str
    evidence_field: str | None = None
    """If it has one, its receipt also holds the checkpoint before, and is kept under the revision that it made."""


@dataclass(frozen=True, kw_only=True)
class Feed:
    name: str
    stream: str
    version: int
    is_verified: bool
    """Its cursors carry the digest of the history behind them, and its journal exists from activation on."""
    takes_slot: bool = False
    cursor: Callable[[Event], Json]
    change: Callable[[Event], Json]
    cross_check: Callable[[Store, Workspace, list[Json]], None] = lambda store, workspace, changes: None
    advance: Write
    replacement: Write | None = None
    refused_cursor: type[MemholdError]
    moving_backward: type[MemholdError]
    stranded_checkpoint: type[MemholdError]
    """For a stored checkpoint that no longer fits the journal."""
    missing_receipt: type[MemholdError] = CheckpointNotFound

    @property
    def keeps_every_receipt(self) -> bool:
        return self.advance.evidence_field is not None


def _legacy_cursor(event: Event) -> Json:
    return {"journal_id": event.journal_id, "sequence": event.sequence}


def _memory_cursor(event: Event) -> Json:
    return {
        "version": 2,
        "journal_id": event.journal_id,
        "generation": event.generation,
        "sequence": event.sequence,
        "prefix_digest": event.prefix_digest,
    }


def _relation_cursor(event: Event) -> Json:
    return {
        "version": 1,
        "stream": "typed_memory_relations",
        "journal_id": event.journal_id,
        "sequence": event.sequence,
        "prefix_digest": event.prefix_digest,
    }


def _memory_change(event: Event) -> Json:
    change = {"schema_version": 1, "cursor": _legacy_cursor(event), **orjson.loads(event.body)}
    change["change_digest"] = sha256(orjson.dumps(change)).hexdigest()
    return change


MEMORY_V1 = Feed(
    name="memory_v1",
    stream=MEMORY,
    version=1,
    is_verified=False,
    cursor=_legacy_cursor,
    change=_memory_change,
    advance=Write("legacy_checkpoint"),
    refused_cursor=IdempotencyConflict,
    moving_backward=IdempotencyConflict,
    stranded_checkpoint=IdempotencyConflict,
)
MEMORY_V2 = Feed(
    name="memory_v2",
    stream=MEMORY,
    version=2,
    is_verified=True,
    cursor=_memory_cursor,
    change=_memory_change,
    advance=Write("checkpoint"),
    replacement=Write("recovery", "evidence_ref"),
    refused_cursor=JournalHistoryConflict,
    moving_backward=CheckpointRegression,
    stranded_checkpoint=StorageInconsistency,
    missing_receipt=RecoveryNotFound,
)
_RELATION_WRITE = Write("relation_checkpoint", "reconciliation_evidence")
RELATIONS_V1 = Feed(
    name="relations_v1",
    stream=RELATIONS,
    version=1,
    is_verified=True,
    takes_slot=True,
    cursor=_relation_cursor,
    change=lambda event: orjson.loads(event.body),
    cross_check=relations.check_changes,
    advance=_RELATION_WRITE,
    replacement=_RELATION_WRITE,
    refused_cursor=JournalHistoryConflict,
    moving_backward=CheckpointRegression,
    stranded_checkpoint=JournalHistoryConflict,
)

FEEDS = {feed.name: feed for feed in (MEMORY_V1, MEMORY_V2, RELATIONS_V1)}
