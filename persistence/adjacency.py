"""Finds the live relations at a whole level of a graph with one statement."""

from functools import cache

from sqlalchemy import Connection, TableValuedAlias, Text, bindparam, cast, false, func, select, true, union_all
from sqlalchemy.dialects.postgresql import ARRAY

from domain.records import Record
from domain.typed_graph import Entry
from domain.workspaces import Workspace
from persistence.sql import Query, matching
from persistence.tables.columns import INTEGER, UUID
from persistence.tables.feeds import relations

_NEAR_ENDS = {"outgoing": ["source"], "incoming": ["target"], "both": ["source", "target"]}
_LIMIT = bindparam("limit", type_=INTEGER)


def entries(conn: Connection, workspace: Workspace, level: list[Record], direction: str, limit: int) -> list[Entry]:
    parameters = {
        "company_id": workspace.company_id,
        "workspace_id": workspace.workspace_id,
        "record_ids": [record.record_id for record in level],
        "revisions": [record.revision for record in level],
        "limit": limit,
    }
    return [Entry(*row) for row in conn.execute(_statement(direction), parameters).all()]


@cache
def _statement(direction: str) -> Query:
    # PostgreSQL knows that an ordinality comes in order, so it sorts node by node and stops at the limit.
    nodes = (
        func.unnest(bindparam("record_ids", type_=ARRAY(UUID)), bindparam("revisions", type_=ARRAY(INTEGER)))
        .table_valued("record_id", "revision", with_ordinality="n")
        .render_derived()
    )
    found = union_all(*(_at(nodes, end) for end in _NEAR_ENDS[direction])).lateral()
    return (
        select(cast(found.c.relation_id, Text).label("id"), found.c.is_incoming)
        .select_from(nodes.join(found, true()))
        .order_by(nodes.c.n, found.c.is_incoming, found.c.relation_id)
        .limit(_LIMIT)
    )


def _at(nodes: TableValuedAlias, end: str) -> Query:
    revision = relations.c[f"{end}_revision"]
    return (
        select(relations.c.relation_id, (true() if end == "target" else false()).label("is_incoming"))
        .where(matching(relations, "company_id", "workspace_id"), relations.c.is_live)
        # As an equality it would drop out of the order, and the primary key would look as good as this end's index.
        .where(relations.c[f"{end}_id"] == nodes.c.record_id, revision.between(nodes.c.revision, nodes.c.revision))
        .order_by(revision, relations.c.relation_id)
        .limit(_LIMIT)
        .correlate(nodes)
    )
