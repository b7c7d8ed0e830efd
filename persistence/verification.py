"""Checks stored data against its own digests and chains, and mends the catalog."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import orjson
from sqlalchemy import Connection, delete, select

from domain.errors import StorageInconsistency
from domain.journal import MEMORY, STREAMS, Event
from domain.records import Record
from domain.stored import Document, Stored
from domain.workspaces import Workspace, workspace_at
from persistence.contents import Row, rows_of
from persistence.sql import matching, upsert
from persistence.tables.memory import agent_profiles, agents, events, records, workspace_heads, workspaces

_OF_ADDRESS = ("agent_id", "private_subject_id")


@dataclass
class Findings:
    """What is wrong with one workspace."""

    workspace: Workspace | None = None
    damage: list[str] = field(default_factory=list)
    catalog_is_wrong: bool = False


def check_workspace(rows: Iterator[Row]) -> Findings:
    head = next(rows)
    if head.table is not workspace_heads:
        return Findings(damage=["It has data but no head row."])
    try:
        workspace = workspace_at(head.columns["address"])
    except StorageInconsistency as error:
        return Findings(damage=[error.message])
    if workspace[:2] != head[:2] or any(getattr(workspace, name) != head.columns[name] for name in _OF_ADDRESS):
        return Findings(damage=["Its address is not the one that its ID stands for."])

    audit, entry, has_records = _Audit(workspace), None, False
    for row in rows:
        if row.table is workspaces:
            entry = Workspace(*row[:2], **row.columns)
        else:
            has_records |= row.table is records
            audit.examine(row)
    audit.finish({stream: head.columns[f"{stream}_sequence"] for stream in STREAMS})
    return Findings(workspace, audit.damage, catalog_is_wrong=entry != (workspace if has_records else None))


class _Audit:
    def __init__(self, workspace: Workspace) -> None:
        self.damage: list[str] = []
        self._workspace = workspace
        self._tips: dict[str, Event] = {}
        self._announced: dict[str, int] = {}  # each record's newest revision, according to the journal

    def examine(self, row: Row) -> None:
        item: Stored = row.table.info["holds"](**row.columns)
        if isinstance(item, Event):
            self._follow(item)
        announced = self._announced.pop(item.record_id, 0) if isinstance(item, Record) else 0
        try:
            item.verified(self._workspace)
        except StorageInconsistency as error:
            self.damage.append(f"{row.table.name} {list(item.key)}: {error.message}")
            return
        if isinstance(item, Event) and item.stream == MEMORY and item.sequence:
            change = orjson.loads(item.body)
            self._announced[change["record_id"]] = change["record_revision"]
        elif isinstance(item, Record) and item.revision < announced:
            self.damage.append(f"Record {item.record_id} is at revision {item.revision}, behind its journal.")

    def finish(self, lengths: dict[str, int | None]) -> None:
        self.damage += [f"Record {record_id} is in the journal, but missing." for record_id in self._announced]
        for stream, expected in lengths.items():
            found = self._tips[stream].sequence if stream in self._tips else None
            if found != expected:
                self.damage.append(f"The {stream} journal ends at {found}, and should end at {expected}.")

    def _follow(self, event: Event) -> None:
        before = self._tips.get(event.stream)
        expected = (before.sequence + 1, before.prefix_digest) if before else (0, "")
        if (event.sequence, event.previous_digest) != expected:
            self.damage.append(f"{events.name} {list(event.key)}: The chain is broken before this event.")
        self._tips[event.stream] = event


def check_agents(conn: Connection, company_id: str | None) -> Iterator[str]:
    for table in (agents, agent_profiles):
        for row in conn.execute(rows_of(table, company_id), execution_options={"yield_per": 1000}):
            try:
                Document(row.body, row.checksum).verified()
            except StorageInconsistency:
                yield f"Company {row.company_id}: {table.name} [{row.agent_id!r}] does not match its checksum."


def recatalogue(conn: Connection, misfiled: Iterable[Workspace]) -> None:
    """List each of these workspaces if it has records, and not otherwise. It registers no agent."""
    for workspace in misfiled:
        entry = workspace._asdict()
        conn.execute(delete(workspaces).where(matching(workspaces, "company_id", "workspace_id")), entry)
        if conn.scalar(select(1).where(matching(records, "company_id", "workspace_id")).limit(1), entry):
            conn.execute(upsert(workspaces), entry)
