"""Decides commands against what is stored, and writes the result with one statement.

Nothing is locked while deciding. The write claims each workspace's head, and succeeds for that workspace only
if its stamp is still the one that was read. Every commit changes the stamp, so a successful claim proves that
all that the decision rested on still holds. Journal positions therefore become visible in order, with no gaps.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from domain.draft import Command, Draft
from domain.journal import Head
from domain.stored import Place
from domain.values import now_millis
from domain.workspaces import Workspace
from persistence import claim, heads
from persistence.own_heads import OwnHead, OwnHeads
from persistence.store import Store

Commands = Mapping[Workspace, Sequence[Command[Any]]]
Presumed = Mapping[Workspace, OwnHead]
Outcomes = dict[Workspace, list[Any]]
"""For each command, its result or the error that refused it."""


def commit_unopposed(conn: Connection, commands: Commands, own: OwnHeads, presumed: Presumed) -> Outcomes:
    """Commit to the workspaces that need no waiting, and leave the others out of the result."""
    drafts, outcomes = _decide(conn, commands, presumed)
    # Inserting an agent can wait on a transaction in another workspace, and nothing here may wait.
    claimed = claim.write(conn, [draft for draft in drafts if draft.registration is None])
    for draft, stamp in claimed:
        own.remember(draft, stamp)
    return {draft.workspace: outcomes[draft.workspace] for draft, _ in claimed}


def commit_locked(conn: Connection, commands: Commands) -> Outcomes:
    """Wait for the workspaces and write to all of them. The caller's transaction makes it durable."""
    heads.lock(conn, commands)
    drafts, outcomes = _decide(conn, commands, {})
    if len(claim.write(conn, drafts)) != len(commands):
        raise RuntimeError("A workspace changed while it was locked")
    return outcomes


def _decide(conn: Connection, commands: Commands, presumed: Presumed) -> tuple[list[Draft], Outcomes]:
    # The head is read first, or in the same statement, so no later read is older than its stamp.
    places: list[Place] = [(Head, workspace, ()) for workspace in commands if workspace not in presumed]
    absent: list[Place] = []
    for workspace, group in commands.items():
        for command in group:
            (absent if workspace in presumed else places).extend(command.wants(workspace))
    store = Store(conn, dict.fromkeys(absent))
    store.read_ahead(places)

    now = now_millis()
    drafts, outcomes = [], {}
    for workspace, group in commands.items():
        if head := presumed.get(workspace) or store.get(Head, workspace):
            draft = Draft(workspace, head, store, now)
            outcomes[workspace] = [draft.attempt(command) for command in group]
            drafts.append(draft)
    return drafts, outcomes
