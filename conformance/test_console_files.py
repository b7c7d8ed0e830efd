"""The routes that serve the console. The browser tests in tests/browser/ show what it does."""

import re

import pytest


@pytest.mark.rule("UI-21", "UI-22")
def test_the_page_and_its_files_keep_to_their_own_origin(anonymous):
    page = anonymous.send("get_console")
    policy = dict(part.strip().split(" ", 1) for part in page.headers["Content-Security-Policy"].split(";"))
    links = re.findall(r'(?:src|href)="([^"]*)"', page.text)

    assert policy.pop("require-trusted-types-for") == "'script'"
    assert {policy[name] for name in ("default-src", "frame-ancestors", "form-action", "base-uri")} == {"'none'"}
    assert set(policy.values()) == {"'none'", "'self'"}
    assert {anonymous.request("GET", link).headers["Content-Type"].split(";")[0] for link in links} == {
        "text/javascript",
        "text/css",
        "image/svg+xml",
    }


@pytest.mark.rule("UI-21")
@pytest.mark.parametrize(
    "name", ["absent.js", "types.d.ts", "../docs/reference.js", "..\\docs\\reference.js", "./main.js", "main.js\0"]
)
def test_no_other_file_is_served(anonymous, name):
    assert anonymous.send("get_console_file", file=name).status_code == 404
