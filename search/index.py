"""One workspace's records, in memory, in the form that one kind of search needs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import orjson

from domain.embeddings import Binding, text_to_embed
from domain.records import Record
from domain.vectors import Vector, unpack
from search.arrays import Column
from search.matrix import Matrix
from search.postings import Postings
from search.roster import Roster

# The contract charges a vector as JSON text, which takes about this much for each value.
_BYTES_A_DIMENSION = 12
_EMPTY_INDEX_BYTES = 8192


class Recipe(NamedTuple):
    """What an index holds. A workspace has an index for each recipe that it is searched with."""

    facets: Callable[[Record], list[str]]
    analyser: Callable[[str], list[str]] | None = None
    space_id: str | None = None
    model: str | None = None
    """For the server's own vectors."""


class Focus(NamedTuple):
    """All that one search will ask of an index."""

    facets: list[str]
    terms: list[str]
    vector: Vector | None


class Mark(NamedTuple):
    """The state of the workspace that an index reflects."""

    sequence: int
    prefix_digest: str
    embedded: int


class Index:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.mark: Mark | None = None
        self.was_current = False
        """Whether the last search found nothing to catch up on."""
        self.focus: Focus | None = None
        """Set once the index is good for only one search."""
        self.roster = Roster()
        self.facets = Postings()
        self.words = Postings()
        self.matrices: dict[int, Matrix] = {}
        """By dimensions. There are several only if an endpoint changed what it serves under a model's name."""
        self.has_vector = Column(bool)
        self.has_text = Column(bool)
        self.binding_sizes = Column(np.int64)
        """What a scan is charged for the slot's attached vector, stale or not."""
        self.receipts: dict[int, str] = {}
        self.last_scan: object = None
        """For `search.scan`, until the index changes."""
        self._receipt_bytes = 0

    @property
    def nbytes(self) -> int:
        parts: list[Roster | Postings | Matrix] = [self.roster, self.facets, self.words, *self.matrices.values()]
        return _EMPTY_INDEX_BYTES + self._receipt_bytes + sum(part.nbytes for part in parts)

    def absorb(self, records: list[Record], bindings: list[Binding]) -> None:
        """Take in records as they now stand, with those of their vectors that are in the recipe's space."""
        self.last_scan = None
        if new := [record for record in records if not self.roster.knows(record)]:
            self._add(new)
        by_id = {record.record_id: record for record in records}
        found: dict[int, dict[int, Vector]] = {}
        for binding in bindings:
            record, slot = by_id[binding.record_id], self.roster.current[binding.record_id].slot
            if self.has_vector.values[slot] or not self.roster.is_candidate.values[slot]:
                continue
            vector = unpack(binding)
            if receipt := binding.fields.get("receipt"):
                self.receipts[slot] = spelt = orjson.dumps(receipt).decode()
                self._receipt_bytes += len(spelt) + 100
                self.binding_sizes.values[slot] = len(spelt.encode()) + _BYTES_A_DIMENSION * len(vector)
            if binding.is_current(record, self.recipe.model):
                self.has_vector.values[slot] = True
                found.setdefault(len(vector), {})[slot] = vector
        for dimensions, vectors in found.items():
            self._matrix(dimensions).put(list(vectors), list(vectors.values()))

    def narrow(self, focus: Focus) -> None:
        """Keep only what one search needs, which is a small part, and gives it the same answer."""
        self.focus = focus
        self.facets.narrow(focus.facets)
        self.words.narrow(focus.terms)
        for matrix in self.matrices.values():
            self._narrow(matrix)

    def _add(self, records: list[Record]) -> None:
        first, analyser = len(self.roster.entries), self.recipe.analyser
        self.roster.extend(records)
        served = [None if e.lasting_fault else r for r, e in zip(records, self.roster.entries[first:], strict=True)]
        self.facets.extend([self.recipe.facets(record) if record else [] for record in served])
        if analyser:
            self.words.extend([analyser("\n".join(record.texts)) if record else [] for record in served])
        self.has_text.extend([bool(self.recipe.model and text_to_embed(record)) for record in records])
        self.has_vector.extend([False] * len(records))
        self.binding_sizes.extend([0] * len(records))

    def _matrix(self, dimensions: int) -> Matrix:
        if dimensions not in self.matrices:
            # Recall weighs every cosine, so a sketch would spare it nothing.
            self.matrices[dimensions] = Matrix(dimensions, sketched=self.recipe.model is None)
            self._narrow(self.matrices[dimensions])
        return self.matrices[dimensions]

    def _narrow(self, matrix: Matrix) -> None:
        if self.focus:
            query = self.focus.vector
            if query is None or len(query) != matrix.dimensions:
                query = np.ones(matrix.dimensions, np.float32)  # Its cosines will not be asked for.
            matrix.narrow(query)
