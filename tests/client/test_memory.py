"""The everyday methods, the administrator's, and the way to every other operation."""

import pickle

import pytest
from memhold_client import Memhold, errors
from memhold_client.operations import OPERATIONS

import spec
from tests.client.conftest import texts

PROVENANCE = {"origin": "human_statement", "method": "survey", "method_revision": "1", "evidence_ref": "page 12"}


def test_three_lines_remember_and_recall(connect, url, company, monkeypatch):
    monkeypatch.setenv("MEMHOLD_URL", url + "/")
    monkeypatch.setenv("MEMHOLD_TOKEN", company.writer.token)

    memory = connect().scope("support", "helpdesk")
    memory.remember("The Lisbon office closes at noon on Fridays.")
    memory.remember("Invoices go out on the third.")
    hits = memory.recall("When does Lisbon close?")

    assert texts([hits[0]["record"]]) == ["The Lisbon office closes at noon on Fridays."]
    assert hits[0]["scope"]["visibility"] == "private"


def test_recall_takes_filters_and_further_scopes(memhold, memory):
    team = memhold.scope("examples", "chat", visibility="shared")
    memory.remember("Refund one", tags=["billing"])
    memory.remember("Refund two")
    team.remember("Refund three", tags=["billing"])

    hits = memory.recall("refund", tags=["billing"], also=[team])

    assert sorted(texts(hit["record"] for hit in hits)) == ["Refund one", "Refund three"]


def test_any_name_survives_the_url(connect, url, company, master):
    memory = connect(url, company.writer.token).scope("a&b=c #+%41", "../é?", mission="null")
    assert texts([memory.get(memory.remember("kept")["record_id"])]) == ["kept"]

    operator, name = connect(url, master.token), f"{company.id}/../ é?#%41"
    operator.call("registerTenant", {"tenant_id": name, "subject_id": "admin"})
    assert operator.call("getTenant", tenant=name)["tenant_id"] == name


def test_an_update_keeps_what_it_does_not_name_and_refuses_a_stale_revision(memory):
    first = memory.remember("old", tags=["kept"], context="kept", metadata={"a": 1}, event_time_millis=5)
    memory.update(first, "new")
    record = memory.get(first["record_id"])
    memory.update(record, metadata={"b": 2})

    payload = memory.get(first["record_id"])["payload"]
    assert payload == record["payload"] | {"metadata": {"b": 2}}
    assert (payload["content"]["primary"], payload["content"]["context"]) == ("new", "kept")
    assert (payload["tags"], payload["event_time_millis"]) == (["kept"], 5)
    for stale in (first, record):
        with pytest.raises(errors.RevisionConflict):
            memory.update(stale, "lost")


def test_conclusions_and_relations_fall_with_their_sources(memory):
    frost, harvest = memory.remember_many(["Frost in May", "A poor harvest"])
    conclusion = memory.derive("Cover the trees", [frost], method="reasoning", evidence_ref="chat 7")
    relation = {"relation_id": memory.relate(frost, "causal_claim", harvest, provenance=PROVENANCE)["relation_id"]}
    assert memory.get(conclusion["record_id"])["derivation"]["method"] == "reasoning"
    assert memory.call("readRelation", relation)["relation"]["input"]["source"]["record_id"] == frost["record_id"]

    memory.forget(memory.review(frost, "approved", evidence_ref="ticket 4"))

    assert texts(memory.records()) == ["A poor harvest"]
    with pytest.raises(errors.RecordNotFound):
        memory.call("readRelation", relation)


def test_a_key_of_ones_own_stores_once_across_runs(memory):
    assert memory.remember("once", key="k", event_time_millis=1) == memory.remember(
        "once", key="k", event_time_millis=1
    )
    with pytest.raises(TypeError, match="event_time_millis"):
        memory.remember("once", key="k")


@pytest.mark.parametrize(("count", "length"), [(1001, 4), (80, 60_000)], ids=["many", "large"])
def test_remember_many_splits_what_one_batch_cannot_hold(memory, count, length):
    wanted = [str(number).ljust(length) for number in range(count)]

    receipts = memory.remember_many({"text": text, "tags": ["bulk"]} for text in wanted)

    stored = {record["record_id"]: record for record in memory.records(tag="bulk")}
    assert texts(stored.pop(receipt["record_id"]) for receipt in receipts) == wanted
    assert not stored


def test_a_failed_bulk_write_says_what_was_stored(memory):
    with pytest.raises(errors.InvalidRequest, match="tags") as failure:
        memory.remember_many([*["good"] * 1001, {"text": "bad", "tags": "x"}])
    assert len(failure.value.receipts) == len(list(memory.records())) == 1000

    one, other = ({"type": "delete", "record_id": receipt["record_id"]} for receipt in failure.value.receipts[:2])
    with pytest.raises(errors.RevisionConflict) as failure:
        memory.write([one | {"expected_revision": 1}, other | {"expected_revision": 9}])
    assert failure.value.failed_index == 1
    assert memory.write([one | {"expected_revision": 1}])[0]["action"] == "deleted"


