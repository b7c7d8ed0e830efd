"""The memory commands: create, derive, update and delete, alone or in a batch."""

from dataclasses import dataclass

from domain.agents import Registration
from domain.draft import Draft
from domain.eligibility import STRUCTURAL, Judge
from domain.errors import IdempotencyConflict, InvalidRequest, MemholdError, RecordNotFound, RevisionConflict
from domain.journal import MEMORY
from domain.receipts import KeyedCommand, Receipt
from domain.records import Record
from domain.stored import Place
from domain.values import Json, new_id
from domain.workspaces import Workspace

_ACTIONS = {"create": "created", "derive": "derived", "update": "updated", "delete": "deleted"}


class MemoryCommand(KeyedCommand):
    key_space = "memory"
    digests_content = True

    def __init__(self, author: Json, idempotency_key: str, operation: Json) -> None:
        if "record" in operation and (content := operation["record"]["content"])["embedding"]:
            from domain import vectors  # NumPy is slow to import, and every operator command loads this module.

            content["embedding"] = vectors.rounded(content["embedding"])
        super().__init__(author, idempotency_key, operation)
        self._record_id: str = operation.get("record_id") or new_id()

    def wants(self, workspace: Workspace) -> list[Place]:
        places = super().wants(workspace)
        if "record_id" in self.operation:
            places.append((Record, workspace, (self._record_id,)))
        elif derivation := self.operation.get("derivation"):
            places += [(Record, workspace, (source["record_id"],)) for source in derivation["sources"]]
        return places

    def apply(self, draft: Draft) -> Receipt:
        receipt = super().apply(draft)
        if not draft.agent_is_registered:
            draft.registration = Registration.by_command(draft.workspace, self.author, receipt.fields, draft.now)
        return receipt

    def decide(self, draft: Draft) -> Json:
        action = _ACTIONS[self.operation["type"]]
        record = self._rewrite(draft) if "record_id" in self.operation else self._create(draft)
        announce(draft, action, record, self.author)
        return {
            "contract_version": 1,
            "idempotency_key": self.idempotency_key,
            "record_id": record.record_id,
            "revision": record.revision,
            "action": action,
            "committed_at_millis": draft.now,
            "author": self.author,
        }

    def _create(self, draft: Draft) -> Record:
        if derivation := self.operation.get("derivation"):
            _check_sources(draft, derivation["sources"])
        record = Record.new(self._record_id, self.operation["record"], derivation, self.author, draft.now)
        draft.add(record)
        return record

    def _rewrite(self, draft: Draft) -> Record:
        current = changeable(draft, self._record_id, self.operation["expected_revision"])
        payload = self.operation.get("record")
        if payload and current.sources:
            raise IdempotencyConflict("A derived record cannot be updated. Derive a new one.")
        record = current.rewritten(payload, self.author, draft.now)
        draft.replace(record)
        return record


@dataclass
class Batch:
    commands: list[MemoryCommand]

    def wants(self, workspace: Workspace) -> list[Place]:
        return [place for command in self.commands for place in command.wants(workspace)]

    def apply(self, draft: Draft) -> list[Receipt]:
        receipts: list[Receipt] = []
        try:
            for command in self.commands:
                receipts.append(command.apply(draft))
        except MemholdError as refusal:
            raise refusal.in_batch_at(len(receipts)) from None
        return receipts


def changeable(draft: Draft, record_id: str, expected_revision: int) -> Record:
    record = draft.get(Record, draft.workspace, record_id)
    if record is None:
        raise RecordNotFound
    if record.revision != expected_revision:
        raise RevisionConflict(f"The record is at revision {record.revision}, not {expected_revision}.")
    if record.deleted:
        raise RecordNotFound("The record is deleted.")
    return record


def announce(draft: Draft, kind: str, record: Record, author: Json) -> None:
    change = {
        "kind": kind,
        "record_id": record.record_id,
        "record_revision": record.revision,
        "author": author,
        "committed_at_millis": draft.now,
    }
    draft.append(MEMORY, change)


def _check_sources(draft: Draft, sources: list[Json]) -> None:
    failure = Judge(draft, draft.now).walk(draft.workspace, sources).failure
    if failure is None:
        return
    message = f"Source {failure.record_id} cannot be built on: {failure.reason}."
    if failure.reason == "source_missing":
        raise RecordNotFound(message)
    raise InvalidRequest(message) if failure.reason in STRUCTURAL else RevisionConflict(message)
