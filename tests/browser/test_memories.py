"""Memories, workspaces and agents."""

import pytest
from playwright.sync_api import expect

from conformance.client import payload
from conformance.relating import memories

ORDERED = "/company/memory/query/ordered"
OFFER = "Offer free brake pads to every owner of a Commuter 3 from batch C3-11."


def test_each_filter_narrows_the_list_and_is_part_of_the_address(console, acme):
    for text, client, fields in [
        ("Oldest", acme.writer.at(project_id="a & b"), {"tags": ["hold #1"]}),
        ("Private", acme.writer.at(visibility="private"), {"episode_type": {"Custom": "Error"}}),
        ("Lapsed", acme.writer.at(agent_id="scout"), {"episode_type": "Error", "valid_until_millis": 1}),
    ]:
        client.create(text, **fields)
    everything = ("Lapsed", "Private", "Oldest")
    console.open(acme)
    console.lists(*everything)

    for label, option, found in [
        ("Project", "a & b", "Oldest"),
        ("Agent", "scout", "Lapsed"),
        ("Workspace", "billing / clerk · Private to writer", "Private"),
        ("Type", "Error", "Lapsed"),
        ("Type", "Error (custom)", "Private"),
    ]:
        console.field(label).select_option(label=option)
        console.lists(found)
        expect(console.field(label).locator(":checked")).to_have_text(option)
        console.page.go_back()
        console.lists(*everything)

    console.follow("hold #1")
    console.lists("Oldest")
    console.press("Clear filters")
    console.follow("Current")
    console.lists("Private", "Oldest")
    console.search("PRIV")
    console.lists("Private")
    expect(console.field("Text")).to_be_focused()

    console.page.reload()
    console.enter_key(acme.admin.token)
    console.lists("Private")
    expect(console.link("Current")).to_have_attribute("aria-current", "true")


def test_a_search_goes_on_past_empty_pages_but_only_for_a_while(console, acme):
    acme.writer.create("The needle")
    memories(acme.writer, 8)
    console.page.clock.install(time=0)
    console.page.clock.pause_at(1)
    console.open(acme)
    expect(console.rows).to_have_count(9)
    console.shrink(ORDERED, scan_limit=2)
    sent = console.sent_to(ORDERED)

    console.search("needle")
    console.lists("The needle")
    assert len(sent) == 5

    def take_long(route):
        console.page.clock.fast_forward(5000)
        route.fallback()

    console.page.route(f"**{ORDERED}", take_long, times=1)
    console.search("the needle")
    expect(console.main).to_contain_text("Nothing matched in the part just examined, and more remains.")
    assert len(sent) == 6
    console.press("Show more")
    console.lists("The needle")


def test_the_detail_says_why_a_memory_is_withheld(console, sample):
    console.open(sample)
    for title, status, reason in [
        ("Brake pads are covered for life.", "Rejected", "citing “Warranty terms, section 3”"),
        ("The winter service offer takes 20% off a full tune-up.", "Expired", "until 28 Feb 2026, 10:00 CET."),
        ("Deleted memory", "Deleted", "agent-runtime deleted it on"),
        ("Reorder rims when stock falls to 40.", "Stale source", "(revision 1 then, 2 now)"),
    ]:
        console.follow("Memories")
        expect(console.row(title).locator(".pill")).to_have_text(status)
        console.follow(title)
        expect(console.page.locator(".banner")).to_contain_text(reason)

    console.follow("Evidence · Changed since Wheel rims now take 24 days to arrive.")
    expect(console.main).to_contain_text("Agents can recall this memory")


def test_the_graph_draws_evidence_and_relations_and_its_nodes_open(console, sample):
    console.open(sample)
    console.follow(OFFER)
    graph = console.page.get_by_role("group", name="Graph")
    expect(graph.locator(".edge")).to_have_count(5)
    assert sorted(graph.locator(".caption").all_inner_texts()) == [
        "Contradicted by this",
        *["Evidence"] * 3,
        "Supports this",
        "This memory",
    ]

    graph.get_by_role("link", name="Supports this").click()
    expect(console.page.locator(".primary-text")).to_contain_text("Ticket 4207")
    expect(graph.get_by_role("link", name="Supported by this")).to_contain_text(OFFER)
    expect(console.page.locator(".legend")).to_have_text(
        "Dashed arrows are relations that an agent or a person asserted."
    )
    console.follow("Back to memories")
    expect(console.link(OFFER)).to_be_focused()


