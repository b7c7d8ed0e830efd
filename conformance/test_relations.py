"""When a relation is served, and who can read it."""

import pytest

from conformance import clock
from conformance.client import refused, source
from conformance.following import DAMAGED, NO_RECORD, tamper
from conformance.relating import events, graph, inspect, memories, reason, relate, revise, unknown
from conformance.servers import wait_until
from conformance.storage import inflate


def chain(client, length):
    """A plain record and `length` conclusions, each derived from the one before."""
    links = [client.create()]
    for _ in range(length):
        links.append(client.derive(links[-1:]))
    return links


@pytest.mark.parametrize(
    ("window", "outside"),
    [({"valid_from_millis": 10**15}, "not_yet_valid"), ({"valid_until_millis": 1}, "expired")],
)
@pytest.mark.rule("REL-1", "REL-2", "REL-3", "REL-4", "REL-24", "REL-31")
def test_state_comes_before_review_and_review_before_the_window_and_that_before_the_endpoints(acme, window, outside):
    writer = acme.writer
    a, b = memories(writer, 2)
    relation = relate(writer, a, b, **window)
    writer.delete(a)

    assert reason(writer, relation) == outside
    relation = revise(writer, relation, "rejected")
    assert reason(writer, relation) == "rejected"
    relation = revise(writer, relation, "retire")
    assert reason(writer, relation) == "retired"
    assert inspect(writer, relation)["relation"]["revision"] == 3


@pytest.mark.rule("REL-3", "REL-4", "RFEED-3")
def test_a_window_opens_and_closes_with_the_clock_and_makes_no_event(acme):
    writer, turn = acme.writer, clock.now(acme) + 300
    pair = memories(writer, 2)
    opening, closing = relate(writer, *pair, valid_from_millis=turn), relate(writer, *pair, valid_until_millis=turn)

    def has_turned(relation, before, after):
        verdict = inspect(writer, relation)["eligibility"]
        assert verdict["reason"] == (after if verdict["evaluated_at_millis"] >= turn else before)
        return verdict["reason"] == after

    wait_until(lambda: has_turned(opening, "not_yet_valid", "eligible") & has_turned(closing, "eligible", "expired"))
    assert len(events(writer)) == 2


@pytest.mark.parametrize("change", ["update", "delete", "approve", "erase"])
@pytest.mark.rule("REL-5", "REL-8", "RFEED-3")
def test_any_new_revision_of_an_endpoint_ends_the_relation_without_touching_it(acme, change):
    writer = acme.writer
    a, b = memories(writer, 2)
    relation = relate(writer, a, b)
    before = inspect(writer, relation)["relation"]
    changes = {
        "update": writer.update,
        "delete": writer.delete,
        "approve": lambda record: writer.review(record, "approved"),
        "erase": lambda record: acme.admin.erase_memory(
            selection={"workspace_id": acme.workspace_id(), "record_ids": [record["record_id"]]}, reason="request"
        ),
    }

    for endpoint in (b, a):
        changes[change](endpoint)
        after = inspect(writer, relation)
        assert after["relation"] == before
        assert after["eligibility"]["reason"] == "endpoint_revision_changed"
        assert after["eligibility"]["endpoint"] == source(endpoint)
    assert len(events(writer)) == 1


@pytest.mark.rule("REL-5", "REL-6", "REL-9", "REL-10")
def test_an_endpoint_and_the_evidence_fail_with_their_ancestry(acme):
    writer = acme.writer
    plain, premise, first, second = memories(writer, 4)
    endpoint, conclusion = writer.derive([premise]), writer.derive([first, second])
    relation = relate(writer, plain, endpoint, evidence=[conclusion, second])
    assert inspect(writer, relation)["eligibility"]["dependency_work"]["records_examined"] == 4

    writer.update(second)
    writer.update(first)
    verdict = inspect(writer, relation)["eligibility"]
    assert (verdict["reason"], verdict["endpoint"]) == ("evidence_unavailable", None)
    assert verdict["evidence_failure"] == {
        "record_id": first["record_id"],
        "expected_revision": 1,
        "actual_revision": 2,
        "reason": "source_revision_changed",
    }

    writer.delete(premise)
    verdict = inspect(writer, relation)["eligibility"]
    assert (verdict["reason"], verdict["endpoint"]) == ("endpoint_unavailable", source(endpoint))
    assert "evidence_failure" not in verdict


