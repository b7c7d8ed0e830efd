"""Keys, a company's or the installation's."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from sqlalchemy import Connection, select

from domain import credentials as rules
from domain.authority import Caller
from domain.credentials import Credential, Issued
from domain.errors import RevisionConflict, TenantNotFound
from domain.tokens import INSTALLATION
from domain.values import FIRST_UUID, Json, now_millis
from persistence import companies
from persistence.sql import Page, company_page, matching, page_of, upsert
from persistence.tables.identity import credentials

Changed = TypeVar("Changed", Credential, Issued)

_GET = select(credentials).where(matching(credentials, "company_id", "credential_id"))
_MASTER = select(credentials).where(credentials.c.company_id == INSTALLATION, credentials.c.is_master)
_PAGE = company_page(credentials, "credential_id")
_SAVE = upsert(credentials)


def get(conn: Connection, company_id: str, credential_id: str) -> Credential | None:
    row = conn.execute(_GET, {"company_id": company_id, "credential_id": credential_id}).mappings().first()
    return Credential(**row) if row else None


def master(conn: Connection) -> Credential | None:
    row = conn.execute(_MASTER).mappings().first()
    return Credential(**row) if row else None


def list_page(conn: Connection, company_id: str, after: str | None, limit: int) -> Page[Json]:
    parameters = {"company_id": company_id, "after": after or FIRST_UUID}
    return page_of(conn, _PAGE, parameters, limit, lambda row: Credential(**row).json(), "credential_id")


def save(conn: Connection, changed: Changed) -> Changed:
    conn.execute(_SAVE, asdict(changed.credential if isinstance(changed, Issued) else changed))
    return changed


def issue(conn: Connection, caller: Caller, spec: Json) -> Issued:
    companies.lock_as(conn, caller)
    return save(conn, rules.issue_as(caller, spec, now_millis()))


def change(conn: Connection, caller: Caller, credential_id: str, rule: Callable[[Credential, int], Changed]) -> Changed:
    companies.lock_as(conn, caller)
    target = rules.visible_to(caller, get(conn, caller.company_id, credential_id))
    return save(conn, rule(target, now_millis()))


def register_company(
    conn: Connection, caller: Caller, company_id: str, subject_id: str, display_name: str | None
) -> tuple[Json, Issued]:
    companies.lock_as(conn, caller)
    now = now_millis()
    action = "tenant_registered_by_global_authority"
    admin = rules.issue(company_id, rules.admin_spec(subject_id), action, caller.credential_id, now)
    registration = {
        "schema_version": 1,
        "tenant_id": company_id,
        **({"display_name": display_name} if display_name else {}),
        "created_at_millis": now,
        "created_by": caller.credential_id,
        "initial_admin_id": admin.credential.credential_id,
    }
    if not companies.add(conn, company_id, registration):
        raise RevisionConflict("A company with this ID exists already.")
    return registration, save(conn, admin)


def appoint(conn: Connection, caller: Caller | None, company_id: str, subject_id: str) -> Issued:
    """Add an administrator to a company, as a global caller or, with None, as the local operator."""
    if caller:
        companies.lock_as(conn, caller)
    if companies.get(conn, company_id) is None:
        raise TenantNotFound
    action, actor_id = ("admin_issued_by_global_authority", caller.credential_id) if caller else ("bootstrapped", None)
    return save(conn, rules.issue(company_id, rules.admin_spec(subject_id), action, actor_id, now_millis()))
