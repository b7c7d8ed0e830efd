"""What commands that copy data write: a private file that appears whole or not at all, and a progress bar."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

import click

from persistence.cluster.files import sync

T = TypeVar("T")


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    if path.exists():
        raise click.ClickException(f"{path} exists already. Choose another name, or remove it first.")
    if not path.parent.is_dir():
        raise click.ClickException(f"There is no folder {path.parent}.")
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft)
            Path(draft.name).rename(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    sync(path.parent.resolve())


def with_progress(items: Iterable[T], total: int, label: str, size: Callable[[T], int] = lambda item: 1) -> Iterator[T]:
    hidden = not total or not sys.stderr.isatty()
    with click.progressbar(
        length=total, label=label, hidden=hidden, file=sys.stderr, update_min_steps=total // 500
    ) as bar:
        for item in items:
            bar.update(size(item))
            yield item
