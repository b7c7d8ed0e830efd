"""The records that an index knows, and until when each may be served."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from domain.eligibility import walk
from domain.records import Record
from domain.values import Json, has_expired
from search.arrays import Column, Order

NEVER, FOR_EVER = -(2**63), 2**63 - 1
# What an entry, its columns and its places in the orders take, and what each of its sources and ancestors adds.
_ENTRY_BYTES, _SOURCE_BYTES, _ANCESTOR_BYTES = 500, 400, 100


@dataclass(slots=True)
class Entry:
    """A revision of a record, less its content."""

    slot: int
    record_id: str
    revision: int
    checksum: int
    size: int
    sources: tuple[Json, ...]
    lasting_fault: str | None
    expiry_millis: int | None

    def own_fault(self, now: int) -> str | None:
        return self.lasting_fault or ("expired" if has_expired(self.expiry_millis, now) else None)


class Roster:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.current: dict[str, Entry] = {}
        self.is_candidate = Column(bool)
        """Whether the slot is its record's current revision, and neither deleted nor rejected."""
        self.is_derived = Column(bool)
        self.sizes = Column(np.int64)
        self.event_times = Column(np.int64)
        self.creation_times = Column(np.int64)
        self.eligible_until = Column(np.int64)
        """Revisions only rise, so a record is eligible until an ancestor changes or the first of them all expires."""
        self.by_id = Order(16)
        self.by_time = Order(32)
        self.nbytes = 0
        self._dependents: dict[str, list[int]] = defaultdict(list)
        self._unsettled: list[tuple[Entry, bytes]] = []

    def knows(self, record: Record) -> bool:
        entry = self.current.get(record.record_id)
        return entry is not None and entry.revision == record.revision

    def extend(self, records: list[Record]) -> None:
        """Give each record the next slot, and retire its earlier one. Call `settle` before searching."""
        entries, times = [], []
        for slot, record in enumerate(records, len(self.entries)):
            payload = record.fields["payload"] or {"valid_until_millis": None, "event_time_millis": 0}
            facts = record.record_id, record.revision, record.checksum, record.size, tuple(record.sources)
            entries.append(entry := Entry(slot, *facts, record.own_fault(NEVER), payload["valid_until_millis"]))
            times.append(time := payload["event_time_millis"])
            self._unsettled.append((entry, (time - NEVER).to_bytes(8) + record.created_at_millis.to_bytes(8)))
            self.nbytes += _ENTRY_BYTES + _SOURCE_BYTES * len(entry.sources)
        self.entries += entries
        self.event_times.extend(times)
        self.creation_times.extend([record.created_at_millis for record in records])
        self.sizes.extend([entry.size for entry in entries])
        self.is_candidate.extend([entry.lasting_fault is None for entry in entries])
        self.is_derived.extend([bool(entry.sources) for entry in entries])
        self.eligible_until.extend([NEVER] * len(entries))
        for entry in entries:
            if earlier := self.current.get(entry.record_id):
                self.is_candidate.values[earlier.slot] = False
                self.eligible_until.values[[earlier.slot, *self._dependents.pop(entry.record_id, ())]] = NEVER
            self.current[entry.record_id] = entry

    def settle(self) -> None:
        """Judge and order the new entries, now that their sources are all here."""
        if not (new := self._unsettled):
            return
        self.eligible_until.values[-len(new) :] = [self._judge(entry) for entry, _ in new]
        ids = [id_bytes(entry.record_id) for entry, _ in new]
        self.by_id.extend(ids)
        self.by_time.extend([times + id_ for (_, times), id_ in zip(new, ids, strict=True)])
        self._unsettled = []

    def _judge(self, entry: Entry) -> int:
        if entry.lasting_fault:
            return NEVER
        ancestors: dict[str, Entry] = {}

        def look_up(record_id: str) -> Entry | None:
            found = self.current.get(record_id)
            return found and ancestors.setdefault(record_id, found)

        if entry.sources and walk(entry.sources, look_up, NEVER, entry.record_id).failure:
            return NEVER
        for record_id in ancestors:
            self._dependents[record_id].append(entry.slot)
        self.nbytes += _ANCESTOR_BYTES * len(ancestors)
        expiries = (each.expiry_millis for each in (entry, *ancestors.values()))
        return min((expiry for expiry in expiries if expiry is not None), default=FOR_EVER)


def id_bytes(record_id: str) -> bytes:
    return bytes.fromhex(record_id.replace("-", ""))
