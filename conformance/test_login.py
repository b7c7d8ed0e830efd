"""Accounts, sessions and the limits on guessing."""

import ipaddress
import secrets
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from conformance import clock
from conformance.client import new_key, refused
from conformance.storage import dump

PASSWORD = " pass wörd "


def new_address():
    """An address from the range kept for documentation, so that tests do not share a limit."""
    return str(ipaddress.ip_address("2001:db8::") + secrets.randbits(96))


def attempt(company, username="ana", password=PASSWORD, *, api=None, address=None, **fields):
    body = {"contract_version": 1, "tenant_id": company.id, "username": username, "password": password} | fields
    headers = {"X-Forwarded-For": address or new_address()}
    return (api or company.api).client().request("POST", "/api/v1/login", json=body, headers=headers)


def statuses(company, passwords, **options):
    return [attempt(company, password=password, **options).status_code for password in passwords]


def log_in(company, *arguments, **options):
    return company.api.client(attempt(company, *arguments, **options).json()["session"]["token"])


def enrol(company, username="ana", password=PASSWORD, key=None):
    credential_id = (key or company.writer).credential["id"]
    return company.admin.create_account(username=username, password=password, credential_id=credential_id)


def assert_ended(session):
    with refused(401):
        session.get_identity()


@pytest.mark.rule("LOGIN-1")
def test_an_account_needs_a_live_key_and_an_unused_name(acme, globex):
    account, revoked = enrol(acme), acme.issue()
    acme.revoke(revoked)
    acme.admin.disable_account(id=account["id"], expected_revision=1)

    for key in (revoked, globex.writer):
        with refused(403):
            enrol(acme, key=key)
    with refused(409, "revision_conflict"):
        enrol(acme)
    with refused(403):
        globex.admin.get_account(id=account["id"])
    assert enrol(globex)["authority"] == {"kind": "tenant", "tenant_id": globex.id}


@pytest.mark.rule("LOGIN-2")
def test_a_password_is_bounded_in_bytes_and_compared_exactly(acme, sql):
    for password in ("éééx", "é" * 512 + "x"):
        with refused(400):
            enrol(acme, password=password)
    longest = "é" * 510 + "\0ab "
    enrol(acme, password=longest)
    enrol(acme, "bo", "éééé")

    assert statuses(acme, [longest[:-1], longest.replace("a", "c"), longest]) == [401, 401, 200]
    assert statuses(acme, ["e\u0301" * 4, "éééé"], username="bo") == [401, 200]
    stored = str(dump(sql, acme))
    assert stored.count("$argon2id$v=19$m=19456,t=2,p=1$") == 2
    assert "éééé" not in stored


@pytest.mark.rule("LOGIN-3")
def test_a_session_is_its_key_for_a_quarter_of_an_hour_at_most(acme, second_api, sql):
    before = clock.now(acme)
    enrol(acme)
    enrol(acme, "bo", key=acme.issue(expires_at_millis=before + 600_000))
    session = attempt(acme).json()["session"]
    client = second_api.client(session["token"])

    assert before <= session["expires_at_millis"] - 900_000 <= clock.now(acme)
    assert attempt(acme, "bo").json()["session"]["expires_at_millis"] == before + 600_000
    assert client.create()["author"] == acme.writer.author
    sql.execute("UPDATE sessions SET expires_at_millis = %s WHERE company_id = %s", [before, acme.id])
    assert_ended(client)


@pytest.mark.rule("LOGIN-4")
def test_logout_ends_one_session(acme):
    account = enrol(acme)
    leaving, staying = log_in(acme), log_in(acme)

    assert leaving.logout() is True
    for client in (leaving, acme.writer):
        with refused(401):
            client.logout()
    assert staying.get_identity() == acme.writer.credential
    assert acme.admin.get_account(id=account["id"]) == account


@pytest.mark.rule("LOGIN-5")
def test_each_change_of_account_or_key_ends_its_sessions(acme):
    id, session = enrol(acme)["id"], log_in(acme)
    acme.admin.set_scope_authority(id=acme.writer.credential["id"], expected_revision=1, authority={"grants": []})
    assert_ended(session)

    session = log_in(acme)
    with refused(409, "revision_conflict"):
        acme.admin.set_account_password(id=id, expected_revision=2, password="a new password")
    acme.admin.set_account_password(id=id, expected_revision=1, password="a new password")
    assert_ended(session)
    assert attempt(acme).status_code == 401

    session = log_in(acme, "ana", "a new password")
    disabled = acme.admin.disable_account(id=id, expected_revision=2)
    assert_ended(session)
    assert [event["action"] for event in disabled["history"]][1:] == [
        "login_password_changed",
        "login_account_disabled",
    ]
    with refused(403):
        acme.admin.set_account_password(id=id, expected_revision=2, password=PASSWORD)
    assert acme.writer.get_identity()["revision"] == 2


