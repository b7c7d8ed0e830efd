"""Finds who a token belongs to."""

from functools import lru_cache

import orjson
from sqlalchemy import Connection, Text, any_, bindparam, cast, func, literal_column, null, select
from sqlalchemy.dialects.postgresql import ARRAY

from domain.authority import Caller
from domain.errors import Unauthorized
from domain.tokens import Token
from domain.values import has_expired, now_millis
from persistence.sql import AnyRow, Query, constant, joining
from persistence.tables.columns import UUID
from persistence.tables.identity import credentials, sessions

_IDS = cast(func.string_to_array(bindparam("ids", type_=Text), ","), ARRAY(UUID))
# It changes with every restore: a logical one writes this row anew, and any other starts another server.
_HISTORY = literal_column("(SELECT xmin FROM alembic_version) || ' ' || pg_postmaster_start_time()", Text)
VERSION = func.concat_ws(
    constant(" "), credentials.c.credential_id, credentials.c.revision, literal_column("credentials.xmin"), _HISTORY
)
_CALLER = (
    credentials.c.company_id,
    cast(credentials.c.credential_id, Text),
    credentials.c.revision,
    credentials.c.is_master,
    cast(credentials.c.spec, Text),
)
_IS_LIVE = credentials.c.revoked_at_millis.is_(None)

_BY_KEY = select(credentials.c.verifier, null(), *_CALLER, null(), VERSION).where(
    credentials.c.credential_id == any_(_IDS), _IS_LIVE
)
_BY_SESSION = select(
    sessions.c.verifier, sessions.c.expires_at_millis, *_CALLER, cast(sessions.c.session_id, Text), VERSION
).where(
    sessions.c.session_id == any_(_IDS),
    joining(credentials, sessions, "company_id", "credential_id"),
    credentials.c.revision == sessions.c.credential_revision,
    _IS_LIVE,
)


def identify(conn: Connection, tokens: list[Token]) -> list[Caller | Exception]:
    rows = _find(conn, _BY_KEY, {token.id for token in tokens if not token.is_session})
    rows |= _find(conn, _BY_SESSION, {token.id for token in tokens if token.is_session})
    now = now_millis()
    return [_caller(token, rows.get(token.id), now) or Unauthorized() for token in tokens]


def history_of(caller: Caller) -> str:
    """A name for the history that the database was in when the caller was read."""
    return caller.version.split(" ", 3)[-1]


def _find(conn: Connection, statement: Query, ids: set[str]) -> dict[str, AnyRow]:
    rows = conn.execute(statement, {"ids": ",".join(ids)}).all() if ids else []
    return {(row[-2] or row[3]).replace("-", ""): row for row in rows}


def _caller(token: Token, row: AnyRow | None, now: int) -> Caller | None:
    if row is None:
        return None
    verifier, session_expiry, *columns = row
    if not token.matches(verifier) or has_expired(session_expiry, now):
        return None
    caller = _parsed(*columns)
    return None if has_expired(caller.spec["expires_at_millis"], now) else caller


@lru_cache(maxsize=1024)
def _parsed(
    company_id: str, credential_id: str, revision: int, is_master: bool, spec: str, session_id: str | None, version: str
) -> Caller:
    """Keyed by all that was just read, so it saves parsing and can never be stale."""
    return Caller(company_id, credential_id, revision, is_master, orjson.loads(spec), session_id, version)
