"""Companies and who may act in them. The installation's own rows have the empty company ID."""

from sqlalchemy import Boolean, CheckConstraint, ForeignKeyConstraint, Index, Table

from persistence.tables.columns import (
    INTEGER,
    NAME,
    OBJECT,
    TEXT,
    UUID,
    in_company,
    key,
    metadata,
    optional,
    required,
)


def _belongs_to(columns: list[str], parent: list[str]) -> ForeignKeyConstraint:
    # Deferrable, so that a restore can load the tables in any order.
    return ForeignKeyConstraint(columns, parent, deferrable=True)


companies = Table("companies", metadata, in_company(), optional("registration", OBJECT))

credentials = Table(
    "credentials",
    metadata,
    in_company(),
    key("credential_id", UUID),
    required("revision", INTEGER),
    required("verifier", TEXT),
    required("is_master", Boolean()),
    required("spec", OBJECT),
    optional("revoked_at_millis", INTEGER),
    required("history", OBJECT),
    _belongs_to(["company_id"], ["companies.company_id"]),
    CheckConstraint("NOT is_master OR company_id = ''", name="master_is_global"),
    # A token names no company.
    Index("credentials_by_token", "credential_id"),
)

accounts = Table(
    "accounts",
    metadata,
    in_company(),
    key("account_id", UUID),
    required("username", NAME),
    required("credential_id", UUID),
    required("revision", INTEGER),
    required("password_hash", TEXT),
    required("history", OBJECT),
    optional("disabled_at_millis", INTEGER),
    required("failed_logins", INTEGER),
    required("cooldown_until_millis", INTEGER),
    _belongs_to(["company_id", "credential_id"], ["credentials.company_id", "credentials.credential_id"]),
    Index("accounts_by_username", "company_id", "username", unique=True),
)

sessions = Table(
    "sessions",
    metadata,
    in_company(),
    key("account_id", UUID),
    key("session_id", UUID),
    required("verifier", TEXT),
    required("credential_id", UUID),
    required("credential_revision", INTEGER),
    required("expires_at_millis", INTEGER),
    required("opened_at_micros", INTEGER),
    _belongs_to(["company_id", "account_id"], ["accounts.company_id", "accounts.account_id"]),
    Index("sessions_by_token", "session_id"),
)

access_log = Table(
    "access_log",
    metadata,
    in_company(),
    key("at_micros", INTEGER),
    key("entry_id", UUID),
    required("entry", OBJECT),
)
