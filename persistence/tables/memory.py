"""Workspaces, their records and journals, and the agents that use them.

`info["holds"]` names the domain class of a table's rows, which lets the store and commits read and write it.
There are no foreign keys here: each would cost a look-up for every row written, and one statement writes them all.
"""

from sqlalchemy import Boolean, CheckConstraint, Index, Table, text

from domain.agents import Registration
from domain.journal import STREAMS, Event
from domain.receipts import Receipt
from domain.records import Record
from domain.reviews import Decision
from persistence.tables.columns import (
    INTEGER,
    NAME,
    TEXT,
    UUID,
    document,
    in_company,
    in_workspace,
    key,
    metadata,
    optional,
    required,
)

# A workspace's lock, and the length of its journals. The catalog can be rebuilt from the address.
workspace_heads = Table(
    "workspace_heads",
    metadata,
    *in_workspace(),
    required("address", TEXT),
    required("agent_id", NAME),
    optional("private_subject_id", NAME),
    required("stamp", INTEGER),
    *(optional(f"{stream}_sequence", INTEGER) for stream in STREAMS),
    Index(
        "workspace_heads_by_owner",
        *("company_id", "private_subject_id"),
        postgresql_where=text("private_subject_id IS NOT NULL"),
    ),
)

# The catalog: the workspaces that hold records.
workspaces = Table(
    "workspaces",
    metadata,
    *in_workspace(),
    required("project_id", NAME),
    optional("mission_id", NAME),
    required("agent_id", NAME),
    required("visibility", NAME),
    optional("private_subject_id", NAME),
    CheckConstraint("(visibility = 'private') = (private_subject_id IS NOT NULL)", name="private_has_owner"),
    Index("workspaces_by_project", "company_id", "project_id"),
    Index("workspaces_by_agent", "company_id", "agent_id"),
    Index("workspaces_by_owner", "company_id", "private_subject_id"),
)

# True of every record. Only a query that says so can use the indexes below, which keeps the planner from
# picking one of them for a look-up by ID while its statistics still describe an empty table.
IN_CREATION_ORDER = text("created_at_millis >= 0")

records = Table(
    "records",
    metadata,
    *in_workspace(),
    key("record_id", UUID),
    required("created_at_millis", INTEGER),
    required("deleted", Boolean()),
    *document(),
    CheckConstraint("created_at_millis >= 0", name="created_since_1970"),
    Index(
        "records_of_workspace_by_creation",
        *("company_id", "workspace_id", "created_at_millis", "record_id"),
        postgresql_where=IN_CREATION_ORDER,
    ),
    Index(
        "records_of_company_by_creation",
        *("company_id", "created_at_millis", "workspace_id", "record_id"),
        postgresql_where=IN_CREATION_ORDER,
    ),
    info={"holds": Record},
)

receipts = Table(
    "receipts",
    metadata,
    *in_workspace(),
    key("subject_id", NAME),
    key("key_space", NAME),
    key("idempotency_key", NAME),
    optional("command_digest", TEXT),
    optional("content_of", UUID),
    *document(),
    Index(
        "receipts_to_erase",
        *("company_id", "workspace_id", "content_of"),
        postgresql_where=text("content_of IS NOT NULL"),
    ),
    info={"holds": Receipt},
)

events = Table(
    "events",
    metadata,
    *in_workspace(),
    key("stream", NAME),
    key("sequence", INTEGER),
    required("journal_id", UUID),
    required("generation", UUID),
    required("previous_digest", TEXT),
    required("salt", TEXT),
    required("body", TEXT),
    required("prefix_digest", TEXT),
    info={"holds": Event},
)

reviews = Table(
    "reviews",
    metadata,
    *in_workspace(),
    key("record_id", UUID),
    key("revision", INTEGER),
    *document(),
    info={"holds": Decision},
)

agents = Table("agents", metadata, in_company(), key("agent_id", NAME), *document(), info={"holds": Registration})

agent_profiles = Table(
    "agent_profiles",
    metadata,
    in_company(),
    key("agent_id", NAME),
    key("revision", INTEGER),
    required("idempotency_key", NAME),
    *document(),
    Index("agent_profiles_by_key", "company_id", "idempotency_key", unique=True),
)
