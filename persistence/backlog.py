"""Finds the workspaces whose journal has run ahead of the server's own vectors."""

from contextlib import suppress

from sqlalchemy import Connection, bindparam, case, func, select, tuple_

from domain.errors import StorageInconsistency
from domain.workspaces import Workspace, workspace_at
from persistence.heads import KEY
from persistence.sql import Page, constant, joining, matching
from persistence.tables.memory import workspace_heads as heads
from persistence.tables.search import embedding_progress as progress

_HEADS_AT_ONCE = 1000
_KEY = [heads.c[name] for name in KEY]
_embedded = select(progress.c.sequence).where(joining(progress, heads, *KEY), matching(progress, "model"))
_is_behind = heads.c.memory_sequence > func.coalesce(_embedded.scalar_subquery(), constant(0))
_PAGE = (
    select(*_KEY, case((_is_behind, heads.c.address)))
    .where(tuple_(*_KEY) > tuple_(*(bindparam(each.name, type_=each.type) for each in _KEY)))
    .order_by(*_KEY)
    .limit(constant(_HEADS_AT_ONCE))
)


def behind(conn: Connection, model: str, after: tuple[str, str]) -> Page[Workspace]:
    """Look at the next thousand workspaces of the installation."""
    rows = conn.execute(_PAGE, {"model": model, **dict(zip(KEY, after, strict=True))}).all()
    found = []
    for address in filter(None, (row[-1] for row in rows)):
        with suppress(StorageInconsistency):  # `memhold verify` names it. It must not stop the others.
            found.append(workspace_at(address))
    return Page(found, rows[-1][:2] if len(rows) == _HEADS_AT_ONCE else None)
