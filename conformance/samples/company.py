"""Agents, the inventory, erasure and the access log."""

from conformance.client import new_key
from conformance.samples import once


def _new_agent(stage):
    agent_id = f"agent-{new_key()}"
    stage.writer.at(agent_id=agent_id).query_memory(filter={"limit": 1})
    return agent_id


@once
def _named_agent(stage):
    admin, fields = name_agent(stage)
    admin.name_agent(**fields)
    return fields["command"]["agent_id"]


@once
def _log_an_erasure(stage):
    admin, fields = erase_memory(stage)
    admin.erase_memory(**fields)


def list_agents(stage):
    _named_agent(stage)
    return stage.admin, {}


def query_agents(stage):
    _named_agent(stage)
    return stage.admin, {"query": {}}


def read_agent(stage):
    return stage.admin, {"agent_id": _named_agent(stage)}


read_agent_history = read_agent


def name_agent(stage):
    command = {"agent_id": _new_agent(stage), "expected_revision": 0, "idempotency_key": new_key()}
    return stage.admin, {"command": command | {"display_name": "Billing clerk"}}


def list_workspaces(stage):
    assert stage.records
    return stage.admin, {}


def query_company_memory(stage):
    return stage.admin, {"workspace_id": stage.workspace_id, "filter": {"limit": stage.count}}


def read_company_memory(stage):
    return stage.admin, {"workspace_id": stage.workspace_id, "record_id": stage.records[0]["record_id"]}


def query_company_memory_ordered(stage):
    return stage.admin, {"selection": {"workspace_id": stage.workspace_id}, "query": {"limit": stage.count}}


def erase_memory(stage):
    selection = {"workspace_id": stage.workspace_id, "record_ids": [stage.new_record()["record_id"]]}
    return stage.admin, {"selection": selection, "reason": "request:1"}


def query_access_log(stage):
    _log_an_erasure(stage)
    return stage.admin, {}
