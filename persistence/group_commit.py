"""Commits the commands that are waiting at the same moment together.

The open lane takes every workspace at once and never waits. A workspace that it cannot claim, because it is new,
locked or just changed by another server, goes to a line of its own that waits for the lock. So a stuck
workspace holds up no other.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple, TypeVar, cast

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from domain.draft import Command
from domain.errors import MemholdError
from domain.workspaces import Workspace
from persistence import drafts
from persistence.database import Database
from persistence.merging import Merger
from persistence.own_heads import OwnHeads
from persistence.presumption import Presumption, Unchecked, checking, require_checked

R = TypeVar("R")

_log = logging.getLogger(__name__)
_UNCLAIMED = object()
_TRY_AGAIN = object()
"""Nothing was written, because a presumed head or a neighbour's key had changed."""


class _Job(NamedTuple):
    workspace: Workspace
    command: Command[Any]
    presumption: Presumption | None
    needs_read: bool = False


class _AllRefused(MemholdError):
    """Rolls back a transaction in which nothing was accepted, so that it leaves no empty workspace behind."""

    code = ""

    def __init__(self, refusals: list[MemholdError]) -> None:
        super().__init__()
        self.refusals = refusals


class GroupCommit:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._own_heads = OwnHeads()
        self._open = Merger[_Job, Any](self._run_open)
        self._locked = Merger[_Job, Any](self._run_locked)

    async def __call__(
        self, workspace: Workspace, command: Command[R], presumption: Presumption | None = None, *, weight: int = 1
    ) -> R:
        """Return the command's result once it is durable. A heavy command keeps out of the open lane."""
        job = _Job(workspace, command, presumption)
        outcome = _UNCLAIMED
        if weight == 1:
            if ahead := self._locked.newest(workspace):
                # Racing this server's own lock would fail, and keep a busy workspace in the slow line for good.
                await asyncio.wait([ahead])
            outcome = await self._open.submit(job)
            if outcome is _TRY_AGAIN:
                outcome = await self._open.submit(job._replace(needs_read=True))
        if outcome is _UNCLAIMED or outcome is _TRY_AGAIN:
            require_checked(presumption)
            outcome = await self._locked.submit(job, line=workspace, weight=weight)
        return cast(R, outcome)

    async def _run_open(self, jobs: list[_Job]) -> list[Any]:
        commands: dict[Workspace, list[Command[Any]]] = defaultdict(list)
        own = self._own_heads
        for workspace, command, _, needs_read in jobs:
            commands[workspace].append(command)
            if needs_read:
                own.forget(workspace)
        presumed = {workspace: head for workspace, group in commands.items() if (head := own.presume(workspace, group))}
        keys = [job.presumption for job in jobs]
        try:
            outcomes = await self._database.merged(
                lambda conn: drafts.commit_unopposed(checking(conn, keys), commands, own, presumed)
            )
        except Unchecked:
            return [Unchecked() if key and not key.is_checked else _TRY_AGAIN for key in keys]
        except Exception as error:
            # The group may have committed. Deciding it again is safe: each command would find its receipt.
            _log.warning("A group commit failed with %s; trying its workspaces one by one", type(error).__name__)
            outcomes, presumed = {}, {}
        answers: dict[Workspace, Iterator[Any]] = {
            workspace: iter(outcomes.get(workspace) or repeat(_TRY_AGAIN if workspace in presumed else _UNCLAIMED))
            for workspace in commands
        }
        return [next(answers[job.workspace]) for job in jobs]

    async def _run_locked(self, jobs: list[_Job]) -> list[Any]:
        try:
            return await self._database.locking(_commit_to_one, jobs)
        except _AllRefused as outcome:
            return outcome.refusals
        except Exception as error:
            if len(jobs) == 1 or isinstance(error, MemholdError | OperationalError):
                return [error] * len(jobs)
        # One of the commands is at fault, and must not fail its neighbours.
        return [(await self._run_locked([job]))[0] for job in jobs]


def _commit_to_one(conn: Connection, jobs: list[_Job]) -> list[Any]:
    workspace = jobs[0].workspace
    outcomes = drafts.commit_locked(conn, {workspace: [job.command for job in jobs]})[workspace]
    if all(isinstance(outcome, MemholdError) for outcome in outcomes):
        raise _AllRefused(outcomes)
    return outcomes
