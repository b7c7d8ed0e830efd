"""Display names of agents."""

import hashlib

import pytest

from conformance.client import new_key, refused


def name(admin, agent_id, display_name, revision=0, key=None):
    command = {"agent_id": agent_id, "display_name": display_name, "expected_revision": revision}
    return admin.name_agent(command=command | {"idempotency_key": key or new_key()})


def register(company, *agent_ids):
    for agent_id in agent_ids:
        company.writer.at(agent_id=agent_id).records()


@pytest.mark.rule("PRF-1")
def test_only_a_registered_agent_has_a_profile(acme, globex):
    register(globex, "clerk")
    with refused(404, "record_not_found"):
        name(acme.admin, "clerk", "Clerk")
    for read in (acme.admin.read_agent, acme.admin.read_agent_history):
        with refused(404, "record_not_found"):
            read(agent_id="clerk")


@pytest.mark.rule("PRF-2", "PRF-3", "PRF-4")
def test_the_query_matches_ids_and_current_names_in_bounded_pages(acme, globex):
    register(acme, "émile", "zoe", "Zoe", "adam")
    name(acme.admin, "Zoe", "Émile's stand-in")
    name(acme.admin, "Zoe", None, 1)
    name(acme.admin, "zoe", "ÉMILE II")

    empty = acme.admin.query_agents(query={"text": "Émi", "max_scanned_agents": 2})
    cursor = empty["next_cursor"]
    first = acme.admin.query_agents(query={"text": "Émi", "limit": 1, "cursor": cursor})
    last = acme.admin.query_agents(query={"text": "Émi", "limit": 1, "cursor": first["next_cursor"]})

    assert (empty["agents"], empty["scanned_agents"], cursor["after_agent_id"]) == ([], 2, "adam")
    assert cursor["filter_digest"] == hashlib.sha256('"Émi"'.encode()).hexdigest()
    assert [agent["agent_id"] for agent in first["agents"] + last["agents"]] == ["zoe", "émile"]
    assert last["next_cursor"] is None
    for company, text in [(acme, "émi"), (acme, None), (globex, "Émi")]:
        with refused(400):
            company.admin.query_agents(query={"text": text, "cursor": cursor})


@pytest.mark.rule("PRF-5", "PRF-6")
def test_a_command_replays_only_for_its_own_credential(acme):
    register(acme, "clerk", "other")
    first = name(acme.admin, "clerk", "Clerk", key="k")

    assert not first["replayed"]
    assert name(acme.admin, "clerk", "Clerk", key="k") == first | {"replayed": True}
    with refused(400):
        name(acme.admin, "absent", "Clerk ", key="k")
    with refused(404, "record_not_found"):
        name(acme.admin, "absent", "Clerk", key="k")
    for admin, agent_id in [(acme.admin, "other"), (acme.issue("admin", ["credential_admin"], grants=[]), "clerk")]:
        with refused(409, "idempotency_conflict"):
            name(admin, agent_id, "Clerk", key="k")
    with refused(409, "revision_conflict"):
        name(acme.admin, "clerk", "Clerk")


@pytest.mark.rule("PRF-7", "PRF-8")
def test_history_holds_every_command(acme):
    def history(**page):
        return acme.admin.read_agent_history(agent_id="clerk", **page)["page"]

    register(acme, "clerk")
    assert history() == {"receipts": [], "next_after_revision": None, "current_revision": 0}
    receipts = [name(acme.admin, "clerk", "Clerk", revision)["receipt"] for revision in range(3)]

    assert history(limit=2) == {"receipts": receipts[:2], "next_after_revision": 2, "current_revision": 3}
    assert history(limit=2, after_revision=1) == history() | {"receipts": receipts[1:]}
    assert acme.admin.read_agent(agent_id="clerk")["profile"] == receipts[2]["profile"]
    with refused(409, "revision_conflict"):
        history(after_revision=2**64 - 1)
