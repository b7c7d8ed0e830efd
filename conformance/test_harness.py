"""Every rule has a test, and the harness's own checks can fail."""

from functools import cache
from pathlib import Path

import httpx
import pytest

import spec
from conformance import rules
from conformance.document import Document
from conformance.servers import memhold

CHECKOUT = Path(__file__).parent.parent
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
HEALTH = {"contract_version": 1, "status": "healthy", "version": "1"}
AGENTS = {"contract_version": 1, "company_id": "é" * 129, "page": {"agents": [], "next_after_agent_id": None}}


@cache
def exists(name):
    kind, _, rest = name.partition(" ")
    if kind == "memhold":
        return memhold(*rest.split(), "--help").returncode == 0
    assert kind in ("GET", "POST"), f"{name} is neither a route nor a command"
    return kind.lower() in spec.load()["paths"].get(rest, {})


def test_every_rule_has_a_test_and_every_test_names_real_rules():
    stated = rules.stated(page.read_text() for page in CHECKOUT.glob("spec/rules/*.md"))
    modules = [module for folder in ("conformance", "tests", "client") for module in _test_modules(folder)]
    tested = {id for module in modules for id in rules.named(module.read_text())}

    assert rules.problems(stated, tested, exists) == []


def _test_modules(folder):
    return (CHECKOUT / folder).rglob("test_*.py")


def test_the_rule_check_reports_each_kind_of_gap():
    texts = ["Shown.", "Not shown.", "*Meaning only.*", "*Waits for `POST /later`.*", "*Waits for `GET /health`.*"]
    texts.append("*Waits for `memhold serve`.*")
    page = "\n".join(f"| X-{number} | {text} |" for number, text in enumerate(texts, 1))
    tested = rules.named('@pytest.mark.rule("X-1", "X-9")\ndef test(): pass')

    assert rules.problems(rules.stated([page, "| X-1 | Again. |"]), tested, exists) == [
        "X-1 is stated twice",
        "a test names X-9, which is no rule",
        "X-2 has no test",
        "X-5 waits for GET /health, which exists",
        "X-6 waits for memhold serve, which exists",
    ]


@pytest.mark.parametrize(
    ("path", "status", "headers", "body", "complaint"),
    [
        ("/health", 418, HEADERS, HEALTH, "not listed"),
        ("/nowhere", 200, HEADERS, HEALTH, "not listed"),
        ("/health", 200, {}, HEALTH, "no-store"),
        ("/health", 200, HEADERS | {"Content-Type": "text/plain"}, HEALTH, "as text/plain"),
        ("/health", 200, HEADERS, HEALTH | {"extra": 1}, "breaks the document"),
        ("/api/v1/agents", 200, HEADERS, AGENTS, "256 UTF-8 bytes"),
        ("/", 307, HEADERS, None, "without Location"),
    ],
)
def test_a_response_that_breaks_the_document_is_caught(path, status, headers, body, complaint):
    response = httpx.Response(status, headers=headers, json=body, request=httpx.Request("GET", path))

    with pytest.raises(AssertionError, match=complaint):
        Document(spec.load()).check(response)
