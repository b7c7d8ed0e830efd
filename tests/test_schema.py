"""Migrations, the declared schema, and the checks that come before them."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from alembic.script import ScriptDirectory
from click import ClickException
from psycopg.conninfo import make_conninfo

from memhold import schema
from persistence.database import transaction
from persistence.tables import SCHEMA_REVISION, metadata
from tests.processes import wait_until

# PostgreSQL's own rendering shows what Alembic's comparison passes over: predicates, collations and checks.
DEFINITIONS = """
    WITH ours AS (
        SELECT oid, relname FROM pg_class
        WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND relname <> 'alembic_version'
    )
    SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attcollation::regcollation,
                     attnotnull, attidentity, attgenerated, pg_get_expr(adbin, adrelid))
    FROM ours JOIN pg_attribute ON attrelid = ours.oid AND attnum > 0 AND NOT attisdropped
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    UNION ALL
    SELECT concat_ws(' ', relname, conname, pg_get_constraintdef(pg_constraint.oid))
    FROM ours JOIN pg_constraint ON conrelid = ours.oid
    UNION ALL
    SELECT pg_get_indexdef(indexrelid) FROM ours JOIN pg_index ON indrelid = ours.oid
"""


def sql(url, statement):
    with psycopg.connect(url) as conn:
        cursor = conn.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_the_migrated_and_the_declared_schema_agree(database_url, empty_database_url):
    with transaction(empty_database_url) as conn:
        metadata.create_all(conn)
    declared = sorted(sql(empty_database_url, DEFINITIONS))

    assert sorted(sql(database_url, DEFINITIONS)) == declared
    for detail in ('"C"', " CHECK ", " WHERE ", " FOREIGN KEY "):
        assert any(detail in definition for (definition,) in declared)


def test_schema_revision_is_the_only_head():
    assert ScriptDirectory.from_config(schema.alembic_config()).get_heads() == [SCHEMA_REVISION]


def test_keys_and_indexes_begin_with_the_company_unless_they_look_up_a_token(database_url):
    indexes = sql(
        database_url,
        """SELECT relname, indexrelid::regclass::text, indisprimary, pg_get_indexdef(indexrelid, 1, true)
           FROM pg_index JOIN pg_class ON oid = indrelid
           WHERE relnamespace = 'public'::regnamespace AND relname <> 'alembic_version'""",
    )
    assert {table for table, _, primary, _ in indexes if primary} == set(metadata.tables)
    assert {name for _, name, _, first in indexes if first != "company_id"} == {
        "credentials_by_token",
        "sessions_by_token",
    }


def test_servers_that_start_together_migrate_once(empty_database_url):
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with ThreadPoolExecutor(3) as pool:
        with transaction(empty_database_url) as conn:
            schema.lock_setup(conn)
            starts = [pool.submit(schema.prepare, empty_database_url) for _ in range(3)]
            wait_until(lambda: sql(empty_database_url, waiting) == [(3,)])
        for start in starts:
            start.result()
    assert sql(empty_database_url, "TABLE alembic_version") == [(SCHEMA_REVISION,)]


def test_a_migration_that_cannot_get_its_lock_gives_up_and_changes_nothing(empty_database_url, monkeypatch):
    monkeypatch.setattr(schema, "TABLE_LOCK_TIMEOUT", "10ms")
    with psycopg.connect(empty_database_url) as blocker:
        blocker.execute("CREATE TABLE records ()")
        with pytest.raises(ClickException, match="timed out waiting for a lock"):
            schema.prepare(empty_database_url)
        blocker.rollback()
    assert sql(empty_database_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_a_newer_schema_is_refused(database_url):
    sql(database_url, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ClickException, match=r"\(9999\) is newer.*Upgrade Memhold"):
        schema.prepare(database_url)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_another_encoding_is_refused(new_database, encoding):
    with (
        new_database(f"ENCODING '{encoding}' TEMPLATE template0") as url,
        pytest.raises(ClickException, match=f"{encoding}.*\n.*ENCODING 'UTF8'"),
    ):
        schema.prepare(url)


def test_asynchronous_commit_is_refused(database_url):
    with pytest.raises(ClickException, match="SET synchronous_commit = on"):
        schema.prepare(make_conninfo(database_url, options="-c synchronous_commit=off"))


@pytest.mark.parametrize(
    ("unfit", "fix"),
    [({"fsync": "off"}, "SET fsync = on"), ({"server_version_num": "140012"}, "PostgreSQL 14. Upgrade it to 15")],
)
def test_an_unfit_server_is_refused_with_the_fix(postgres_url, unfit, fix):
    settings = dict(sql(postgres_url, "SELECT name, setting FROM pg_settings"))
    with pytest.raises(ClickException, match=fix):
        schema.check_server(settings | unfit)
