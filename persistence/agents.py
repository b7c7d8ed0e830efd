"""Agents' registrations and display profiles."""

from sqlalchemy import Connection, RowMapping, bindparam, select, true
from sqlalchemy.dialects.postgresql import insert

from domain.agents import NamedAgent, ProfileReceipt, Registration
from domain.authority import Caller
from domain.errors import RecordNotFound, RevisionConflict
from domain.stored import Document
from domain.values import Json, now_millis
from persistence import companies
from persistence.sql import AnyRow, Page, company_page, joining, matching, page_of
from persistence.tables.memory import agent_profiles as profiles
from persistence.tables.memory import agents

_REGISTER = insert(agents).on_conflict_do_nothing()
_PAGE = company_page(agents, "agent_id")

_newest = (
    select(profiles.c.body, profiles.c.checksum)
    .where(joining(profiles, agents, "company_id", "agent_id"))
    .order_by(profiles.c.revision.desc())
    .limit(1)
    .lateral()
)
_NAMED_PAGE = _PAGE.add_columns(_newest).select_from(agents.outerjoin(_newest, true()))
_NAMED = (
    select(agents, _newest)
    .select_from(agents.outerjoin(_newest, true()))
    .where(matching(agents, "company_id", "agent_id"))
)

_RECEIPTS = select(*(each for each in profiles.c if each.name != "company_id"))
_BY_KEY = _RECEIPTS.where(matching(profiles, "company_id", "idempotency_key"))
_HISTORY = (
    _RECEIPTS.where(matching(profiles, "company_id", "agent_id"), profiles.c.revision > bindparam("after"))
    .order_by(profiles.c.revision)
    .limit(bindparam("limit"))
)


def register(conn: Connection, company_id: str, registration: Registration) -> None:
    """Of several first requests, the first to commit wins and the others change nothing."""
    conn.execute(_REGISTER, _row(company_id, registration, "agent_id"))


def list_page(conn: Connection, company_id: str, after: str | None, limit: int) -> Page[Document]:
    return page_of(conn, _PAGE, {"company_id": company_id, "after": after or ""}, limit, _document, "agent_id")


def list_named(conn: Connection, company_id: str, after: str | None, limit: int) -> list[NamedAgent]:
    rows = conn.execute(_NAMED_PAGE, {"company_id": company_id, "after": after or "", "limit": limit})
    return [_named(row) for row in rows]


def get(conn: Connection, company_id: str, agent_id: str) -> NamedAgent:
    row = conn.execute(_NAMED, {"company_id": company_id, "agent_id": agent_id}).first()
    if row is None:
        raise RecordNotFound("No agent with this ID is registered.")
    return _named(row)


def rename(conn: Connection, caller: Caller, command: Json) -> tuple[ProfileReceipt, bool]:
    """Return the receipt, and whether it is an earlier one."""
    companies.lock(conn, caller.company_id)
    agent = get(conn, caller.company_id, command["agent_id"])
    if row := conn.execute(_BY_KEY, {"company_id": caller.company_id, **command}).mappings().first():
        earlier = ProfileReceipt(**row).verified()
        earlier.check_replay(caller, command)
        return earlier, True
    receipt = agent.renamed(caller, command, now_millis())
    conn.execute(insert(profiles), _row(caller.company_id, receipt, "agent_id", "revision", "idempotency_key"))
    return receipt, False


def history(conn: Connection, company_id: str, agent_id: str, after: int, limit: int) -> tuple[Page[Document], int]:
    """Return a page of the profile's receipts, and its current revision."""
    revision = get(conn, company_id, agent_id).revision
    if after > revision:
        raise RevisionConflict(f"The profile is only at revision {revision}.")
    parameters = {"company_id": company_id, "agent_id": agent_id, "after": after}
    return page_of(conn, _HISTORY, parameters, limit, _document, "revision"), revision


def _row(company_id: str, item: Document, *columns: str) -> Json:
    return {"company_id": company_id} | {name: getattr(item, name) for name in ("body", "checksum", *columns)}


def _document(row: RowMapping) -> Document:
    return Document(row["body"], row["checksum"]).verified()


def _named(row: AnyRow) -> NamedAgent:
    _, agent_id, body, checksum, receipt_body, receipt_checksum = row
    profile = receipt_body and Document(receipt_body, receipt_checksum).verified().fields["profile"]
    return NamedAgent(Registration(body, checksum, agent_id).verified(), profile)
