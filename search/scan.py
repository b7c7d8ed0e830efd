"""What the three exact searches look at: a run of records in ID order, within budgets (`current_records_v1`)."""

from dataclasses import dataclass

import numpy as np

from domain.eligibility import SourceBudget, walk
from domain.errors import InvalidRequest
from domain.values import Json
from search import facets
from search.arrays import Slots
from search.index import Index
from search.roster import Entry, Roster, id_bytes


@dataclass
class Scan:
    corpus: Slots
    """The eligible records of the run, in ID order."""
    records: int
    bytes: int
    report: Json
    """The fields that every page has."""


def filters_of(query: Json) -> list[str]:
    spellings = {"tag": facets.tag, "episode_type": facets.episode_type}
    return [spell(query[name]) for name, spell in spellings.items() if query[name] is not None]


def scan(index: Index, query: Json, now: int) -> Scan:
    roster, passes = index.roster, index.roster.is_candidate.values
    for facet in filters_of(query):
        passes = passes & index.facets.holding_any([facet])
    start = roster.by_id.keys.searchsorted(id_bytes(query["after"]), "right") if query["after"] else 0
    candidates = roster.by_id.slots[start:]
    candidates = candidates[passes[candidates]]

    run = candidates[: query["scan_limit"]]
    is_eligible = roster.eligible_until.values[run] > now
    totals = np.cumsum(roster.sizes.values[run] + index.binding_sizes.values[run] * is_eligible)
    count = int(totals.searchsorted(query["scan_bytes_limit"], "right")) if "scan_bytes_limit" in query else len(run)
    if len(run) and not count:
        raise InvalidRequest(f"The first record alone costs {totals[0]:,} bytes. Raise query.scan_bytes_limit.")
    run = run[:count]

    next_after = roster.entries[run[-1]].record_id if count < len(candidates) else None
    report = {
        "next_after": next_after,
        "dependency_work": _dependency_work(roster, run[roster.is_derived.values[run]], now),
        "exhaustive": query["after"] is None and next_after is None,
    }
    return Scan(run[is_eligible[:count]], count, int(totals[count - 1]) if count else 0, report)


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
