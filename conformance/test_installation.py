"""The master, global keys, and the registration of companies."""

from functools import partial

import pytest

from conformance.client import Refused, at_once, new_key, refused

EVERYTHING = ["tenant_create", "tenant_inspect", "tenant_admin", "global_credential_admin"]
ADMIN = {"capabilities": ["policy_admin", "credential_admin"], "grants": [], "expires_at_millis": None}


def client_of(api, issued):
    return api.client(issued["secret"], issued["credential"])


def issue(issuer, capabilities, **spec):
    spec |= {"subject_id": "deputy", "capabilities": capabilities}
    return client_of(issuer.api, issuer.issue_global_credential(spec=spec))


def target(client, revision=1):
    return {"id": client.credential["id"], "expected_revision": revision}


def story(credential):
    return [(event["action"], event["actor_id"]) for event in credential["history"]]


@pytest.mark.rule("ADM-1", "ADM-2")
def test_the_master_is_made_once_and_recovered_locally(fresh_database, start_server):
    issued = fresh_database.issue("bootstrap-master", "operator")
    master = client_of(start_server(database=fresh_database).api, issued)
    deputy = issue(master, EVERYTHING)
    for client in (deputy, master):
        master.revoke_global_credential(**target(client))

    for command in [("bootstrap-master", "usurper"), ("recover-master", "1")]:
        failed = fresh_database.run(*command)
        assert (failed.returncode, failed.stdout) == (1, "")
    recovered = client_of(master.api, fresh_database.issue("recover-master", "2")).get_global_identity()

    id = master.credential["id"]
    assert (recovered["id"], recovered["is_master"], recovered["revoked_at_millis"]) == (id, True, None)
    assert recovered["spec"] == {"subject_id": "operator", "capabilities": EVERYTHING, "expires_at_millis": None}
    assert story(recovered) == [("bootstrapped", id), ("revoked", id), ("recovered_by_local_operator", id)]
    for client in (deputy, master):
        with refused(401):
            client.get_global_identity()


@pytest.mark.rule("ADM-3")
def test_a_global_key_issues_nothing_greater_than_itself(master):
    own, until = ["tenant_inspect", "global_credential_admin"], 2**50
    deputy = issue(master, own, expires_at_millis=until)
    for capabilities, expiry in [(EVERYTHING, until), (own, None), (own, until + 1)]:
        with refused(403):
            issue(deputy, capabilities, expires_at_millis=expiry)
    with refused(400):
        issue(deputy, own, expires_at_millis=1)

    heir = issue(deputy, own[::-1] * 2, expires_at_millis=until)
    master.revoke_global_credential(**target(deputy))

    identity = heir.get_global_identity()
    assert (identity["is_master"], identity["spec"]["capabilities"]) == (False, own)


@pytest.mark.rule("ADM-4", "ADM-5")
def test_a_global_key_changes_itself_and_lesser_keys(master):
    full, narrow = issue(master, EVERYTHING), issue(master, ["global_credential_admin"])
    plain, peer = issue(master, ["tenant_inspect"]), issue(master, ["tenant_inspect"])
    for actor, other in [(full, master), (narrow, plain), (peer, plain)]:
        for change in (actor.rotate_global_credential, actor.revoke_global_credential):
            with refused(403):
                change(**target(other, 0))
    with refused(403):
        narrow.get_global_credential(id=plain.credential["id"])

    plain.rotate_global_credential(**target(plain))
    assert full.revoke_global_credential(**target(plain, 2)) == full.get_global_credential(id=plain.credential["id"])
    with refused(409, "revision_conflict"):
        full.rotate_global_credential(**target(plain, 2))
    with refused(403):
        full.rotate_global_credential(**target(plain, 3))


@pytest.mark.rule("ADM-6", "ADM-7")
def test_a_company_is_registered_once_and_gains_administrators(master):
    id, actor = f"a/é %2F?{new_key()}", master.credential["id"]
    for call in (master.get_tenant, partial(master.appoint_tenant_admin, subject_id="bo")):
        with refused(404, "tenant_not_found"):
            call(tenant=id)

    results = at_once([partial(master.register_tenant, tenant_id=id, subject_id="ana", display_name="Acme")] * 4)
    second = master.appoint_tenant_admin(tenant=id, subject_id="bo")

    assert [result.code for result in results if isinstance(result, Refused)] == ["revision_conflict"] * 3
    (first,) = (result for result in results if not isinstance(result, Refused))
    assert master.get_tenant(tenant=id) == {"tenant_id": id, "registration": first["tenant"]}
    assert (first["tenant"]["created_by"], first["tenant"]["initial_admin_id"]) == (actor, first["credential"]["id"])
    for issued, subject, action in [(first, "ana", "tenant_registered"), (second, "bo", "admin_issued")]:
        identity = client_of(master.api, issued).get_identity()
        assert (identity["tenant_id"], identity["spec"]) == (id, ADMIN | {"subject_id": subject})
        assert story(identity) == [(f"{action}_by_global_authority", actor)]


@pytest.mark.rule("ADM-8")
@pytest.mark.parametrize("change", ["revoke", "rotate"])
def test_a_withdrawn_key_fails_on_the_next_request_to_every_process(acme, master, api, second_api, change):
    writer, deputy = acme.writer, issue(master, ["tenant_inspect"])
    receipt, session, calls = writer.create(), acme.session(writer), []
    for server in (second_api, api):
        calls.append(partial(deputy.on(server).get_tenant, tenant=acme.id))
        for client in (writer.on(server), session.on(server)):
            calls += [client.create, partial(client.read, receipt), client.records, client.get_identity]
    for call in calls:
        call()  # Whatever a process remembers about these tokens, it now does.

    acme.admin.call(f"{change}_credential", **target(writer))
    master.call(f"{change}_global_credential", **target(deputy))

    for call in calls:
        with refused(401):
            call()
    assert len(acme.issue().records()) == 5
