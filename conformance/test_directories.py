"""The listings of credentials, accounts and companies."""

import pytest

from conformance.client import SCOPE, new_key, refused


def everything(listing, limit):
    page = listing(limit=limit)
    items = page["items"]
    while page["next_cursor"]:
        page = listing(limit=limit, cursor=page["next_cursor"])
        assert page["items"], "a cursor promised a further row"
        items += page["items"]
    return items


@pytest.mark.rule("DIR-1", "DIR-2", "DIR-3")
def test_a_company_lists_its_own_keys_and_accounts_in_order(acme, globex):
    keys = [acme.admin.credential, acme.writer.credential, acme.revoke(acme.issue())]
    bound = {"password": new_key(), "credential_id": keys[0]["id"]}
    accounts = [acme.admin.create_account(username=name, **bound) for name in ("émile", "zoe", "Zoe")]
    accounts[1] = acme.admin.disable_account(id=accounts[1]["id"], expected_revision=1)

    assert everything(acme.admin.list_credentials, 1) == sorted(keys, key=lambda key: key["id"])
    assert everything(acme.admin.list_accounts, 1) == accounts[::-1]
    assert globex.admin.list_accounts(limit=1) == {"items": [], "next_cursor": None}
    cursor = acme.admin.list_credentials(limit=1)["next_cursor"]
    for listing in (acme.admin.list_accounts, globex.admin.list_credentials):
        with refused(400):
            listing(cursor=cursor)
    for malformed in ("", "é", "AAAA", cursor + "="):
        with refused(400):
            acme.admin.list_credentials(cursor=malformed)


@pytest.mark.rule("DIR-1", "DIR-2")
def test_the_installation_lists_companies_and_its_own_keys_and_accounts(master, new_company):
    companies = [new_company(name) for name in ("émile", "zoe", "Zoe")]
    issued = master.issue_global_credential(spec=master.credential["spec"])
    deputy, key = master.api.client(issued["secret"]), issued["credential"]
    account = master.create_global_account(username=new_key(), password=new_key(), credential_id=key["id"])

    for listing, field, expected in [
        (deputy.list_tenants, "tenant_id", {company.id for company in companies}),
        (master.list_global_credentials, "id", {key["id"], master.credential["id"]}),
        (master.list_global_accounts, "username", {account["username"]}),
    ]:
        listed = [item[field] for item in everything(listing, 20)]
        assert listed == sorted(set(listed), key=str.encode)
        assert expected <= set(listed)
    for listing in (deputy.list_global_credentials, deputy.list_global_accounts):
        with refused(403):
            listing()


@pytest.mark.rule("DIR-4")
def test_an_oversized_or_inconsistent_page_is_refused(acme, sql):
    grants = [SCOPE | dict.fromkeys(["project_id", "mission_id", "agent_id"], "x" * 256)] * 72
    id = acme.issue(grants=grants).credential["id"]
    for revision in range(1, 36):
        body = {"contract_version": 1, "expected_revision": revision, "authority": {"grants": grants}}
        # Not through the client, which would check every grant of the growing history.
        headers = {"Authorization": f"Bearer {acme.admin.token}"}
        acme.api.http.post(f"/api/v1/credentials/{id}/scope-authority", json=body, headers=headers).raise_for_status()

    with refused(400, naming="limit"):
        acme.admin.list_credentials()
    sql.execute("UPDATE credentials SET history = '[]' WHERE credential_id = %s", [id])
    with refused(500, "storage_inconsistency"):
        acme.admin.list_credentials()
