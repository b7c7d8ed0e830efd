"""Company credentials: keys, capabilities, grants, policies and their changes."""

import re
import uuid
from functools import partial

import pytest

from conformance import clock
from conformance.client import SCOPE, Refused, at_once, refused
from conformance.companies import EVERY_SCOPE
from conformance.storage import dump, stalled


def only(*ids):
    return {"mode": "only", "ids": list(ids)}


def covers(client, **scope):
    status = client.at(**scope).send("query_memory", filter={"limit": 1}).status_code
    assert status in (200, 403)
    return status == 200


def target(client, revision=1):
    return {"id": client.credential["id"], "expected_revision": revision}


@pytest.mark.rule("CRED-1", "CRED-4")
def test_a_key_has_one_spelling(api, acme, master):
    token, id = acme.admin.token, uuid.UUID(acme.admin.credential["id"]).hex
    # The last character has two spare bits, so its neighbour in the alphabet decodes to the same bytes.
    near = [token[:-1] + chr(ord(token[-1]) + 1), token + "=", token[:-1], token.replace(id, id.upper())]

    assert re.fullmatch(rf"qdb1_{id}_[A-Za-z0-9_-]{{43}}", token)
    for other in [*near, token[:38] + acme.writer.token[38:], token.replace("qdb1", "qdbg1", 1), master.token]:
        with refused(401):
            api.client(other).get_identity()
    with refused(401):
        master.create()


@pytest.mark.rule("CRED-2")
def test_a_secret_is_kept_nowhere(acme, sql, cluster):
    acme.writer.create()
    shown = acme.admin.send("get_credential", id=acme.writer.credential["id"]).text

    assert acme.writer.token[-43:] not in shown + str(dump(sql, acme)) + cluster.server.output


@pytest.mark.rule("CRED-3", "CRED-20")
def test_an_expired_key_stays_expired(acme):
    expiry = clock.now(acme) + 1000
    brief = acme.issue(expires_at_millis=expiry)
    assert brief.get_identity()["spec"]["expires_at_millis"] == expiry

    clock.wait_past(acme, expiry)

    assert acme.admin.get_credential(id=brief.credential["id"]) == brief.credential
    with refused(400):
        acme.admin.set_scope_authority(**target(brief), authority={"grants": []})
    with refused(401):
        brief.get_identity()
    with refused(401):
        acme.client_of(acme.admin.rotate_credential(**target(brief))).get_identity()


@pytest.mark.rule("CRED-5", "CRED-10")
def test_no_capability_implies_another(acme):
    reader, writer = acme.issue(capabilities=["memory_read"]), acme.issue(capabilities=["memory_write"])
    admin = acme.issue(capabilities=["credential_admin"], grants=[SCOPE])
    receipt = writer.create()
    writer.at(agent_id="outside").create()

    for call in (reader.create, writer.records, admin.records, admin.create, partial(writer.derive, [receipt])):
        with refused(403):
            call()
    assert len(admin.list_workspaces()["workspaces"]) == 2
    lacking = [client.send("read_memory", id=receipt["record_id"]).json() for client in (writer, acme.issue(grants=[]))]
    assert lacking[0] == lacking[1]


@pytest.mark.rule("CRED-6")
def test_a_grant_covers_exactly_its_scope(acme):
    client = acme.issue(grants=[SCOPE, SCOPE | {"project_id": "*", "agent_id": "%", "mission_id": "m"}])
    changes = [{"project_id": "Billing"}, {"agent_id": "clerk2"}, {"mission_id": "m"}, {"visibility": "private"}]

    assert covers(client)
    assert covers(client, project_id="*", agent_id="%", mission_id="m")
    assert not covers(client, project_id="*", agent_id="%")
    assert [change for change in changes if covers(client, **change)] == []
    assert not covers(acme.issue(grants=[]))


@pytest.mark.rule("CRED-7")
@pytest.mark.parametrize(
    ("policy", "inside", "outside"),
    [
        ({"projects": only("billing", "*")}, {"agent_id": "new"}, {"project_id": "bill"}),
        ({"agents": only("clerk")}, {"project_id": "new"}, {"agent_id": "Clerk"}),
        ({"missions": only("m")}, {"mission_id": "m"}, {"mission_id": "n"}),
        ({"missions": only()}, {"mission_id": None}, {"mission_id": "m"}),
        ({"allow_unassigned_mission": False}, {"mission_id": "m"}, {"mission_id": None}),
        ({"visibilities": ["private"]}, {"visibility": "private"}, {"visibility": "shared"}),
    ],
)
def test_each_part_of_a_policy_narrows_it(acme, policy, inside, outside):
    client = acme.issue(scope_policy=EVERY_SCOPE | policy)

    assert covers(client, **inside)
    assert not covers(client, **outside)


@pytest.mark.rule("CRED-8")
def test_a_contradictory_spec_is_refused(acme):
    for spec in [
        {"grants": [SCOPE], "scope_policy": EVERY_SCOPE},
        {"capabilities": ["credential_admin"]},
        {"capabilities": []},
        {"expires_at_millis": clock.now(acme)},
        {"scope_policy": EVERY_SCOPE | {"agents": only("a", "a")}},
    ]:
        with refused(400):
            acme.issue(**spec)


@pytest.mark.rule("CRED-9")
def test_private_memory_follows_the_subject_not_the_credential(acme):
    receipt = acme.issue("ana").at(visibility="private").create()
    successor = acme.issue("ana", grants=[SCOPE | {"visibility": "private"}]).at(visibility="private")

    assert successor.read(receipt)["author"] == receipt["author"]


