"""Login accounts and their sessions."""

import time
from collections.abc import Callable
from dataclasses import asdict

from sqlalchemy import Connection, bindparam, delete, insert, select

from domain import accounts as rules
from domain.accounts import MOST_SESSIONS, Account
from domain.authority import Caller
from domain.errors import Forbidden, RevisionConflict, Unauthorized
from domain.values import Json, now_millis
from persistence import companies, credentials
from persistence.sql import Page, Query, company_page, matching, page_of, upsert
from persistence.tables.identity import accounts, sessions

_BY_ID = select(accounts).where(matching(accounts, "company_id", "account_id"))
_BY_NAME = select(accounts).where(matching(accounts, "company_id", "username"))
_PAGE = company_page(accounts, "username")
_SAVE = upsert(accounts)

_OF_ACCOUNT = matching(sessions, "company_id", "account_id")
_END_ALL = delete(sessions).where(_OF_ACCOUNT)
_END_ONE = delete(sessions).where(matching(sessions, "company_id", "session_id"))
_NEWEST_LIVE = (
    select(sessions.c.session_id)
    .where(
        _OF_ACCOUNT,
        matching(sessions, "credential_revision"),
        sessions.c.expires_at_millis > bindparam("now"),
    )
    .order_by(sessions.c.opened_at_micros.desc())
    .limit(MOST_SESSIONS - 1)
    .correlate(None)
)
_MAKE_ROOM = _END_ALL.where(sessions.c.session_id.not_in(_NEWEST_LIVE))


def get(conn: Connection, company_id: str, account_id: str) -> Account:
    """An unknown ID answers like a forbidden one, so that nobody can probe for another company's accounts."""
    account = _first(conn, _BY_ID, company_id=company_id, account_id=account_id)
    if account is None:
        raise Forbidden
    return account


def named(conn: Connection, company_id: str, username: str) -> Account | None:
    return _first(conn, _BY_NAME, company_id=company_id, username=username)


def list_page(conn: Connection, company_id: str, after: str | None, limit: int) -> Page[Json]:
    parameters = {"company_id": company_id, "after": after or ""}
    return page_of(conn, _PAGE, parameters, limit, lambda row: Account(**row).json(), "username")


def save(conn: Connection, account: Account) -> Account:
    conn.execute(_SAVE, asdict(account))
    return account


def create(conn: Connection, caller: Caller, username: str, password_hash: str, credential_id: str) -> Account:
    companies.lock_as(conn, caller)
    bound = credentials.get(conn, caller.company_id, credential_id)
    account = rules.create(bound, username, password_hash, caller.credential_id, now_millis())
    if named(conn, caller.company_id, username):
        raise RevisionConflict("This username is taken.")
    return save(conn, account)


def change(conn: Connection, caller: Caller, account_id: str, rule: Callable[[Account, int], Account]) -> Account:
    """Every change to an account ends its sessions."""
    companies.lock_as(conn, caller)
    account = rule(get(conn, caller.company_id, account_id), now_millis())
    conn.execute(_END_ALL, {"company_id": caller.company_id, "account_id": account_id})
    return save(conn, account)


def log_in(conn: Connection, company_id: str, username: str, checked_hash: str | None, is_right: bool) -> Json | None:
    """Count an attempt whose password was checked against `checked_hash`, and open a session if it succeeds."""
    companies.lock(conn, company_id)
    account, now = named(conn, company_id, username), now_millis()
    if account is None or account.password_hash != checked_hash or not account.takes_logins(now):
        return None
    save(conn, rules.after_attempt(account, is_right, now))
    bound = credentials.get(conn, company_id, account.credential_id)
    if not is_right or bound is None or not bound.is_live(now):
        return None

    session, token = rules.open_session(account, bound, now)
    conn.execute(_MAKE_ROOM, asdict(session) | {"now": now})
    conn.execute(insert(sessions), asdict(session) | {"opened_at_micros": time.time_ns() // 1000})
    return {
        "token": token,
        "token_type": "Bearer",
        "expires_at_millis": session.expires_at_millis,
        "account": account.json(),
    }


def log_out(conn: Connection, caller: Caller) -> None:
    companies.lock(conn, caller.company_id)
    if not conn.execute(_END_ONE, {"company_id": caller.company_id, "session_id": caller.session_id}).rowcount:
        raise Unauthorized


def _first(conn: Connection, statement: Query, **parameters: str) -> Account | None:
    row = conn.execute(statement, parameters).mappings().first()
    return Account(**row) if row else None
