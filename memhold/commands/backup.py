"""Copying the whole database to a file and back. Both work while servers are running."""

from pathlib import Path

import click

from memhold import schema
from memhold.commands.options import with_location
from memhold.location import Location, reach_database
from memhold.output import new_file
from persistence import backups
from persistence.database import transaction
from persistence.tables import SCHEMA_REVISION

_WHAT_IS_UNDONE = """\
Restored {file}.
Everything since that backup is undone, revocations and erasures included: keys revoked since then work
again, and memory erased since then is back. Make them again now. docs/backup.md has the steps."""


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@with_location
def backup(location: Location, file: Path) -> None:
    """Write the whole database, as of one instant, to a new file."""
    # No migration: the backup before an upgrade must be of the old schema.
    with reach_database(location, create=False) as url, new_file(file) as output:
        with transaction(url) as conn:
            if schema.revision_of(conn) is None:
                raise click.ClickException("This database holds no Memhold data. Check --database-url.")
            tools = backups.Tools(url, conn)
        tools.dump(output)
    click.echo(f"Wrote {file} ({file.stat().st_size:,} bytes).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace the data that the database holds now.")
@with_location
def restore(location: Location, file: Path, overwrite: bool) -> None:
    """Load a backup, whole or not at all."""
    with reach_database(location, create=True) as url:
        with transaction(url) as conn:
            if not overwrite and backups.holds_data(conn):
                raise click.ClickException(
                    "The database holds data, which a restore would replace. Back it up, then add --overwrite."
                )
            tools, current = backups.Tools(url, conn), schema.revision_of(conn)
        revision = tools.revision_of(file)
        if not schema.is_known(revision):
            raise click.ClickException(f"A newer Memhold made this backup (schema {revision}). Upgrade first.")
        tools.restore(file, keep_schema=revision == current == SCHEMA_REVISION)
        schema.prepare(url)
    click.echo(_WHAT_IS_UNDONE.format(file=file))
