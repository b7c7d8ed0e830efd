"""A consumer's stored progress through a feed, and how it compares with the journal."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from domain.changes import Journal, places_of
from domain.draft import Draft
from domain.errors import CheckpointNotFound, RevisionConflict, StorageInconsistency
from domain.feeds import FEEDS, Feed
from domain.receipts import KeyedCommand
from domain.stored import Document, Key, Place, Store
from domain.values import Json, digest
from domain.workspaces import Workspace, workspace_of

# No name holds a control character, so names joined by this sort as their tuples do.
_SEPARATOR = "\x1f"
_STRANDED = "The stored checkpoint is not part of this journal's history."


class Consumer(NamedTuple):
    """What identifies a checkpoint."""

    feed: Feed
    workspace: Workspace
    subject_id: str
    consumer_id: str

    @classmethod
    def at(cls, feed: Feed, company_id: str, position: str) -> "Consumer":
        """Raises a `ValueError` for text that is no position."""
        project, mission, agent, visibility, owner, subject_id, consumer_id = position.split(_SEPARATOR)
        if "\0" in position:
            raise ValueError("no name holds U+0000")
        scope = {"project_id": project, "mission_id": mission or None, "agent_id": agent, "visibility": visibility}
        return cls(feed, workspace_of(company_id, scope, owner), subject_id, consumer_id)

    @property
    def position(self) -> str:
        """Its place in the company's directory."""
        return _SEPARATOR.join(name or "" for name in (*self.workspace[2:], self.subject_id, self.consumer_id))

    @property
    def key(self) -> tuple[str, str, str]:
        return self.feed.name, self.subject_id, self.consumer_id

    @property
    def place(self) -> Place:
        return Checkpoint, self.workspace, self.key

    def receipt_places(self, revision: int) -> list[Place]:
        """The receipts that vouch for a checkpoint at this revision: its own is there, and the next is not."""
        revisions = (revision, revision + 1) if self.feed.keeps_every_receipt else ()
        return [(CheckpointReceipt, self.workspace, (*self.key, each)) for each in revisions]

    def seal(self, fields: Json) -> str:
        return digest([self.workspace.workspace_id, self.key, fields])


@dataclass(slots=True)
class _OfConsumer(Document):
    feed: str
    subject_id: str
    consumer_id: str

    def _owner(self, workspace: Workspace | None, seal: str) -> Consumer:
        """The consumer that it is stored under, if its own digest says that it was written there."""
        assert workspace, "the digest covers the workspace"
        consumer = Consumer(FEEDS[self.feed], workspace, self.subject_id, self.consumer_id)
        fields = dict(Document.verified(self, workspace).fields)
        if fields.pop(seal, None) != consumer.seal(fields):
            raise StorageInconsistency(f"A stored {type(self).__name__} does not match its digest.")
        return consumer


@dataclass(slots=True)
class Checkpoint(_OfConsumer):
    position: str

    @property
    def key(self) -> Key:
        return self.feed, self.subject_id, self.consumer_id

    @property
    def revision(self) -> int:
        return int(self.fields["revision"])

    @property
    def cursor(self) -> Json:
        cursor: Json = self.fields["cursor"]
        return cursor

    def verified(self, workspace: Workspace | None = None) -> Self:
        if self._owner(workspace, "checkpoint_digest").position != self.position:
            raise StorageInconsistency("A checkpoint is listed under another consumer's name.")
        return self


@dataclass(slots=True)
class CheckpointReceipt(_OfConsumer):
    """A receipt, kept under the revision that it made."""

    revision: int

    @property
    def key(self) -> Key:
        return self.feed, self.subject_id, self.consumer_id, self.revision

    def verified(self, workspace: Workspace | None = None) -> Self:
        self._owner(workspace, "receipt_digest")
        if self.revision != self.fields["checkpoint"]["revision"]:
            raise StorageInconsistency("A checkpoint's receipt is kept under another revision.")
        return self


