"""Reads of several records: by ID, and by filter."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, TypeVar
from uuid import UUID

from domain.eligibility import Judge
from domain.errors import InvalidRequest
from domain.records import Filters, Record
from domain.scan import Scan, scan
from domain.values import MIB, Json
from domain.workspaces import Workspace

R = TypeVar("R")
Found = tuple[Workspace, Record]

MAX_RECORD_BYTES = 8 * MIB


class Position(NamedTuple):
    """A record's place in creation order."""

    created_at_millis: int
    workspace_id: str
    record_id: str

    def pack(self) -> bytes:
        ids = bytes.fromhex(self.record_id.replace("-", "") + self.workspace_id)
        return self.created_at_millis.to_bytes(8, signed=True) + ids

    @classmethod
    def unpack(cls, raw: bytes) -> "Position":
        return cls(int.from_bytes(raw[:8], signed=True), raw[24:].hex(), str(UUID(bytes=raw[8:24])))


@dataclass(slots=True)
class Row:
    """What a scan meets. Nothing is `found` if the record is outside the caller's selection or filters."""

    created_at_millis: int
    workspace_id: str
    record_id: str
    found: Found | None
    size: int

    @property
    def position(self) -> Position:
        return Position(self.created_at_millis, self.workspace_id, self.record_id)


class Entry(NamedTuple):
    """A record as an administrator sees it."""

    workspace: Workspace
    record: Record
    eligibility: Json

    def json(self) -> Json:
        return {"record": self.record.json(), "eligibility": self.eligibility}


def check_record_bytes(size: int) -> int:
    if size > MAX_RECORD_BYTES:
        raise InvalidRequest("The records add up to more than 8 MiB. Ask for fewer.")
    return size


def fetch(judge: Judge, workspace: Workspace, record_ids: list[str]) -> list[Record | None]:
    """Read records, eligible or not, and get ready to judge them."""
    judge.store.read_ahead((Record, workspace, (record_id,)) for record_id in record_ids)
    records = [judge.store.get(Record, workspace, record_id) for record_id in record_ids]
    judge.prepare((workspace, record) for record in records if record)
    return records


def read_batch(judge: Judge, workspace: Workspace, record_ids: list[str]) -> Json:
    records = fetch(judge, workspace, record_ids)
    record_bytes = check_record_bytes(sum(record.size for record in records if record))
    served = [record.json() if record and judge.is_eligible(workspace, record) else None for record in records]
    return {
        "evaluated_at_millis": judge.now,
        "entries": [{"record_id": id_, "record": record} for id_, record in zip(record_ids, served, strict=True)],
        "record_bytes": record_bytes,
        "dependency_work": judge.dependency_work(),
    }


def page_by_id(judge: Judge, chunks: Iterable[list[Row]], query: Json) -> Json:
    """The one query with no byte budget and no lookahead. It judges every record, then filters."""
    filters = Filters.of(query)

    def keep(workspace: Workspace, record: Record) -> Record | None:
        return record if judge.is_eligible(workspace, record) and (not filters or filters.match(record)) else None

    page = _scan(judge, chunks, query, None, keep, byte_limit=float("inf"))
    is_full = len(page.results) == query["limit"] or page.examined == query["scan_limit"]
    return {
        "records": [record.json() for record in page.results],
        "next_after": page.last.record_id if is_full and page.last else None,
        "scanned_records": page.examined,
        "dependency_work": judge.dependency_work(),
    }


def scan_eligible(judge: Judge, chunks: Iterable[list[Row]], query: Json) -> Scan[Row, Record]:
    def keep(workspace: Workspace, record: Record) -> Record | None:
        return record if judge.is_eligible(workspace, record) else None

    return _scan(judge, chunks, query, Filters.of(query), keep)


def scan_inventory(judge: Judge, chunks: Iterable[list[Row]], query: Json, view: str) -> Scan[Row, Entry]:
    def keep(workspace: Workspace, record: Record) -> Entry | None:
        eligibility = judge.explain(workspace, record)
        return Entry(workspace, record, eligibility) if view == "retained" or eligibility["eligible"] else None

    return _scan(judge, chunks, query, Filters.of(query), keep)


def report(judge: Judge, page: Scan[Row, R]) -> Json:
    return {
        "stop_reason": page.stop_reason,
        "evaluated_at_millis": judge.now,
        "scanned_records": page.examined,
        "record_bytes": page.examined_bytes,
        "dependency_work": judge.dependency_work(),
    }


def _scan(
    judge: Judge,
    chunks: Iterable[list[Row]],
    query: Json,
    filters: Filters | None,
    keep: Callable[[Workspace, Record], R | None],
    byte_limit: float = MAX_RECORD_BYTES,
) -> Scan[Row, R]:
    def prepared(chunk: list[Row]) -> list[Row]:
        if filters:
            for row in chunk:
                row.found = row.found if row.found and filters.match(row.found[1]) else None
        judge.prepare([row.found for row in chunk if row.found])
        return chunk

    return scan(
        chain.from_iterable(map(prepared, chunks)),
        lambda row: keep(*row.found) if row.found else None,
        limit=query["limit"],
        scan_limit=query["scan_limit"],
        byte_limit=byte_limit,
        size=attrgetter("size"),
    )
