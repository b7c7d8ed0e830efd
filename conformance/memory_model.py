"""What a workspace should answer, worked out from spec/rules/governance.md. It shares no code with the server."""

from dataclasses import dataclass


@dataclass
class Memory:
    text: str | None  # None on a tombstone.
    valid_until: int | None = None
    sources: tuple = ()  # Pairs of ID and revision.
    revision: int = 1
    disposition: str | None = None

    def fault(self, now):
        if self.text is None:
            return "deleted"
        if self.disposition == "rejected":
            return "rejected"
        return "expired" if self.valid_until is not None and now >= self.valid_until else None


def failure(id, expected, actual, reason):
    return {"record_id": id, "expected_revision": expected, "actual_revision": actual, "reason": reason}


class Walk:
    """One record's ancestry. A history made through the API has no loop, so none is looked for."""

    def __init__(self, memories, sources, now):
        self.memories, self.now = memories, now
        self.visited, self.heights, self.deepest = set(), {}, 0
        self.failure = next(self._failures(sources, 1), None)

    def _failures(self, sources, depth):
        for id, revision in sources:
            self.deepest = max(self.deepest, depth)
            if depth > 8:
                yield failure(id, revision, None, "depth_limit")
            if id not in self.visited and len(self.visited) == 64:
                yield failure(id, revision, None, "node_limit")
            self.visited.add(id)
            memory = self.memories[id]
            if reason := "source_revision_changed" if memory.revision != revision else memory.fault(self.now):
                yield failure(id, revision, memory.revision, reason)
            if id not in self.heights:
                yield from self._failures(memory.sources, depth + 1)
                self.heights[id] = max((self.heights[parent] + 1 for parent, _ in memory.sources), default=0)
            self.deepest = max(self.deepest, depth + self.heights[id])
            if self.deepest > 8:
                yield failure(id, revision, memory.revision, "depth_limit")


def verdict(memories, id, now):
    """Return the record's `Eligibility`, without `dependency_work`."""
    memory = memories[id]
    fault = memory.fault(now)
    walk = Walk(memories, () if fault else memory.sources, now)
    first = failure(id, memory.revision, memory.revision, fault) if fault else walk.failure
    return {
        "record_id": id,
        "revision": memory.revision,
        "eligible": first is None,
        "evaluated_at_millis": now,
        "first_failure": first,
        "dependencies_checked": len(walk.visited),
        "max_depth_examined": walk.deepest,
        "all_dependencies_checked": first is None,
    }


def eligible(memories, now):
    return [id for id in sorted(memories) if verdict(memories, id, now)["eligible"]]
