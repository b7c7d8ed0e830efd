"""What holds on all screens, and the API reference."""

import pytest
from playwright.sync_api import Error, expect

from conformance.companies import Company
from conformance.following import MEMORY, Follower
from conformance.relating import relate
from tests.processes import CHECKOUT

MARKUP = """"'><img src=x onerror=alert(1)><script>alert(2)</script>&amp;#?"""
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def axe():
    return (CHECKOUT / "node_modules/axe-core/axe.min.js").read_text()


def violations(page):
    found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false}).then((result) => result.violations)")
    return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def tour(console, memory, consumer):
    """Visit every screen and the larger dialogs, and stop at each once it is drawn."""
    first_row = console.rows.first

    def arrive(link, landmark):
        console.follow(link)
        expect(landmark).to_be_visible()
        return link

    def table(name):
        return console.page.get_by_role("table", name=name)

    yield arrive("Memories", table("Memories"))
    yield arrive(memory, console.page.get_by_role("group", name="Graph"))
    yield arrive("Agents", table("Agents"))
    yield arrive("Workspaces", table("Workspaces"))
    first_row.get_by_role("button").click()
    yield "Erase"
    console.press("Cancel")
    yield arrive("Consumers", console.page.get_by_role("table", name="Consumers").locator(".pill").first)
    arrive(consumer, console.fact("Saved position"))
    console.expand("Technical evidence")
    console.expand("Application tools")
    yield consumer
    yield arrive("Access", table("Keys"))
    console.press("Issue a key")
    yield "Issue a key"
    console.press("Cancel")
    yield arrive("Accounts", console.page.locator("[data-list=Accounts]").locator("table:visible, .empty"))
    yield arrive("Access log", table("Access log"))


@pytest.mark.rule("UI-27")
@pytest.mark.parametrize(("scheme", "size"), [("light", {"width": 1280, "height": 800}), ("dark", PHONE)])
def test_every_screen_is_accessible_and_fits(console, sample, axe, scheme, size):
    page = console.page
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(size)
    page.goto("/console#/")
    page.evaluate(axe)
    expect(console.button("Sign in")).to_be_visible()
    assert violations(page) == []
    console.enter_key(sample.admin.token)

    for screen in tour(console, "Reorder rims when stock falls to 40.", "nightly-export"):
        assert (screen, violations(page), overflow(page)) == (screen, [], 0)


@pytest.mark.rule("UI-22", "UI-23", "UI-27")
def test_markup_in_anything_a_user_wrote_is_shown_as_text(console, master):
    company = Company(master, id=MARKUP)
    long = MARKUP + "w" * 150
    writer = company.issue(MARKUP).at(project_id=MARKUP, agent_id=MARKUP, mission_id=long, visibility="private")
    content = {"primary": f"Source {MARKUP}", "secondary": MARKUP, "context": MARKUP, "data": {MARKUP: MARKUP}}
    source = writer.review(writer.create(content=content), "approved", evidence_ref=MARKUP)
    fields = {"tags": [MARKUP], "metadata": {MARKUP: MARKUP}, "episode_type": {"Custom": MARKUP}}
    relate(writer, source, writer.derive([source], content=content | {"primary": f"Text {MARKUP}"}, **fields))
    feed = Follower(writer, MEMORY, f"Consumer {MARKUP}")
    feed.commit(feed.activate())
    name = {"agent_id": MARKUP, "display_name": f"Name {MARKUP}", "expected_revision": 0, "idempotency_key": "k"}
    company.admin.name_agent(command=name)
    company.admin.create_account(username=MARKUP, password=MARKUP, credential_id=writer.credential["id"])
    console.page.set_viewport_size(PHONE)
    console.open(company)

    for screen in tour(console, f"Text {MARKUP}", feed.consumer_id):
        expect(console.main).to_contain_text(f"Name {MARKUP}" if screen == "Agents" else MARKUP)
        assert (screen, console.page.locator("body script, img[onerror]").count()) == (screen, 0)
        assert (screen, overflow(console.page)) == (screen, 0)
    with pytest.raises(Error, match="TrustedHTML"):
        console.page.evaluate("document.body.innerHTML = '<b>Markup</b>'")


def test_an_empty_company_is_told_what_to_do_next(console, acme):
    console.open(acme)
    for link, advice in [
        ("Memories", "memhold demo"),
        ("Workspaces", "One appears with its first memory. Issue a key"),
        ("Agents", "There is nothing to enrol. Issue a key"),
        ("Consumers", "once it saves a checkpoint"),
    ]:
        console.follow(link)
        expect(console.page.locator(".empty")).to_contain_text(advice)

    console.page.goto("/console#/constructor")
    expect(console.main).to_contain_text("no screen at this address")
    console.page.goto("/console#/memory?workspace=cut-short&id=1")
    expect(console.button("Try again")).to_be_visible()


def test_the_keyboard_alone_signs_in_and_opens_a_memory(console, sample):
    keyboard = console.page.keyboard

    def enter(target):
        expect(target).to_be_visible()
        for _ in range(40):
            if target.evaluate("(element) => element === document.activeElement"):
                return keyboard.press("Enter")
            keyboard.press("Tab")
        return pytest.fail("Tab never got there")

    console.page.goto("/console")
    enter(console.button("Use an administrator key"))
    keyboard.insert_text(sample.admin.token)
    keyboard.press("Enter")
    enter(console.rows.get_by_role("link").first)
    enter(console.button("Erase…"))
    expect(console.dialog).to_be_visible()
    keyboard.press("Escape")
    expect(console.button("Erase…")).to_be_focused()
    expect(console.dialog).to_have_count(0)
    keyboard.press("Escape")
    expect(console.rows.get_by_role("link").first).to_be_focused()


def test_the_reference_draws_every_operation(page, master, axe):
    page.set_viewport_size(PHONE)
    page.goto("/docs")
    erase = page.locator("details", has_text="/company/memory/erase").first
    erase.locator("summary").click()
    expect(erase).to_contain_text("Needs credential_admin")
    expect(erase).to_contain_text("dry_run?: boolean, default false")
    page.evaluate(axe)
    assert violations(page) == []

    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    expect(page.locator("details:not(:has(h3))")).to_have_count(0)
    assert {text.strip() for text in page.locator("summary > code").all_text_contents()} == {
        f"{operation.method.upper()} {operation.path}" for operation in master.api.document.operations.values()
    }
    assert overflow(page) == 0
