"""Keeps a SQLite full-text index in step with one scope, and searches it.

python search_mirror.py mirror.db          follows the feed until interrupted
python search_mirror.py mirror.db WORDS    catches up, then searches
"""

import json
import sqlite3
import sys
from contextlib import closing, suppress

from memhold_client import Memhold, Memory
from memhold_client.errors import RecordNotFound
from memhold_client.types import MemoryChange, MemoryRecord, VerifiedCursor


class Mirror:
    def __init__(self, db: sqlite3.Connection, memory: Memory) -> None:
        self.db, self.memory = db, memory
        db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS memories USING fts5(id UNINDEXED, text)")
        db.execute("CREATE TABLE IF NOT EXISTS witness (only_row PRIMARY KEY, cursor)")

    def witness(self) -> VerifiedCursor | None:
        row = self.db.execute("SELECT cursor FROM witness").fetchone()
        return json.loads(row[0]) if row else None

    def reset(self, cursor: VerifiedCursor) -> None:
        with self.db:
            self.db.execute("DELETE FROM memories")
            for record in self.memory.records():
                self._add(record)
            self._store(cursor)

    def apply(self, change: MemoryChange, cursor: VerifiedCursor) -> None:
        with self.db:
            self.db.execute("DELETE FROM memories WHERE id = ?", [change["record_id"]])
            with suppress(RecordNotFound):  # An event only says that something changed. The record may be gone.
                self._add(self.memory.get(change["record_id"]))
            self._store(cursor)

    def search(self, words: list[str]) -> list[str]:
        quoted = " ".join('"' + word.replace('"', '""') + '"' for word in words)
        found = dict(self.db.execute("SELECT id, text FROM memories(?) ORDER BY rank LIMIT 100", [quoted]))
        if not found:
            return []
        # Expiry and a changed source withhold a record without an event, so the server has the last word.
        entries = self.memory.call("readMemoryBatch", {"record_ids": list(found)})["batch"]["entries"]
        return [found[entry["record_id"]] for entry in entries if entry["record"]]

    def _add(self, record: MemoryRecord) -> None:
        if payload := record["payload"]:
            self.db.execute("INSERT INTO memories VALUES (?, ?)", [record["record_id"], payload["content"]["primary"]])

    def _store(self, cursor: VerifiedCursor) -> None:
        self.db.execute("REPLACE INTO witness VALUES (1, ?)", [json.dumps(cursor)])


file, *words = sys.argv[1:] or sys.exit(__doc__)
memory = Memhold().scope("examples", "chat")

with closing(sqlite3.connect(file)) as db:
    mirror = Mirror(db, memory)
    consumer = memory.consumer("search-mirror", mirror)
    consumer.start()
    if not words:
        consumer.follow()
    consumer.catch_up()
    for text in mirror.search(words):
        print(text)
