"""Copies a company's memory out to lines and in again, verbatim, so that IDs, times and cursors survive."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby

from psycopg import sql
from sqlalchemy import Connection, Table

from domain.errors import StorageInconsistency, TenantNotFound
from domain.journal import STREAMS, Event, Head
from domain.values import Json, now_millis
from domain.workspaces import Workspace, workspace_at
from persistence import companies, contents, export_format, heads
from persistence.export_format import VERSION, Line, write
from persistence.sql import upsert
from persistence.store import Store, own_columns
from persistence.tables.memory import records, workspace_heads, workspaces

_TABLES = {str(table.name): table for table in contents.OWNED}


def export(conn: Connection, company_id: str) -> Iterator[bytes]:
    """Yield the file's lines. `conn` must hold one snapshot."""
    if companies.get(conn, company_id) is None:
        raise TenantNotFound
    yield write("memhold_export", {"version": VERSION, "company_id": company_id, "exported_at_millis": now_millis()})
    total = 0
    for (_, workspace_id), rows in contents.by_workspace(conn, company_id):
        try:
            yield from _export_workspace(conn, rows)
        except StorageInconsistency as error:
            raise StorageInconsistency(f"Workspace {workspace_id}: {error.message} Run memhold verify.") from None
        total += 1
    yield write("end", {"workspaces": total})


def _export_workspace(conn: Connection, rows: Iterator[contents.Row]) -> Iterator[bytes]:
    first = next(rows)
    workspace = workspace_at(first.columns.get("address", ""))
    if (head := Store(conn).get(Head, workspace)) is None:
        raise StorageInconsistency("Its address is damaged.")
    tips = {stream: _position(head.tip(workspace, stream)) for stream in STREAMS}
    yield write("workspace", {"address": workspace.address, "tips": tips})
    count = 0
    for *_, table, columns in rows:
        if table is not workspaces and not table.info["holds"](**columns).verified(workspace).can_be_remade:
            yield write(str(table.name), columns)
            count += 1
    yield write("end_of_workspace", {"rows": count})


def _position(event: Event | None) -> Json | None:
    return {"sequence": event.sequence, "prefix_digest": event.prefix_digest} if event else None


class Import:
    """One workspace is one transaction, so a killed import can simply be run again."""

    def __init__(self, conn: Connection, raw_lines: Iterable[bytes]) -> None:
        self.outcomes = Counter[str]()
        self.refused: list[Workspace] = []
        self._conn = conn
        self._lines = export_format.read(raw_lines)

    def run(self) -> None:
        company_id = self._company(next(self._lines))
        while (line := next(self._lines)).type == "workspace":
            workspace = workspace_at(line.data["address"])
            if workspace.company_id != company_id:
                raise line.fault("This workspace belongs to another company.")
            with self._conn.begin():
                self.outcomes[self._workspace(workspace, line.data["tips"])] += 1
        if line.type != "end":
            raise line.fault("A workspace or the end should come here.")
        if line.data["workspaces"] != self.outcomes.total():
            raise line.fault(f"The export had {line.data['workspaces']} workspaces, not {self.outcomes.total()}.")

    def _company(self, header: Line) -> str:
        if header.type != "memhold_export":
            raise header.fault("An export starts with a line of type memhold_export.")
        if header.data["version"] != VERSION:
            raise header.fault(f"The export has format {header.data['version']}. Upgrade Memhold to read it.")
        company_id: str = header.data["company_id"]
        with self._conn.begin():
            if companies.get(self._conn, company_id) is None:
                raise TenantNotFound(f"Create the company {company_id!r} first, with memhold bootstrap-tenant.")
        return company_id

    def _workspace(self, workspace: Workspace, tips: Json) -> str:
        heads.lock(self._conn, [workspace])
        store = Store(self._conn)
        head = store.get(Head, workspace)
        if head and all(length is None for length in head.sequences.values()):
            self._copy(workspace, tips)
            return "imported"

        for _ in self._rows():
            pass
        # A history that holds the tip has all that the file has, and whatever was erased since stays erased.
        if all(
            tip == _position(store.get(Event, workspace, name, tip["sequence"])) for name, tip in tips.items() if tip
        ):
            return "skipped"
        self.refused.append(workspace)
        return "refused"

    def _copy(self, workspace: Workspace, tips: Json) -> None:
        conn = self._conn
        for name, lines in groupby(self._rows(), lambda line: line.type):
            _copy_rows(conn, _TABLES[name], workspace, lines)
            if _TABLES[name] is records:
                conn.execute(upsert(workspaces), workspace._asdict())
        lengths = {f"{stream}_sequence": tip and tip["sequence"] for stream, tip in tips.items()}
        head = {"address": workspace.address, "stamp": random.getrandbits(63), **lengths}
        conn.execute(upsert(workspace_heads), workspace._asdict() | head)

    def _rows(self) -> Iterator[Line]:
        """The workspace's lines, as far as its last, which must agree on how many they are."""
        count, previous = 0, None
        while (line := next(self._lines)).type in _TABLES:
            if (line.type, line.data) == previous:
                raise line.fault("It repeats the line before.")
            count, previous = count + 1, (line.type, line.data)
            yield line
        if line.type != "end_of_workspace":
            raise line.fault("A row or the end of the workspace should come here.")
        if line.data["rows"] != count:
            raise line.fault(f"The workspace that ends here was exported with {line.data['rows']} rows, not {count}.")


def _copy_rows(conn: Connection, table: Table, workspace: Workspace, lines: Iterable[Line]) -> None:
    names = [str(each.name) for each in own_columns(table)]
    columns = sql.SQL(", ").join(map(sql.Identifier, (*heads.KEY, *names)))
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(table.name), columns)
    with closing(conn.connection.cursor()) as cursor, cursor.copy(statement) as copy:
        for line in lines:
            if line.data.keys() != set(names):
                raise line.fault(f"These are not the fields of {table.name}.")
            copy.write_row([*workspace[:2], *(line.data[name] for name in names)])
