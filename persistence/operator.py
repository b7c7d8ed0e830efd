"""What an operator does with access to the database and no token."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection

from domain import accounts as account_rules
from domain import credentials as rules
from domain.credentials import Issued
from domain.errors import RecordNotFound, RevisionConflict
from domain.passwords import hash_password
from domain.tokens import INSTALLATION
from domain.values import Json, now_millis
from persistence import accounts, companies, credentials

_EVERY_SCOPE = {
    "version": "company_scopes_v1",
    "projects": {"mode": "all"},
    "agents": {"mode": "all"},
    "missions": {"mode": "all"},
    "allow_unassigned_mission": True,
    "visibilities": ["private", "shared"],
}


class FirstCompany(NamedTuple):
    company_id: str
    application_token: str
    admin_token: str
    username: str
    password: str


def bootstrap_company(conn: Connection, company_id: str, subject_id: str) -> Issued:
    if not companies.add(conn, company_id):
        raise RevisionConflict("This company exists already. To give it another administrator, use appoint-admin.")
    return appoint_admin(conn, company_id, subject_id)


def appoint_admin(conn: Connection, company_id: str, subject_id: str) -> Issued:
    return credentials.appoint(conn, None, company_id, subject_id)


def bootstrap_master(conn: Connection, subject_id: str) -> Issued:
    if not companies.add(conn, INSTALLATION):
        raise RevisionConflict("There is a master already. If its secret is lost, use recover-master.")
    spec = {"subject_id": subject_id, "capabilities": rules.GLOBAL_CAPABILITIES, "expires_at_millis": None}
    return credentials.save(conn, rules.issue(INSTALLATION, spec, "bootstrapped", None, now_millis()))


def recover_master(conn: Connection, expected_revision: int) -> Issued:
    companies.lock(conn, INSTALLATION)
    master = credentials.master(conn)
    if master is None:
        raise RecordNotFound("There is no master yet. Create one with bootstrap-master.")
    return credentials.save(conn, rules.recover(master, expected_revision, now_millis()))


def first_company(conn: Connection) -> FirstCompany | None:
    """Give an empty installation a company with an administrator, an application key and a console account."""
    company_id, username, password = "default", "admin", secrets.token_urlsafe(18)
    if companies.list_page(conn, None, 1).items or not companies.add(conn, company_id):
        return None
    admin = appoint_admin(conn, company_id, username)
    admin_id, now = admin.credential.credential_id, now_millis()
    spec: Json = {
        "subject_id": "application",
        "capabilities": rules.MEMORY_CAPABILITIES,
        "grants": [],
        "scope_policy": _EVERY_SCOPE,
        "expires_at_millis": None,
    }
    application = credentials.save(conn, rules.issue(company_id, spec, "issued", admin_id, now))
    accounts.save(conn, account_rules.create(admin.credential, username, hash_password(password), admin_id, now))
    return FirstCompany(company_id, application.secret, admin.secret, username, password)
