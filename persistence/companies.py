"""Companies. A company's row is also the lock under which its keys, accounts and profiles change."""

from typing import Any

from sqlalchemy import Connection, RowMapping, bindparam, select
from sqlalchemy.dialects.postgresql import insert

from domain.authority import Caller
from domain.errors import RevisionConflict
from domain.tokens import INSTALLATION
from domain.values import Json
from persistence.sql import Page, matching, page_of
from persistence.tables.identity import companies, credentials, sessions

_ADD = insert(companies).on_conflict_do_nothing().returning(companies.c.company_id)
_GET = select(companies).where(matching(companies, "company_id"))
_LOCK = _GET.with_for_update(key_share=True)
_PAGE = (
    select(companies)
    .where(companies.c.company_id > bindparam("after"))
    .order_by(companies.c.company_id)
    .limit(bindparam("limit"))
)
_REVISION = select(credentials.c.revision).where(matching(credentials, "company_id", "credential_id"))
_SESSION = select(sessions.c.session_id).where(matching(sessions, "company_id", "session_id"))


def add(conn: Connection, company_id: str, registration: Json | None = None) -> bool:
    """Return False, and change nothing, if the ID is taken."""
    return conn.scalar(_ADD, {"company_id": company_id, "registration": registration}) is not None


def get(conn: Connection, company_id: str) -> Json | None:
    row = conn.execute(_GET, {"company_id": company_id}).mappings().first()
    return _entry(row) if row else None


def list_page(conn: Connection, after: str | None, limit: int) -> Page[Json]:
    return page_of(conn, _PAGE, {"after": after or INSTALLATION}, limit, _entry, "company_id")


def lock(conn: Connection, company_id: str) -> None:
    """Such changes are rare, so one lock costs nothing, and two administrators revoking each other cannot deadlock."""
    conn.execute(_LOCK, {"company_id": company_id})


def lock_as(conn: Connection, caller: Caller) -> None:
    """Lock the caller's company, and check that a revocation has not overtaken its request."""
    lock(conn, caller.company_id)
    ids: dict[str, Any] = vars(caller)
    session_has_ended = caller.session_id is not None and conn.scalar(_SESSION, ids) is None
    if session_has_ended or conn.scalar(_REVISION, ids) != caller.revision:
        raise RevisionConflict("The calling credential changed while the request was running.")


def _entry(row: RowMapping) -> Json:
    return {"tenant_id": row["company_id"], "registration": row["registration"]}
