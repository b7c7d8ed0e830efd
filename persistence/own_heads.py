"""Heads as this server's own commits left them, so that a create can skip the read before its write.

A create depends only on the head and on its idempotency key being new. The server presumes both, and the write
checks them. A wrong presumption writes nothing and costs one more attempt.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from domain.commands import MemoryCommand
from domain.draft import Command, Draft
from domain.journal import MEMORY, Event, Head
from domain.workspaces import Workspace

_MOST_REMEMBERED = 8192
# Where several servers take turns at a workspace, presuming would mostly be wrong.
_LEAST_STREAK = 2


@dataclass(slots=True)
class OwnHead(Head):
    newest: Event
    streak: int
    """How many of our commits in a row found the head as we had left it."""

    def tip(self, workspace: Workspace, stream: str) -> Event:
        return {MEMORY: self.newest}[stream]


class OwnHeads:
    def __init__(self) -> None:
        self._heads: dict[Workspace, OwnHead] = {}

    def presume(self, workspace: Workspace, commands: Sequence[Command[Any]]) -> OwnHead | None:
        head = self._heads.get(workspace)
        return head if head and head.streak >= _LEAST_STREAK and all(map(_is_create, commands)) else None

    def remember(self, draft: Draft, stamp: int) -> None:
        """Call this once the draft is committed under this stamp."""
        earlier, found = self._heads.pop(draft.workspace, None), draft.head
        if (newest := draft.tips.get(MEMORY)) and found.is_catalogued and found.agent_is_registered:
            streak = earlier.streak + 1 if earlier and earlier.stamp == found.stamp else 0
            self._heads[draft.workspace] = OwnHead(stamp, draft.sequences, {}, True, True, newest, streak)
            if len(self._heads) > _MOST_REMEMBERED:
                del self._heads[next(iter(self._heads))]

    def forget(self, workspace: Workspace) -> None:
        self._heads.pop(workspace, None)


def _is_create(command: Command[Any]) -> bool:
    return isinstance(command, MemoryCommand) and command.operation["type"] == "create"
