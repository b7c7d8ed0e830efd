"""Fills a workspace through the real commit path, without a server."""

from functools import partial

import spec.validation
from domain import typed_graph
from domain.commands import MemoryCommand
from domain.eligibility import Judge
from domain.errors import MemholdError
from domain.relation_commands import RelationCommand
from domain.values import new_id, now_millis
from domain.workspaces import workspace_of
from persistence import adjacency, drafts
from persistence.store import Store

AUTHOR = {"credential_id": new_id(), "subject_id": "ana"}
PROVENANCE = {"origin": "tool_observation", "method": "m", "method_revision": "1", "evidence_ref": "e"}
PAYLOAD = {"episode_type": "Observation", "content": {"primary": "x"}, "event_time_millis": 0}


def new_workspace():
    return workspace_of("acme", {"project_id": new_id(), "agent_id": "a", "visibility": "shared"}, None)


def commit(conn, workspace, commands):
    outcomes = drafts.commit_locked(conn, {workspace: commands})[workspace]
    assert not [each for each in outcomes if isinstance(each, MemholdError)]
    return [receipt.fields for receipt in outcomes]


def memory_command(**operation):
    return MemoryCommand(AUTHOR, new_id(), spec.validation.check("Operation", operation))


def relation_command(**operation):
    return RelationCommand(AUTHOR, new_id(), spec.validation.check("RelationOperation", operation))


def create(conn, workspace, count):
    receipts = commit(conn, workspace, [memory_command(type="create", record=PAYLOAD) for _ in range(count)])
    return [{"record_id": receipt["record_id"], "revision": 1} for receipt in receipts]


def assertion(source, target, **fields):
    claim = {"source": source, "target": target, "kind": "supports", "provenance": PROVENANCE}
    return relation_command(type="assert", relation=claim | fields)


def traverse(conn, workspace, **query):
    query = spec.validation.check("TypedGraphQuery", query)
    return typed_graph.traverse(
        Judge(Store(conn), now_millis()), workspace, query, partial(adjacency.entries, conn, workspace)
    )
