"""Brings an index to the state of a snapshot. Nothing is ever invalidated by hand: the journal says what changed."""

from collections.abc import Iterable, Iterator

import orjson

from domain.embedding_progress import Progress, sequence_for
from domain.embeddings import Binding
from domain.errors import StorageInconsistency
from domain.journal import MEMORY, Event, Head
from domain.records import Record
from domain.stored import Place, Stored
from domain.workspaces import Workspace
from persistence import Connection, feeds, scans, store
from persistence.database import off_the_loop
from search.index import Focus, Index, Mark, Recipe

_AT_ONCE = 400
# So few records take less time to index than to hand to a thread.
_FEW, _FEW_BYTES = 8, 16_384


def places_of_mark(workspace: Workspace, recipe: Recipe) -> list[Place]:
    head: Place = (Head, workspace, ())
    return [head, (Progress, workspace, ())] if recipe.model else [head]


def mark_of(workspace: Workspace, recipe: Recipe, found: dict[Place, Stored | None]) -> Mark | None:
    head, progress = found[Head, workspace, ()], found.get((Progress, workspace, ()))
    if not isinstance(head, Head) or (tip := head.tip(workspace, MEMORY)) is None:
        return None
    embedded = sequence_for(progress, recipe.model) if isinstance(progress, Progress) else 0
    return Mark(tip.sequence, tip.prefix_digest, embedded)


def follow(conn: Connection, workspace: Workspace, index: Index, mark: Mark | None, focus: Focus, budget: int) -> Index:
    """Return the index at `mark`, or a new one. One that outgrows the budget is narrowed to the focus."""
    index.was_current = index.mark == mark
    if index.was_current:
        return index
    if index.mark and mark and _can_catch_up(conn, workspace, index, index.mark, mark):
        changed = changed_between(conn, workspace, index.mark.sequence, mark.sequence)
        changed |= changed_between(conn, workspace, index.mark.embedded, mark.embedded)
        chunks = read_records(conn, workspace, changed)
    else:
        index, chunks = Index(index.recipe), _all_records(conn, workspace)

    count = 0
    for records in chunks:
        count += len(records)
        bindings = read_bindings(conn, workspace, records, index.recipe.space_id)
        if len(records) <= _FEW and sum(record.size for record in records) <= _FEW_BYTES:
            index.absorb(records, bindings)
        else:
            off_the_loop(index.absorb, records, bindings)
        if index.focus is None and index.nbytes > budget:
            off_the_loop(index.narrow, focus)
    index.roster.settle() if count <= _FEW else off_the_loop(index.roster.settle)
    index.mark = mark
    return index


def changed_between(conn: Connection, workspace: Workspace, after: int, through: int) -> set[str]:
    changed: set[str] = set()
    for start in range(after, through, _AT_ONCE):
        changed |= record_ids(events_between(conn, workspace, start, min(start + _AT_ONCE, through)))
    return changed


def events_between(conn: Connection, workspace: Workspace, after: int, through: int) -> list[Event]:
    events = feeds.events_between(conn, workspace, MEMORY, after, through)
    if len(events) != through - after:
        raise StorageInconsistency("An event is missing from a memory journal.")
    return [event.verified(workspace) for event in events]


def record_ids(events: list[Event]) -> set[str]:
    return {orjson.loads(event.body)["record_id"] for event in events}


def read_records(conn: Connection, workspace: Workspace, wanted: Iterable[str]) -> Iterator[list[Record]]:
    ids = sorted(wanted)
    for start in range(0, len(ids), _AT_ONCE):
        found = store.fetch_all(conn, [(Record, workspace, (each,)) for each in ids[start : start + _AT_ONCE]])
        records = [record.verified() for record in found.values() if isinstance(record, Record)]
        if len(records) < len(found):
            raise StorageInconsistency("A record is in the journal, but missing.")
        yield records


def read_bindings(conn: Connection, workspace: Workspace, records: list[Record], space_id: str | None) -> list[Binding]:
    if space_id is None:
        return []
    found = store.fetch_all(conn, [(Binding, workspace, (record.record_id, space_id)) for record in records])
    return [binding.verified() for binding in found.values() if isinstance(binding, Binding)]


def _can_catch_up(conn: Connection, workspace: Workspace, index: Index, old: Mark, new: Mark) -> bool:
    records = len(index.roster.current)
    retired = len(index.roster.entries) - records
    # Starting again is then no slower, and drops the retired slots.
    if retired + new.sequence - old.sequence > records + _AT_ONCE:
        return False
    # After a restore, the event that the index last saw is gone or is another.
    event = store.Store(conn).get(Event, workspace, MEMORY, old.sequence)
    return event is not None and event.prefix_digest == old.prefix_digest


def _all_records(conn: Connection, workspace: Workspace) -> Iterator[list[Record]]:
    for chunk in scans.by_id(conn, workspace, {"after": None, "limit": _AT_ONCE, "scan_limit": _AT_ONCE}):
        yield [row.found[1] for row in chunk if row.found]
