"""A change to a key counts at once, even for the operations that start before they have read it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from conformance import clock
from conformance.client import SCOPE, new_key, payload, refused
from conformance.companies import Company
from conformance.crowd import answer, connect, wire
from conformance.faults.scenarios import GROUP_COMMIT
from conformance.proxy import Cut, proxied
from conformance.searching import attach, attachment, request
from conformance.storage import dump

pytestmark = pytest.mark.rule("DUR-3")


def creation():
    return {"idempotency_key": new_key(), "operation": {"type": "create", "record": payload()}}


def calls(receipt):
    """The name and fields of each such operation, and of requests that are refused for another reason too."""
    return [
        ("execute_memory_command", creation()),
        ("execute_memory_command", creation() | {"idempotency_key": receipt["idempotency_key"]}),
        ("attach_memory_embedding", attachment(receipt, [1.0, 2.0, 3.0])),
        ("read_memory", {"id": receipt["record_id"]}),
        ("read_memory_batch", {"record_ids": [receipt["record_id"]]}),
        ("query_memory", {"filter": {"limit": 5}}),
        ("query_memory_ordered", {"query": {"limit": 5}}),
        ("query_memory_ordered", {"query": {"limit": 5, "cursor": "00"}}),
        request("memory"),
        request(vector=[1.0, 2.0]),
        request("memory", [1.0, 2.0]),
    ]


def status_of(client, name, **fields):
    """A key is presumed only if the whole request has arrived, so this sends it in one piece."""
    if name == "read_memory":
        return client.send(name, **fields).status_code
    with connect(client.api.url) as connection:
        connection.sendall(wire(client, name, **fields))
        return answer(connection)[0]


def by_hand(assignment):
    return lambda company, sql, id: sql.execute(f"UPDATE credentials SET {assignment} WHERE credential_id = %s", [id])


CHANGES = {
    "revoked": (401, lambda company, sql, id: company.admin.revoke_credential(id=id, expected_revision=1)),
    "rotated": (401, lambda company, sql, id: company.admin.rotate_credential(id=id, expected_revision=1)),
    "narrowed": (
        403,
        lambda company, sql, id: company.admin.set_scope_authority(
            id=id, expected_revision=1, authority={"grants": []}
        ),
    ),
    "revoked by hand": (401, by_hand("revoked_at_millis = 1")),
    "stripped by hand": (403, by_hand("""spec = (spec::jsonb || '{"capabilities": ["memory_review"]}')::json""")),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("agent_id", ["busy", "never-used"])
def test_the_first_request_after_a_change_is_refused_and_leaves_no_trace(acme, second_api, sql, change, agent_id):
    (status, make), writer = CHANGES[change], acme.writer.on(second_api).at(agent_id="busy")
    receipt = writer.create()
    attach(writer, receipt, [1.0, 2.0])

    for name, fields in calls(receipt):
        client = acme.issue("writer").on(second_api).at(agent_id="busy")
        for _ in range(4):  # After these the server presumes the key and the head, and its index is current.
            client.create()
        for _ in range(2 if "search" in name else 0):
            client.call(name, **fields)
        make(acme, sql, client.credential["id"])
        before = dump(sql, acme)

        assert status_of(client.at(agent_id=agent_id), name, **fields) == status, name
        assert dump(sql, acme) == before, name


def test_a_revoked_key_with_a_bad_body_is_unauthorized(acme):
    acme.writer.create()
    acme.revoke(acme.writer)

    assert status_of(acme.writer, "execute_memory_command", operation=7) == 401


def test_a_revoked_key_is_refused_without_waiting_for_its_body(acme):
    acme.writer.create()
    acme.revoke(acme.writer)

    with closing(HTTPConnection(urlsplit(acme.api.url).netloc, timeout=20)) as connection:
        headers = {"Authorization": f"Bearer {acme.writer.token}", "Content-Length": "2000000"}
        connection.request("POST", "/api/v1/memory/embeddings", headers=headers)

        assert connection.getresponse().status == 401


def test_a_read_that_meets_a_dead_connection_is_still_unauthorized(acme, cluster, start_server):
    with proxied(cluster.database) as (proxy, through):
        reader = acme.writer.on(start_server("--no-prepared-statements", database=through).api)
        receipt = reader.create()
        acme.revoke(reader)
        proxy.cut = cut = Cut(b"a key has changed")

        with refused(401):
            reader.read(receipt)
        assert cut.done.wait(60)


def test_a_wider_grant_counts_at_once(acme, second_api):
    client = acme.issue(grants=[SCOPE]).on(second_api)
    client.create()
    other = SCOPE | {"project_id": "other"}
    acme.admin.set_scope_authority(id=client.credential["id"], expected_revision=1, authority={"grants": [other]})

    assert status_of(client.at(**other), "execute_memory_command", **creation()) == 200
    assert len(acme.writer.at(**other).records()) == 1


def test_a_key_expires_between_two_requests(acme):
    expiry = clock.now(acme) + 1500
    client = acme.issue(expires_at_millis=expiry)
    receipt = client.create()
    clock.wait_past(acme, expiry)

    with refused(401):
        client.read(receipt)


def test_keys_that_change_fail_none_of_the_requests_that_share_their_statements(acme, globex):
    def bystander(client):
        return [client.read(client.create())["record_id"] for _ in range(60)]

    def revoked_in_use():
        for turn in range(15):
            client = acme.issue()
            receipt = client.create()
            acme.revoke(client)
            with refused(401):
                client.read(receipt) if turn % 2 else client.create()

    clients = [globex.writer, globex.session(globex.writer)] * 2  # A session is always read first.
    with ThreadPoolExecutor(6) as pool:
        revocations = [pool.submit(revoked_in_use) for _ in range(2)]
        written = [record_id for ids in pool.map(bystander, clients) for record_id in ids]
    for each in revocations:
        each.result()

    assert sorted(record["record_id"] for record in globex.writer.records()) == sorted(written)
    assert len(acme.writer.records()) == 30


@pytest.mark.rule("DUR-1")
def test_a_write_that_may_have_passed_its_check_is_never_called_unauthorized(fresh_database, start_server):
    token = fresh_database.issue("bootstrap-master", "operator")["secret"]
    with proxied(fresh_database) as (proxy, through), fresh_database.connect() as sql:
        writer = Company(start_server("--no-prepared-statements", database=through).api.client(token)).writer
        for _ in range(4):
            writer.create()
        sql.execute("""
            CREATE FUNCTION revoke_all() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN UPDATE credentials SET revoked_at_millis = 1; RETURN NULL; END';
            CREATE TRIGGER revoking AFTER INSERT ON records EXECUTE FUNCTION revoke_all()
        """)
        proxy.cut = Cut(**GROUP_COMMIT)

        assert status_of(writer, "execute_memory_command", **creation()) == 500
        assert sql.execute("SELECT count(*) FROM records").fetchone() == (5,)
        with refused(401):
            writer.create()
