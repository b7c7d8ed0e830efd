"""Vectors, and the progress of background embedding."""

from alembic import op

revision = "0003"
down_revision = "0002"

# A vector does not compress, so up to a page it stays in its row. As content, it is kept out of pg_statistic.
_TABLES = """
CREATE TABLE embeddings (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    record_id UUID NOT NULL,
    space_id TEXT COLLATE "C" NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT embeddings_pkey PRIMARY KEY (company_id, workspace_id, record_id, space_id)
) WITH (toast_tuple_target = 8160);
ALTER TABLE embeddings ALTER body SET STORAGE EXTERNAL, ALTER body SET STATISTICS 0, ALTER checksum SET STATISTICS 0;
ALTER TABLE receipts ALTER body SET STATISTICS 0, ALTER checksum SET STATISTICS 0;

CREATE TABLE embedding_progress (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    model TEXT NOT NULL,
    sequence BIGINT NOT NULL,
    holder TEXT NOT NULL,
    held_until_millis BIGINT NOT NULL,
    CONSTRAINT embedding_progress_pkey PRIMARY KEY (company_id, workspace_id)
) WITH (fillfactor = 50);
"""


def upgrade() -> None:
    op.execute(_TABLES)
