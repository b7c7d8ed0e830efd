"""Whether a record may be served: it must be in good state, and so must everything that it was derived from.

This is worked out on every read, from that read's snapshot and clock. So a change to a source withholds all
its descendants at once, and nothing has to be rewritten or invalidated.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from domain.errors import InvalidRequest
from domain.records import Record
from domain.stored import Store
from domain.values import MIB, Json
from domain.workspaces import Workspace

MAX_DEPTH = 8
MAX_ANCESTORS = 64
MAX_LOOKUPS = 4096
MAX_LOOKUP_BYTES = 16 * MIB

# The failures that come from the shape of the ancestry, not from the state of a record in it.
STRUCTURAL = frozenset({"depth_limit", "node_limit", "dependency_cycle"})


class Standing(Protocol):
    """As much of a record as eligibility depends on."""

    @property
    def revision(self) -> int: ...
    @property
    def sources(self) -> Sequence[Json]: ...
    @property
    def size(self) -> int: ...
    def own_fault(self, now: int) -> str | None: ...


class Failure(NamedTuple):
    record_id: str
    expected_revision: int
    actual_revision: int | None
    reason: str


@dataclass(slots=True)
class Verdict:
    failure: Failure | None = None
    ancestors: int = 0
    depth: int = 0


def walk(
    sources: Sequence[Json],
    look_up: Callable[[str], Standing | None],
    now: int,
    root_id: str | None = None,
    first_depth: int = 1,
) -> Verdict:
    """Check `sources` and their ancestry, depth first and in stored order, as far as the first failure."""
    verdict = Verdict()
    visited: set[str] = set()
    path = {root_id}
    heights: dict[str, int] = {}  # of the ancestry below each source that has passed

    def check(reference: Json, depth: int) -> Failure | None:
        record_id, expected = reference["record_id"], reference["revision"]
        verdict.depth = max(verdict.depth, depth)
        if depth > MAX_DEPTH:
            return Failure(record_id, expected, None, "depth_limit")
        if record_id in path:
            return Failure(record_id, expected, None, "dependency_cycle")
        if record_id not in visited and len(visited) == MAX_ANCESTORS:
            return Failure(record_id, expected, None, "node_limit")
        visited.add(record_id)

        source = look_up(record_id)
        if source is None:
            return Failure(record_id, expected, None, "source_missing")
        if source.revision != expected:
            return Failure(record_id, expected, source.revision, "source_revision_changed")
        if fault := source.own_fault(now):
            return Failure(record_id, expected, expected, fault)
        if record_id in heights:
            deepest = depth + heights[record_id]
            verdict.depth = max(verdict.depth, deepest)
            return Failure(record_id, expected, expected, "depth_limit") if deepest > MAX_DEPTH else None

        path.add(record_id)
        if failure := check_all(source.sources, depth + 1):
            return failure
        path.remove(record_id)
        heights[record_id] = max((1 + heights[each["record_id"]] for each in source.sources), default=0)
        return None

    def check_all(references: Sequence[Json], depth: int) -> Failure | None:
        for reference in references:
            if failure := check(reference, depth):
                return failure
        return None

    verdict.failure = check_all(sources, first_depth)
    verdict.ancestors = len(visited)
    return verdict


class SourceBudget:
    """Counts the distinct sources that one request looks up."""

    def __init__(self) -> None:
        self._counted: set[Hashable] = set()
        self._bytes = 0

    def charge(self, key: Hashable, source: Standing | None) -> None:
        if key not in self._counted:
            self._counted.add(key)
            self._bytes += source.size if source else 0
            if len(self._counted) > MAX_LOOKUPS or self._bytes > MAX_LOOKUP_BYTES:
                raise InvalidRequest("Checking sources takes more than 4,096 records or 16 MiB. Ask for less.")

    def work(self) -> Json:
        return {"records_examined": len(self._counted), "bytes_examined": self._bytes}


class Judge:
    """Decides eligibility for one request: one snapshot, one clock value and one budget for sources."""

    def __init__(self, store: Store, now: int) -> None:
        self.store = store
        self.now = now
        self._budget = SourceBudget()
        self._read_ahead: set[tuple[Workspace, str]] = set()
        self._read_ahead_bytes = 0

    def is_eligible(self, workspace: Workspace, record: Record) -> bool:
        return record.is_plain or self.verdict(workspace, record).failure is None

    def verdict(self, workspace: Workspace, record: Record) -> Verdict:
        if fault := record.own_fault(self.now):
            return Verdict(Failure(record.record_id, record.revision, record.revision, fault))
        sources = record.sources
        return self.walk(workspace, sources, record.record_id) if sources else Verdict()

    def walk(
        self, workspace: Workspace, sources: list[Json], root_id: str | None = None, first_depth: int = 1
    ) -> Verdict:
        self.prepare_sources((workspace, source) for source in sources)
        return walk(sources, lambda record_id: self._look_up(workspace, record_id), self.now, root_id, first_depth)

    def explain(self, workspace: Workspace, record: Record) -> Json:
        before = self.dependency_work()
        verdict = self.verdict(workspace, record)
        return {
            "record_id": record.record_id,
            "revision": record.revision,
            "eligible": verdict.failure is None,
            "evaluated_at_millis": self.now,
            "first_failure": verdict.failure and verdict.failure._asdict(),
            "dependencies_checked": verdict.ancestors,
            "max_depth_examined": verdict.depth,
            "all_dependencies_checked": verdict.failure is None,
            "dependency_work": {name: total - before[name] for name, total in self.dependency_work().items()},
        }

    def dependency_work(self) -> Json:
        return self._budget.work()

    def prepare(self, roots: Iterable[tuple[Workspace, Record]]) -> None:
        """Fetch the ancestry of a whole page with one statement a level. It changes no verdict or counter."""
        if left := [(workspace, root) for workspace, root in roots if not (root.is_plain or root.own_fault(self.now))]:
            self.prepare_sources((workspace, source) for workspace, root in left for source in root.sources)

    def prepare_sources(self, references: Iterable[tuple[Workspace, Json]]) -> None:
        for _ in range(MAX_DEPTH + 1):
            wanted = dict.fromkeys((workspace, source["record_id"]) for workspace, source in references)
            level = [place for place in wanted if place not in self._read_ahead]
            # A walk stops at its first failure, so more is read here than is counted. Twice the budget bounds it.
            level = level[: 2 * MAX_LOOKUPS - len(self._read_ahead)]
            if not level or self._read_ahead_bytes > 2 * MAX_LOOKUP_BYTES:
                return
            self._read_ahead.update(level)
            found = self.store.read_ahead((Record, workspace, (record_id,)) for workspace, record_id in level)
            parents = [(workspace, each) for (_, workspace, _), each in found.items() if isinstance(each, Record)]
            self._read_ahead_bytes += sum(parent.size for _, parent in parents)
            references = [(workspace, source) for workspace, parent in parents for source in parent.verified().sources]

    def _look_up(self, workspace: Workspace, record_id: str) -> Record | None:
        source = self.store.get(Record, workspace, record_id)
        self._budget.charge((workspace, record_id), source)
        return source
