"""Vectors rounded to 8 bits. They are a quarter of the bytes to read, and rule most records out of a top ten."""

import numkong
import numpy as np
from numpy.typing import NDArray

from search.arrays import Column, Scores, Slots, leaders

# Far more than 32-bit arithmetic can add to the errors that are measured here.
_SLACK = 1e-4


class Sketch:
    def __init__(self, dimensions: int) -> None:
        self.codes = Column(np.int8, dimensions)
        self._steps = Column(np.float64)
        self._worst_error = 0.0

    def extend(self, units: NDArray[np.float32]) -> None:
        """Take in rows of length 1."""
        codes, steps, error = _rounded(units)
        self.codes.extend(codes)
        self._steps.extend(steps)
        self._worst_error = max(self._worst_error, error)

    def contenders(self, unit: NDArray[np.float32], rows: Slots, count: int) -> Slots:
        """Positions in `rows`, among which are all that could have one of the `count` highest cosines."""
        codes, (step,), error = _rounded(unit)
        products = np.asarray(numkong.cdist(codes, self.codes.values, metric="dot"))[0]
        # By Cauchy-Schwarz, no rounded cosine is further than this from the true one.
        bound = error + self._worst_error * (1 + error) + _SLACK
        return leaders((products * self._steps.values)[rows], count, 2 * bound / step)


def _rounded(units: NDArray[np.float32]) -> tuple[NDArray[np.int8], Scores, float]:
    """Return whole numbers, what one is worth in each row, and the length of the largest error."""
    steps = np.abs(units).max(axis=1, keepdims=True) / 127
    codes = np.rint(units / steps)
    errors = np.linalg.norm(units - codes * steps, axis=1)
    return codes.astype(np.int8), steps[:, 0].astype(np.float64), float(errors.max())
