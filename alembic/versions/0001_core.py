"""Identity, memory, journals and agents."""

from alembic import op

revision = "0001"
down_revision = None

_TABLES = """
CREATE TABLE companies (
    company_id TEXT COLLATE "C" NOT NULL,
    registration JSON,
    CONSTRAINT companies_pkey PRIMARY KEY (company_id)
);

CREATE TABLE credentials (
    company_id TEXT COLLATE "C" NOT NULL,
    credential_id UUID NOT NULL,
    revision BIGINT NOT NULL,
    verifier TEXT NOT NULL,
    is_master BOOLEAN NOT NULL,
    spec JSON NOT NULL,
    revoked_at_millis BIGINT,
    history JSON NOT NULL,
    CONSTRAINT credentials_pkey PRIMARY KEY (company_id, credential_id),
    CONSTRAINT credentials_companies_fkey FOREIGN KEY(company_id)
        REFERENCES companies (company_id) DEFERRABLE,
    CONSTRAINT credentials_master_is_global CHECK (NOT is_master OR company_id = '')
);
CREATE INDEX credentials_by_token ON credentials (credential_id);

CREATE TABLE accounts (
    company_id TEXT COLLATE "C" NOT NULL,
    account_id UUID NOT NULL,
    username TEXT COLLATE "C" NOT NULL,
    credential_id UUID NOT NULL,
    revision BIGINT NOT NULL,
    password_hash TEXT NOT NULL,
    history JSON NOT NULL,
    disabled_at_millis BIGINT,
    failed_logins BIGINT NOT NULL,
    cooldown_until_millis BIGINT NOT NULL,
    CONSTRAINT accounts_pkey PRIMARY KEY (company_id, account_id),
    CONSTRAINT accounts_credentials_fkey FOREIGN KEY(company_id, credential_id)
        REFERENCES credentials (company_id, credential_id) DEFERRABLE
);
CREATE UNIQUE INDEX accounts_by_username ON accounts (company_id, username);

CREATE TABLE sessions (
    company_id TEXT COLLATE "C" NOT NULL,
    account_id UUID NOT NULL,
    session_id UUID NOT NULL,
    verifier TEXT NOT NULL,
    credential_id UUID NOT NULL,
    credential_revision BIGINT NOT NULL,
    expires_at_millis BIGINT NOT NULL,
    opened_at_micros BIGINT NOT NULL,
    CONSTRAINT sessions_pkey PRIMARY KEY (company_id, account_id, session_id),
    CONSTRAINT sessions_accounts_fkey FOREIGN KEY(company_id, account_id)
        REFERENCES accounts (company_id, account_id) DEFERRABLE
);
CREATE INDEX sessions_by_token ON sessions (session_id);

CREATE TABLE access_log (
    company_id TEXT COLLATE "C" NOT NULL,
    at_micros BIGINT NOT NULL,
    entry_id UUID NOT NULL,
    entry JSON NOT NULL,
    CONSTRAINT access_log_pkey PRIMARY KEY (company_id, at_micros, entry_id)
);

CREATE TABLE workspace_heads (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    address TEXT NOT NULL,
    agent_id TEXT COLLATE "C" NOT NULL,
    private_subject_id TEXT COLLATE "C",
    stamp BIGINT NOT NULL,
    memory_sequence BIGINT,
    relations_sequence BIGINT,
    CONSTRAINT workspace_heads_pkey PRIMARY KEY (company_id, workspace_id)
);
CREATE INDEX workspace_heads_by_owner ON workspace_heads (company_id, private_subject_id)
    WHERE private_subject_id IS NOT NULL;

CREATE TABLE workspaces (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    project_id TEXT COLLATE "C" NOT NULL,
    mission_id TEXT COLLATE "C",
    agent_id TEXT COLLATE "C" NOT NULL,
    visibility TEXT COLLATE "C" NOT NULL,
    private_subject_id TEXT COLLATE "C",
    CONSTRAINT workspaces_pkey PRIMARY KEY (company_id, workspace_id),
    CONSTRAINT workspaces_private_has_owner CHECK ((visibility = 'private') = (private_subject_id IS NOT NULL))
);
CREATE INDEX workspaces_by_agent ON workspaces (company_id, agent_id);
CREATE INDEX workspaces_by_owner ON workspaces (company_id, private_subject_id);
CREATE INDEX workspaces_by_project ON workspaces (company_id, project_id);

CREATE TABLE records (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    record_id UUID NOT NULL,
    created_at_millis BIGINT NOT NULL,
    deleted BOOLEAN NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT records_pkey PRIMARY KEY (company_id, workspace_id, record_id),
    CONSTRAINT records_created_since_1970 CHECK (created_at_millis >= 0)
);
CREATE INDEX records_of_company_by_creation ON records (company_id, created_at_millis, workspace_id, record_id)
    WHERE created_at_millis >= 0;
CREATE INDEX records_of_workspace_by_creation ON records (company_id, workspace_id, created_at_millis, record_id)
    WHERE created_at_millis >= 0;

CREATE TABLE receipts (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    subject_id TEXT COLLATE "C" NOT NULL,
    key_space TEXT COLLATE "C" NOT NULL,
    idempotency_key TEXT COLLATE "C" NOT NULL,
    command_digest TEXT,
    content_of UUID,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT receipts_pkey PRIMARY KEY (company_id, workspace_id, subject_id, key_space, idempotency_key)
);
CREATE INDEX receipts_to_erase ON receipts (company_id, workspace_id, content_of)
    WHERE content_of IS NOT NULL;

CREATE TABLE events (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    stream TEXT COLLATE "C" NOT NULL,
    sequence BIGINT NOT NULL,
    journal_id UUID NOT NULL,
    generation UUID NOT NULL,
    previous_digest TEXT NOT NULL,
    salt TEXT NOT NULL,
    body TEXT NOT NULL,
    prefix_digest TEXT NOT NULL,
    CONSTRAINT events_pkey PRIMARY KEY (company_id, workspace_id, stream, sequence)
);

CREATE TABLE reviews (
    company_id TEXT COLLATE "C" NOT NULL,
    workspace_id TEXT COLLATE "C" NOT NULL,
    record_id UUID NOT NULL,
    revision BIGINT NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT reviews_pkey PRIMARY KEY (company_id, workspace_id, record_id, revision)
);

CREATE TABLE agents (
    company_id TEXT COLLATE "C" NOT NULL,
    agent_id TEXT COLLATE "C" NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT agents_pkey PRIMARY KEY (company_id, agent_id)
);

CREATE TABLE agent_profiles (
    company_id TEXT COLLATE "C" NOT NULL,
    agent_id TEXT COLLATE "C" NOT NULL,
    revision BIGINT NOT NULL,
    idempotency_key TEXT COLLATE "C" NOT NULL,
    body TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    CONSTRAINT agent_profiles_pkey PRIMARY KEY (company_id, agent_id, revision)
);
CREATE UNIQUE INDEX agent_profiles_by_key ON agent_profiles (company_id, idempotency_key);
"""

# ANALYZE copies sample values into pg_statistic, where they would outlive an erasure.
_NO_SAMPLES = """
ALTER TABLE records ALTER body SET STATISTICS 0, ALTER checksum SET STATISTICS 0;
ALTER TABLE receipts ALTER command_digest SET STATISTICS 0;
"""

# Every commit rewrites a head. Room on its page lets PostgreSQL do that without touching the index.
_ROOM_FOR_UPDATES = "ALTER TABLE workspace_heads SET (fillfactor = 50)"


def upgrade() -> None:
    op.execute(_TABLES)
    op.execute(_NO_SAMPLES)
    op.execute(_ROOM_FOR_UPDATES)
