"""Which slots hold a term, and how often."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from search.arrays import Column, Mask, Slots

Counts = NDArray[np.int32]


class _Run(NamedTuple):
    """Postings in the order of their terms' hashes."""

    hashes: NDArray[np.int64]
    slots: NDArray[np.int32]
    counts: Counts

    def taking(self, positions: Slots | Mask) -> "_Run":
        return _Run(self.hashes[positions], self.slots[positions], self.counts[positions])

    def joined(self, other: "_Run") -> "_Run":
        parts: list[Any] = [np.append(getattr(self, name), getattr(other, name)) for name in self._fields]
        return _Run(*parts).taking(np.argsort(parts[0], kind="stable"))


class Postings:
    """A term is known by its 64-bit keyed hash, so there is no dictionary, and an unusual word costs 16 bytes."""

    def __init__(self) -> None:
        self.lengths = Column(np.int32)
        self._runs: list[_Run] = []
        self._only: NDArray[np.int64] | None = None

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for run in self._runs for part in run)

    def extend(self, terms_by_slot: list[list[str]]) -> None:
        first, lengths = len(self.lengths.values), list(map(len, terms_by_slot))
        self.lengths.extend(lengths)
        hashes = _hashes(chain.from_iterable(terms_by_slot))
        order = np.argsort(hashes, kind="stable")
        hashes, slots = hashes[order], np.repeat(np.arange(first, first + len(lengths), dtype=np.int32), lengths)[order]
        is_first = np.ones(len(hashes), bool)
        is_first[1:] = (hashes[1:] != hashes[:-1]) | (slots[1:] != slots[:-1])
        starts = np.flatnonzero(is_first)
        run = self._narrowed(_Run(hashes[starts], slots[starts], np.diff(starts, append=len(hashes)).astype(np.int32)))
        # Each run is more than twice as long as the next, so there are few, and a posting is seldom moved.
        while self._runs and len(self._runs[-1].hashes) <= 2 * len(run.hashes):
            run = self._runs.pop().joined(run)
        self._runs.append(run)

    def narrow(self, terms: Iterable[str]) -> None:
        """Keep only these terms, now and from now on."""
        self._only = _hashes(terms)
        self._runs = list(map(self._narrowed, self._runs))

    def find(self, terms: Iterable[str]) -> Iterator[tuple[Slots, Counts]]:
        wanted = _hashes(terms)
        bounds = [
            (run, run.hashes.searchsorted(wanted), run.hashes.searchsorted(wanted, "right")) for run in self._runs
        ]
        for n in range(len(wanted)):
            parts = [(run, slice(starts[n], ends[n])) for run, starts, ends in bounds if starts[n] < ends[n]]
            yield (
                np.concatenate([_NONE, *(run.slots[part] for run, part in parts)], dtype=np.intp),
                np.concatenate([_NONE, *(run.counts[part] for run, part in parts)]),
            )

    def holding_any(self, terms: Iterable[str]) -> Mask:
        mask = np.zeros(len(self.lengths.values), bool)
        for slots, _ in self.find(terms):
            mask[slots] = True
        return mask

    def _narrowed(self, run: _Run) -> _Run:
        return run if self._only is None else run.taking(np.isin(run.hashes, self._only))


_NONE: Counts = np.empty(0, np.int32)


def _hashes(terms: Iterable[str]) -> NDArray[np.int64]:
    # A string's own hash is that of its bytes in memory, which are the same for "ab" and for U+6261.
    return np.fromiter(map(hash, map(str.encode, terms)), np.int64)
