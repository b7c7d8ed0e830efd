"""Reads a journal through one of its feeds: which cursors belong to it, and the events between two of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from domain.draft import Draft
from domain.errors import InvalidRequest, StorageInconsistency
from domain.feeds import Feed
from domain.journal import Event, Head
from domain.stored import Place, Store
from domain.values import Json
from domain.workspaces import Workspace

Between = Callable[[int, int], list[Event]]
"""The stored events above one sequence and up to another, in order and unverified."""


@dataclass(frozen=True)
class Page:
    """With no journal there are no cursors."""

    baseline: Json | None
    start: Json | None
    end: Json | None
    fence: Json | None
    events: list[Event]

    def audit(self) -> Json:
        return {
            "active": self.baseline is not None,
            "baseline": self.baseline,
            "checked_after": self.start,
            "checked_through": self.end,
            "high_watermark": self.fence,
            "links_checked": len(self.events),
            "complete": self.end == self.fence,
        }


class Journal:
    def __init__(self, feed: Feed, workspace: Workspace, store: Store, tip: Event | None) -> None:
        self.feed = feed
        self.workspace = workspace
        self.store = store
        # The legacy feed knows nothing of activation: for it a journal begins with its first event.
        self.tip = tip if tip and (tip.sequence or feed.is_verified) else None

    @classmethod
    def open(cls, feed: Feed, workspace: Workspace, store: Store, *cursors: Json | None) -> "Journal":
        """Read the head, and with the same statement what it takes to check these cursors."""
        store.read_ahead([(Head, workspace, ()), *places_of(feed, workspace, {"sequence": 0}, *cursors)])
        head = store.get(Head, workspace)
        tip = head.tip(workspace, feed.stream) if head else None
        if tip is None and store.get(Event, workspace, feed.stream, 0):
            raise StorageInconsistency(f"A {feed.stream} journal has lost its head.")
        return cls(feed, workspace, store, tip)

    @property
    def baseline(self) -> Json | None:
        return self._cursor_at(0)

    @property
    def high_watermark(self) -> Json | None:
        return self.feed.cursor(self.tip) if self.tip else None

    def accepts(self, cursor: Json) -> bool:
        return cursor == self._cursor_at(cursor["sequence"])

    def require(self, cursor: Json) -> None:
        if not self.accepts(cursor):
            raise self.feed.refused_cursor("The cursor is not part of this journal's history.")

    def distance_from(self, cursor: Json) -> int | None:
        """How many events follow the cursor, if it is one of this journal's."""
        return self.tip.sequence - cursor["sequence"] if self.tip and self.accepts(cursor) else None

    def page(self, query: Json, between: Between) -> Page:
        for cursor in filter(None, (query["after"], query["through"])):
            self.require(cursor)
        baseline = self.baseline
        start, fence = query["after"] or baseline, query["through"] or self.high_watermark
        if start is None or fence is None:
            return Page(None, None, None, None, [])
        if start["sequence"] > fence["sequence"]:
            raise InvalidRequest("query.after must not lie beyond query.through.")

        count = min(query["limit"], fence["sequence"] - start["sequence"])
        events = between(start["sequence"], start["sequence"] + count) if count else []
        if len(events) != count:
            raise StorageInconsistency(f"An event is missing from a {self.feed.stream} journal.")
        link = start.get("prefix_digest")
        for event in events:
            if link and event.previous_digest != link:
                raise StorageInconsistency(f"Event {event.sequence} of a {event.stream} journal breaks its chain.")
            link = event.verified(self.workspace).prefix_digest
        return Page(baseline, start, self.feed.cursor(events[-1]) if events else start, fence, events)

    def deliver(self, page: Page) -> Json:
        feed = self.feed
        changes = [feed.change(event) for event in page.events]
        feed.cross_check(self.store, self.workspace, changes)
        progress = {"next_cursor": page.end, "high_watermark": page.fence, "complete": page.end == page.fence}
        if not feed.is_verified:
            return {"changes": changes, **progress}
        items = [{"cursor": feed.cursor(e), "change": change} for e, change in zip(page.events, changes, strict=True)]
        return {"active": page.baseline is not None, "baseline": page.baseline, "changes": items, **progress}

    def _cursor_at(self, sequence: int) -> Json | None:
        if self.tip is None or sequence > self.tip.sequence:
            return None
        if sequence == self.tip.sequence or not self.feed.is_verified:
            return self.feed.cursor(replace(self.tip, sequence=sequence))
        event = self.store.get(Event, self.workspace, self.feed.stream, sequence)
        if event is None or event.journal_id != self.tip.journal_id:
            raise StorageInconsistency(f"Event {sequence} is missing from a {self.feed.stream} journal.")
        return self.feed.cursor(event)


@dataclass
class Activation:
    """Starts a journal if it is absent, and returns its baseline. Repeating it changes nothing."""

    feed: Feed

    def wants(self, workspace: Workspace) -> list[Place]:
        return places_of(self.feed, workspace, {"sequence": 0})

    def apply(self, draft: Draft) -> Json | None:
        return Journal(self.feed, draft.workspace, draft, draft.activate(self.feed.stream)).baseline


def places_of(feed: Feed, workspace: Workspace, *cursors: Json | None) -> list[Place]:
    return [(Event, workspace, (feed.stream, cursor["sequence"])) for cursor in cursors if cursor]
