"""The two halves of BM25, as `bm25_v1` fixes them."""

from math import log
from typing import Any

from numpy.typing import NDArray

from search.arrays import Scores

K1, B = 1.2, 0.75


def rarity(records: int, holding: int) -> float:
    return log(1 + (records - holding + 0.5) / (holding + 0.5))


def dilution(lengths: NDArray[Any], average: float) -> Scores:
    """How much a record's length weakens each word in it."""
    diluted: Scores = (1 - B) + B * lengths / average
    return diluted


def strength(counts: NDArray[Any], dilutions: Scores | float, rarity: float) -> Scores:
    """It rises with a term's count, ever more slowly. The order of the steps decides near ties, so it is fixed too."""
    saturated: Scores = rarity * counts * (K1 + 1) / (counts + K1 * dilutions)
    return saturated
