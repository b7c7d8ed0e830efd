"""Backup, restore, export, import and verify, run as an operator runs them."""

import json
import stat
from contextlib import contextmanager

import pytest

from conformance.client import Api, refused
from conformance.companies import Company
from conformance.following import LEGACY, MEMORY, RELATIONS, Follower, tamper
from conformance.relating import inspect, memories, relate, revise
from conformance.searching import attach
from conformance.storage import dump

AWKWARD = {"metadata": {"a\0b": [1.0, 1, 1e22, -0.0, 2**64 - 1, "é\\n\t\u2028"]}}
NOT_EXPORTED = {"companies", "credentials", "accounts", "sessions", "access_log", "agents", "agent_profiles"}


def succeeds(finished):
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def fill(company):
    """Store some of everything in a shared and a private workspace."""
    for writer in (company.writer, company.writer.at(visibility="private", mission_id="q3")):
        first, second, doomed, judged = memories(writer, 4, **AWKWARD)
        writer.create("Keyed.", key="once")
        writer.derive([first, second])
        attach(writer, first, [0.1, -0.0, 1e-45], key="once")
        writer.delete(doomed)
        writer.review(judged, "rejected")
        relation = revise(writer, relate(writer, first, second), "approved")
        for kind in (LEGACY, MEMORY, RELATIONS):
            follower = Follower(writer, kind)
            follower.commit(follower.page(limit=1)["next_cursor"])
    return relation


def memory_of(database, company):
    with database.connect() as sql:
        rows = dump(sql, company)
    return {table: rows[table] for table in rows.keys() - NOT_EXPORTED - {"workspace_heads"}}


@contextmanager
def installation(cluster):
    with cluster.new_database() as database, database.serve() as server, Api(server.url) as api:
        token = database.issue("bootstrap-master", "operator")["secret"]
        yield database, api.client(token)


@pytest.fixture(scope="module")
def elsewhere(cluster):
    with installation(cluster) as found:
        yield found


@pytest.fixture
def exported(acme, database, tmp_path):
    acme.relation = fill(acme)
    succeeds(database.run("export", acme.id, tmp_path / "acme.jsonl"))
    return tmp_path / "acme.jsonl"


@pytest.mark.rule("DATA-1", "DATA-2", "DATA-3")
def test_a_backup_is_restored_whole_and_only_when_asked(cluster, tmp_path):
    file, cut = tmp_path / "backup.dump", tmp_path / "cut.dump"
    with installation(cluster) as (database, master), cluster.new_database() as empty:
        company = Company(master)
        fill(company)
        succeeds(database.run("backup", file))
        then = memory_of(database, company)
        later = company.writer.create()
        company.revoke(company.writer)
        now = memory_of(database, company)
        cut.write_bytes(file.read_bytes()[:-600])

        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert "exists already" in database.run("backup", file).stderr
        assert "--overwrite" in database.run("restore", file).stderr
        assert database.run("restore", cut, "--overwrite").returncode == 1
        assert memory_of(database, company) == now != then

        assert "revocations and erasures" in succeeds(database.run("restore", file, "--overwrite"))
        assert memory_of(database, company) == then
        with refused(404):
            company.writer.read(later)
        assert company.writer.read(company.writer.create())

        succeeds(empty.run("restore", file))
        assert memory_of(empty, company) == then
        succeeds(empty.run("verify"))


@pytest.mark.rule("DATA-4", "AGT-35", "INV-21", "INV-22")
def test_an_import_is_a_verbatim_copy(acme, globex, database, elsewhere, exported):
    globex.writer.create("Another company's.")
    target, master = elsewhere
    assert "bootstrap-tenant" in target.run("import", exported).stderr
    copy = Company(master, id=acme.id)

    assert "Imported 2 workspaces" in succeeds(target.run("import", exported))

    assert memory_of(target, copy) == memory_of(database, acme)
    assert copy.admin.list_agents()["agents"] == []
    receipt = copy.writer.create("Keyed.", key="once")
    assert receipt == acme.writer.create("Keyed.", key="once")
    (agent,) = copy.admin.list_agents()["agents"]
    assert agent["trigger"]["record_id"] == receipt["record_id"]
    assert agent["registered_at_millis"] > receipt["committed_at_millis"]
    assert inspect(copy.writer.at(visibility="private", mission_id="q3"), acme.relation)["eligibility"]["eligible"]
    tip = Follower(acme.writer, MEMORY).page()["high_watermark"]
    copy.writer.create()
    assert len(Follower(copy.writer, MEMORY).page(after=tip)["changes"]) == 1
    succeeds(target.run("verify", copy.id))


