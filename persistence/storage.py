"""The server's one way in to the database."""

from collections.abc import Sequence

from sqlalchemy import Connection, text

from domain.agents import Registration
from domain.authority import Caller
from domain.errors import Unauthorized
from domain.stored import Place, Stored
from domain.tokens import Token
from domain.values import has_expired, now_millis
from domain.workspaces import Workspace
from persistence import callers, store
from persistence.database import Database
from persistence.group_commit import GroupCommit
from persistence.merging import Merger
from persistence.presumption import Presumption, checking
from persistence.tables import SCHEMA_REVISION

_REVISION = text("SELECT version_num FROM alembic_version")
_MOST_REMEMBERED_AGENTS = 50_000
_MOST_REMEMBERED_KEYS = 10_000
# Until its check, a revoked key's request holds a place in the queues. This bounds how late that can be.
_PRESUME_FOR_MILLIS = 60_000

_Asked = tuple[Sequence[Place], Presumption | None]


class Storage(Database):
    def __init__(self, url: str, *, prepared_statements: bool = True) -> None:
        super().__init__(url, prepared_statements=prepared_statements)
        self.commit = GroupCommit(self)
        self._callers = Merger[Token, Caller](lambda tokens: self.merged(callers.identify, tokens))
        self._lately_read: dict[Token, tuple[Caller, int]] = {}
        """Keys that were valid, and until when they may be presumed so."""
        self._history: str | None = None
        self._registered: set[tuple[str, str]] = set()
        """Agents that were found registered in this history of the database, where they stay so for good."""
        self._look_ups = Merger[_Asked, list[Stored | None]](lambda asked: self.merged(_look_up, asked))

    async def identify(self, token: Token) -> Caller:
        try:
            caller = await self._callers.submit(token)
        except Unauthorized:
            self._lately_read.pop(token, None)
            raise
        if (history := callers.history_of(caller)) != self._history:
            self._history, self._registered = history, set()
        if not token.is_session:
            if len(self._lately_read) == _MOST_REMEMBERED_KEYS:
                self._lately_read.clear()
            self._lately_read[token] = caller, now_millis() + _PRESUME_FOR_MILLIS
        return caller

    def presume(self, token: Token) -> Presumption | None:
        caller, until = self._lately_read.get(token, (None, 0))
        now = now_millis()
        if caller is None or now >= until or has_expired(caller.spec["expires_at_millis"], now):
            return None
        return Presumption(caller)

    async def look_up(self, *places: Place, presumption: Presumption | None = None) -> list[Stored | None]:
        """Read a few things that need no snapshot in common."""
        # A changed key fails its whole group, so those who could not start again keep to a line of their own.
        is_presumed = presumption is not None and not presumption.is_checked
        found = await self._look_ups.submit((places, presumption), line=is_presumed)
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


def _look_up(conn: Connection, asked: list[_Asked]) -> list[list[Stored | None]]:
    conn = checking(conn, (presumption for _, presumption in asked))
    found = store.fetch_all(conn, (place for places, _ in asked for place in places))
    return [[found[place] for place in places] for places, _ in asked]
