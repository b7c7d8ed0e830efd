"""The three exact searches. The meaning of a version name never changes."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import orjson

from domain import embeddings, vectors
from domain.errors import InvalidRequest
from domain.values import Json
from domain.workspaces import Workspace
from search import bm25, facets
from search.analysers import exact_terms
from search.arrays import Slots, best, leaders
from search.index import Focus, Index, Recipe
from search.library import Hit, Ranking
from search.scan import Scan, filters_of, scan

LEXICAL_VERSION, SEMANTIC_VERSION = "bm25_v1", "cosine_exact_v1"
_MOST_TERMS, _CANDIDATES = 64, 100

PROFILES: dict[str, Json] = {
    version: {
        "version": version,
        "method": "weighted_rrf",
        "lexical_version": LEXICAL_VERSION,
        "semantic_version": SEMANTIC_VERSION,
        "candidate_limit": _CANDIDATES,
        "lexical_weight": lexical_weight,
        "semantic_weight": 1 - lexical_weight,
        "rank_constant": rank_constant,
        "experimental": True,
    }
    for version, lexical_weight, rank_constant in [("weighted_rrf_v1", 0.5, 60), ("weighted_rrf_v2", 0.25, 2)]
}


class _Channel(NamedTuple):
    scores: dict[int, float]
    """By slot, best first."""
    matches: int


class ExactSearch:
    """The query's fields say which channels it has: `text` for BM25, `vector` for cosines."""

    def __init__(self, query: Json) -> None:
        self._query = query
        terms, vector, space_id = [], None, None
        if "text" in query:
            terms = sorted(set(exact_terms(query["text"])))
            if not 1 <= len(terms) <= _MOST_TERMS:
                raise InvalidRequest(f"query.text must hold from 1 to {_MOST_TERMS} distinct words, not {len(terms)}.")
        if "vector" in query:
            vector = vectors.checked(query["vector"], query["space"]["dimensions"])
            space_id = embeddings.space_id(query["space"])
        self.recipe = Recipe(facets.for_scans, exact_terms if terms else None, space_id)
        self.focus = Focus(filters_of(query), terms, vector)
        self.scan: Scan

    def rank(self, indexes: dict[Workspace, Index], now: int) -> Ranking:
        ((workspace, index),) = indexes.items()
        self.scan = scan(index, self._query, now)
        hits, counters = self._page(index, self.scan)
        found = [Hit(workspace, index.roster.entries[slot], fields) for slot, fields in hits.items()]
        return Ranking(found, counters | self.scan.report)

    def _page(self, index: Index, run: Scan) -> tuple[dict[int, Json], Json]:
        raise NotImplementedError

    def _by_words(self, index: Index, corpus: Slots, count: int) -> _Channel:
        lengths = index.words.lengths.values
        if not (total := int(lengths[corpus].sum())):
            return _Channel({}, 0)
        in_corpus, scores = np.zeros(len(lengths), bool), np.zeros(len(lengths))
        in_corpus[corpus] = True
        for slots, counts in index.words.find(self.focus.terms):
            kept = in_corpus[slots]
            slots, dilutions = slots[kept], bm25.dilution(lengths[slots[kept]], total / len(corpus))
            scores[slots] += bm25.strength(counts[kept], dilutions, bm25.rarity(len(corpus), len(slots)))
        matched = corpus[scores[corpus] > 0]
        top = matched[best(scores[matched], count)]
        return _Channel(dict(zip(top.tolist(), scores[top].tolist(), strict=True)), len(matched))

    def _by_cosine(self, index: Index, slots: Slots, count: int) -> _Channel:
        query, least = self.focus.vector, self._query["min_score"]
        if query is None or not len(slots):
            return _Channel({}, 0)
        matrix = index.matrices[len(query)]
        if least > -1:  # Every match must be counted, so none can be ruled out early.
            scores = matrix.estimates(query, slots)
            doubtful = np.abs(scores - least) <= matrix.margin
            scores[doubtful] = matrix.exact(query, slots[doubtful])
            slots = slots[scores >= least]
            shortlist = slots[leaders(scores[scores >= least], count, 2 * matrix.margin)]
        else:
            shortlist = matrix.contenders(query, slots, count)
        scores = matrix.exact(query, shortlist)
        top = best(scores, count)
        return _Channel(dict(zip(shortlist[top].tolist(), scores[top].tolist(), strict=True)), len(slots))


class Semantic(ExactSearch):
    def _page(self, index: Index, run: Scan) -> tuple[dict[int, Json], Json]:
        scores, matches = self._by_cosine(index, run.embedded, self._query["limit"])
        hits = {slot: {"score": score, "embedding": _receipt(index, slot)} for slot, score in scores.items()}
        return hits, {"scanned_embeddings": run.bindings, "matched_records": matches}


class Lexical(ExactSearch):
    def _page(self, index: Index, run: Scan) -> tuple[dict[int, Json], Json]:
        scores, matches = self._by_words(index, run.corpus, self._query["limit"])
        return {slot: {"score": score} for slot, score in scores.items()}, _sizes(run) | {"matched_records": matches}


class Hybrid(ExactSearch):
    def _page(self, index: Index, run: Scan) -> tuple[dict[int, Json], Json]:
        profile = PROFILES[self._query["ranking_version"]]
        channels = {
            "lexical": self._by_words(index, run.corpus, _CANDIDATES),
            "semantic": self._by_cosine(index, run.embedded, _CANDIDATES),
        }
        counters = _sizes(run) | {"ranking": profile, "rank_constant": profile["rank_constant"]}
        fused: dict[int, Json] = defaultdict(lambda: {"score": 0.0, "lexical": None, "semantic": None})
        for name, (scores, matches) in channels.items():
            counters |= {f"{name}_matches": matches, f"{name}_candidates": len(scores)}
            for rank, (slot, score) in enumerate(scores.items(), 1):
                contribution = profile[f"{name}_weight"] / (profile["rank_constant"] + rank)
                fused[slot][name] = {"rank": rank, "score": score, "contribution": contribution}
                fused[slot]["score"] += contribution

        top = sorted(fused, key=lambda slot: (-fused[slot]["score"], index.roster.entries[slot].record_id))
        hits = {
            slot: fused[slot] | {"embedding": fused[slot]["semantic"] and _receipt(index, slot)}
            for slot in top[: self._query["limit"]]
        }
        embedded = len(run.embedded)
        return hits, counters | {
            "embedded_records": embedded,
            "embedding_coverage": _coverage(embedded, len(run.corpus)),
            "candidates_truncated": any(channel.matches > _CANDIDATES for channel in channels.values()),
        }


def _receipt(index: Index, slot: int) -> orjson.Fragment:
    return orjson.Fragment(index.receipts[slot])


def _sizes(run: Scan) -> Json:
    return {"scanned_records": run.records, "scanned_bytes": run.bytes, "corpus_records": len(run.corpus)}


def _coverage(embedded: int, corpus: int) -> str:
    if not corpus:
        return "empty_corpus"
    return "missing" if not embedded else "complete" if embedded == corpus else "partial"
