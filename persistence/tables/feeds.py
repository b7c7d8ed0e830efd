"""Consumers' checkpoints, and typed relations. The journals that they go with are among the memory tables."""

from typing import Any

from sqlalchemy import Boolean, Column, Index, Table, text

from domain.checkpoints import Checkpoint, CheckpointReceipt
from domain.relations import History, Relation
from persistence.tables.columns import INTEGER, NAME, UUID, document, in_workspace, key, metadata, required


def _of_consumer() -> list[Column[Any]]:
    return [*in_workspace(), key("feed", NAME), key("subject_id", NAME), key("consumer_id", NAME)]


# True of every checkpoint. As with the records' indexes, it keeps look-ups by key away from the directory's.
IN_DIRECTORY = text("\"position\" <> ''")

checkpoints = Table(
    "checkpoints",
    metadata,
    *_of_consumer(),
    required("position", NAME),
    *document(),
    Index("checkpoints_in_directory", "company_id", "feed", "position", postgresql_where=IN_DIRECTORY),
    info={"holds": Checkpoint},
)

checkpoint_receipts = Table(
    "checkpoint_receipts",
    metadata,
    *_of_consumer(),
    key("revision", INTEGER),
    *document(),
    info={"holds": CheckpointReceipt},
)

# The graph reads these rows themselves, so there is no separate adjacency list that could lose an edge.
relations = Table(
    "relations",
    metadata,
    *in_workspace(),
    key("relation_id", UUID),
    required("source_id", UUID),
    required("source_revision", INTEGER),
    required("target_id", UUID),
    required("target_revision", INTEGER),
    required("is_live", Boolean()),
    *document(),
    *(
        Index(
            f"relations_by_{end}",
            *("company_id", "workspace_id", f"{end}_id", f"{end}_revision", "relation_id"),
            postgresql_where=text("is_live"),
        )
        for end in ("source", "target")
    ),
    info={"holds": Relation},
)

relation_history = Table(
    "relation_history",
    metadata,
    *in_workspace(),
    key("relation_id", UUID),
    key("revision", INTEGER),
    *document(),
    info={"holds": History},
)
