"""Where the data lives: in an embedded PostgreSQL's folder, or in a PostgreSQL that the operator runs."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from memhold import schema
from persistence import cluster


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
    with reach_database(location, create=create) as url:
        schema.prepare(url)
        yield url


def reach_database(location: Location, *, create: bool) -> AbstractContextManager[str]:
    """Give the URL of a running database, and leave its schema as it is."""
    if isinstance(location, Embedded):
        return cluster.running(location.data_dir, create=create)
    return nullcontext(location.url)
