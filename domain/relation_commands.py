"""The relation commands: assert, retire, restore and review."""

from domain import relations
from domain.draft import Draft
from domain.eligibility import STRUCTURAL, Judge
from domain.errors import InvalidRequest, RevisionConflict
from domain.journal import RELATIONS
from domain.receipts import KeyedCommand
from domain.records import Record
from domain.relations import History, Relation
from domain.reviews import review_of
from domain.stored import Place
from domain.values import Json, digest, new_id
from domain.workspaces import Workspace

MAX_HISTORY_BYTES = 16 * 1024

_ACTIONS = {"assert": "asserted", "retire": "retired", "restore": "restored", "review": "reviewed"}
_STATE_AFTER = {"retire": "retired", "restore": "active"}


class RelationCommand(KeyedCommand):
    key_space = "relation"

    def wants(self, workspace: Workspace) -> list[Place]:
        if claim := self.operation.get("relation"):
            return super().wants(workspace) + relations.record_places(workspace, _references(claim))
        relation_id, revision = self.operation["relation_id"], self.operation["expected_revision"]
        return [
            *super().wants(workspace),
            (Relation, workspace, (relation_id,)),
            *((History, workspace, (relation_id, revision + step)) for step in (0, 1)),
        ]

    def decide(self, draft: Draft) -> Json:
        kind, claim = self.operation["type"], self.operation.get("relation")
        relation = Relation.stating(self._asserted(claim, draft.now) if claim else self._revised(draft))
        if kind in ("assert", "restore"):
            _check_footing(draft, relation)

        identity = {"relation_id": relation.relation_id, "revision": relation.revision}
        receipt = {
            "contract_version": 1,
            "idempotency_key": self.idempotency_key,
            **identity,
            "action": _ACTIONS[kind],
            "author": self.author,
            "committed_at_millis": draft.now,
            "evidence_ref": (claim["provenance"] if claim else self.operation)["evidence_ref"],
            "relation_digest": digest(relation.fields),
            "command_digest": digest(self.operation),
        }
        receipt["receipt_digest"] = digest([draft.workspace.workspace_id, receipt])
        entry = History.of({"relation": relation.fields, "receipt": receipt}, **identity)
        if entry.size > MAX_HISTORY_BYTES:
            raise InvalidRequest("The relation and its receipt would take more than 16 KiB. Shorten the references.")
        (draft.add if claim else draft.replace)(relation)
        draft.add(entry)
        draft.append(RELATIONS, entry.change())
        return receipt

    def _asserted(self, claim: Json, now: int) -> Json:
        record_ids = [reference["record_id"] for reference in _references(claim)]
        if len(set(record_ids)) < len(record_ids):
            raise InvalidRequest("The source, the target and the evidence sources must all be different records.")
        start, end = claim["valid_from_millis"], claim["valid_until_millis"]
        if start is not None and end is not None and end <= start:
            raise InvalidRequest("operation.relation.valid_until_millis must be above valid_from_millis.")
        return {
            "schema_version": 1,
            "relation_id": new_id(),
            "revision": 1,
            "input": {name: value for name, value in claim.items() if name != "evidence_sources" or value},
            "reported_by": self.author,
            "created_at_millis": now,
            "modified_at_millis": now,
            "state": "active",
            "review": None,
        }

    def _revised(self, draft: Draft) -> Json:
        current = relations.current(draft, draft.workspace, self.operation["relation_id"])
        if current.revision != (expected := self.operation["expected_revision"]):
            raise RevisionConflict(f"The relation is at revision {current.revision}, not {expected}.")
        fields = current.fields | {"revision": current.revision + 1, "modified_at_millis": draft.now}
        state = _STATE_AFTER.get(self.operation["type"])
        if state == fields["state"]:
            raise InvalidRequest(f"The relation is {state} already.")
        return fields | ({"state": state} if state else {"review": review_of(self.operation, self.author, draft.now)})


def _references(claim: Json) -> list[Json]:
    return [claim["source"], claim["target"], *claim["evidence_sources"]]


def _check_footing(draft: Draft, relation: Relation) -> None:
    """The commit claims the workspace's head, so none of these records can change before the relation is stored."""
    judge, workspace = Judge(draft, draft.now), draft.workspace
    if fault := relations.endpoint_fault(judge, workspace, relation):
        raise RevisionConflict(f"Record {fault[1]['record_id']} cannot be an endpoint: {fault[0]}.")
    if relation.claim["kind"] == "temporal_before":
        records = (draft.get(Record, workspace, endpoint["record_id"]) for endpoint in relation.endpoints)
        earlier, later = (record.fields["payload"]["event_time_millis"] for record in records if record)
        if earlier >= later:
            raise InvalidRequest("For temporal_before, the source's event time must be before the target's.")
    if failure := relations.evidence_failure(judge, workspace, relation):
        message = f"Evidence {failure.record_id} cannot be built on: {failure.reason}."
        raise InvalidRequest(message) if failure.reason in STRUCTURAL else RevisionConflict(message)
