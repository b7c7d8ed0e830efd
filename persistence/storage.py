"""The server's one way in to the database."""

from collections.abc import Sequence

from sqlalchemy import Connection, text

from domain.agents import Registration
from domain.authority import Caller
from domain.stored import Place, Stored
from domain.tokens import Token
from domain.workspaces import Workspace
from persistence import callers, store
from persistence.database import Database
from persistence.group_commit import GroupCommit
from persistence.merging import Merger
from persistence.tables import SCHEMA_REVISION

_REVISION = text("SELECT version_num FROM alembic_version")
_MOST_REMEMBERED_AGENTS = 50_000


class Storage(Database):
    def __init__(self, url: str, *, prepared_statements: bool = True) -> None:
        super().__init__(url, prepared_statements=prepared_statements)
        self.commit = GroupCommit(self)
        self._callers = Merger[Token, Caller](self._identify)
        self._history: str | None = None
        self._registered: set[tuple[str, str]] = set()
        """Agents that were found registered in this history of the database, where they stay so for good."""
        self._look_ups = Merger[Sequence[Place], list[Stored | None]](lambda asked: self.merged(_look_up, asked))

    async def identify(self, token: Token) -> Caller:
        return await self._callers.submit(token)

    async def look_up(self, *places: Place) -> list[Stored | None]:
        """Read a few things that need no snapshot in common."""
        found = await self._look_ups.submit(places)
        return [item and item.verified(place[1]) for place, item in zip(places, found, strict=True)]

    async def is_registered(self, workspace: Workspace) -> bool:
        agent, known = (workspace.company_id, workspace.agent_id), self._registered
        if agent not in known:
            if await self.look_up((Registration, workspace, (workspace.agent_id,))) == [None]:
                return False
            if len(known) == _MOST_REMEMBERED_AGENTS:
                known.clear()
            known.add(agent)
        return True

    async def schema_is_current(self) -> bool:
        revision: str = await self.run(lambda conn: conn.execute(_REVISION).scalar_one())
        return revision == SCHEMA_REVISION

    async def _identify(self, tokens: list[Token]) -> list[Caller | Exception]:
        found, history = await self.merged(callers.identify, tokens)
        if history not in (None, self._history):
            self._history, self._registered = history, set()
        return found


def _look_up(conn: Connection, asked: list[Sequence[Place]]) -> list[list[Stored | None]]:
    found = store.fetch_all(conn, (place for places in asked for place in places))
    return [[found[place] for place in places] for places in asked]
