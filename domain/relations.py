"""Typed relations: directed claims about two exact revisions, their history, and whether they may be served.

A relation holds identifiers and its reporter's references, and nothing taken from a record. So erasing a record
leaves nothing to remove here: its relations just stop being eligible.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from domain.eligibility import Failure, Judge
from domain.errors import RecordNotFound, StorageInconsistency
from domain.queries import check_record_bytes
from domain.records import Record
from domain.stored import Document, Key, Place, Store
from domain.values import Json, has_expired
from domain.workspaces import Workspace

_ABSENT = "There is no such relation."


@dataclass(slots=True)
class Relation(Document):
    """A relation at its current revision. The graph finds it by its columns, which repeat parts of its body."""

    relation_id: str
    source_id: str
    source_revision: int
    target_id: str
    target_revision: int
    is_live: bool
    """Neither retired nor rejected."""

    @classmethod
    def stating(cls, fields: Json) -> "Relation":
        return cls.of(fields, **_columns(fields))

    @property
    def key(self) -> Key:
        return (self.relation_id,)

    @property
    def revision(self) -> int:
        return int(self.fields["revision"])

    @property
    def claim(self) -> Json:
        claim: Json = self.fields["input"]
        return claim

    @property
    def endpoints(self) -> tuple[Json, Json]:
        return self.claim["source"], self.claim["target"]

    @property
    def evidence(self) -> list[Json]:
        evidence: list[Json] = self.claim.get("evidence_sources", [])
        return evidence

    def own_fault(self, now: int) -> str | None:
        """Why it is withheld whatever its records say, if it is."""
        if not self.is_live:
            return "retired" if self.fields["state"] == "retired" else "rejected"
        if (start := self.claim["valid_from_millis"]) is not None and now < start:
            return "not_yet_valid"
        return "expired" if has_expired(self.claim["valid_until_millis"], now) else None

    def history_places(self, workspace: Workspace) -> list[Place]:
        """The entries that vouch for it: its own is there, and the next is not."""
        return [(History, workspace, (self.relation_id, self.revision + step)) for step in (0, 1)]

    def verified(self, workspace: Workspace | None = None) -> Self:
        fields = Document.verified(self, workspace).fields
        if any(getattr(self, name) != value for name, value in _columns(fields).items()):
            raise StorageInconsistency("A relation is indexed under values that are not its own.")
        return self


@dataclass(slots=True)
class History(Document):
    """A relation as it stood at one revision, with the receipt that made it so."""

    relation_id: str
    revision: int

    @property
    def key(self) -> Key:
        return self.relation_id, self.revision

    def change(self) -> Json:
        """The feed's event for this revision."""
        receipt, claim = self.fields["receipt"], self.fields["relation"]["input"]
        return {
            "schema_version": 1,
            "kind": receipt["action"],
            "relation_id": receipt["relation_id"],
            "relation_revision": receipt["revision"],
            "source": claim["source"],
            "target": claim["target"],
            "relation_kind": claim["kind"],
            "author": receipt["author"],
            "committed_at_millis": receipt["committed_at_millis"],
            "relation_digest": receipt["relation_digest"],
            "receipt_digest": receipt["receipt_digest"],
        }


def current(store: Store, workspace: Workspace, relation_id: str) -> Relation:
    relation = store.get(Relation, workspace, relation_id)
    if relation is None:
        if store.get(History, workspace, relation_id, 1):
            raise StorageInconsistency("A relation has a history, but is missing.")
        raise RecordNotFound(_ABSENT)
    store.read_ahead(relation.history_places(workspace))
    own, later = (store.get(History, workspace, relation_id, relation.revision + step) for step in (0, 1))
    if later or own is None or own.fields["relation"] != relation.fields:
        raise StorageInconsistency("A relation disagrees with its history.")
    return relation


def history(store: Store, workspace: Workspace, relation_id: str, revision: int) -> History:
    if revision > current(store, workspace, relation_id).revision:
        raise RecordNotFound(_ABSENT)
    entry = store.get(History, workspace, relation_id, revision)
    if entry is None or entry.fields["relation"]["revision"] != revision:
        raise StorageInconsistency("A revision is missing from a relation's history.")
    return entry


def check_changes(store: Store, workspace: Workspace, changes: list[Json]) -> None:
    keys = [(change["relation_id"], change["relation_revision"]) for change in changes]
    store.read_ahead((History, workspace, key) for key in keys)
    for key, change in zip(keys, changes, strict=True):
        entry = store.get(History, workspace, *key)
        if entry is None or entry.change() != change:
            raise StorageInconsistency("An event disagrees with its relation's history.")


def eligible(judge: Judge, workspace: Workspace, relation_id: str) -> Relation:
    relation = current(judge.store, workspace, relation_id)
    if not explain(judge, workspace, relation)["eligible"]:
        raise RecordNotFound(_ABSENT)
    return relation


def inspection(judge: Judge, workspace: Workspace, relation_id: str) -> Json:
    relation = current(judge.store, workspace, relation_id)
    return {"relation": relation.json(), "eligibility": explain(judge, workspace, relation)}


def explain(judge: Judge, workspace: Workspace, relation: Relation) -> Json:
    reason, endpoint, details = relation.own_fault(judge.now), None, {}
    if reason is None:
        judge.store.read_ahead(record_places(workspace, [*relation.endpoints, *relation.evidence]))
        if fault := endpoint_fault(judge, workspace, relation):
            reason, endpoint = fault
        elif failure := evidence_failure(judge, workspace, relation):
            reason, details = "evidence_unavailable", {"evidence_failure": failure._asdict()}
    return {
        "eligible": reason is None,
        "reason": reason or "eligible",
        "evaluated_at_millis": judge.now,
        "endpoint": endpoint,
        "dependency_work": judge.dependency_work(),
        **details,
    }


def endpoint_fault(judge: Judge, workspace: Workspace, relation: Relation) -> tuple[str, Json] | None:
    """The reason, and the first endpoint that has one."""
    record_bytes = 0
    for endpoint in relation.endpoints:
        record = judge.store.get(Record, workspace, endpoint["record_id"])
        if record is None:
            return "endpoint_unavailable", endpoint
        record_bytes = check_record_bytes(record_bytes + record.size)
        if record.revision != endpoint["revision"]:
            return "endpoint_revision_changed", endpoint
        if not judge.is_eligible(workspace, record):
            return "endpoint_unavailable", endpoint
    return None


def evidence_failure(judge: Judge, workspace: Workspace, relation: Relation) -> Failure | None:
    return judge.walk(workspace, relation.evidence, first_depth=0).failure if relation.evidence else None


def record_places(workspace: Workspace, references: Iterable[Json]) -> list[Place]:
    return [(Record, workspace, (reference["record_id"],)) for reference in references]


def _columns(fields: Json) -> Json:
    source, target, review = fields["input"]["source"], fields["input"]["target"], fields["review"]
    return {
        "relation_id": fields["relation_id"],
        "source_id": source["record_id"],
        "source_revision": source["revision"],
        "target_id": target["record_id"],
        "target_revision": target["revision"],
        "is_live": fields["state"] == "active" and not (review and review["disposition"] == "rejected"),
    }
