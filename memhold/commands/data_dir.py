"""`memhold data-dir`, for scripts that need the key files."""

from pathlib import Path

import click

from memhold.commands.options import data_dir_option


@click.command("data-dir")
@data_dir_option
def data_dir(data_dir: Path) -> None:
    """Print the path of the data folder."""
    click.echo(data_dir)
