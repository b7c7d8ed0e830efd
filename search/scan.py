"""What the three exact searches look at: a run of records in ID order, within budgets (`current_records_v1`)."""

from dataclasses import dataclass

import numpy as np

from domain.eligibility import SourceBudget, walk
from domain.errors import InvalidRequest
from domain.values import Json
from search import facets
from search.arrays import Slots
from search.index import Index
from search.roster import FOR_EVER, Entry, Roster, id_bytes


@dataclass
class Scan:
    corpus: Slots
    """The eligible records of the run, in ID order."""
    embedded: Slots
    """Those of the corpus that have a current vector."""
    bindings: int
    """How many of the corpus have a vector, current or not."""
    records: int
    bytes: int
    report: Json
    """The fields that every page has."""
    holds_during: range
    """The times at which the same index would give the same scan."""


def filters_of(query: Json) -> list[str]:
    spellings = {"tag": facets.tag, "episode_type": facets.episode_type}
    return [spell(query[name]) for name, spell in spellings.items() if query[name] is not None]


def scan(index: Index, query: Json, now: int) -> Scan:
    """Searches mostly differ only in their words and vectors, so the index keeps its last scan."""
    bounds = [filters_of(query), query["after"], query["scan_limit"], query.get("scan_bytes_limit")]
    match index.last_scan:
        case [earlier, Scan() as found] if earlier == bounds and now in found.holds_during:
            return found
    found = _scan(index, query, now)
    index.last_scan = bounds, found
    return found


def _scan(index: Index, query: Json, now: int) -> Scan:
    roster, passes = index.roster, index.roster.is_candidate.values
    for facet in filters_of(query):
        passes = passes & index.facets.holding_any([facet])
    start = roster.by_id.keys.searchsorted(id_bytes(query["after"]), "right") if query["after"] else 0
    candidates = roster.by_id.slots[start:]
    candidates = candidates[passes[candidates]]

    run = candidates[: query["scan_limit"]]
    eligible_until = roster.eligible_until.values[run]
    is_eligible = eligible_until > now
    totals = np.cumsum(roster.sizes.values[run] + index.binding_sizes.values[run] * is_eligible)
    count = int(totals.searchsorted(query["scan_bytes_limit"], "right")) if "scan_bytes_limit" in query else len(run)
    if len(run) and not count:
        raise InvalidRequest(f"The first record alone costs {totals[0]:,} bytes. Raise query.scan_bytes_limit.")
    run = run[:count]
    corpus, derived = run[is_eligible[:count]], run[roster.is_derived.values[run]]

    next_after = roster.entries[run[-1]].record_id if count < len(candidates) else None
    report = {
        "next_after": next_after,
        "dependency_work": _dependency_work(roster, derived, now),
        "exhaustive": query["after"] is None and next_after is None,
    }
    return Scan(
        corpus=corpus,
        embedded=corpus[index.has_vector.values[corpus]],
        bindings=int(np.count_nonzero(index.binding_sizes.values[corpus])),
        records=count,
        bytes=int(totals[count - 1]) if count else 0,
        report=report,
        # What a walk counts can change at the expiry of a record that is not eligible anyway.
        holds_during=range(
            now, now + 1 if len(derived) else int(eligible_until.min(initial=FOR_EVER, where=is_eligible))
        ),
    )


def _dependency_work(roster: Roster, derived: Slots, now: int) -> Json:
    """The index has judged them already. The contract counts, and bounds, what judging them afresh would read."""
    budget = SourceBudget()

    def look_up(record_id: str) -> Entry | None:
        source = roster.current.get(record_id)
        budget.charge(record_id, source)
        return source

    for entry in map(roster.entries.__getitem__, derived.tolist()):
        if not entry.own_fault(now):
            walk(entry.sources, look_up, now, entry.record_id)
    return budget.work()
