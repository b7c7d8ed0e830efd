"""A workspace's append-only list of changes, as a hash chain.

Position 0 is the baseline, which reports no change. Each later event's digest covers the digest before it and
a fresh salt. So after a restore, a position that is written again gets another digest even if the same command
fills it, and a consumer that saw the lost history can tell.
"""

import os
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import orjson

from domain.errors import StorageInconsistency
from domain.stored import Key, Stored
from domain.values import Json, new_id
from domain.workspaces import Workspace

MEMORY = "memory"
RELATIONS = "relations"
STREAMS = (MEMORY, RELATIONS)


@dataclass(slots=True)
class Event(Stored):
    stream: str
    sequence: int
    journal_id: str
    generation: str
    previous_digest: str
    salt: str
    body: str
    """The change as JSON. It holds identifiers only, never content."""
    prefix_digest: str = ""

    @classmethod
    def baseline(cls, workspace: Workspace, stream: str) -> "Event":
        return cls(stream, 0, new_id(), new_id(), "", _salt(), "null")._sealed(workspace)

    def followed_by(self, workspace: Workspace, change: Json) -> "Event":
        body = orjson.dumps(change).decode()
        event = Event(
            self.stream,
            self.sequence + 1,
            self.journal_id,
            self.generation,
            self.prefix_digest,
            _salt(),
            body,
        )
        return event._sealed(workspace)

    @property
    def key(self) -> Key:
        return self.stream, self.sequence

    def verified(self, workspace: Workspace) -> Self:
        if self.prefix_digest != self._digest(workspace):
            raise StorageInconsistency(f"Event {self.sequence} of a {self.stream} journal is damaged.")
        return self

    def _sealed(self, workspace: Workspace) -> Self:
        self.prefix_digest = self._digest(workspace)
        return self

    def _digest(self, workspace: Workspace) -> str:
        covered = (
            f"{workspace.workspace_id} {self.stream} {self.journal_id} {self.generation} {self.sequence}"
            f" {self.previous_digest} {self.salt} {self.body}"
        )
        return sha256(covered.encode()).hexdigest()


@dataclass(slots=True)
class Head(Stored):
    """Where a workspace stands. Every commit to it changes the stamp."""

    stamp: int
    sequences: dict[str, int | None]
    """By stream; None while that journal is absent."""
    tips: dict[str, Json | None]
    is_catalogued: bool
    agent_is_registered: bool

    @property
    def key(self) -> Key:
        return ()

    def verified(self, workspace: Workspace) -> Self:
        # Each tip is checked when it is used, so that damage to one journal leaves the other working.
        return self

    def tip(self, workspace: Workspace, stream: str) -> Event | None:
        if self.sequences[stream] is None:
            return None
        if (columns := self.tips[stream]) is None:
            raise StorageInconsistency(f"The newest event of a {stream} journal is missing.")
        return Event(**columns).verified(workspace)


def _salt() -> str:
    return os.urandom(16).hex()
