"""Saves a request the trip that reads its key, by having its own first statement check that the key has not changed.

The check is in the statement's WHERE clause and raises an error, so a statement that fails it shows and writes nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from traceback import clear_frames
from typing import Any, cast

from psycopg.errors import InvalidTextRepresentation
from sqlalchemy import Boolean, Connection, Text, bindparam, case, exists, func, select
from sqlalchemy.exc import DBAPIError

from domain.authority import Caller
from domain.errors import MemholdError
from domain.values import Json
from persistence.callers import VERSION
from persistence.sql import Query, constant
from persistence.tables.columns import UUID
from persistence.tables.identity import credentials


@dataclass(slots=True)
class Presumption:
    """One request's caller, as the server last read it."""

    caller: Caller
    is_checked: bool = False
    is_in_doubt: bool = False
    """A statement that `writes` carried it and got no answer."""


class Unchecked(MemholdError):
    """The request must start again and read its key. That key, or another in the same statement, may have changed."""

    code = ""


def require_checked(presumption: Presumption | None) -> None:
    if presumption and not presumption.is_checked:
        raise Unchecked


def checking(conn: Connection, presumptions: Iterable[Presumption | None]) -> Connection:
    """Return a stand-in for the connection, whose first statement checks these. It runs nothing but SELECTs."""
    unchecked = [each for each in presumptions if each and not each.is_checked]
    return cast(Connection, _Checking(conn, unchecked)) if unchecked else conn


class _Checking:
    def __init__(self, conn: Connection, unchecked: list[Presumption]) -> None:
        self._conn = conn
        self._unchecked = unchecked

    def execute(self, statement: Query, parameters: Json) -> Any:
        if not self._unchecked:
            return self._conn.execute(statement, parameters)
        versions = ",".join({each.caller.version for each in self._unchecked})
        try:
            result = self._conn.execute(_with_check(statement), parameters | {"versions": versions})
        except DBAPIError as error:
            if isinstance(error.orig, InvalidTextRepresentation):
                # Their frames form cycles, which would keep the whole group's content until a collection.
                clear_frames(error.__traceback__)
                clear_frames(error.orig.__traceback__)
                raise Unchecked from None
            if statement.get_execution_options().get("writes"):
                for presumption in self._unchecked:
                    presumption.is_in_doubt = True
            raise
        while self._unchecked:
            self._unchecked.pop().is_checked = True
        return result


_presumed = func.unnest(func.string_to_array(bindparam("versions", type_=Text), constant(","))).column_valued("version")
_current = (
    select(VERSION)
    .where(credentials.c.credential_id == func.split_part(_presumed, constant(" "), constant(1)).cast(UUID))
    .correlate_except(credentials)
    .scalar_subquery()
)
_has_changed = exists(select(constant(1)).where(_presumed.is_distinct_from(_current)))
# SQL has no way to raise an error, other than to ask for something impossible.
_CHECK = case((_has_changed, constant("a key has changed")), else_=constant("true")).cast(Boolean)


@lru_cache(maxsize=256)
def _with_check(statement: Query) -> Query:
    return statement.where(_CHECK)
