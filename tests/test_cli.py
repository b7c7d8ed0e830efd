"""Options, operator commands, and what the command line says about bad input."""

import json
import os
import re
import socket
import subprocess

import pytest

from memhold import location
from memhold.commands.serve import cors_origin
from memhold.listener import listen, url_of
from tests.processes import MEMHOLD


def issued(result):
    assert result.exit_code == 0, result.output
    reply = json.loads(result.stdout)
    assert set(reply) == {"contract_version", "credential", "secret"}
    return reply


def refusal(result):
    assert (result.exit_code != 0, result.stdout) == (True, "")
    return result.stderr


def test_operator_commands_need_no_running_server(memhold):
    first = issued(memhold("bootstrap-tenant", "acmé", "alice"))["credential"]
    second = issued(memhold("appoint-admin", "acmé", "bob"))["credential"]

    assert [(c["tenant_id"], c["spec"]["subject_id"]) for c in (first, second)] == [("acmé", "alice"), ("acmé", "bob")]
    assert "exists already" in refusal(memhold("bootstrap-tenant", "acmé", "carol"))
    assert "no such company" in refusal(memhold("appoint-admin", "globex", "carol"))


def test_the_master_is_made_once_and_recovered_at_its_current_revision(memhold, database_url):
    there = ("--database-url", database_url)
    assert "no master yet" in refusal(memhold("recover-master", 1, *there))
    master = issued(memhold("bootstrap-master", "root", *there))
    assert "master already" in refusal(memhold("bootstrap-master", "root", *there))

    recovered = issued(memhold("recover-master", 1, *there))

    assert (recovered["credential"]["id"], recovered["credential"]["revision"]) == (master["credential"]["id"], 2)
    assert recovered["secret"] != master["secret"]
    for stale in (1, 2**70):
        assert "revision" in refusal(memhold("recover-master", stale, *there))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bootstrap-tenant", "", "alice"], "COMPANY"),
        (["bootstrap-tenant", "é" * 129, "alice"], "256"),
        (["bootstrap-tenant", "acme", "a\nb"], "SUBJECT"),
        (["bootstrap-tenant", "acme", os.fsdecode(b"\xff")], "SUBJECT"),
        (["appoint-admin", "acme", "alice"], "holds no Memhold data"),
        (["bootstrap-master", "root", "--data-dir", ""], "must not be empty"),
        (["bootstrap-master", "root", "--data-dir", __file__], "is a file"),
        (["bootstrap-master", "root", "--database-url", ""], "must look like"),
        (["bootstrap-master", "root", "--database-url", "host=/nonexistent", "--data-dir", "x"], "not both"),
        (["servee"], "Did you mean 'serve'?"),
        (["serve", "--retrieval-slots", "0"], "1<=x<=64"),
        (["serve", "--retrieval-slots", "65"], "1<=x<=64"),
        (["serve", "--cors-origin", "*"], "one exact origin"),
    ],
)
def test_bad_input_is_refused_before_anything_is_created(memhold, data_dir, arguments, message):
    assert message in refusal(memhold(*arguments))
    assert not data_dir.exists()


def test_a_taken_port_is_named_before_anything_is_created(memhold, data_dir):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"Port {port} on 127.0.0.1 is taken" in refusal(memhold("serve", MEMHOLD_PORT=str(port)))
    assert not data_dir.exists()


def test_localhost_is_announced_by_its_address():
    with listen("localhost", 0) as listener:
        assert url_of(listener) == f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_a_typed_location_wins_over_the_other_ones_variable(memhold, data_dir):
    nowhere = {"MEMHOLD_DATABASE_URL": f"host={data_dir}"}
    assert "holds no Memhold data" in refusal(memhold("recover-master", 1, "--data-dir", data_dir, **nowhere))
    assert "not both" in refusal(memhold("recover-master", 1, **nowhere))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@/db?host={nowhere}",
        "postgresql://me:x@hunter2@/db?host={nowhere}",
        "postgresql://me:hunter2/x@/db?host={nowhere}",
        "postgresql://me:hunter2%zz@/db?host={nowhere}",
        "postgresql+psycopg://me:hunter2@/db?host={nowhere}",
        "host={nowhere} password=hunter2",
        "host={nowhere} password=x hunter2",
    ],
)
def test_a_failing_url_never_shows_its_password(memhold, tmp_path, url):
    message = refusal(memhold("bootstrap-master", "root", "--database-url", url.format(nowhere=tmp_path)))
    assert "Cannot use the database" in message or "must look like" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("https://App.Example.com", "https://app.example.com"),
        ("https://example.com:443", "https://example.com"),
        ("https://example.com:8443", "https://example.com:8443"),
        ("https://[::1]:8443", "https://[::1]:8443"),
    ],
)
def test_an_origin_is_spelled_as_a_browser_sends_it(given, origin):
    assert cors_origin(given) == origin


@pytest.mark.parametrize(
    "given",
    [
        "http://example.com",
        "https://",
        "https://example.com/",
        "https://example.com?a",
        "https://example.com#a",
        "https://me@example.com",
        "https://*.example.com",
        "https://example.com:65536",
        "https://example.com\n",
        "https://a.example,https://b.example",
    ],
)
def test_anything_but_one_https_origin_is_refused(given):
    with pytest.raises(ValueError, match="one exact origin"):
        cors_origin(given)


def test_root_keeps_its_data_outside_its_home(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert str(location.default_data_dir()) == "/var/lib/memhold"


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [(["data-dir"], set()), (["demo", "--help"], set()), (["verify"], {"psycopg", "sqlalchemy"})],
)
def test_a_command_imports_only_the_slow_libraries_that_it_uses(database_url, arguments, needed):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "MEMHOLD_DATABASE_URL": database_url}
    report = subprocess.run([*MEMHOLD, *arguments], env=env, check=True, capture_output=True, text=True).stderr

    imported = set(re.findall(r"\| +(\w+)", report))
    assert imported & {"alembic", "connexion", "numpy", "psycopg", "sqlalchemy", "uvicorn", "yaml"} == needed
