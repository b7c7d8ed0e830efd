"""How far along a workspace's journal the server's own vectors have been made, and who is making the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from domain.draft import Draft
from domain.embeddings import Binding
from domain.errors import Busy
from domain.journal import MEMORY, Event
from domain.records import Record
from domain.stored import Key, Place, Stored
from domain.workspaces import Workspace

LEASE_MILLIS = 6000


@dataclass(slots=True)
class Progress(Stored):
    model: str
    sequence: int
    holder: str
    held_until_millis: int

    @property
    def key(self) -> Key:
        return ()

    @property
    def can_be_remade(self) -> bool:
        return True

    def verified(self, workspace: Workspace) -> Self:
        return self


def sequence_for(progress: Progress | None, model: str | None) -> int:
    """Another model's progress counts for nothing."""
    return progress.sequence if progress and progress.model == model else 0


@dataclass
class Claim:
    """Takes or renews the right to embed a workspace, and returns where to go on from.

    The lease only saves double work. Nothing stored would be wrong if two servers both believed they held it.
    """

    model: str
    holder: str

    def wants(self, workspace: Workspace) -> list[Place]:
        return [(Progress, workspace, ())]

    def apply(self, draft: Draft) -> int:
        progress = draft.get(Progress, draft.workspace)
        if progress and progress.holder != self.holder and draft.now < progress.held_until_millis:
            raise Busy
        sequence = sequence_for(progress, self.model)
        draft.replace(Progress(self.model, sequence, self.holder, draft.now + LEASE_MILLIS))
        return sequence


@dataclass
class Delivery:
    """Stores the vectors for the events after `start` and up to `end`, and gives the lease up.

    Returns whether the journal goes further. As a command, it cannot slip a vector in behind an erasure.
    """

    claim: Claim
    start: int
    end: Event | None
    bindings: Sequence[Binding]

    def wants(self, workspace: Workspace) -> list[Place]:
        places = self.claim.wants(workspace) + [(Record, workspace, (each.record_id,)) for each in self.bindings]
        return [*places, (Event, workspace, self.end.key)] if self.end else places

    def apply(self, draft: Draft) -> bool:
        workspace, model = draft.workspace, self.claim.model
        if self.claim.apply(draft) != self.start or (
            self.end and draft.get(Event, workspace, *self.end.key) != self.end
        ):
            raise Busy  # Another server got further, or the database was restored.
        for binding in self.bindings:
            record = draft.get(Record, workspace, binding.record_id)
            if record and binding.is_current(record, model):
                draft.replace(binding)
        sequence = self.end.sequence if self.end else self.start
        draft.replace(Progress(model, sequence, "", 0))
        return sequence < (draft.head.sequences[MEMORY] or 0)
