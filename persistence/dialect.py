"""SQLAlchemy's psycopg dialect, made to remember what it has worked out about each statement.

The server runs the same few statements all day. Stock, a quarter of what one costs goes on finding its compiled form,
making a cursor, choosing adapters and describing columns.
"""

from typing import Any

from psycopg import Column, RawCursor
from sqlalchemy import Compiled
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from persistence.link import Link

URL = "postgresql+memhold://"

_MOST_STATEMENTS = 500


class CompiledCache(dict[Any, Compiled]):
    """Hashing a statement's key walks its whole tree, so one that was built once is found by its identity."""

    def get(self, key: Any, default: Any = None) -> Any:
        return super().get(self._identity(key)) or super().get(key, default)

    def __setitem__(self, key: Any, compiled: Compiled) -> None:
        if len(self) >= 2 * _MOST_STATEMENTS:
            self.clear()
        # The first entry keeps the tree alive, so no other can get its address.
        self.update({key: compiled, self._identity(key): compiled})

    @staticmethod
    def _identity(key: tuple[Any, ...]) -> tuple[Any, ...]:
        _dialect, tree, *options = key
        return id(tree), *options


class _KeptCursor(RawCursor[Any]):
    """Runs one statement again and again. psycopg keeps a cursor's adapters until its statement changes."""

    def __init__(self, link: Link, statement: str) -> None:
        super().__init__(link)
        self._statement = statement
        self._shelf = link.cursors
        self._description: list[Column] | None = None

    @property
    def description(self) -> list[Column] | None:
        self._description = self._description or super().description
        return self._description

    def close(self) -> None:
        super().close()
        self._closed, self._query = False, None  # The query holds its parameters, and so users' text.
        if len(self._shelf) < _MOST_STATEMENTS:
            self._shelf[self._statement] = self


class _Context(PGDialect_psycopg.execution_ctx_cls):  # type: ignore[misc,valid-type]
    def create_default_cursor(self) -> RawCursor[Any]:
        link: Link = self._dbapi_connection.dbapi_connection
        return link.cursors.pop(self.unicode_statement, None) or _KeptCursor(link, self.unicode_statement)


class Dialect(PGDialect_psycopg):
    supports_statement_cache = True
    execution_ctx_cls = _Context

    def __init__(self, **options: Any) -> None:
        # PostgreSQL's own placeholders. psycopg would search a long statement for its kind on every run.
        super().__init__(paramstyle="numeric_dollar", **options)  # type: ignore[no-untyped-call]


registry.register("postgresql.memhold", __name__, "Dialect")
