"""The two ranges that feeds read: a stretch of a journal, and a stretch of the company's checkpoints."""

from dataclasses import fields

from sqlalchemy import Connection, Text, bindparam, cast, select

from domain.checkpoints import Checkpoint
from domain.consumers import Listed
from domain.journal import Event
from domain.workspaces import Workspace
from persistence.sql import matching
from persistence.store import own_columns
from persistence.tables.columns import UUID
from persistence.tables.feeds import IN_DIRECTORY, checkpoints
from persistence.tables.memory import events

# A UUID is read as text, because making an object of it costs more than checking the event's digest.
_EVENT = [cast(each, Text) if each.type is UUID else each for each in (events.c[f.name] for f in fields(Event))]
_BETWEEN = (
    select(*_EVENT)
    .where(matching(events, "company_id", "workspace_id", "stream"))
    .where(events.c.sequence > bindparam("after"), events.c.sequence <= bindparam("through"))
    .order_by(events.c.sequence)
)

_CHECKPOINT = own_columns(checkpoints)
_DIRECTORY = (
    select(checkpoints.c.workspace_id, *_CHECKPOINT)
    .where(matching(checkpoints, "company_id", "feed"), IN_DIRECTORY, checkpoints.c.position > bindparam("after"))
    .order_by(checkpoints.c.position)
    .limit(bindparam("limit"))
)


def events_between(conn: Connection, workspace: Workspace, stream: str, after: int, through: int) -> list[Event]:
    place = {"company_id": workspace.company_id, "workspace_id": workspace.workspace_id, "stream": stream}
    return [Event(*row) for row in conn.execute(_BETWEEN, place | {"after": after, "through": through}).all()]


def directory(conn: Connection, company_id: str, feed: str, after: str, limit: int) -> list[Listed]:
    rows = conn.execute(_DIRECTORY, {"company_id": company_id, "feed": feed, "after": after, "limit": limit})
    names = [each.name for each in _CHECKPOINT]
    return [Listed(workspace_id, Checkpoint(**dict(zip(names, row, strict=True)))) for workspace_id, *row in rows]
