"""One scope's memory: the everyday methods."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import orjson

from memhold_client.calls import Caller, Calls, Json, new_key, operation_named
from memhold_client.consumer import MEMORY_FEED, RELATION_FEED, Consumer, Destination
from memhold_client.errors import MemholdError
from memhold_client.flows import Flow, Pages, Runner, listing, method
from memhold_client.payloads import Fields, NewMemory, changed_payload, new_payload

if TYPE_CHECKING:
    from memhold_client import types

_BATCH_COMMANDS = 1000
_BATCH_BYTES = 4 * 1024 * 1024 - 8192  # The rest is room for the scope and the punctuation.


class RecallFilters(TypedDict, total=False):
    tags: list[str]
    episode_types: list[types.EpisodeType]
    metadata: dict[str, str | float | bool]
    event_time_from_millis: int | None
    event_time_until_millis: int | None
    approved_only: bool


class ListFilters(TypedDict, total=False):
    text_contains: str | None
    tag: str | None
    episode_type: types.EpisodeType | None
    order: Literal["created_desc", "created_asc"]


class ScopedMemory(Calls[Runner]):
    """Wherever a method takes a `record`, pass a record, a receipt, or any dict with `record_id` and `revision`.

    If the record has moved on since that revision, the method raises `RevisionConflict` and changes nothing.
    """

    def __init__(self, caller: Caller[Runner], scope: types.Scope) -> None:
        super().__init__(caller)
        self.scope = scope

    def __repr__(self) -> str:
        return f"Memory({self.scope})"

    @method
    def remember(self, text: str, *, key: str | None = None, **fields: Unpack[Fields]) -> Flow[types.Receipt]:
        """Store a memory, once however often the request is retried. With your own `key`, once across runs too."""
        if key is not None and "event_time_millis" not in fields:
            raise TypeError("With a key, give event_time_millis too. Its default, now, would differ on the next run.")
        return self._command({"type": "create", "record": new_payload({"text": text, **fields})}, key)

    @method
    def recall(
        self, text: str, *, limit: int = 10, also: Iterable[ScopedMemory[Any]] = (), **filters: Unpack[RecallFilters]
    ) -> Flow[list[types.RecallHit]]:
        """Return the memories that best fit `text`, best first, from this scope and those in `also`."""
        scopes = [self.scope, *(other.scope for other in also)]
        body = {"scopes": scopes, "query": {"text": text, "limit": limit, **filters}}
        reply: types.RecallReply = yield from self._caller.call("recallMemory", body)
        return reply["hits"]

    @method
    def get(self, record_id: str) -> Flow[types.MemoryRecord]:
        """Read a record. One that is deleted, expired, rejected or invalidated raises `RecordNotFound`."""
        return self._get(record_id)

    @listing
    def records(self, **filters: Unpack[ListFilters]) -> Pages[types.MemoryRecord]:
        """Yield every record that passes the filters, newest first."""
        query = {"limit": 100, **filters}
        return Pages(self._caller.page("queryMemoryOrdered", {"scope": self.scope, "query": query}))

    @method
    def update(self, record: types.SourceRef, text: str | None = None, **fields: Unpack[Fields]) -> Flow[types.Receipt]:
        """Change what you name and keep the rest. Given less than a whole record, this reads it first."""
        expecting = _expecting(record)
        payload: Any = record.get("payload") or (yield from self._get(record["record_id"]))["payload"]
        changed = changed_payload(payload, fields if text is None else {"text": text, **fields})
        return (yield from self._command({"type": "update", "record": changed, **expecting}))

    @method
    def forget(self, record: types.SourceRef) -> Flow[types.Receipt]:
        """Delete a record for good. Whatever was derived from it is withheld from then on."""
        return self._command({"type": "delete", **_expecting(record)})

    @method
    def derive(
        self,
        text: str,
        sources: Iterable[types.SourceRef],
        *,
        method: str,
        evidence_ref: str,
        method_revision: str = "1",
        **fields: Unpack[Fields],
    ) -> Flow[types.Receipt]:
        """Store a conclusion that is served only while all its sources stay as they are."""
        derivation = {
            "sources": [_reference(source) for source in sources],
            "method": method,
            "method_revision": method_revision,
            "evidence_ref": evidence_ref,
        }
        payload = new_payload({"text": text, **fields})
        return self._command({"type": "derive", "record": payload, "derivation": derivation})

    @method
    def review(
        self, record: types.SourceRef, disposition: types.Disposition, *, evidence_ref: str
    ) -> Flow[types.ReviewReceipt]:
        """Approve or reject a record. Either makes a new revision."""
        command = {"disposition": disposition, "evidence_ref": evidence_ref, **_expecting(record)}
        reply: types.ReviewReply = yield from self._call("reviewMemory", {"command": command})
        return reply["receipt"]

    @method
    def relate(
        self,
        source: types.SourceRef,
        kind: types.RelationKind,
        target: types.SourceRef,
        *,
        provenance: types.Provenance,
    ) -> Flow[types.RelationReceipt]:
        """Claim a relation between two records. It is served while both stay at these revisions."""
        relation = {"source": _reference(source), "kind": kind, "target": _reference(target), "provenance": provenance}
        operation = {"type": "assert", "relation": relation}
        reply: types.RelationCommandReply = yield from self._call("executeRelationCommand", {"operation": operation})
        return reply["receipt"]

    @method
    def remember_many(self, memories: Iterable[str | NewMemory]) -> Flow[list[types.Receipt]]:
        """Store any number of memories, in batches that each commit whole.

        If a batch fails, the error's `receipts` are those of the batches before it, which stay stored.
        """
        if isinstance(memories, str | Mapping):
            raise TypeError("remember_many takes a list of memories. For one, use remember.")
        receipts: list[types.Receipt] = []
        try:
            # Listed first, so that a value that JSON cannot hold stops the call before anything is stored.
            for commands in list(_batches(memories)):
                receipts += yield from self._batch(commands)
        except MemholdError as error:
            error.receipts = receipts
            raise
        return receipts

    @method
    def write(self, operations: Sequence[types.Operation]) -> Flow[list[types.Receipt]]:
        """Run up to 1,000 creates, derives, updates and deletes, written as on the wire: all of them or none."""
        return self._batch([{"operation": operation} for operation in operations])

    @method
    def call(self, operation: str, body: Json | None = None, /, **parameters: Any) -> Flow[Any]:
        """As `Memhold.call`, with this scope filled in too."""
        if operation == "recallMemory":
            return self._caller.call(operation, {"scopes": [self.scope], **(body or {})}, parameters)
        if operation_named(operation).takes_body:
            return self._caller.call(operation, {"scope": self.scope, **(body or {})}, parameters)
        return self._caller.call(operation, body, {**self.scope, **parameters})

    def consumer(
        self, name: str, destination: Destination[types.VerifiedCursor, types.MemoryChange], *, replay: bool = False
    ) -> Consumer[Runner]:
        """Keep `destination` in step with the records. With `replay` it starts at the first event, not at the tip."""
        return Consumer(self._caller, self.scope, MEMORY_FEED, name, destination, replay=replay)

    def relation_consumer(
        self, name: str, destination: Destination[types.RelationCursor, types.RelationChange]
    ) -> Consumer[Runner]:
        """Keep `destination` in step with the relations. No route lists them, so it starts at the first event."""
        return Consumer(self._caller, self.scope, RELATION_FEED, name, destination, replay=True)

    def _call(self, operation: str, body: Json) -> Flow[Any]:
        return self._caller.call(operation, {"scope": self.scope, **body})

    def _get(self, record_id: str) -> Flow[types.MemoryRecord]:
        reply: types.RecordReply = yield from self._caller.call("readMemory", None, {"id": record_id, **self.scope})
        return reply["record"]

    def _command(self, operation: Json, key: str | None = None) -> Flow[types.Receipt]:
        body = {"operation": operation} if key is None else {"operation": operation, "idempotency_key": key}
        reply: types.CommandReply = yield from self._call("executeMemoryCommand", body)
        return reply["receipt"]

    def _batch(self, commands: Sequence[Json]) -> Flow[list[types.Receipt]]:
        reply: types.BatchReply = yield from self._call("executeMemoryBatch", {"commands": commands})
        return reply["receipts"]


def _reference(record: types.SourceRef) -> Json:
    if not (isinstance(record, Mapping) and "record_id" in record and "revision" in record):
        raise TypeError('Name a memory by a dict with record_id and revision: a receipt, get(id) or hit["record"].')
    return {"record_id": record["record_id"], "revision": record["revision"]}


def _expecting(record: types.SourceRef) -> Json:
    reference = _reference(record)
    return {"record_id": reference["record_id"], "expected_revision": reference["revision"]}


def _batches(memories: Iterable[str | NewMemory]) -> Iterator[list[Json]]:
    batch: list[Json] = []
    size = 0
    for memory in memories:
        payload = new_payload({"text": memory} if isinstance(memory, str) else memory)
        command = {"idempotency_key": new_key(), "operation": {"type": "create", "record": payload}}
        length = len(orjson.dumps(command))
        if batch and (len(batch) == _BATCH_COMMANDS or size + length > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(command)
        size += length
    if batch:
        yield batch
