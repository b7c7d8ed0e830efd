"""Review decisions. Each makes a new revision of its record, and is kept for ever."""

from dataclasses import dataclass
from hashlib import sha256

import orjson

from domain.commands import announce, changeable
from domain.draft import Draft
from domain.receipts import KeyedCommand
from domain.records import Record
from domain.stored import Document, Key, Place
from domain.values import Json
from domain.workspaces import Workspace


@dataclass(slots=True)
class Decision(Document):
    """A review's receipt, kept under the revision that it made."""

    record_id: str
    revision: int

    @property
    def key(self) -> Key:
        return self.record_id, self.revision


class ReviewCommand(KeyedCommand):
    key_space = "review"

    def wants(self, workspace: Workspace) -> list[Place]:
        return [*super().wants(workspace), (Record, workspace, (self.operation["record_id"],))]

    def decide(self, draft: Draft) -> Json:
        current = changeable(draft, self.operation["record_id"], self.operation["expected_revision"])
        review = review_of(self.operation, self.author, draft.now)
        record = current.reviewed(review, draft.now)
        receipt = {
            "contract_version": 1,
            "idempotency_key": self.idempotency_key,
            **record.reference(),
            "review": review,
        }
        receipt["receipt_digest"] = sha256(orjson.dumps([draft.workspace.address, *receipt.values()])).hexdigest()
        draft.replace(record)
        draft.add(Decision.of(receipt, **record.reference()))
        announce(draft, "reviewed", record, self.author)
        return receipt


def review_of(command: Json, author: Json, now: int) -> Json:
    return {
        "disposition": command["disposition"],
        "evidence_ref": command["evidence_ref"],
        "author": author,
        "reviewed_at_millis": now,
    }


def state_of(record: Record, now: int) -> Json:
    return {
        **record.reference(),
        "review": record.fields.get("review"),
        "deleted": record.deleted,
        "expired": record.is_expired(now),
    }
