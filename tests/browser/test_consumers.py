"""The Consumers screen."""

import json
import re

import pytest
from playwright.sync_api import expect

from conformance.following import LEGACY, MEMORY, RELATIONS, Follower, cut_journal

QUERY, READ = "/company/memory/consumers/query", "/company/memory/consumers/read"
NAMES = [f"mirror-{number:02}" for number in range(27)]


def enrol(client, names, kind=MEMORY):
    [cursor] = Follower(client, kind).emit()
    for name in names:
        Follower(client, kind, name).commit(cursor)


@pytest.mark.rule("UI-1", "UI-2", "UI-3", "UI-5", "UI-18", "UI-20")
def test_an_administrator_finds_who_is_behind_by_clicking(console, sample):
    console.open(sample)
    console.follow("Consumers")
    expect(console.row("nightly-export")).to_contain_text("7 positions behind")
    expect(console.row("Up to date")).to_have_count(3)
    for name, owners in [("nightly", ["data-warehouse", "None (shared)"]), ("phone", ["shop-manager"] * 2)]:
        for column, owner in zip(["Checkpoint owner", "Private memory owner"], owners, strict=True):
            expect(console.row(name).locator(f"[data-label='{column}']")).to_have_text(owner)
    expect(console.field("Application key")).to_be_hidden()

    wording = ""
    for stream, rows, chosen, progress in [
        ("Verified memory", ["search-index", "phone-sync", "nightly-export", "search-index"], 1, "Up to date"),
        ("Graph relationships", ["graph-cache", "graph-cache"], 0, "1 position behind"),
        ("Legacy memory", ["ledger-sync"], 0, "About 2 positions behind (unverified)"),
    ]:
        console.follow(stream)
        console.lists(*rows)
        wording += console.main.inner_text()
        console.follow(rows[chosen])
        expect(console.fact("Stream")).to_have_text(stream)
        expect(console.main).to_contain_text(progress)
        wording += console.main.inner_text()
        evidence = console.page.get_by_text("checkpoint_digest")
        expect(evidence).to_be_hidden()
        console.expand("Technical evidence")
        expect(evidence).to_be_visible()
        console.follow("Back to consumers")
    assert re.findall(r"(?i)running|worker|active|alive|online|healthy|\d+ (?:memor|record)", wording) == []


@pytest.mark.rule("UI-6", "UI-7", "UI-17")
def test_discovery_continues_after_a_failure_and_is_still_there_after_an_inspection(console, acme):
    enrol(acme.writer, NAMES)
    sent = console.sent_to(QUERY)
    console.open(acme, "consumers")
    console.lists(*NAMES[:25])

    console.fail_once(QUERY)
    console.press("Continue discovery")
    expect(console.button("Try again")).to_be_focused()
    console.lists(*NAMES[:25])
    console.press("Try again")
    console.lists(*NAMES)
    expect(console.button("Continue discovery")).to_have_count(0)
    assert sent[1]["query"]["cursor"]
    assert sent[2:] == [sent[1]]

    ways_back = [lambda: console.follow("Back to consumers"), lambda: console.page.keyboard.press("Escape")]
    for name, leave in zip(NAMES[-3:], [*ways_back, console.page.go_back], strict=True):
        console.follow(name)
        expect(console.fact("Saved position")).to_have_text("1")
        leave()
        expect(console.link(name)).to_be_focused()
        console.lists(*NAMES)


@pytest.mark.rule("UI-4", "UI-8", "UI-9", "UI-10")
def test_a_search_covers_the_server_and_each_new_one_starts_afresh(console, acme):
    enrol(acme.writer, ["a", "b", "c"])
    enrol(acme.issue("zora").at(project_id="zinc", agent_id="zebra"), ["last"])
    console.shrink(QUERY, max_scanned_records=3)
    sent = console.sent_to(QUERY)
    console.open(acme, "consumers")
    console.lists("a", "b", "c")

    for text in ("LAST", "zora", "zinc", "zebra"):
        console.search(text)
        expect(console.main).to_contain_text("Nothing matched in the part just examined")
        expect(console.page.locator(".empty")).to_have_count(0)
        console.press("Continue discovery")
        console.lists("last")
        assert [(body["query"]["text"], "cursor" in body["query"]) for body in sent[-2:]] == [
            (text, False),
            (text, True),
        ]

    console.follow("Graph relationships")
    expect(console.main).to_contain_text("Clear the search, or look in the other streams.")
    console.press("Clear search")
    expect(console.main).to_contain_text("No consumers in this stream")
    console.follow("Verified memory")
    console.lists("a", "b", "c")
    with console.page.expect_response(f"**{QUERY}"):
        console.search("   ")
    assert [(body["query"]["kind"], body["query"].keys() & {"text", "cursor"}) for body in sent[-4:]] == [
        (RELATIONS, {"text"}),
        (RELATIONS, set()),
        (MEMORY, set()),
        (MEMORY, set()),
    ]


