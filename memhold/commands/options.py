"""Options and argument types that several commands share. A type imports its library only when it is used."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from memhold.location import Embedded, External, default_data_dir

Command = Callable[..., None]


def option(flag: str, **attributes: Any) -> Callable[[Command], Command]:
    """Declare an option together with its variable: `--data-dir` and MEMHOLD_DATA_DIR."""
    variable = "MEMHOLD_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, envvar=variable, show_envvar=True, **{"show_default": True, **attributes})


def identifier(value: str) -> str:
    from spec import validation

    validation.check("Id", value)
    return value


def _folder(value: str | Path) -> Path:
    if not value:  # An unset shell variable, which would otherwise mean the working folder.
        raise ValueError("must not be empty")
    folder = Path(value).expanduser().absolute()
    if folder.is_file():
        raise ValueError(f"{folder} is a file")
    return folder


def _database_url(value: str) -> str:
    """Refuse what libpq cannot parse, or would misread, since its messages could then quote the password."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        parts = {name: str(part) for name, part in conninfo_to_dict(value).items()}
    except (ProgrammingError, UnicodeError):
        parts = {}
    # An unescaped @ or / in a password spills the rest of it into the host, port or database name.
    if (
        not parts
        or any("@" in host and not host.startswith("/") for host in parts.get("host", "").split(","))
        or not re.fullmatch(r"[0-9,]*", parts.get("port", ""))
        or "@" in parts.get("dbname", "")
    ):
        raise ValueError(
            "must look like postgresql://user:password@host:5432/database, with any special characters in "
            "the password percent-encoded, or like 'host=... dbname=...'"
        )
    return value


data_dir_option = option(
    "--data-dir",
    type=_folder,
    metavar="FOLDER",
    default=default_data_dir,
    show_default="the user's data folder",
    help="Keep the data in this folder, in a private PostgreSQL.",
)
_database_url_option = option(
    "--database-url", type=_database_url, metavar="URL", help="Keep the data in a PostgreSQL that you run."
)


def with_location(command: Command) -> Command:
    """Give a command the two location options, which reach it as one `location` argument."""

    @functools.wraps(command)
    def located(data_dir: Path, database_url: str | None, **arguments: Any) -> None:
        source = click.get_current_context().get_parameter_source
        if database_url is not None and source("data_dir") == source("database_url"):
            raise click.UsageError("Give --data-dir or --database-url, not both.")
        # What is typed on the command line wins over the other one's variable.
        if database_url is None or source("data_dir") == click.ParameterSource.COMMANDLINE:
            command(location=Embedded(data_dir), **arguments)
        else:
            command(location=External(database_url), **arguments)

    return data_dir_option(_database_url_option(located))
