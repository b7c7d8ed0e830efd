"""Where the data lives: in an embedded PostgreSQL's folder, or in a PostgreSQL that the operator runs.

The database's libraries are imported on use, because they are most of a command's start-up time and some need none.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from click import ClickException

KEYS_FILE = "keys.env"
ADMIN_FILE = "admin.env"


@dataclass(frozen=True)
class Embedded:
    data_dir: Path


@dataclass(frozen=True)
class External:
    url: str = field(repr=False)


Location = Embedded | External


def default_data_dir() -> Path:
    return Path("/var/lib/memhold") if os.geteuid() == 0 else platformdirs.user_data_path("memhold")


@contextmanager
def open_database(location: Location, *, create: bool = True) -> Iterator[str]:
    """Yield the URL of a running, checked and migrated database. `create` allows a new data folder."""
    from memhold import schema

    with reach_database(location, create=create) as url:
        schema.prepare(url)
        yield url


@contextmanager
def reach_database(location: Location, *, create: bool) -> Iterator[str]:
    """Yield the URL of a running database, and leave its schema as it is. Its failures become one message."""
    from sqlalchemy.exc import DBAPIError

    from persistence.cluster import ClusterError, running

    try:
        if isinstance(location, External):
            yield location.url
        else:
            with running(location.data_dir, create=create) as url:
                yield url
    except DBAPIError as error:
        raise ClickException(f"Cannot use the database: {str(error.orig).strip()}") from error
    except ClusterError as error:
        raise ClickException(str(error)) from error
