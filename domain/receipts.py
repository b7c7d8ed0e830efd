"""Idempotency. A command's receipt is kept under its key for ever, so that a retry gets the first answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from domain.draft import Draft
from domain.errors import IdempotencyConflict
from domain.stored import Document, Key, Place
from domain.values import Json, digest
from domain.workspaces import Workspace


@dataclass(slots=True)
class Receipt(Document):
    subject_id: str
    key_space: str
    idempotency_key: str
    command_digest: str | None
    """None once erased. It then matches no command, so the key stays used up."""
    content_of: str | None
    """The record whose erasure must remove the digest."""

    @property
    def key(self) -> Key:
        return self.subject_id, self.key_space, self.idempotency_key


class KeyedCommand(ABC):
    """A command that runs once for each key. Keys belong to a workspace, a subject and a key space."""

    key_space: str
    digests_content: ClassVar[bool] = False

    def __init__(self, author: Json, idempotency_key: str, operation: Json) -> None:
        self.author = author
        self.idempotency_key = idempotency_key
        self.operation = operation
        # What can be worked out now is, because deciding keeps a whole group and the database waiting.
        self._digest = digest(operation)
        self._key: Key = author["subject_id"], self.key_space, idempotency_key

    @abstractmethod
    def decide(self, draft: Draft) -> Json:
        """Make the change, and return the receipt's fields."""

    def wants(self, workspace: Workspace) -> list[Place]:
        return [(Receipt, workspace, self._key)]

    def apply(self, draft: Draft) -> Receipt:
        if earlier := draft.get(Receipt, draft.workspace, *self._key):
            if earlier.command_digest != self._digest:
                raise IdempotencyConflict
            return earlier
        fields = self.decide(draft)
        receipt = Receipt.of(
            fields,
            subject_id=self.author["subject_id"],
            key_space=self.key_space,
            idempotency_key=self.idempotency_key,
            command_digest=self._digest,
            content_of=fields["record_id"] if self.digests_content else None,
        )
        draft.add(receipt)
        return receipt
