"""Follows a verified feed, so that a destination takes each event's effect exactly once.

The destination stores a cursor, its witness, in the same transaction as its effects, and reading always resumes
there. The checkpoint on the server only trails the witness: it shows progress to the administrator, and reveals a
destination that was restored from a backup.
"""

from __future__ import annotations

from collections.abc import Awaitable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol, TypeVar

from memhold_client.calls import Caller, Calls, Json
from memhold_client.errors import (
    CheckpointRegression,
    JournalHistoryConflict,
    ReconciliationNeeded,
    RevisionConflict,
    UnexpectedReply,
)
from memhold_client.flows import Flow, Runner, method

if TYPE_CHECKING:
    from memhold_client.types import Scope

Cursor = TypeVar("Cursor")
Change = TypeVar("Change", contravariant=True)

_PAGE_SIZE = 256


class Destination(Protocol[Cursor, Change]):
    """Your side of a consumer. Under `AsyncMemhold` these methods may be async."""

    def witness(self) -> Cursor | Awaitable[Cursor | None] | None:
        """Return the cursor that was stored last, or None before the first `reset`."""

    def reset(self, cursor: Cursor, /) -> Awaitable[None] | None:
        """In one transaction: match the current records (or, for a replay, become empty), and store the cursor."""

    def apply(self, change: Change, cursor: Cursor, /) -> Awaitable[None] | None:
        """In one transaction: make the event's effects, and store the cursor."""


class Feed(NamedTuple):
    """A feed's operation IDs."""

    activate: str
    read: str
    diagnose: str
    advance: str
    replace: str


MEMORY_FEED = Feed(
    activate="activateMemoryFeed",
    read="readMemoryChanges",
    diagnose="diagnoseMemoryConsumer",
    advance="commitMemoryCheckpoint",
    replace="recoverMemoryCheckpoint",
)
RELATION_FEED = Feed(
    activate="activateRelationFeed",
    read="readRelationChanges",
    diagnose="diagnoseRelationConsumer",
    advance="commitRelationCheckpoint",
    replace="commitRelationCheckpoint",
)


