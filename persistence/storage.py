"""The server's one way in to the database."""

from collections.abc import Sequence

from sqlalchemy import Connection, text

from domain.authority import Caller
from domain.stored import Place, Stored
from domain.tokens import Token
from persistence import callers, store
from persistence.database import Database
from persistence.group_commit import GroupCommit
from persistence.merging import Merger
from persistence.tables import SCHEMA_REVISION

_REVISION = text("SELECT version_num FROM alembic_version")


class Storage(Database):
    def __init__(self, url: str, *, prepared_statements: bool = True) -> None:
        super().__init__(url, prepared_statements=prepared_statements)
        self.commit = GroupCommit(self)
        self._callers = Merger[Token, Caller](lambda tokens: self.merged(callers.identify, tokens))
        self._look_ups = Merger[Sequence[Place], list[Stored | None]](lambda asked: self.merged(_look_up, asked))

    async def identify(self, token: Token) -> Caller:
        return await self._callers.submit(token)

    async def look_up(self, *places: Place) -> list[Stored | None]:
        """Read a few things that need no snapshot in common."""
        found = await self._look_ups.submit(places)
        return [item and item.verified(place[1]) for place, item in zip(places, found, strict=True)]

    async def schema_is_current(self) -> bool:
        revision: str = await self.run(lambda conn: conn.execute(_REVISION).scalar_one())
        return revision == SCHEMA_REVISION


def _look_up(conn: Connection, asked: list[Sequence[Place]]) -> list[list[Stored | None]]:
    found = store.fetch_all(conn, (place for places in asked for place in places))
    return [[found[place] for place in places] for places in asked]
