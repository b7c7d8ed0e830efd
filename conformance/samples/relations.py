"""Typed relations and their graph."""

from conformance.client import new_key
from conformance.relating import claim, relate
from conformance.samples import once


@once
def _relation(stage):
    return {"relation_id": relate(stage.writer, *stage.records[:2])["relation_id"]}


def execute_relation_command(stage):
    operation = {"type": "assert", "relation": claim(stage.new_record(), stage.new_record())}
    return stage.writer, {"idempotency_key": new_key(), "operation": operation}


def read_relation(stage):
    return stage.writer, _relation(stage)


inspect_relation = read_relation


def read_relation_revision(stage):
    return stage.writer, _relation(stage) | {"revision": 1}


def inspect_company_relation(stage):
    return stage.admin, {"workspace_id": stage.workspace_id} | _relation(stage)


def read_company_relation_revision(stage):
    return stage.admin, inspect_company_relation(stage)[1] | {"revision": 1}


def read_typed_graph(stage):
    _relation(stage)
    return stage.writer, {"query": {"root_record_ids": [stage.records[0]["record_id"]]}}


def read_company_typed_graph(stage):
    return stage.admin, {"workspace_id": stage.workspace_id} | read_typed_graph(stage)[1]