class CheckpointCommand(KeyedCommand):
    """Advances a checkpoint or, when it comes with evidence, replaces it."""

    def __init__(self, consumer: Consumer, author: Json, command: Json) -> None:
        target = command.get("operation", command)
        self.consumer = consumer
        self.cursor: Json = target["cursor"]
        self.evidence: str | None = target.get("evidence_ref")
        feed = consumer.feed
        self.key_space, self.evidence_field = feed.replacement if self.evidence and feed.replacement else feed.advance
        super().__init__(author, command["idempotency_key"], command)

    def wants(self, workspace: Workspace) -> list[Place]:
        return [
            *super().wants(workspace),
            self.consumer.place,
            *self.consumer.receipt_places(self.operation["expected_revision"]),
            *places_of(self.consumer.feed, workspace, self.cursor),
        ]

    def decide(self, draft: Draft) -> Json:
        consumer, feed = self.consumer, self.consumer.feed
        previous = load(draft, consumer)
        self._check(Journal(feed, draft.workspace, draft, draft.tip(feed.stream)), previous)

        fields = {
            "schema_version": feed.version,
            "consumer_id": consumer.consumer_id,
            "revision": self.operation["expected_revision"] + 1,
            "cursor": self.cursor,
            "author": self.author,
            "updated_at_millis": draft.now,
        }
        fields["checkpoint_digest"] = consumer.seal(fields)
        owner = {"feed": feed.name, "subject_id": consumer.subject_id, "consumer_id": consumer.consumer_id}
        (draft.replace if previous else draft.add)(Checkpoint.of(fields, **owner, position=consumer.position))

        receipt = {"contract_version": feed.version, "idempotency_key": self.idempotency_key, "checkpoint": fields}
        if self.evidence_field:
            receipt |= {"previous": previous and previous.fields, self.evidence_field: self.evidence}
        receipt["receipt_digest"] = consumer.seal(receipt)
        if self.evidence_field:
            draft.add(CheckpointReceipt.of(receipt, **owner, revision=fields["revision"]))
        return receipt

    def _check(self, journal: Journal, previous: Checkpoint | None) -> None:
        feed = journal.feed
        advanced = None if self.evidence else previous
        is_stranded = advanced is not None and not journal.accepts(advanced.cursor)
        # A feed that takes a stranded checkpoint for damage says so first, and will not replace one without a journal.
        is_damage = feed.stranded_checkpoint is StorageInconsistency
        if is_stranded and is_damage:
            raise StorageInconsistency(_STRANDED)
        self._check_expectation(feed, previous)
        if previous and journal.tip is None and is_damage:
            raise StorageInconsistency(_STRANDED)
        journal.require(self.cursor)
        if is_stranded:
            raise feed.stranded_checkpoint(_STRANDED)
        if advanced and self.cursor["sequence"] < advanced.cursor["sequence"]:
            raise feed.moving_backward("The checkpoint would move backwards.")

    def _check_expectation(self, feed: Feed, previous: Checkpoint | None) -> None:
        revision, expected = previous.revision if previous else 0, self.operation["expected_revision"]
        if revision != expected:
            raise RevisionConflict(f"The checkpoint is at revision {revision}, not {expected}.")
        quoted = self.operation.get("expected_checkpoint_digest")
        if previous and feed.is_verified and previous.fields["checkpoint_digest"] != quoted:
            raise RevisionConflict("The checkpoint has that revision, but another digest.")


def load(store: Store, consumer: Consumer) -> Checkpoint | None:
    checkpoint = store.get(Checkpoint, consumer.workspace, *consumer.key)
    if consumer.feed.keeps_every_receipt:
        revision = checkpoint.revision if checkpoint else 0
        store.read_ahead(consumer.receipt_places(revision))
        own, later = (_receipt(store, consumer, each) for each in (revision, revision + 1))
        if later or (own and own.fields["checkpoint"]) != (checkpoint and checkpoint.fields):
            raise StorageInconsistency("A checkpoint disagrees with its receipts.")
    return checkpoint


def read(store: Store, consumer: Consumer) -> Checkpoint:
    checkpoint, feed = load(store, consumer), consumer.feed
    if checkpoint is None:
        raise CheckpointNotFound
    cursor = checkpoint.cursor
    if feed.is_verified and not Journal.open(feed, consumer.workspace, store, cursor).accepts(cursor):
        raise feed.stranded_checkpoint(_STRANDED)
    return checkpoint


def read_receipt(store: Store, consumer: Consumer, revision: int) -> CheckpointReceipt:
    checkpoint = load(store, consumer)
    if receipt := _receipt(store, consumer, revision):
        return receipt
    if consumer.feed.keeps_every_receipt and checkpoint and revision <= checkpoint.revision:
        raise StorageInconsistency("One of a checkpoint's receipts is missing.")
    raise consumer.feed.missing_receipt


def diagnose(store: Store, consumer: Consumer, witness: Json | None) -> Json:
    """Looks at four positions at most, however many events lie between them."""
    checkpoint = load(store, consumer)
    cursor = checkpoint.cursor if checkpoint else None
    journal = Journal.open(consumer.feed, consumer.workspace, store, cursor, witness)
    pending = journal.distance_from(cursor) if cursor else None
    unwitnessed = journal.distance_from(witness) if witness else None
    relative = None
    if pending is not None and unwitnessed is not None:
        relative = "equal" if pending == unwitnessed else "before" if pending > unwitnessed else "after"
    return {
        "consumer_id": consumer.consumer_id,
        "active": journal.tip is not None,
        "baseline": journal.baseline,
        "high_watermark": journal.high_watermark,
        "checkpoint": checkpoint and checkpoint.json(),
        "checkpoint_status": _status(pending) if checkpoint else "missing",
        "pending_positions": pending,
        "witness_status": _status(unwitnessed) if witness else "not_provided",
        "checkpoint_relative_to_witness": relative,
    }


def _status(distance: int | None) -> str:
    return "history_incompatible" if distance is None else "compatible"


def _receipt(store: Store, consumer: Consumer, revision: int) -> CheckpointReceipt | None:
    return store.get(CheckpointReceipt, consumer.workspace, *consumer.key, revision)
