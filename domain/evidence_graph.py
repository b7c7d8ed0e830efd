"""Follows records outwards to the evidence that they were derived from."""

from operator import itemgetter
from typing import NamedTuple

from domain.eligibility import Judge
from domain.queries import check_record_bytes, fetch
from domain.records import Record
from domain.values import Json
from domain.workspaces import Workspace


class Node(NamedTuple):
    record: Record
    depth: int

    def json(self) -> Json:
        return {"record": self.record.json(), "depth": self.depth}


def traverse(judge: Judge, workspace: Workspace, query: Json) -> Json:
    examined: set[str] = set()
    nodes: dict[str, Node] = {}
    record_bytes = 0

    level = query["root_record_ids"]
    for depth in range(query["max_depth"] + 1):
        level = [record_id for record_id in level if record_id not in examined][: query["node_limit"] - len(examined)]
        examined.update(level)
        records = [record for record in fetch(judge, workspace, level) if record]
        record_bytes = check_record_bytes(record_bytes + sum(record.size for record in records))
        eligible = [record for record in records if judge.is_eligible(workspace, record)]
        nodes.update((record.record_id, Node(record, depth)) for record in eligible)
        level = list(dict.fromkeys(source["record_id"] for record in eligible for source in _sources(record)))

    edges, cuts = [], set()
    for record, depth in nodes.values():
        for source in _sources(record):
            if source["record_id"] in nodes:
                edges.append({"source": record.reference(), "target": source, "relation": "derived_from"})
            else:
                cuts.add("depth_limit" if depth == query["max_depth"] else "node_limit")
    if not examined.issuperset(query["root_record_ids"]):
        cuts.add("node_limit")

    return {
        "traversal_version": "derived_ancestry_v1",
        "evaluated_at_millis": judge.now,
        "max_depth": query["max_depth"],
        "node_limit": query["node_limit"],
        "roots": [root_status(root, root in nodes, root in examined) for root in query["root_record_ids"]],
        "nodes": [node.json() for node in nodes.values()],
        "edges": edges,
        "coverage": {
            "complete": not cuts,
            "stop_reasons": sorted(cuts),
            "records_examined": len(examined),
            "record_bytes": record_bytes,
            "dependency_work": judge.dependency_work(),
        },
    }


def root_status(record_id: str, is_node: bool, was_examined: bool) -> Json:
    status = "included" if is_node else "unavailable" if was_examined else "not_examined"
    return {"record_id": record_id, "status": status}


def _sources(record: Record) -> list[Json]:
    return sorted(record.sources, key=itemgetter("record_id"))