def test_extreme_times_and_numbers_are_shown_truly(console, acme):
    times = {"event_time_millis": -8334601228800000, "valid_until_millis": 8210266876799999}
    acme.writer.create("Far", metadata={"order": 2**63 - 1}, **times)
    acme.issue("patient", expires_at_millis=9 * 10**15)
    console.open(acme)
    console.follow("Far")

    expect(console.fact("Happened")).to_contain_text("262144 BC")
    expect(console.fact("Valid until")).to_contain_text("262143")
    expect(console.fact("Metadata")).to_contain_text("9223372036854775807")
    console.follow("Access")
    expect(console.row("patient")).to_contain_text("9000000000000000 ms from 1970 UTC")


@pytest.mark.rule("UI-26")
def test_a_subjects_memory_is_erased_only_after_a_dry_run_and_a_confirmation(console, acme):
    ana = acme.issue("ana").at(visibility="private")
    ana.create_many([payload()] * 1000)  # With the next one, more than one request erases.
    ana.at(project_id="travel").create()
    acme.writer.create("Kept")
    console.open(acme, "workspaces")
    console.search("ANA")
    console.lists("billing / clerk", "travel / clerk")
    expect(console.rows.locator("[data-label='Private owner']")).to_have_text(["ana", "ana"])

    console.act("travel", "Erase")
    console.field("Every private workspace of ana").check()
    console.fill({"Reason": "Request 12"})
    console.press("Dry run")
    sent = console.sent_to("/erase")
    console.press("Erase 1,001 records")
    expect(console.dialog.get_by_role("checkbox")).to_be_focused()
    assert [body for body in sent if not body.get("dry_run")] == []
    assert len(ana.records()) == 1000

    console.dialog.get_by_role("checkbox").check()
    console.press("Erase 1,001 records")
    expect(console.dialog).to_contain_text("Erased 1,001 records")
    assert ana.records() == ana.at(project_id="travel").records() == []
    assert len(acme.writer.records()) == 1

    console.press("Done")
    console.follow("Access")
    console.follow("Access log")
    console.lists("Erased 1 record", "Erased 1,000 records")
    expect(console.rows.last).to_contain_text("Request 12")
    expect(console.rows.last).to_contain_text("Private to ana")


@pytest.mark.rule("UI-26")
def test_an_erased_memory_is_gone_from_the_list_it_was_opened_from(console, acme):
    acme.writer.create("Kept")
    acme.writer.create("A card number")
    console.open(acme, "memories?agent=clerk")
    console.follow("A card number")
    console.press("Erase…")
    console.fill({"Reason": "Pasted by mistake"})
    console.press("Dry run")
    expect(console.dialog).to_contain_text("Conclusions derived from it keep their text")
    console.dialog.get_by_role("checkbox").check()
    console.press("Erase 1 record")
    console.press("Done")

    expect(console.main).to_contain_text("Withheld because it was deleted")
    console.page.go_back()
    console.lists("Deleted memory", "Kept")


def test_an_agent_is_renamed_without_overwriting_a_colleague_unawares(console, acme):
    acme.writer.create("Filed")
    acme.writer.at(agent_id="scout").records()
    console.open(acme, "agents")
    console.lists("clerk", "scout")
    expect(console.rows).to_contain_text(["Wrote a memory in billing", "Made a request in billing"])

    theirs = {"agent_id": "clerk", "display_name": "Theirs", "expected_revision": 0, "idempotency_key": "k"}
    acme.admin.name_agent(command=theirs)
    console.act("clerk", "Rename")
    console.fill({"Display name": " Invoices "})
    console.press("Save")
    expect(console.alert).to_contain_text("meanwhile become “Theirs”")
    console.press("Save")
    console.lists("Invoices", "scout")
    expect(console.button("Rename clerk")).to_be_focused()

    console.search("invoi")
    console.lists("Invoices")
    console.follow("Invoices")
    console.lists("Filed")
