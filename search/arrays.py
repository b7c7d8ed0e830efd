"""Arrays that grow, and the picking of the best."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Slots = NDArray[np.intp]
"""Each revision of a record that an index has seen has a slot, numbered in order of arrival."""
Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]


class Column:
    """An array that is appended to. Spare room is never touched, so it takes no memory."""

    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._room = np.empty((0, *row_shape), dtype)
        self.values: NDArray[Any] = self._room

    def extend(self, rows: ArrayLike) -> None:
        new = np.asarray(rows, self._room.dtype).reshape(-1, *self._room.shape[1:])
        start, end = len(self.values), len(self.values) + len(new)
        if end > len(self._room):
            self._room = np.empty((2 * end, *new.shape[1:]), new.dtype)
            self._room[:start] = self.values
        self._room[start:end] = new
        self.values = self._room[:end]


class Order:
    """Slots in the order of their keys."""

    def __init__(self, key_bytes: int) -> None:
        self.keys: NDArray[np.bytes_] = np.empty(0, f"S{key_bytes}")
        self.slots: Slots = np.empty(0, np.intp)

    def extend(self, keys: list[bytes]) -> None:
        """Take in the keys of the next slots."""
        new = np.array(keys, self.keys.dtype)
        ranks = np.argsort(new)
        places = np.searchsorted(self.keys, new[ranks])
        self.slots = np.insert(self.slots, places, ranks + len(self.slots))
        self.keys = np.insert(self.keys, places, new[ranks])


def leaders(scores: Scores, count: int, margin: float = 0) -> Slots:
    """The positions of the `count` highest scores, and of any within `margin` of the lowest of those."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -count)[-count] - margin)


def best(scores: Scores, count: int) -> Slots:
    """The positions of the highest scores, in order. Of equal ones the earlier comes first."""
    found = leaders(scores, count)
    return found[np.argsort(-scores[found], kind="stable")[:count]]
