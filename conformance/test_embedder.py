"""The vectors that the server makes for recall. Each test has a database of its own, since an embedder takes all."""

import psutil
import pytest

from conformance import endpoint as mock
from conformance.client import Api, payload
from conformance.companies import Company
from conformance.following import MEMORY, Follower
from conformance.searching import recall, texts
from conformance.servers import wait_until
from conformance.storage import dump


@pytest.fixture
def endpoint():
    with mock.running() as endpoint:
        yield endpoint


@pytest.fixture
def serve(fresh_database, start_server, endpoint):
    def serve(model="toy", embedder=endpoint.url):
        env = {"MEMHOLD_EMBEDDER": embedder, "MEMHOLD_EMBEDDER_MODEL": model, "MEMHOLD_EMBEDDER_KEY": "sk-hush\n"}
        return start_server(database=fresh_database, env=env)

    return serve


@pytest.fixture
def company_on(fresh_database):
    return lambda server: Company(server.api.client(fresh_database.issue("bootstrap-master", "operator")["secret"]))


def embedded(client, query, model="toy"):
    """Recall, once no vector is pending."""
    done = {"model": model, "pending_records": 0}
    return wait_until(lambda: (reply := recall(client, query))["embedding"] == done and reply, seconds=240)


def times_asked(endpoint, text):
    return [asked for _, asked in endpoint.asked].count(text)


@pytest.mark.rule("REC-3", "REC-6", "REC-8", "SCAN-7")
def test_vectors_follow_the_text_and_the_model_and_stay_out_of_the_feed(
    serve, company_on, endpoint, fresh_database, start_server
):
    server = serve()
    company = company_on(server)
    writer = company.writer
    pet, other, *_ = writer.create_many(map(payload, ["my dog barks", "a car", "", "ticket ZX-99", *["dog toy"] * 12]))
    assert texts(embedded(writer, "vehicle"))[0] == "a car"
    assert texts(embedded(writer, "puppy zx-99"))[0] == "ticket ZX-99"
    assert endpoint.keys == {"Bearer sk-hush"}

    writer.review(pet, "approved")
    assert recall(writer, "dog")["embedding"]["pending_records"] == 0
    with endpoint.hanging(on="rusty"):
        writer.update(other, "a rusty gate")
        reply = recall(writer, "vehicle gate")
        assert (texts(reply)[0], reply["embedding"]) == ("a rusty gate", {"model": "toy", "pending_records": 1})
    usual = embedded(writer, "puppy toy")
    assert times_asked(endpoint, "my dog barks") == 1
    assert len(Follower(writer, MEMORY).page()["changes"]) == 18
    assert "embedding" not in fresh_database.run("export", company.id).stdout.replace('\\"embedding\\"', "")

    server.stop()
    writer = writer.on(serve(model="better").api)
    assert texts(embedded(writer, "puppy toy", "better")) == texts(usual)
    assert ("better", "my dog barks") in endpoint.asked
    with fresh_database.connect() as sql:
        assert len(dump(sql, company)["embeddings"]) == 15


@pytest.mark.rule("REC-7")
def test_two_servers_share_the_work_and_one_finishes_what_a_killed_one_began(serve, company_on, endpoint):
    first, second = serve(), serve()
    writer = company_on(first).writer
    notes = [f"dog {n}" for n in range(200)]
    for start in range(0, 200, 10):
        client = writer.on([first, second][start % 20 // 10].api).at(agent_id=str(start % 3))
        client.create_many(map(payload, notes[start : start + 10]))
    for n in range(3):
        embedded(writer.at(agent_id=str(n)), "puppy")
    assert [times_asked(endpoint, note) for note in notes] == [1] * 200

    with endpoint.hanging(on="orphan"):
        second.kill()
        writer.create("orphan car")
        wait_until(lambda: times_asked(endpoint, "orphan car"))
        first.kill()
    second.restart()
    with Api(second.url) as api:
        assert texts(embedded(writer.on(api), "vehicle")) == ["orphan car"]


@pytest.mark.rule("REC-7", "ERA-3")
def test_an_embedder_that_hangs_or_fails_stops_nothing_and_outlives_no_erasure(
    serve, company_on, endpoint, fresh_database
):
    server = serve()
    company = company_on(server)
    writer, by_words = company.writer, {"model": None, "pending_records": 1}
    writer.create("a dog")
    embedded(writer, "puppy")

    with endpoint.hanging(), fresh_database.connect() as sql:
        writer.create("secret car")
        wait_until(lambda: times_asked(endpoint, "secret car"))
        in_transaction = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%'"
        assert not sql.execute(in_transaction).fetchall()
        for query in ("secret one", "secret two"):
            reply = recall(writer, query)
            assert (texts(reply), reply["embedding"]) == (["secret car"], by_words)
        assert times_asked(endpoint, "secret two") == 0
        assert company.admin.erase_memory(selection={"workspace_id": company.workspace_id()}, reason="asked") == {
            "erased_records": 2,
            "remaining_records": 0,
        }
    endpoint.longest = 100
    writer.create("car " * 500)
    embedded(writer, "vehicle")
    with fresh_database.connect() as sql:
        assert len(dump(sql, company)["embeddings"]) == 1

    endpoint.status = 500
    writer.create("secret dog")
    assert recall(writer, "secret")["embedding"] == by_words
    endpoint.status = 200
    assert texts(embedded(writer, "puppy"))[0] == "secret dog"
    assert "answered 500" in server.output
    assert "secret" not in server.output
    assert "sk-hush" not in server.output


@pytest.mark.rule("REC-7")
def test_a_model_that_cannot_be_loaded_leaves_recall_by_words(serve, company_on, tmp_path):
    server = serve(model=str(tmp_path), embedder="local")
    writer = company_on(server).writer
    writer.create("a dog")

    wait_until(lambda: "The model could not be loaded" in server.output)
    reply = recall(writer, "dogs")
    assert (texts(reply), reply["embedding"]) == (["a dog"], {"model": None, "pending_records": 1})


@pytest.mark.rule("REC-7")
def test_the_default_model_finds_by_meaning_at_the_lowest_priority_and_dies_with_its_server(serve, company_on):
    server, model = serve(model="", embedder=""), "Xenova/all-MiniLM-L6-v2"
    writer = company_on(server).writer
    late = "the " * 130 + "The physician prescribed antibiotics. " * 30
    writer.create_many(map(payload, ["Our puppy chewed the sofa.", "Invoices are due on Friday.", "the " * 200, late]))

    assert texts(embedded(writer, "Any pets?", model))[0] == "Our puppy chewed the sofa."
    assert texts(embedded(writer, "doctor medicine", model))[0] == late

    children = psutil.Process(server.process.pid).children()
    assert max(child.nice() for child in children) == 19
    assert not [name for child in children for name in child.environ() if name.startswith("MEMHOLD_")]
    server.process.kill()
    wait_until(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in children))
