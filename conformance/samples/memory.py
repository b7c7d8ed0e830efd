"""Commands, reads, reviews and evidence."""

from conformance.client import new_key, source
from conformance.samples import once


def _create(stage):
    return {"idempotency_key": new_key(), "operation": {"type": "create", "record": stage.payload()}}


@once
def _conclusion(stage):
    return stage.writer.derive(stage.records[:2], stage.text())


@once
def _decision(stage):
    return stage.writer.review(stage.new_record(), "approved")


def execute_memory_command(stage):
    return stage.writer, _create(stage)


def execute_memory_batch(stage):
    return stage.writer, {"commands": [_create(stage) for _ in range(stage.count)]}


def read_memory(stage):
    return stage.writer, {"id": stage.records[0]["record_id"]}


def read_memory_batch(stage):
    return stage.writer, {"record_ids": [receipt["record_id"] for receipt in stage.records]}


@once
def _reader_of_plain_records(stage):
    """IDs are random, so among other samples' conclusions a page would cost more on some stages than on others."""
    writer = stage.writer.at(project_id="plain")
    writer.create_many([stage.payload() for _ in stage.records])
    return writer


def query_memory(stage):
    return _reader_of_plain_records(stage), {"filter": {"limit": len(stage.records)}}


def query_memory_ordered(stage):
    return stage.writer, {"query": {"limit": len(stage.records)}}


def review_memory(stage):
    command = {"contract_version": 1, "idempotency_key": new_key(), "record_id": stage.new_record()["record_id"]}
    command |= {"expected_revision": 1, "disposition": "approved", "evidence_ref": "ticket:1"}
    return stage.writer, {"command": command}


def get_review_state(stage):
    return stage.writer, {"record_id": _decision(stage)["record_id"]}


def read_review(stage):
    return stage.writer, source(_decision(stage))


def explain_eligibility(stage):
    return stage.writer, {"record_id": _conclusion(stage)["record_id"]}


def read_evidence_graph(stage):
    return stage.writer, {"query": {"root_record_ids": [_conclusion(stage)["record_id"]]}}


def read_company_evidence_graph(stage):
    return stage.admin, {"workspace_id": stage.workspace_id} | read_evidence_graph(stage)[1]
