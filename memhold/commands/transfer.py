"""Moving one company's memory between installations."""

from pathlib import Path

import click

from memhold.commands.options import identifier, with_location
from memhold.location import Location, open_database
from memhold.output import new_file, with_progress
from persistence import contents, transfer
from persistence.database import connect


@click.command()
@click.argument("company", type=identifier)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@with_location
def export(location: Location, company: str, file: Path | None) -> None:
    """Write one company's memory, as of one instant, as JSON Lines. With no FILE it goes to standard output."""
    with (
        open_database(location, create=False) as url,
        connect(url, "REPEATABLE READ") as conn,
        new_file(file) if file else click.open_file("-", "wb") as output,
    ):
        lines = contents.count_rows(conn, company)
        output.writelines(with_progress(transfer.export(conn, company), lines, "Exporting"))
    if file:
        click.echo(f"Wrote {file} ({file.stat().st_size:,} bytes).")


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@with_location
def import_(location: Location, file: Path) -> None:
    """Copy an export into its company, which must exist. It is safe to run again. - reads standard input."""
    size = file.stat().st_size if file.is_file() else 0
    with open_database(location, create=False) as url, connect(url) as conn, click.open_file(file, "rb") as lines:
        job = transfer.Import(conn, with_progress(lines, size, "Importing", len))
        try:
            job.run()
        finally:
            done = job.outcomes
            click.echo(f"Imported {done['imported']:,} workspaces. {done['skipped']:,} were here already.")
            for workspace in job.refused:
                click.echo(f"Refused {workspace.address}: it exists here with another history.", err=True)
    if job.refused:
        raise click.ClickException(f"{len(job.refused):,} workspaces were refused and left as they are.")
