"""Cursors, checkpoints on all three feeds, and relations with their history and events."""

from collections import Counter

from conformance.client import Refused
from conformance.following import LEGACY, MEMORY, RELATIONS, Follower
from conformance.kill.workload import Workload
from conformance.relating import memories, relate, revise

_WRITES = {
    LEGACY: ["commit_legacy_checkpoint"],
    MEMORY: ["commit_memory_checkpoint", "recover_memory_checkpoint"],
    RELATIONS: ["commit_relation_checkpoint"],
}


class Cursors(Workload):
    """A consumer resumes from its last cursor at each step. A cursor that no longer holds is refused."""

    def __init__(self, master, weather):
        super().__init__(master, weather)
        self._cursor, self._seen = None, []

    def step(self, random):
        self.writer.create()
        page = Follower(self.writer, MEMORY).page(after=self._cursor)
        self._cursor = page["next_cursor"]
        self._seen += page["changes"]

    def check(self):
        if (feed := list(_changes(self.company.writer, MEMORY))) != self._seen:
            yield f"lost its place: it saw {len(self._seen)} events, which differ from the feed's {len(feed)}"
        if len(self._seen) != len(writes := self.acknowledged("execute_memory_command")):
            yield f"saw {len(self._seen)} events for {len(writes)} writes"


class Checkpoints(Workload):
    """Each write quotes the one before, so one that was lost or doubled also gets the next one refused."""

    def __init__(self, master, weather):
        super().__init__(master, weather)
        self._latest = dict.fromkeys(_WRITES)

    def step(self, random):
        feed = Follower(self.writer, random.choice(list(_WRITES)))
        (cursor,) = feed.emit()
        evidence = "incident:1" if feed.kind != LEGACY and self._latest[feed.kind] and random.random() < 0.3 else None
        target = feed.activate() if evidence else cursor
        self._latest[feed.kind] = feed.commit(target, self._latest[feed.kind], evidence=evidence)

    def check(self):
        for kind, names in _WRITES.items():
            writes = self.acknowledged(*names)
            try:
                stored = Follower(self.company.writer, kind).read() if writes else None
            except Refused as refusal:
                stored = refusal.code
            if stored != self._latest[kind]:
                yield f"lost the {kind} checkpoint {self._latest[kind]}, and found {stored}"
            yield from self.check_replays(writes)


class Relations(Workload):
    threads = 2

    def step(self, random):
        receipt = relate(self.writer, *memories(self.writer, 2))
        for action in ["retire", "rejected", "restore"][: random.randint(0, 3)]:
            receipt = revise(self.writer, receipt, action)

    def check(self):
        commands = self.acknowledged("execute_relation_command")
        receipts = [each.answer["receipt"] for each in commands]
        acknowledged = Counter(receipt["receipt_digest"] for receipt in receipts)
        announced = Counter(item["change"]["receipt_digest"] for item in _changes(self.company.writer, RELATIONS))
        for digest in acknowledged - announced:
            yield f"lost the event of the receipt {digest}"
        for digest in announced - acknowledged:
            yield f"no receipt accounts for the event {digest}"
        for receipt in receipts:
            which = {field: receipt[field] for field in ("relation_id", "revision")}
            history = self.company.writer.send("read_relation_revision", **which).json().get("history")
            if not history or history["receipt"] != receipt:
                yield f"lost the revision {which}"
        yield from self.check_replays(commands)


def _changes(client, kind):
    feed, page = Follower(client, kind), {"next_cursor": None, "complete": False}
    while not page["complete"]:
        page = feed.page(after=page["next_cursor"])
        yield from page["changes"]