class Consumer(Calls[Runner]):
    def __init__(
        self,
        caller: Caller[Runner],
        scope: Scope,
        feed: Feed,
        name: str,
        destination: Destination[Any, Any],
        *,
        replay: bool,
    ) -> None:
        super().__init__(caller)
        self._scope = scope
        self._feed = feed
        self._name = name
        self._destination = destination
        self._replay = replay

    @method
    def start(self) -> Flow[None]:
        """Fill a new destination and create its checkpoint. Call it at every launch: it does only what is left."""
        witness = yield self._destination.witness()
        state = yield from self._diagnose(witness)
        if state["checkpoint"] is not None:
            if witness is None:
                self._stop("the destination has no witness, though the server has its checkpoint")
            return
        if witness is None:
            witness = yield from self._reset(state)
        elif state["witness_status"] != "compatible":
            self._stop("the witness is not part of the feed's history")
        yield from self._advance(witness, None)

    @method
    def catch_up(self) -> Flow[int]:
        """Apply every event that the feed has now, and return how many there were."""
        return self._catch_up()

    @method
    def follow(self, every_seconds: float = 1.0) -> Flow[NoReturn]:
        """Catch up for ever. An error that outlasts the client's retries ends it; calling again resumes."""
        while True:
            if not (yield from self._catch_up()):
                yield self._runner.sleep(every_seconds)

    @method
    def reconcile(self, evidence_ref: str) -> Flow[None]:
        """After `ReconciliationNeeded`: reset the destination and replace the checkpoint, keeping why on record."""
        state = yield from self._diagnose(None)
        cursor = yield from self._reset(state)
        if state["checkpoint"] is None:
            yield from self._advance(cursor, None)
        else:
            yield from self._write(cursor, state["checkpoint"], evidence_ref)

    def _catch_up(self) -> Flow[int]:
        applied, fence = 0, None
        while True:
            witness, state = yield from self._position()
            fence = fence or state["high_watermark"]
            if state["checkpoint"]["cursor"]["sequence"] >= fence["sequence"]:
                return applied
            if witness["sequence"] < fence["sequence"]:
                for item in (yield from self._read(witness, fence)):
                    witness = item["cursor"]
                    yield self._destination.apply(item["change"], witness)
                    applied += 1
            yield from self._advance(witness, state["checkpoint"])

    def _position(self) -> Flow[tuple[Json, Json]]:
        """Return the witness and the server's view of it, if it is safe to go on from there."""
        witness = yield self._destination.witness()
        if witness is None:
            self._stop("the destination has no witness; a new one needs start() first")
        state = yield from self._diagnose(witness)
        if state["witness_status"] != "compatible":
            self._stop("the witness is not part of the feed's history")
        if state["checkpoint_status"] != "compatible":
            self._stop(f"the checkpoint is {state['checkpoint_status']}")
        if state["checkpoint_relative_to_witness"] == "after":
            if witness != (yield self._destination.witness()):  # Another worker moved both while we asked.
                return (yield from self._position())
            self._stop("the checkpoint is ahead of the witness, so the destination has lost effects")
        return witness, state

    def _read(self, witness: Json, fence: Json) -> Flow[list[Json]]:
        query = {"after": witness, "through": fence, "limit": _PAGE_SIZE}
        page = (yield from self._call(self._feed.read, query=query))["page"]
        items: list[Json] = page["changes"]
        last = min(witness["sequence"] + _PAGE_SIZE, fence["sequence"])
        expected = [(witness["journal_id"], sequence) for sequence in range(witness["sequence"] + 1, last + 1)]
        if (
            [(item["cursor"]["journal_id"], item["cursor"]["sequence"]) for item in items] != expected
            or page["next_cursor"] != items[-1]["cursor"]
            or page["high_watermark"] != fence
        ):
            raise UnexpectedReply("The feed's page is not the run of events that was asked for. None was applied.")
        return items

    def _reset(self, state: Json) -> Flow[Json]:
        if not state["active"]:
            yield from self._call(self._feed.activate)
            state = yield from self._diagnose(None)
        # Taken before the destination scans, so a write during the scan is delivered as well and never missed.
        cursor: Json = state["baseline" if self._replay else "high_watermark"]
        yield self._destination.reset(cursor)
        return cursor

    def _advance(self, cursor: Json, checkpoint: Json | None) -> Flow[None]:
        # Another worker moved first. The next diagnosis decides what is left to do.
        with suppress(RevisionConflict, CheckpointRegression):
            yield from self._write(cursor, checkpoint)

    def _write(self, cursor: Json, checkpoint: Json | None, evidence_ref: str | None = None) -> Flow[Any]:
        move: Json = {"cursor": cursor} if evidence_ref is None else {"cursor": cursor, "evidence_ref": evidence_ref}
        if self._feed is RELATION_FEED:
            move = {"operation": {"type": "advance" if evidence_ref is None else "reconcile", **move}}
        command = {
            "consumer_id": self._name,
            "expected_revision": checkpoint["revision"] if checkpoint else 0,
            "expected_checkpoint_digest": checkpoint["checkpoint_digest"] if checkpoint else None,
            **move,
        }
        return self._call(self._feed.advance if evidence_ref is None else self._feed.replace, command=command)

    def _diagnose(self, witness: Json | None) -> Flow[Json]:
        reply = yield from self._call(self._feed.diagnose, consumer_id=self._name, witness=witness)
        state: Json = reply["diagnostics"]
        return state

    def _call(self, operation: str, **body: Any) -> Flow[Any]:
        try:
            return (yield from self._caller.call(operation, {"scope": self._scope, **body}))
        except JournalHistoryConflict:
            self._stop("the feed's history changed while it was being read")

    def _stop(self, reason: str) -> NoReturn:
        raise ReconciliationNeeded(f"Consumer {self._name!r} stopped: {reason}.")
