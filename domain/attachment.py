"""The command that attaches a caller's vector to one revision of a record."""

from hashlib import sha256

from domain import vectors
from domain.agents import Registration
from domain.commands import announce
from domain.draft import Draft
from domain.eligibility import Judge
from domain.embeddings import Binding, space_id
from domain.errors import IdempotencyConflict, RecordNotFound, RevisionConflict
from domain.receipts import KeyedCommand, Receipt
from domain.records import Record
from domain.stored import Place
from domain.values import Json
from domain.workspaces import Workspace


class Attachment(KeyedCommand):
    key_space = "embedding"
    digests_content = True

    def __init__(self, author: Json, request: Json) -> None:
        self._vector = vectors.checked(request["vector"], request["space"]["dimensions"])
        operation = {name: request[name] for name in ("record_id", "record_revision", "space")}
        operation["vector_digest"] = sha256(vectors.spelt(self._vector)).hexdigest()
        super().__init__(author, request["idempotency_key"], operation)
        self._binding = request["record_id"], space_id(request["space"])

    def wants(self, workspace: Workspace) -> list[Place]:
        return [*super().wants(workspace), (Record, workspace, self._binding[:1]), (Binding, workspace, self._binding)]

    def apply(self, draft: Draft) -> Receipt:
        receipt = super().apply(draft)
        if not draft.agent_is_registered:
            draft.registration = Registration.by_request(draft.workspace, self.author, draft.now)
        return receipt

    def decide(self, draft: Draft) -> Json:
        record_id, space = self._binding
        record = draft.get(Record, draft.workspace, record_id)
        if record is None or not Judge(draft, draft.now).is_eligible(draft.workspace, record):
            raise RecordNotFound
        if record.revision != (revision := self.operation["record_revision"]):
            raise RevisionConflict(f"The record is at revision {record.revision}, not {revision}.")
        receipt = {
            "contract_version": 1,
            "idempotency_key": self.idempotency_key,
            **self.operation,
            "author": self.author,
            "committed_at_millis": draft.now,
        }
        earlier = draft.get(Binding, draft.workspace, record_id, space)
        if earlier is None or not earlier.is_current(record):
            fields = {"receipt": receipt, "vector": vectors.pack(self._vector, space)}
            (draft.replace if earlier else draft.add)(Binding.of(fields, record_id=record_id, space_id=space))
            announce(draft, "embedding_attached", record, self.author)
        elif earlier.fields["receipt"]["vector_digest"] != receipt["vector_digest"]:
            raise IdempotencyConflict("This revision of the record has another vector in this space.")
        return receipt