def test_iterators_follow_every_kind_of_cursor_through_empty_pages(connect, url, company, memhold):
    scopes = [memhold.scope("pages", agent) for agent in "abc"]
    for scope in scopes:
        scope.remember_many(["hay", "hay", "needle", "hay", "hay", "needle"])
    writer, admin = connect(url, company.writer.token), connect(url, company.admin.token)
    one_by_one = {"text_contains": "needle", "limit": 5, "scan_limit": 1}

    for operation, key in [("queryMemory", "filter"), ("queryMemoryOrdered", "query")]:
        assert texts(writer.iterate(operation, {"scope": scopes[0].scope, key: one_by_one})) == ["needle"] * 2
    assert [agent["agent_id"] for agent in admin.iterate("listAgents", limit=1)] == ["a", "b", "c"]
    assert len(list(admin.iterate("queryCompanyMemoryOrdered", {"query": one_by_one}))) == 6
    assert len(list(admin.iterate("queryAccessLog", {"limit": 1}))) == len(list(admin.admin.access_log())) > 1


def test_the_administrator_manages_keys_and_sees_and_erases_memory(url, company):
    with Memhold(url, company.admin.token) as memhold:
        admin, grant = memhold.admin, memhold.scope("support", "helpdesk").scope
        rotated = admin.rotate(
            admin.issue(subject_id="ana", capabilities=["memory_write"], grants=[grant])["credential"]
        )
        with Memhold(url, rotated["secret"]) as ana:
            ana.scope("support", "helpdesk").remember_many(["one", "two"])
            assert admin.revoke(rotated["credential"]) in admin.credentials()
            with pytest.raises(errors.Unauthorized):
                ana.call("getIdentity")

        assert [agent["agent_id"] for agent in admin.agents()] == ["helpdesk"]
        assert [workspace["private_subject_id"] for workspace in admin.workspaces()] == ["ana"]
        assert texts(entry["record"] for entry in admin.records({"agent_id": "helpdesk"}, text_contains="tw")) == [
            "two"
        ]
        assert admin.erase({"private_subject_id": "ana"}, reason="She asked.") == 2
        assert [entry["record"]["payload"] for entry in admin.records(view="retained")] == [None, None]


def test_each_error_code_has_a_class_of_its_own(memory):
    codes = spec.load()["components"]["schemas"]["ErrorCode"]["enum"]
    assert set(errors.ApiError.by_code) == {*codes, "not_ready"}

    with pytest.raises(errors.InvalidRequest, match="colour") as failure:
        memory.remember("text", colour="red")
    error = pickle.loads(pickle.dumps(failure.value))  # As it would cross from a worker process.
    assert (error.status, error.code, error.operation) == (400, "invalid_request", "executeMemoryCommand")

    with pytest.raises(errors.InvalidRequest) as failure:
        memory.remember("x" * 8_000_000)
    assert failure.value.status == 413


def test_a_misspelt_call_is_refused_before_it_is_sent(memhold):
    with pytest.raises(ValueError, match="no operation 'readMemroy'"):
        memhold.call("readMemroy")
    with pytest.raises(TypeError, match="needs the keyword id"):
        memhold.call("getCredential")
    with pytest.raises(TypeError, match="takes no body"):
        memhold.call("listAgents", {"limit": 1})


def test_a_likely_slip_is_explained_and_stores_nothing(memory):
    receipt = memory.remember("kept")

    for change in (memory.update, memory.forget):
        with pytest.raises(TypeError, match="record_id and revision"):
            change(receipt["record_id"])
    for one in ("text", {"text": "text"}):
        with pytest.raises(TypeError, match="use remember"):
            memory.remember_many(one)
    with pytest.raises(TypeError, match="surrogates"):
        memory.remember_many([*["good"] * 1001, "\ud800"])
    with pytest.raises(TypeError, match="metadata holds nan"):
        memory.remember("measured", metadata={"scores": [1.0, float("nan")]})

    assert texts(memory.records()) == ["kept"]
    assert len(memory.call("recallMemory", {"query": {"text": "kept"}})["hits"]) == 1


def test_no_operation_that_hands_out_a_secret_or_lacks_a_key_for_its_change_is_repeatable():
    document = spec.load()
    for _, method, operation in spec.operations(document):
        if method == "post" and (row := OPERATIONS[operation["operationId"]]).repeatable:
            assert not {"Credentials", "Installation", "Login"} & set(operation["tags"])
            assert "201" not in operation["responses"]
            assert row.key_in or "expected_revision" not in str(
                spec.resolve(document, operation["requestBody"]["content"]["application/json"]["schema"])
            )
