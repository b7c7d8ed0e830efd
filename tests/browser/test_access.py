"""Signing in and out, keys and accounts."""

import pytest
from playwright.sync_api import expect

from conformance.client import refused

PASSWORD = "a long enough password"


def stored(console):
    return console.page.evaluate("JSON.stringify([sessionStorage, localStorage, document.cookie, location.href])")


def take_secret(console, company):
    secret = console.field("Secret").input_value()
    console.press("Done")
    expect(console.dialog).to_have_count(0)
    assert secret not in console.page.content() + stored(console)
    return company.api.client(secret)


@pytest.mark.rule("UI-24")
def test_an_account_survives_a_reload_and_signing_out_ends_its_session(console, acme):
    acme.writer.create("A secret plan")
    acme.admin.create_account(username="ada", password=PASSWORD, credential_id=acme.admin.credential["id"])
    console.page.goto("/")
    console.log_in(acme, "ada", "not the password")
    expect(console.alert).to_be_visible()
    with console.page.expect_response("**/login") as login:
        console.log_in(acme, "ada", PASSWORD)
    session = acme.api.client(login.value.json()["session"]["token"])
    console.follow("A secret plan")
    console.page.reload()
    expect(console.fact("Written by")).to_have_text("writer")

    with console.page.expect_response("**/logout"):
        console.press("Sign out")
    assert "secret plan" not in console.page.content()
    assert session.token not in stored(console)
    with refused(401):
        session.get_identity()
    console.log_in(acme, "ada", PASSWORD)
    expect(console.fact("Written by")).to_have_text("writer")


@pytest.mark.rule("UI-24", "UI-25")
def test_an_idle_screen_is_cleared_once_its_key_is_revoked(console, acme):
    successor = acme.issue("successor", ["credential_admin"], grants=[])
    acme.writer.at(project_id="skunkworks").create()
    console.page.clock.install()
    console.open(acme, "workspaces")
    assert acme.admin.token not in stored(console)
    console.act("skunkworks", "Erase")

    acme.revoke(acme.admin)
    console.page.clock.fast_forward(15_000)
    expect(console.alert).to_contain_text("Your sign-in has ended")
    assert "skunkworks" not in console.page.content()
    console.enter_key(successor.token)
    console.lists("skunkworks / clerk")


def test_a_key_that_is_not_an_administrators_is_told_so(console, acme):
    console.page.goto("/console")
    console.enter_key(acme.writer.token)
    expect(console.alert).to_contain_text("this key is not an administrator's")
    console.fill({"Administrator key": "“pasted with quotes”"})
    console.press("Sign in")
    expect(console.alert).to_have_text("That is not a Memhold key.")


@pytest.mark.rule("UI-25")
def test_a_key_is_issued_rotated_and_revoked(console, acme):
    console.open(acme, "access")
    console.press("Issue a key")
    console.fill({"Subject": "mailer", "Project": "billing"})
    console.press("Issue key")
    first = take_secret(console, acme)
    first.create()
    for elsewhere in (first.at(project_id="payroll"), first.at(visibility="private")):
        with refused(403):
            elsewhere.create()
    expect(console.row("mailer")).to_contain_text("Read, writebilling / every agent · shared")

    console.act("mailer", "Rotate")
    console.press("Rotate key")
    second = take_secret(console, acme)
    assert len(second.records()) == 1
    with refused(401):
        first.records()

    console.act("mailer", "Revoke")
    console.press("Revoke key")
    expect(console.row("mailer")).to_contain_text("Revoked")
    with refused(401):
        second.records()
    [key] = [key for key in acme.admin.list_credentials()["items"] if key["revoked_at_millis"]]
    valid_until = console.row("mailer").locator("time").evaluate("(time) => Date.parse(time.dateTime)")
    assert valid_until == key["revoked_at_millis"]


def test_rotating_ones_own_key_keeps_the_sign_in(console, acme):
    console.open(acme, "access")
    console.act("this sign-in", "Rotate")
    console.press("Rotate key")
    admin = take_secret(console, acme)

    console.press("Issue a key")
    console.fill({"Subject": "deputy"})
    console.field("For").select_option("administrator")
    console.press("Issue key")
    deputy = take_secret(console, acme)
    assert deputy.list_agents() == admin.list_agents()


def test_an_account_is_created_given_a_new_password_and_disabled(console, acme):
    def log_in(password):
        return acme.api.client().send("login", tenant_id=acme.id, username="bo", password=password).status_code

    console.open(acme, "access/accounts")
    console.press("Create an account")
    console.fill({"Username": "bo", "Password": PASSWORD})
    console.field("Signs in as").select_option(acme.admin.credential["id"])
    console.press("Create account")
    expect(console.rows).to_contain_text("Valid administrator key")
    assert log_in(PASSWORD) == 200

    console.act("bo", "Set password")
    console.fill({"New password": "another password"})
    with console.page.expect_response("**/login-accounts?*"):
        console.press("Set password")
    assert (log_in(PASSWORD), log_in("another password")) == (401, 200)

    console.act("bo", "Disable")
    console.press("Disable account")
    expect(console.rows).to_contain_text("Disabled")
    assert log_in("another password") == 401