@pytest.mark.rule("REL-9", "REL-19")
def test_evidence_may_reach_64_records_and_8_levels_apart_from_the_endpoints(acme):
    writer = acme.writer
    plain, deep, other_deep = writer.create(), chain(writer, 8)[-1], chain(writer, 8)[-1]
    wide = [writer.derive(memories(writer, 15)) for _ in range(4)]

    assert reason(writer, relate(writer, plain, deep, evidence=[other_deep])) == "eligible"
    assert reason(writer, relate(writer, plain, deep, evidence=wide)) == "eligible"
    with refused(400, naming="node_limit"):
        relate(writer, plain, deep, evidence=[*wide, writer.create()])


@pytest.mark.rule("REL-11")
def test_endpoints_of_more_than_8_mib_get_no_verdict(acme, sql):
    pair = memories(acme.writer, 2)
    relation = relate(acme.writer, *pair)
    for record in pair:
        assert reason(acme.writer, relation) == "eligible"
        inflate(sql, record, 4 * 2**20)

    with refused(400, naming="8 MiB"):
        inspect(acme.writer, relation)


@pytest.mark.rule("REL-30", "REL-31")
def test_absent_foreign_and_withheld_relations_read_alike(acme, globex):
    writer = acme.writer
    foreign = relate(globex.writer, *memories(globex.writer, 2))
    withheld = relate(writer, *memories(writer, 2), valid_until_millis=1)
    missing = [unknown("relation_id"), foreign]

    answers = [writer.send("read_relation", relation_id=each["relation_id"]) for each in (*missing, withheld)]
    assert {(each.status_code, each.text) for each in answers} == {(404, answers[0].text)}
    for relation in missing:
        with refused(*NO_RECORD):
            inspect(writer, relation)


@pytest.mark.rule("REL-34", "REL-35")
def test_an_administrator_sees_what_the_owner_saw_and_only_in_the_company(acme, globex):
    owner, admin = acme.issue("owner").at(visibility="private"), acme.admin
    a, b = memories(owner, 2)
    relation = relate(owner, a, b)
    revise(owner, relate(owner, a, b), "retire")
    place = {"workspace_id": acme.workspace_id(owner)}
    which, query = {"relation_id": relation["relation_id"]}, {"query": {"root_record_ids": [a["record_id"]]}}
    reads = [
        ("inspect_company_relation", which, "inspection", inspect(owner, relation)["relation"], "relation"),
        ("read_company_relation_revision", which | {"revision": 1}, "history", relation, "receipt"),
        ("read_company_typed_graph", query, "graph", graph(owner, a)["edges"], "edges"),
    ]
    acme.revoke(owner)
    before = admin.list_agents(), admin.list_credentials()

    for name, fields, field, expected, part in reads:
        answer = admin.call(name, **place, **fields)
        assert (answer["workspace"]["private_subject_id"], answer[field][part]) == ("owner", expected)
        for client, workspace_id in [(globex.admin, place["workspace_id"]), (admin, "0" * 64)]:
            with refused(*NO_RECORD):
                client.call(name, workspace_id=workspace_id, **fields)
        with refused(400):
            admin.call(name, workspace_id="short", **fields)
    for missing in (unknown("relation_id"), which | {"revision": 2}):
        with refused(*NO_RECORD):
            admin.read_company_relation_revision(**place, **missing)
    assert (admin.list_agents(), admin.list_credentials()) == before


@pytest.mark.rule("REL-34")
def test_an_administrators_graph_of_private_records_is_logged(acme):
    for client in (acme.writer, acme.writer.at(visibility="private")):
        query = {"root_record_ids": [client.create()["record_id"]]}
        acme.admin.read_company_typed_graph(workspace_id=acme.workspace_id(client), query=query)

    (entry,) = acme.admin.query_access_log()["entries"]
    assert (entry["route"], entry["workspace_ids"]) == (
        "/api/v1/company/memory/graph/typed",
        [acme.workspace_id(client)],
    )


def test_a_damaged_catalog_row_fails_the_company_routes(acme, sql):
    a, b = memories(acme.writer, 2)
    relation, place = relate(acme.writer, a, b), {"workspace_id": acme.workspace_id()}
    tamper(sql, acme, "UPDATE workspaces SET project_id = 'other'")

    with refused(*DAMAGED):
        acme.admin.inspect_company_relation(**place, relation_id=relation["relation_id"])
    with refused(*DAMAGED):
        acme.admin.read_company_typed_graph(**place, query={"root_record_ids": [a["record_id"]]})
