"""Follows relations outwards from some records, breadth first, within four limits.

The rules go entry by entry. The reads go level by level, ahead of the rules, and change no result or counter.
"""

from collections.abc import Callable
from typing import NamedTuple

from domain import relations
from domain.eligibility import Judge
from domain.errors import InvalidRequest
from domain.evidence_graph import Node, root_status
from domain.queries import check_record_bytes, fetch
from domain.records import Record
from domain.relations import Relation
from domain.values import MIB, Json
from domain.workspaces import Workspace

MAX_RELATION_BYTES = 4 * MIB

_LIMITS = ("depth_limit", "node_limit", "edge_limit", "scan_limit")
_ECHOED = ("direction", "relation_kinds", "max_depth", "node_limit", "edge_limit", "scan_limit")


class Entry(NamedTuple):
    """A live relation, as seen from one of its endpoints."""

    relation_id: str
    is_incoming: bool

    def far_end(self, relation: Relation) -> Json:
        return relation.endpoints[0 if self.is_incoming else 1]


Adjacency = Callable[[list[Record], str, int], list[Entry]]
"""The leading entries of some records in a direction: by record, outgoing before incoming, then by relation ID."""


def traverse(judge: Judge, workspace: Workspace, query: Json, adjacency: Adjacency) -> Json:
    traversal = _Traversal(judge, workspace, query)
    traversal.look_up_roots()
    for depth in range(query["max_depth"] + 1):
        level = [node.record for node in traversal.nodes.values() if node.depth == depth]
        if not level or "scan_limit" in traversal.cuts:
            break
        traversal.expand(depth, adjacency(level, query["direction"], query["scan_limit"] - traversal.scanned + 1))
    return traversal.json()


class _Traversal:
    def __init__(self, judge: Judge, workspace: Workspace, query: Json) -> None:
        self.nodes: dict[str, Node] = {}
        self.cuts: set[str] = set()
        self.scanned = 0
        self._judge = judge
        self._workspace = workspace
        self._query = query
        self._edges: dict[str, Relation] = {}
        self._met: dict[str, Relation] = {}
        self._looked_up: dict[str, Record | None] = {}
        """None for a record that is absent or ineligible."""
        self._upcoming: list[str] = []
        """The records that this level may look up, in order."""
        self._fetched: dict[str, Record | None] = {}
        self._record_bytes = 0
        self._relation_bytes = 0

    def look_up_roots(self) -> None:
        roots = self._query["root_record_ids"]
        self._upcoming = roots[: self._query["node_limit"]]
        for record_id in self._upcoming:
            if record := self._look_up(record_id):
                self.nodes[record_id] = Node(record, 0)
        if len(self._upcoming) < len(roots):
            self.cuts.add("node_limit")

    def expand(self, depth: int, entries: list[Entry]) -> None:
        room = self._query["scan_limit"] - self.scanned
        if len(entries) > room:
            self.cuts.add("scan_limit")
            entries = entries[:room]
        self.scanned += len(entries)
        self._meet([entry.relation_id for entry in entries])

        steps = [
            (relation, e.far_end(relation)) for e in entries if self._is_wanted(relation := self._met[e.relation_id])
        ]
        self._judge.prepare_sources((self._workspace, source) for relation, _ in steps for source in relation.evidence)
        self._upcoming = list(
            dict.fromkeys(far["record_id"] for _, far in steps if far["record_id"] not in self._looked_up)
        )
        for relation, far in steps:
            if limit := self._follow(relation, far, depth):
                self.cuts.add(limit)

    def json(self) -> Json:
        roots = self._query["root_record_ids"]
        return {
            "traversal_version": "typed_relations_v1",
            "evaluated_at_millis": self._judge.now,
            **{name: self._query[name] for name in _ECHOED},
            "roots": [root_status(root, root in self.nodes, root in self._looked_up) for root in roots],
            "nodes": [node.json() for node in self.nodes.values()],
            "edges": [relation.json() for relation in self._edges.values()],
            "coverage": {
                "complete": not self.cuts,
                "stop_reasons": [limit for limit in _LIMITS if limit in self.cuts],
                "records_examined": len(self._looked_up),
                "record_bytes": self._record_bytes,
                "adjacency_entries_examined": self.scanned,
                "relations_examined": len(self._met),
                "relation_bytes": self._relation_bytes,
                "dependency_work": self._judge.dependency_work(),
            },
        }

    def _follow(self, relation: Relation, far: Json, depth: int) -> str | None:
        """Add the edge or skip it, or return the limit that cuts it.

        A cut is final: a spent budget stays spent, and the last level neither looks up a record nor adds a node.
        """
        record_id = far["record_id"]
        if relation.relation_id in self._edges or self._is_known_bad(far):
            return None
        if relations.evidence_failure(self._judge, self._workspace, relation):
            return None
        if record_id not in self.nodes and depth == self._query["max_depth"]:
            return "depth_limit"
        if record_id not in self._looked_up and len(self._looked_up) == self._query["node_limit"]:
            return "node_limit"
        record = self._look_up(record_id)
        if record is None or self._is_known_bad(far):
            return None
        if len(self._edges) == self._query["edge_limit"]:
            return "edge_limit"
        self.nodes.setdefault(record_id, Node(record, depth + 1))
        self._edges[relation.relation_id] = relation
        return None

    def _is_wanted(self, relation: Relation) -> bool:
        return relation.claim["kind"] in self._query["relation_kinds"] and not relation.own_fault(self._judge.now)

    def _is_known_bad(self, endpoint: Json) -> bool:
        if endpoint["record_id"] not in self._looked_up:
            return False
        record = self._looked_up[endpoint["record_id"]]
        return record is None or record.revision != endpoint["revision"]

    def _meet(self, relation_ids: list[str]) -> None:
        store, workspace = self._judge.store, self._workspace
        new = [relation_id for relation_id in dict.fromkeys(relation_ids) if relation_id not in self._met]
        stored = store.read_ahead((Relation, workspace, (relation_id,)) for relation_id in new).values()
        found = [relation.verified() for relation in stored if isinstance(relation, Relation)]
        self._relation_bytes += sum(relation.size for relation in found)
        if self._relation_bytes > MAX_RELATION_BYTES:
            raise InvalidRequest("The relations add up to more than 4 MiB. Lower scan_limit.")
        store.read_ahead(place for relation in found for place in relation.history_places(workspace))
        self._met.update((relation_id, relations.current(store, workspace, relation_id)) for relation_id in new)

    def _look_up(self, record_id: str) -> Record | None:
        if record_id not in self._looked_up:
            if record_id not in self._fetched:
                batch = self._upcoming[self._upcoming.index(record_id) :][: self._query["node_limit"]]
                self._fetched.update(zip(batch, fetch(self._judge, self._workspace, batch), strict=True))
            record = self._fetched[record_id]
            self._record_bytes = check_record_bytes(self._record_bytes + (record.size if record else 0))
            is_eligible = record is not None and self._judge.is_eligible(self._workspace, record)
            self._looked_up[record_id] = record if is_eligible else None
        return self._looked_up[record_id]
