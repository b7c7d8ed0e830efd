"""An administrator's deletion of records, whatever their revision or state."""

from dataclasses import dataclass

from domain.commands import announce
from domain.draft import Draft
from domain.records import Record
from domain.stored import Place
from domain.values import Json
from domain.workspaces import Workspace

RECORDS_PER_REQUEST = 1000


@dataclass
class Erasure:
    author: Json
    record_ids: list[str]

    def wants(self, workspace: Workspace) -> list[Place]:
        return [(Record, workspace, (record_id,)) for record_id in self.record_ids]

    def apply(self, draft: Draft) -> None:
        for record_id in self.record_ids:
            record = draft.get(Record, draft.workspace, record_id)
            if record and not record.deleted:
                tombstone = record.rewritten(None, self.author, draft.now)
                draft.replace(tombstone)
                announce(draft, "deleted", tombstone, self.author)