@pytest.mark.rule("CRED-11", "CRED-12")
def test_an_issued_credential_is_returned_in_normal_form(acme):
    grants = [SCOPE | {"agent_id": "z"}, SCOPE, SCOPE]
    client = acme.issue("ana", ["tool_admin", "memory_write", "memory_read", "tool_admin"], grants=grants)
    credential = client.credential
    [event] = credential["history"]

    assert credential["spec"] == {
        "subject_id": "ana",
        "capabilities": ["memory_read", "memory_write", "tool_admin"],
        "grants": grants,
        "expires_at_millis": None,
    }
    assert (credential["tenant_id"], credential["revision"], credential["revoked_at_millis"]) == (acme.id, 1, None)
    assert (event["revision"], event["action"], event["actor_id"]) == (1, "issued", acme.admin.credential["id"])
    assert client.get_identity() == acme.admin.get_credential(id=credential["id"]) == credential


@pytest.mark.rule("CRED-13")
def test_another_companys_credential_looks_like_an_unknown_one(acme, globex):
    change = {"expected_revision": 1}
    calls = {"get_credential": {}, "rotate_credential": change, "revoke_credential": change}
    for name, fields in (calls | {"set_scope_authority": change | {"authority": {"grants": []}}}).items():
        ids = (globex.admin.credential["id"], uuid.uuid4(), "nonsense")
        foreign, unknown, malformed = (acme.admin.send(name, id=id, **fields) for id in ids)
        assert (foreign.status_code, foreign.text, malformed.status_code) == (403, unknown.text, 400)
    assert globex.admin.get_identity()["revision"] == 1


@pytest.mark.rule("CRED-14", "CRED-16")
def test_one_of_several_rotations_wins_and_ends_the_old_secret(acme):
    with refused(403):
        acme.writer.rotate_credential(**target(acme.writer))

    results = at_once([partial(acme.admin.rotate_credential, **target(acme.writer))] * 6)

    assert [r.code for r in results if isinstance(r, Refused)] == ["revision_conflict"] * 5
    [rotated] = [acme.client_of(r).get_identity() for r in results if not isinstance(r, Refused)]
    assert (rotated["id"], rotated["spec"]) == (acme.writer.credential["id"], acme.writer.credential["spec"])
    assert [(e["revision"], e["action"]) for e in rotated["history"]] == [(1, "issued"), (2, "rotated")]
    assert rotated["history"][1]["actor_id"] == acme.admin.credential["id"]
    with refused(401):
        acme.writer.get_identity()


@pytest.mark.rule("CRED-15")
def test_an_administrator_revoked_in_mid_request_changes_nothing(acme, sql):
    revoke = "UPDATE credentials SET revision = 2, revoked_at_millis = 1 WHERE credential_id = %s"
    rotate = partial(acme.admin.send, "rotate_credential", **target(acme.writer))

    # Changes to a company's credentials take turns on its row.
    with stalled(sql, rotate, "SELECT 1 FROM companies WHERE company_id = %s FOR UPDATE", acme.id) as request:
        sql.execute(revoke, [acme.admin.credential["id"]])

    assert request.result().status_code in (403, 409)
    assert acme.writer.get_identity()["revision"] == 1


@pytest.mark.rule("CRED-17")
def test_what_a_revoked_credential_made_stays(acme):
    receipt, reader = acme.writer.create(), acme.issue()

    for client in (acme.writer, acme.admin):
        revoked = acme.revoke(client)
        assert revoked["revoked_at_millis"] == revoked["history"][-1]["at_millis"]
        assert (revoked["revision"], revoked["history"][-1]["action"]) == (2, "revoked")
        with refused(401):
            client.get_identity()
    assert reader.read(receipt)["author"] == acme.writer.author


@pytest.mark.rule("CRED-18", "CRED-20")
def test_changes_check_revision_and_revocation_in_their_own_order(acme):
    revoked = acme.issue()
    acme.revoke(revoked)

    def statuses(name, client, revisions, **fields):
        return [acme.admin.send(name, **target(client, revision), **fields).status_code for revision in revisions]

    for name in ("rotate_credential", "revoke_credential"):
        assert statuses(name, revoked, [0, 1, 2**64 - 1, 2]) == [409, 409, 409, 403]
    assert statuses("set_scope_authority", revoked, [1, 2], authority={"grants": []}) == [403, 403]
    assert statuses("set_scope_authority", acme.writer, [0, 2], authority={"grants": []}) == [400, 409]
    assert statuses("set_scope_authority", acme.admin, [1], authority={"grants": [], "scope_policy": EVERY_SCOPE}) == [
        400
    ]


@pytest.mark.rule("CRED-19")
def test_scope_authority_is_replaced_whole(acme):
    client, change = acme.writer, acme.admin.set_scope_authority
    receipt = client.create()

    suspended = change(**target(client), authority={"grants": []})
    assert client.get_identity() == suspended
    assert not covers(client)
    change(**target(client, 2), authority={"grants": [SCOPE]})
    again = change(**target(client, 3), authority={"grants": [SCOPE]})

    assert suspended["history"][1]["scope_authority_change"] == {
        "previous": {"grants": [], "scope_policy": EVERY_SCOPE},
        "current": {"grants": []},
    }
    assert again["revision"] == 4
    assert again["spec"] | {"grants": [], "scope_policy": EVERY_SCOPE} == client.credential["spec"]
    assert client.read(receipt)["revision"] == 1
    assert not covers(client, agent_id="other")
