"""Checking that a database is fit for Memhold, and bringing its schema up to date."""

from pathlib import Path
from typing import TYPE_CHECKING

from click import ClickException
from psycopg.errors import LockNotAvailable
from sqlalchemy import Connection, func, select, text
from sqlalchemy.exc import OperationalError

from persistence.cluster.programs import OLDEST_MAJOR
from persistence.database import transaction
from persistence.tables import SCHEMA_REVISION

if TYPE_CHECKING:
    from alembic.config import Config

SETUP_LOCK = int.from_bytes(b"memhold")

# Waiting for another server's migration holds nobody up. Waiting for a table does: every query on it
# queues behind the migration, so that wait is short.
SETUP_LOCK_TIMEOUT = "10min"
TABLE_LOCK_TIMEOUT = "5s"
STATEMENT_TIMEOUT = "15min"

_SERVER_SETTINGS = text(
    "SELECT name, setting FROM pg_settings"
    " WHERE name IN ('server_version_num', 'server_encoding', 'fsync', 'synchronous_commit')"
)


def prepare(url: str) -> None:
    """Refuse an unfit database and migrate a fit one. Any number of servers may do so at once."""
    try:
        with transaction(url) as conn:
            check_server({row.name: row.setting for row in conn.execute(_SERVER_SETTINGS)})
            if revision_of(conn) != SCHEMA_REVISION:
                lock_setup(conn)
                _migrate(conn)
    except OperationalError as error:
        if not isinstance(error.orig, LockNotAvailable):
            raise
        raise ClickException(
            "The migration timed out waiting for a lock, and changed nothing. Find the long transaction "
            "in pg_stat_activity, let it finish, and start again."
        ) from error


def check_server(settings: dict[str, str]) -> None:
    major = int(settings["server_version_num"]) // 10_000
    if major < OLDEST_MAJOR:
        raise ClickException(f"The server is PostgreSQL {major}. Upgrade it to {OLDEST_MAJOR} or later.")
    if settings["server_encoding"] != "UTF8":
        raise ClickException(
            f"The database's encoding is {settings['server_encoding']}, and Memhold needs UTF8. Make one:\n"
            "  CREATE DATABASE memhold ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0;"
        )
    if settings["fsync"] == "off":
        raise ClickException(
            "PostgreSQL runs with fsync=off, so a power cut could corrupt the database. Turn it on:\n"
            "  ALTER SYSTEM SET fsync = on; SELECT pg_reload_conf();"
        )
    if settings["synchronous_commit"] == "off":
        raise ClickException(
            "PostgreSQL runs with synchronous_commit=off, so a crash could lose acknowledged writes. "
            "Turn it on for Memhold's role:\n"
            "  ALTER ROLE CURRENT_USER SET synchronous_commit = on;"
        )


def lock_setup(conn: Connection) -> None:
    """Take turns with other servers that are setting up this database.

    The lock and the timeouts end with the transaction, so nothing stays on a pooler's shared connection.
    """
    _set_local(conn, "statement_timeout", STATEMENT_TIMEOUT)
    _set_local(conn, "lock_timeout", SETUP_LOCK_TIMEOUT)
    conn.execute(select(func.pg_advisory_xact_lock(SETUP_LOCK)))
    _set_local(conn, "lock_timeout", TABLE_LOCK_TIMEOUT)


def alembic_config() -> "Config":
    from alembic.config import Config

    package = Path(__file__).parent
    in_wheel, in_checkout = package / "migrations", package.parent / "alembic"
    config = Config()
    scripts = in_wheel if in_wheel.is_dir() else in_checkout
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    return config


def is_known(revision: str) -> bool:
    from alembic.script import ScriptDirectory

    return any(each.revision == revision for each in ScriptDirectory.from_config(alembic_config()).walk_revisions())


def _migrate(conn: Connection) -> None:
    # Imported only when there is work for it, which keeps an ordinary start quick.
    from alembic import command

    config = alembic_config()
    current = revision_of(conn)
    if current is not None and not is_known(current):
        raise ClickException(
            f"The database's schema ({current}) is newer than this Memhold's ({SCHEMA_REVISION}), or is "
            "another program's. Upgrade Memhold, or give it a database of its own."
        )
    config.attributes["connection"] = conn
    command.upgrade(config, SCHEMA_REVISION)


def revision_of(conn: Connection) -> str | None:
    # Not to_regclass(): its cache can go on missing a table that another server made while we waited.
    exists = text("SELECT 1 FROM pg_tables WHERE tablename = 'alembic_version' AND schemaname = current_schema()")
    if not conn.scalar(exists):
        return None
    revision: str | None = conn.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _set_local(conn: Connection, name: str, value: str) -> None:
    conn.execute(select(func.set_config(name, value, True)))
