"""The vectors of an index, and their cosines with a query."""

import numpy as np
from numpy.typing import NDArray

from domain.vectors import Vector
from search.arrays import Column, Mask, Scores, Slots, leaders
from search.sketch import Sketch

_VALUES_AT_ONCE = 2**20
_WORTH_A_SKETCH = 2**19
_WORTH_ESTIMATES = 2**15


class Matrix:
    def __init__(self, dimensions: int, *, sketched: bool) -> None:
        self.dimensions = dimensions
        self.margin = (dimensions + 2) * float(np.finfo(np.float32).eps)
        """No estimate is further than this from the exact cosine."""
        self._rows = Column(np.float32, dimensions)
        self._sketch = Sketch(dimensions) if sketched else None
        self._lengths = Column(np.float64)
        self._row_of = Column(np.intp)
        self._only: Vector | None = None
        self._cosines = Column(np.float64)

    @property
    def nbytes(self) -> int:
        return self._rows.values.nbytes + (self._sketch.codes.values.nbytes if self._sketch else 0)

    def put(self, slots: list[int], vectors: list[Vector]) -> None:
        self._reach(max(slots) + 1)
        first = len(self._lengths.values)
        self._row_of.values[slots] = np.arange(first, first + len(slots))
        rows = _scaled(np.stack(vectors))
        lengths = _lengths(rows)
        self._lengths.extend(lengths)
        if self._sketch:
            self._sketch.extend(_units(rows, lengths))
        if self._only is None:
            self._rows.extend(rows)
        else:
            self._cosines.extend(_cosines(rows, lengths, self._only))

    def narrow(self, query: Vector) -> None:
        """Keep of each vector only its cosine with this query, now and from now on."""
        self._cosines.extend(self._exact_of_rows(query, np.arange(len(self._lengths.values))))
        self._only, self._rows, self._sketch = query, Column(np.float32, self.dimensions), None

    def has(self, slots: Slots) -> Mask:
        self._reach(slots.max(initial=0) + 1)
        return self._row_of.values[slots] >= 0

    def contenders(self, query: Vector, slots: Slots, count: int) -> Slots:
        """The slots, in order, less some that cannot have one of the `count` highest cosines."""
        if self._sketch and not self._are_few(slots) and len(slots) * self.dimensions >= _WORTH_A_SKETCH:
            scaled = _scaled(query[None])
            slots = slots[self._sketch.contenders(_units(scaled, _lengths(scaled)), self._row_of.values[slots], count)]
        if len(slots) * self.dimensions >= _WORTH_ESTIMATES:
            slots = slots[leaders(self.estimates(query, slots), count, 2 * self.margin)]
        return slots

    def estimates(self, query: Vector, slots: Slots) -> Scores:
        """Cosines in 32-bit arithmetic."""
        if self._only is not None:
            return self.exact(query, slots)
        rows, matrix = self._row_of.values[slots], self._rows.values
        scaled, lengths = _scaled(query[None]), self._lengths.values
        is_few = self._are_few(slots)
        cosines: Scores = matrix[rows] @ scaled[0] / lengths[rows] if is_few else (matrix @ scaled[0] / lengths)[rows]
        cosines /= _lengths(scaled)
        return cosines

    def exact(self, query: Vector, slots: Slots) -> Scores:
        rows = self._row_of.values[slots]
        return self._exact_of_rows(query, rows) if self._only is None else self._cosines.values[rows]

    def _exact_of_rows(self, query: Vector, rows: Slots) -> Scores:
        step = _VALUES_AT_ONCE // self.dimensions + 1
        parts = (rows[start : start + step] for start in range(0, len(rows) + 1, step))
        return np.concatenate([_cosines(self._rows.values[each], self._lengths.values[each], query) for each in parts])

    def _are_few(self, slots: Slots) -> bool:
        """Picking rows copies them, which pays only when they are few."""
        return 8 * len(slots) < len(self._rows.values)

    def _reach(self, count: int) -> None:
        if (missing := count - len(self._row_of.values)) > 0:
            self._row_of.extend(np.full(missing, -1))


def _scaled(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Bring each row near 1, where 32-bit products neither overflow nor vanish. A power of two changes no cosine."""
    _, exponents = np.frexp(np.abs(rows).max(axis=1, keepdims=True))
    scaled: NDArray[np.float32] = np.ldexp(rows, -exponents)
    return scaled


def _lengths(rows: NDArray[np.float32]) -> Scores:
    lengths: Scores = np.sqrt(np.square(rows, dtype=np.float64).sum(axis=1))
    return lengths


def _units(rows: NDArray[np.float32], lengths: Scores) -> NDArray[np.float32]:
    units: NDArray[np.float32] = np.divide(rows, lengths[:, None], dtype=np.float32)
    return units


def _cosines(rows: NDArray[np.float32], lengths: Scores, query: Vector) -> Scores:
    # Not a matrix product, whose rounding depends on a row's position, so that equal vectors would not tie.
    products = np.multiply(rows, query, dtype=np.float64).sum(axis=1)
    cosines: Scores = np.clip(products / (_lengths(query[None]) * lengths), -1, 1)
    return cosines
