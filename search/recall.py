"""Recall's ranking: BM25 in which a turn of a conversation shares in its neighbours' words, plus meaning."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domain.embeddings import RECALL
from domain.values import Json
from domain.vectors import Vector
from domain.workspaces import Workspace
from search import analysers, bm25, facets
from search.arrays import Mask, Scores, Slots, best
from search.index import Focus, Index, Recipe
from search.library import Hit, Ranking
from search.postings import Counts, Postings

# The weights were chosen on LoCoMo, and checked on SciFact and XQuAD: see docs/performance.md.
_LENT = {1: 0.5, 2: 0.25, -1: 0.25, -2: 0.25}
"""What a word of a turn counts for in the turn so many places on. An answer often leaves out its question's words."""
_SITTING_GAP_MILLIS = 30 * 60 * 1000
_DATE_COUNT = 2.0
_NAMED_SPEAKER = 1.35
_LENGTH_POWER, _MOST_LENGTH = 0.3, 2
_MEANING = 0.35


class Recall:
    def __init__(self, query: Json, model: str | None, vector: Vector | None) -> None:
        self._query = query
        terms = analysers.question_terms(query["text"])
        self._filters = _filters_of(query)
        self._dates = {term: facets.date(term) for term in analysers.dates_among(terms)}
        self._speakers = [facets.speaker(term) for term in terms]
        wanted = [facets.TURN, *chain(*self._filters), *self._dates.values(), *self._speakers]
        self.recipe = Recipe(facets.for_recall, analysers.loose_terms, model and RECALL, model)
        self.focus = Focus(wanted, terms, vector)

    def rank(self, indexes: dict[Workspace, Index], now: int) -> Ranking:
        corpus = _Corpus({index: self._passing(index, now) for index in indexes.values()})
        lengths = corpus.column(lambda index: index.words.lengths.values)
        scores, has_meaning = self._by_words(corpus, lengths), corpus.column(self._comparable)
        if self.focus.vector is not None and has_meaning.any():
            scores += _MEANING * _by_meaning(corpus, self.focus.vector, has_meaning, scores)
        else:
            has_meaning[:] = False
        matched = np.flatnonzero((scores > 0) | has_meaning)[::-1]  # Of equals, the latest comes first.
        if corpus.is_turn.any():
            scores *= np.where(scores > 0, self._favour(corpus, lengths), 1)

        workspaces, hits = dict(zip(indexes.values(), indexes, strict=True)), []
        for position in matched[best(scores[matched], self._query["limit"])]:
            index, slot = corpus.at(position)
            fields = {"scope": workspaces[index].scope, "score": float(scores[position])}
            hits.append(Hit(workspaces[index], index.roster.entries[slot], fields))
        pending = corpus.column(lambda index: index.has_text.values & ~index.has_vector.values)
        model = self.recipe.model if has_meaning.any() else None
        report = {"evaluated_at_millis": now, "embedding": {"model": model, "pending_records": int(pending.sum())}}
        return Ranking(hits, report)

    def _passing(self, index: Index, now: int) -> Mask:
        roster, query = index.roster, self._query
        passes: Mask = roster.eligible_until.values > now
        for alternatives in self._filters:
            passes &= index.facets.holding_any(alternatives)
        if query["event_time_from_millis"] is not None:
            passes &= roster.event_times.values >= query["event_time_from_millis"]
        if query["event_time_until_millis"] is not None:
            passes &= roster.event_times.values < query["event_time_until_millis"]
        return passes

    def _comparable(self, index: Index) -> Mask:
        matrix = self.focus.vector is not None and index.matrices.get(len(self.focus.vector))
        every_slot = np.arange(len(index.roster.entries))
        return matrix.has(every_slot) if matrix else np.zeros(len(every_slot), bool)

    def _by_words(self, corpus: "_Corpus", lengths: Counts) -> Scores:
        scores, counts, total_rarity = np.zeros(corpus.size), np.zeros(corpus.size), 0.0
        average = max(lengths.sum(), 1) / max(corpus.size, 1)
        dated = dict(zip(self._dates, corpus.find(lambda index: index.facets, [*self._dates.values()]), strict=True))
        for term, (own, times) in zip(self.focus.terms, corpus.find(lambda i: i.words, self.focus.terms), strict=True):
            counts[own] = weights = times / bm25.dilution(lengths[own], average)
            reached, holding = [own], len(own)
            if term in dated:
                reached.append(on_date := dated[term][0])
                holding += int(np.count_nonzero(counts[on_date] == 0))
                counts[on_date] += _DATE_COUNT
            for distance, lenders in corpus.neighbours(own):
                reached.append(borrowers := own[lenders] + distance)
                counts[borrowers] += _LENT[distance] * weights[lenders]
            # For a common word, going through every position is quicker than picking them.
            touched = np.concatenate(reached) if 4 * sum(map(len, reached)) < corpus.size else slice(None)
            rarity = bm25.rarity(corpus.size, holding)
            scores[touched] += bm25.strength(counts[touched], 1, rarity)  # A repeated position is added to once.
            counts[touched] = 0
            total_rarity += rarity
        # The best match comes near 1 if it has most of the query. If it has little, meaning gets more say.
        return scores / (np.sqrt(scores.max(initial=0) * total_rarity) or 1)

    def _favour(self, corpus: "_Corpus", lengths: Counts) -> Scores:
        """A turn is likelier to be wanted if the query names its speaker, and if it says more than small talk."""
        length = np.minimum((lengths + 1) / (lengths[corpus.is_turn].mean() + 1), _MOST_LENGTH)
        favour: Scores = np.where(corpus.is_turn, length**_LENGTH_POWER, 1)
        favour[corpus.column(lambda index: index.facets.holding_any(self._speakers))] *= _NAMED_SPEAKER
        return favour