@pytest.mark.rule("LOGIN-6")
def test_the_33rd_session_ends_the_oldest(acme, sql):
    enrol(acme)
    oldest, second = log_in(acme), log_in(acme)
    # The rate limit would spread this many logins over minutes.
    sql.execute(
        "INSERT INTO sessions SELECT (jsonb_populate_record(s, jsonb_build_object('session_id', gen_random_uuid()))).*"
        " FROM sessions s, generate_series(1, 29) WHERE session_id = %s",
        [uuid.UUID(second.token.split("_")[2])],
    )

    log_in(acme)
    oldest.get_identity()
    log_in(acme)
    assert_ended(oldest)
    second.get_identity()


@pytest.mark.rule("LOGIN-7")
def test_every_refusal_looks_the_same(acme):
    enrol(acme)
    acme.admin.disable_account(id=enrol(acme, "disabled")["id"], expected_revision=1)
    enrol(acme, "revoked", key=(key := acme.issue()))
    acme.revoke(key)

    refusals = [attempt(acme, username) for username in ("Ana", "disabled", "revoked")]
    refusals += [attempt(acme, password=""), attempt(acme, tenant_id=new_key())]

    assert {(each.status_code, each.text) for each in refusals} == {(401, refusals[0].text)}
    assert refusals[0].json()["error"]["code"] == "invalid_login"


@pytest.mark.rule("LOGIN-8")
def test_five_wrong_passwords_in_a_row_start_a_cooldown_everywhere(acme, second_api, sql):
    id = enrol(acme)["id"]
    ends = ("SELECT cooldown_until_millis FROM accounts WHERE account_id = %s", [id])
    assert statuses(acme, ["wrong"] * 4 + [PASSWORD, "wrong", PASSWORD, "wrong"]) == [401] * 4 + [200, 401, 200, 401]
    before = clock.now(acme)
    statuses(acme, ["wrong"] * 4, api=second_api)
    (until,) = sql.execute(*ends).fetchone()

    assert before <= until - 300_000 <= clock.now(acme)
    assert statuses(acme, ["wrong", PASSWORD], api=second_api) == [401, 401]
    assert sql.execute(*ends).fetchone() == (until,)
    sql.execute("UPDATE accounts SET cooldown_until_millis = %s WHERE account_id = %s", [before, id])
    assert statuses(acme, ["wrong", PASSWORD], api=second_api) == [401, 200]


@pytest.mark.rule("LOGIN-8", "LOGIN-9")
def test_a_new_password_lifts_the_cooldown_but_not_the_limit_of_eight(acme, globex, second_api):
    id, one_process = enrol(acme)["id"], {"api": second_api}
    assert statuses(acme, ["wrong"] * 5 + [PASSWORD], **one_process) == [401] * 6

    acme.admin.set_account_password(id=id, expected_revision=1, password=PASSWORD)

    assert statuses(acme, [PASSWORD] * 3, **one_process) == [200, 200, 429]
    assert attempt(globex, **one_process).status_code == 401


@pytest.mark.rule("LOGIN-9")
def test_one_address_cannot_use_up_the_attempts_of_others(acme, second_api):
    enrol(acme)
    flood = {"api": second_api, "address": new_address()}

    counts = Counter(attempt(acme, f"guess-{number // 9}", **flood).status_code for number in range(135))

    assert counts == {401: 120, 429: 15}
    assert attempt(acme, **flood).json()["error"]["code"] == "login_rate_limited"
    assert attempt(acme, api=second_api).status_code == 200


@pytest.mark.rule("LOGIN-10")
def test_the_master_alone_manages_global_accounts(master, anonymous):
    issued = master.issue_global_credential(spec=master.credential["spec"])
    login, bound = {"username": new_key(), "password": PASSWORD}, {"credential_id": issued["credential"]["id"]}
    id = master.create_global_account(**login, **bound)["id"]
    session = master.api.client(anonymous.global_login(**login)["token"])

    assert session.get_global_identity() == issued["credential"]
    with refused(401):
        session.get_identity()
    with refused(403):
        session.create_global_account(username=new_key(), password=PASSWORD, **bound)
    master.set_global_account_password(id=id, expected_revision=1, password=new_key())
    with refused(401):
        session.get_global_identity()
    assert master.disable_global_account(id=id, expected_revision=2) == master.get_global_account(id=id)


@pytest.mark.rule("LOGIN-11")
def test_while_two_passwords_are_hashed_a_third_is_refused_and_memory_is_served(acme, start_server, sql):
    server, id = start_server(), enrol(acme)["id"]
    # With this many passes a check lasts for hours, so it holds its place until the server is killed.
    sql.execute(
        "UPDATE accounts SET password_hash = replace(password_hash, 't=2', 't=9999999') WHERE account_id = %s", [id]
    )

    with ThreadPoolExecutor(3) as pool:
        logins = [pool.submit(attempt, acme, api=server.api) for _ in range(3)]
        try:
            refusal = next(as_completed(logins)).result()
            with refused(503, "login_busy"):
                acme.admin.on(server.api).set_account_password(id=id, expected_revision=1, password=PASSWORD)
            assert acme.writer.on(server.api).records() == []
            assert sum(each.done() for each in logins) == 1
        finally:
            server.kill()

    assert (refusal.status_code, refusal.json()["error"]["code"]) == (503, "login_busy")
