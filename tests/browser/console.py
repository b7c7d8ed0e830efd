"""Chromium, and the console as an administrator handles it."""

import json
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

_QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run"]
_QUIET += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium():
    found = [path for name in ("chromium", "chromium-browser", "google-chrome") if (path := shutil.which(name))]
    assert found, "Chromium is not on PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=found[0], args=_QUIET) as browser:
        yield browser


class Console:
    def __init__(self, page):
        self.page = page
        self.main, self.rows = page.locator("main"), page.locator("tbody tr")
        self.alert, self.dialog = page.get_by_role("alert"), page.get_by_role("dialog")

    def open(self, company, place=""):
        self.page.goto(f"{company.api.url}/console#/{place}")
        self.enter_key(company.admin.token)
        expect(self.button("Sign out")).to_be_visible()

    def enter_key(self, token):
        self.press("Use an administrator key")
        self.fill({"Administrator key": token})
        self.press("Sign in")

    def log_in(self, company, username, password):
        self.fill({"Company": company.id, "Username": username, "Password": password})
        self.press("Sign in")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def row(self, text):
        return self.rows.filter(has_text=text)

    def fact(self, name):
        return self.page.locator(f"dt:text-is('{name}') + dd")

    def press(self, name):
        self.button(name).click()

    def follow(self, name):
        self.link(name).first.click()

    def act(self, row, action):
        self.row(row).get_by_role("button", name=action).click()

    def expand(self, title):
        self.page.locator("summary", has_text=title).click()

    def fill(self, values):
        for label, value in values.items():
            self.field(label).fill(value)

    def search(self, text):
        self.page.get_by_role("searchbox").fill(text)
        self.page.keyboard.press("Enter")

    def lists(self, *titles):
        """Wait until exactly these rows are shown, in this order."""
        expect(self.rows.locator(".title")).to_have_text(list(titles))

    def sent_to(self, path):
        """Return a list that collects the bodies sent to the path from now on."""
        bodies = []
        self.page.on("request", lambda sent: sent.url.endswith(path) and bodies.append(sent.post_data_json))
        return bodies

    def fail_once(self, path, status=None):
        """Lose the next request to the path, or answer it as a proxy in trouble would."""
        self.page.route(f"**{path}", lambda route: route.fulfill(status=status) if status else route.abort(), times=1)

    def shrink(self, path, **limits):
        """Lower a query's limits on its way to the server, so that a few records take several pages."""

        def forward(route):
            body = route.request.post_data_json
            route.continue_(post_data=json.dumps(body | {"query": body["query"] | limits}))

        self.page.route(f"**{path}", forward)