class _Corpus:
    """The records being ranked, in one row of positions: each workspace's in turn, in the order of event time."""

    def __init__(self, passing: dict[Index, Mask]) -> None:
        self.slots = {
            index: index.roster.by_time.slots[mask[index.roster.by_time.slots]] for index, mask in passing.items()
        }
        self._starts = np.cumsum([0, *map(len, self.slots.values())])
        self.size = int(self._starts[-1])
        self._position_of = {}
        for (index, slots), start in zip(self.slots.items(), self._starts, strict=False):
            self._position_of[index] = positions = np.full(len(index.roster.entries), -1)
            positions[slots] = np.arange(start, start + len(slots))
        self.is_turn: Mask = self.column(lambda index: index.facets.holding_any([facets.TURN]))
        self._sittings = self._number_sittings() if self.is_turn.any() else None

    def column(self, of: Callable[[Index], NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([of(index)[slots] for index, slots in self.slots.items()])

    def find(self, of: Callable[[Index], Postings], terms: list[str]) -> Iterator[tuple[Slots, Counts]]:
        """For each term, the positions that hold it and how often they do."""
        for found in zip(*(of(index).find(terms) for index in self.slots), strict=True):
            pairs = zip(self._position_of.values(), found, strict=True)
            positions = np.concatenate([position_of[slots] for position_of, (slots, _) in pairs])
            yield positions[positions >= 0], np.concatenate([counts for _, counts in found])[positions >= 0]

    def neighbours(self, positions: Slots) -> Iterator[tuple[int, Mask]]:
        """For each distance, which of the positions have a turn of the same sitting that far away."""
        if self._sittings is not None and len(positions):
            own = self._sittings[positions]
            for distance in _LENT:
                yield distance, self._sittings[positions + distance] == own

    def at(self, position: int) -> tuple[Index, int]:
        part = int(self._starts.searchsorted(position, "right")) - 1
        index = list(self.slots)[part]
        return index, self.slots[index][position - self._starts[part]]

    def _number_sittings(self) -> Slots:
        """A sitting is a run of turns with no long pause. Any other record is one on its own."""
        gaps = np.diff(self.column(lambda index: index.roster.event_times.values))
        created = np.diff(self.column(lambda index: index.roster.creation_times.values))
        # Turns that share both of their times are in no known order.
        continues = self.is_turn[1:] & self.is_turn[:-1] & (gaps <= _SITTING_GAP_MILLIS) & ((gaps > 0) | (created > 0))
        begins = np.append(True, ~continues)
        begins[self._starts[self._starts < self.size]] = True
        # The padding answers for positions beyond either end.
        return np.append(np.cumsum(begins), [0] * max(map(abs, _LENT)))


def _by_meaning(corpus: _Corpus, query: Vector, has_meaning: Mask, by_words: Scores) -> Scores:
    """Cosines, scaled so that the mean is 0 and the best is 1."""
    cosines = np.concatenate(
        [
            matrix.estimates(query, slots[matrix.has(slots)])
            for index, slots in corpus.slots.items()
            if (matrix := index.matrices.get(len(query)))
        ]
    )
    # Until its vector comes, a record is taken to mean what its words say.
    scores = np.minimum(by_words, 1)
    mean = cosines.mean()
    scores[has_meaning] = np.maximum((cosines - mean) / max(cosines.max() - mean, 1e-3), -0.5)
    # An exact code or name must not lose because its vector is far from the query's.
    return np.where(by_words > 0, np.maximum(scores, 0), scores)


def _filters_of(query: Json) -> list[list[str]]:
    """A record passes if it has a facet from each of these lists."""
    filters = [[facets.tag(tag)] for tag in query["tags"]]
    filters += [[facets.metadata(*pair)] for pair in query["metadata"].items()]
    if query["episode_types"]:
        filters.append([facets.episode_type(each) for each in query["episode_types"]])
    return [*filters, [facets.APPROVED]] if query["approved_only"] else filters