@pytest.mark.rule("UI-11", "UI-12", "UI-14", "UI-15", "UI-17")
def test_an_inspection_is_always_a_new_reading_or_none(console, acme, sql):
    feed = Follower(acme.writer, MEMORY)
    cursors = feed.emit(5)
    saved = feed.commit(cursors[0])
    console.open(acme, "consumers")
    expect(console.rows).to_contain_text("4 positions behind")

    saved = feed.commit(cursors[2], saved)
    console.follow("mirror")
    expect(console.fact("Saved position")).to_have_text("3")
    expect(console.main).to_contain_text("2 positions behindThe checkpoint matches current history.")

    feed.commit(cursors[4], saved)
    console.press("Refresh")
    expect(console.fact("Saved position")).to_have_text("5")

    console.fail_once(READ, 502)
    console.press("Refresh")
    expect(console.alert).to_contain_text("502")
    expect(console.main).not_to_contain_text(re.compile("Up to date|Saved position|checkpoint_digest"))

    cut_journal(sql, acme, "memory", 2)
    console.press("Try again")
    expect(console.main).to_contain_text("History differsThe checkpoint does not match current history")

    console.page.reload()
    console.enter_key(acme.admin.token)
    console.follow("Back to consumers")
    expect(console.link("mirror")).to_be_focused()


@pytest.mark.rule("UI-13")
def test_a_legacy_distance_is_unverified_and_a_missing_one_is_not_zero(console, acme, sql):
    feed = Follower(acme.writer, LEGACY)
    feed.commit(feed.emit(3)[-1])
    console.open(acme, "consumers?stream=memory_v1")
    console.follow("mirror")
    expect(console.page.locator(".banner strong")).to_have_text("About 0 positions behind (unverified)")

    cut_journal(sql, acme, "memory", 1)
    console.press("Refresh")
    expect(console.page.locator(".banner strong")).to_have_text("Distance unknown (unverified)")


@pytest.mark.rule("UI-16")
@pytest.mark.parametrize("loss", ["revoked", "forbidden"])
@pytest.mark.parametrize(("path", "action"), [(QUERY, "Continue discovery"), (READ, "Refresh")])
def test_losing_authority_clears_the_directory_and_the_inspection(console, acme, loss, path, action):
    enrol(acme.writer, NAMES[:2])
    console.shrink(QUERY, limit=1)
    console.page.clock.install(time=0)
    console.page.clock.pause_at(1)  # The periodic check of the sign-in must not get there first.
    console.open(acme, "consumers")
    expect(console.rows).to_contain_text("Up to date")
    if path == READ:
        console.follow(NAMES[0])
        expect(console.fact("Saved position")).to_be_visible()

    successor = acme.issue("successor", ["credential_admin"], grants=[])
    if loss == "revoked":
        acme.revoke(acme.admin)
    else:  # No route takes `credential_admin` from a live key, so the server gets one that never had it.
        lesser = {"authorization": f"Bearer {acme.writer.token}"}
        console.page.route(f"**{path}", lambda route: route.continue_(headers=route.request.headers | lesser), times=1)
    console.press(action)

    expect(console.alert).to_contain_text("Your sign-in has ended")
    assert "mirror" not in console.page.content()
    with console.page.expect_request(f"**{QUERY}") as fresh:
        console.enter_key(successor.token)
        console.follow("Consumers")
    assert "cursor" not in fresh.value.post_data_json["query"]


@pytest.mark.rule("UI-19")
@pytest.mark.parametrize("kind", [MEMORY, RELATIONS])
def test_the_tools_read_a_feed_and_check_a_witness_with_the_applications_key(console, acme, kind):
    feed = Follower(acme.writer.at(visibility="private", mission_id="q1"), kind)
    cursors = feed.emit(26)
    feed.commit(cursors[1])
    console.open(acme, f"consumers?stream={kind}")
    console.follow("mirror")
    expect(console.fact("Saved position")).to_have_text("2")
    expect(console.field("Project")).to_be_hidden()
    console.expand("Application tools")
    expect(console.field("Project")).to_have_value("")
    console.press("Use this consumer's scope")

    console.fill({"Application key": acme.admin.token})
    console.press("Read feed page")
    expect(console.button("Try again")).to_be_visible()  # Refused, and the sign-in lives on.

    console.fill({"Application key": acme.writer.token})
    console.press("Read feed page")
    expect(console.rows).to_have_count(25)
    console.press("Show more")
    console.press("Use as witness position 26")
    console.press("Check witness")
    expect(console.main).to_contain_text("matches current historyThe saved checkpoint is before the witness.")

    console.fill({"Witness": json.dumps(cursors[0] | {"prefix_digest": "0" * 64})})
    console.press("Check witness")
    expect(console.main).to_contain_text("The witness does not match current history")
    console.fill({"Witness": "position 3"})
    console.press("Check witness")
    expect(console.alert).to_contain_text("A witness is a cursor")


@pytest.mark.rule("UI-19")
def test_the_tools_read_the_legacy_feed_in_a_scope_that_has_no_consumer(console, acme):
    acme.writer.delete(acme.writer.create())
    console.open(acme, "consumers?stream=memory_v1")
    console.expand("Application tools")
    console.fill({"Project": "billing", "Agent": "clerk", "Application key": acme.writer.token})
    console.press("Read feed page")

    expect(console.rows).to_contain_text(["Created", "Deleted"])
    expect(console.button("Check witness")).to_have_count(0)
