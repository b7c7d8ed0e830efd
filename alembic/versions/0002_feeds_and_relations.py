"""Checkpoints and typed relations."""

from alembic import op

revision = "0002"
down_revision = "0001"

_TABLES = """
CREATE TABLE checkpoints (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    feed TEXT COLLATE "C" NOT NULL,
    subject_id TEXT COLLATE "C" NOT NULL,
    consumer_id TEXT COLLATE "C" NOT NULL,
    position TEXT COLLATE "C" NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT checkpoints_pkey PRIMARY KEY (company_id, workspace_id, feed, subject_id, consumer_id)
);
CREATE INDEX checkpoints_in_directory ON checkpoints (company_id, feed, position)
    WHERE "position" <> '';

CREATE TABLE checkpoint_receipts (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    feed TEXT COLLATE "C" NOT NULL,
    subject_id TEXT COLLATE "C" NOT NULL,
    consumer_id TEXT COLLATE "C" NOT NULL,
    revision BIGINT NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT checkpoint_receipts_pkey PRIMARY KEY (company_id, workspace_id, feed, subject_id, consumer_id, revision)
);

CREATE TABLE relations (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    relation_id UUID NOT NULL,
    source_id UUID NOT NULL,
    source_revision BIGINT NOT NULL,
    target_id UUID NOT NULL,
    target_revision BIGINT NOT NULL,
    is_live BOOLEAN NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT relations_pkey PRIMARY KEY (company_id, workspace_id, relation_id)
);
CREATE INDEX relations_by_source ON relations (company_id, workspace_id, source_id, source_revision, relation_id)
    WHERE is_live;
CREATE INDEX relations_by_target ON relations (company_id, workspace_id, target_id, target_revision, relation_id)
    WHERE is_live;

CREATE TABLE relation_history (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    relation_id UUID NOT NULL,
    revision BIGINT NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT relation_history_pkey PRIMARY KEY (company_id, workspace_id, relation_id, revision)
);
"""


def upgrade() -> None:
    op.execute(_TABLES)
