"""The bounded scan behind every filtered listing: examine things in order until a page or a budget is full."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from domain.errors import InvalidRequest

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Scan(Generic[T, R]):
    results: list[R] = field(default_factory=list)
    last: T | None = None
    """The last item examined, whether it was kept or not."""
    examined: int = 0
    examined_bytes: int = 0
    stop_reason: str = "exhausted"

    @property
    def resume_after(self) -> T | None:
        return None if self.stop_reason == "exhausted" else self.last


def scan(
    items: Iterable[T],
    keep: Callable[[T], R | None],
    *,
    limit: int,
    scan_limit: int,
    byte_limit: float = float("inf"),
    size: Callable[[T], int] = lambda item: 0,
) -> Scan[T, R]:
    """Limits are tested only when another item is waiting, so any stop but `exhausted` means that there is more."""
    found: Scan[T, R] = Scan()
    for item in items:
        item_bytes = size(item)
        if len(found.results) == limit:
            found.stop_reason = "record_limit"
        elif found.examined == scan_limit:
            found.stop_reason = "scan_limit"
        elif found.examined_bytes + item_bytes > byte_limit:
            if not found.examined:
                raise InvalidRequest("The next item alone is larger than a page may be.")
            found.stop_reason = "byte_limit"
        else:
            found.last = item
            found.examined += 1
            found.examined_bytes += item_bytes
            if (result := keep(item)) is not None:
                found.results.append(result)
            continue
        break
    return found
