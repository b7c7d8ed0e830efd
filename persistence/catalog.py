"""The catalog of the workspaces that hold records."""

from functools import cache

from sqlalchemy import Connection, bindparam, select

from domain.errors import RecordNotFound
from domain.values import Json
from domain.workspaces import Workspace
from persistence.sql import Page, Query, company_page, matching, page_of
from persistence.tables.memory import workspaces

_PAGE = company_page(workspaces, "workspace_id")


def list_page(conn: Connection, company_id: str, after: str | None, limit: int) -> Page[Workspace]:
    parameters = {"company_id": company_id, "after": after or ""}
    return page_of(conn, _PAGE, parameters, limit, lambda row: Workspace(**row).verified(), "workspace_id")


def get(conn: Connection, company_id: str, workspace_id: str) -> Workspace:
    found = selected(conn, company_id, {"workspace_id": workspace_id}, limit=1)
    if not found:
        raise RecordNotFound("There is no such workspace.")
    return found[0]


def selected(conn: Connection, company_id: str, selection: Json, limit: int) -> list[Workspace]:
    """Up to `limit` of the workspaces whose columns have the values in `selection`."""
    rows = conn.execute(_selecting(*selection), {"company_id": company_id, "limit": limit, **selection})
    return [Workspace(*row).verified() for row in rows]


@cache
def _selecting(*columns: str) -> Query:
    return select(workspaces).where(matching(workspaces, "company_id", *columns)).limit(bindparam("limit"))