@pytest.mark.rule("DATA-5")
def test_an_import_never_overwrites_a_workspace_or_undoes_an_erasure(acme, elsewhere, exported):
    target, master = elsewhere
    copy = Company(master, id=acme.id)
    own = copy.writer.create("Was here first.")

    first = target.run("import", exported)
    copy.admin.erase_memory(selection={"private_subject_id": "writer"}, reason="Asked for.")
    second = target.run("import", exported)

    assert (first.returncode, second.returncode) == (1, 1)
    assert "Imported 1 workspaces" in first.stdout
    assert '"shared"' in first.stderr
    assert "1 were here already" in second.stdout
    assert [record["record_id"] for record in copy.writer.records()] == [own["record_id"]]
    assert copy.writer.at(visibility="private", mission_id="q3").records() == []


@pytest.mark.rule("DATA-6")
def test_a_bad_line_is_named_and_costs_only_its_workspace(acme, database, elsewhere, exported, tmp_path):
    target, master = elsewhere
    copy = Company(master, id=acme.id)
    lines = exported.read_bytes().splitlines(keepends=True)
    at = max(n for n, line in enumerate(lines) if b"Keyed." in line)
    before, line, after = lines[:at], lines[at], lines[at + 1 :]
    spoiled = {
        f"Line {at + 1}: It is not valid JSON": [*before, line[:50] + b"\n", *after],
        f"Line {at + 1}: It does not match its checksum": [*before, line.replace(b"Keyed", b"Other"), *after],
        f"Line {at + 2}: It repeats": [*before, line, line, *after],
        f"Line {len(lines) - 2}: The workspace that ends here": [*before, *after],
        f"ends after line {at}": before,
    }
    for message, content in spoiled.items():
        (tmp_path / "spoiled").write_bytes(b"".join(content))
        assert message in target.run("import", tmp_path / "spoiled").stderr
        assert len(copy.admin.list_workspaces()["workspaces"]) == 1

    resaved = "\r\n\r\n".join(json.dumps(json.loads(line), sort_keys=True) for line in lines)
    (tmp_path / "resaved").write_text(resaved, encoding="utf-8-sig")
    succeeds(target.run("import", tmp_path / "resaved"))
    assert memory_of(target, copy) == memory_of(database, acme)


@pytest.mark.rule("DATA-7")
def test_verify_names_all_that_is_damaged(acme, database, sql, tmp_path):
    changed, lost, *_ = memories(acme.writer, 5)
    keyed = acme.writer.create(key="once")
    assert "nothing wrong" in succeeds(database.run("verify", acme.id))

    tamper(
        sql, acme, "UPDATE records SET body = replace(body, 'Memory', 'Other')", "record_id = %s", changed["record_id"]
    )
    tamper(sql, acme, "DELETE FROM records", "record_id = %s", lost["record_id"])
    tamper(sql, acme, "UPDATE receipts SET body = body || ' '", "content_of = %s", keyed["record_id"])
    tamper(sql, acme, "DELETE FROM events", "sequence = 3")
    tamper(sql, acme, "UPDATE events SET salt = ''", "sequence = 5")
    tamper(sql, acme, "DELETE FROM events", "sequence = 6")
    finished = database.run("verify", acme.id)

    assert finished.returncode == 1
    named = [changed["record_id"], lost["record_id"], "'once'", "['memory', 4]", "['memory', 5]", "should end at 6"]
    assert [sum(name in line for line in finished.stdout.splitlines()) for name in named] == [1] * 6
    assert len(finished.stdout.splitlines()) == 6
    assert "memhold verify" in database.run("export", acme.id, tmp_path / "export").stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.rule("DATA-7", "INV-21", "INV-22", "AGT-42")
def test_verify_rebuilds_the_catalog_from_the_records(acme, database, sql):
    fill(acme)
    only_a_tombstone = acme.writer.at(agent_id="gone")
    only_a_tombstone.delete(only_a_tombstone.create())
    Follower(acme.writer.at(agent_id="no records"), MEMORY).activate()
    whole = memory_of(database, acme)
    tamper(sql, acme, "DELETE FROM workspaces", "visibility = 'shared'")
    tamper(sql, acme, "UPDATE workspaces SET project_id = 'another'")
    tamper(sql, acme, "DELETE FROM agents")

    assert database.run("verify", acme.id).stdout.count("--rebuild-catalog") == 3
    assert "of 3 workspaces" in succeeds(database.run("verify", acme.id, "--rebuild-catalog"))

    assert memory_of(database, acme) == whole
    assert acme.admin.list_agents()["agents"] == []
