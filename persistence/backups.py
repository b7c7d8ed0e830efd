"""Backups of the whole database, made and restored by PostgreSQL's own programs."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Any

from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, inspect, select

from persistence.cluster import ClusterError, programs
from persistence.tables import metadata

_TABLES = (*metadata.tables, "alembic_version")

# Readers go on, and see the old data or the new, never a mix. Writers wait. Each attempt gives up before
# PostgreSQL's deadlock check would run, so a writer that holds one table and wants another can finish.
_EMPTY_THE_TABLES = f"""
DO $$ BEGIN
    SET LOCAL lock_timeout = '500ms';
    FOR attempt IN 1..60 LOOP
        BEGIN
            LOCK TABLE {", ".join(_TABLES)} IN EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
        END;
    END LOOP;
    RAISE 'A long transaction holds a table. Find it in pg_stat_activity, and let it finish.';
END $$;
SET CONSTRAINTS ALL DEFERRED;
{"".join(f"DELETE FROM {table};" for table in _TABLES)}
"""
_MAJOR_VERSION = "SELECT current_setting('server_version_num')::int / 10000"
_DROP_THE_TABLES = f"DROP TABLE IF EXISTS {', '.join(_TABLES)};"


def holds_data(conn: Connection) -> bool:
    present = (metadata.tables[name] for name in inspect(conn).get_table_names() if name in metadata.tables)
    return any(conn.scalar(select(1).select_from(table).limit(1)) for table in present)


class Tools:
    def __init__(self, url: str, conn: Connection) -> None:
        self._folder = programs.client_programs(conn.exec_driver_sql(_MAJOR_VERSION).scalar_one())
        parts: dict[str, Any] = conninfo_to_dict(url)
        # Any user of the machine can read a command line.
        self._environment = os.environ | ({"PGPASSWORD": parts.pop("password")} if "password" in parts else {})
        self._database = ["--no-password", "--dbname", make_conninfo(**parts)]

    def dump(self, into: IO[bytes]) -> None:
        self._run("pg_dump", "--format=custom", *self._database, stdout=into)

    def revision_of(self, backup: Path) -> str:
        script = self._run("pg_restore", "--data-only", "--table=alembic_version", "--file=-", backup)
        if found := re.search(rb"^COPY .* FROM stdin;\n(\w+)$", script, re.MULTILINE):
            return found[1].decode()
        raise ClusterError(f"{backup} is a PostgreSQL dump, but not of a Memhold database.")

    def restore(self, backup: Path, *, keep_schema: bool) -> None:
        """Replace the database's contents in one transaction."""
        options = ["--data-only", *(f"--table={table}" for table in _TABLES)] if keep_schema else []
        command = [
            str(self._folder / "psql"),
            "--no-psqlrc",
            "--quiet",
            "--set=ON_ERROR_STOP=1",
            "--set=VERBOSITY=terse",
        ]
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(
                [*command, *self._database],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env=self._environment,
            ) as psql,
        ):
            assert psql.stdin
            try:
                psql.stdin.write(f"BEGIN;\n{_EMPTY_THE_TABLES if keep_schema else _DROP_THE_TABLES}\n".encode())
                self._run(
                    "pg_restore", "--no-owner", "--no-privileges", *options, "--file=-", backup, stdout=psql.stdin
                )
                # Only now: with psql's own --single-transaction, half of a damaged backup would commit.
                psql.stdin.write(b"COMMIT;\n")
            finally:
                psql.stdin.close()
                if psql.wait():
                    errors.seek(0)
                    raise ClusterError(f"The restore failed: {errors.read().decode(errors='replace').strip()}")

    def _run(self, program: str, *arguments: str | Path, stdout: IO[bytes] | int = subprocess.PIPE) -> bytes:
        finished = subprocess.run(
            [self._folder / program, *arguments], stdout=stdout, stderr=subprocess.PIPE, env=self._environment
        )
        if finished.returncode:
            raise ClusterError(finished.stderr.decode(errors="replace").strip() or f"{program} was stopped.")
        return finished.stdout
