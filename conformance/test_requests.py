"""The envelope: routing, tokens, content types, bodies and query strings."""

import json

import pytest

from conformance.client import OMIT, SCOPE, new_key, payload, refused
from conformance.storage import failing_writes

COMMANDS = "/api/v1/memory/commands"
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def acme(new_company):
    return new_company()


def command(data=b"null"):
    """Return the bytes of a create command whose `content.data` is spelled as given."""
    operation = {"type": "create", "record": payload(content={"primary": "", "data": "HOLE"})}
    body = {"contract_version": 1, "scope": SCOPE, "idempotency_key": new_key(), "operation": operation}
    return json.dumps(body).encode().replace(b'"HOLE"', data)


def post(client, body, headers=JSON):
    return client.request("POST", COMMANDS, content=body, headers=headers)


def outcome(response):
    return response.status_code, response.json().get("error", {}).get("code")


def stored_data(client, response):
    return client.read(response.json()["receipt"])["payload"]["content"]["data"]


@pytest.mark.rule("HTTP-1", "HTTP-12")
@pytest.mark.parametrize("path", ["/nowhere", "/health/", "/api/v1/agents/", "/api/v2/nothing", "/api/v1/credentials/"])
def test_an_unknown_path_is_not_found(anonymous, path):
    assert outcome(anonymous.request("GET", path)) == (404, "not_found")


@pytest.mark.rule("HTTP-1")
@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [
        ("GET", COMMANDS, {"POST"}),
        ("POST", "/health", {"GET"}),
        ("DELETE", "/api/v1/credentials", {"GET", "POST"}),
        ("GET", "/api/v1/memory/records/batch", {"POST"}),
    ],
)
def test_another_method_is_told_which_are_allowed(anonymous, method, path, allowed):
    response = anonymous.request(method, path)

    assert outcome(response) == (405, "method_not_allowed")
    assert set(response.headers["Allow"].split(", ")) == allowed


@pytest.mark.rule("HTTP-2")
@pytest.mark.parametrize(("body", "headers"), [(b"{", JSON), (b" " * 70_000, JSON), (b"{}", {})], ids=range(3))
def test_a_bad_token_comes_before_a_bad_body(api, body, headers):
    assert outcome(post(api.client("unknown"), body, headers)) == (401, "unauthorized")


@pytest.mark.rule("HTTP-3")
def test_the_authorization_header_has_one_form(api, acme):
    def status(*values):
        response = api.http.get("/api/v1/identity", headers=[(b"Authorization", value.encode()) for value in values])
        api.document.check(response)
        return response.status_code

    token = acme.admin.token
    bad = [token, f"Basic {token}", f"Bearer  {token}", f"Bearer\t{token}", f"Bearer {token} x", "Bearer", "Bearer é"]

    assert [status(f"{scheme} {token}") for scheme in ("Bearer", "bearer", "BEARER")] == [200] * 3
    assert [status(value) for value in bad] == [401] * len(bad)
    assert status() == status(f"Bearer {token}", f"Bearer {token}") == 401


@pytest.mark.rule("HTTP-4")
@pytest.mark.parametrize("kind", ["Application/JSON", "application/json; charset=utf-8", "application/vnd.x+json"])
def test_every_json_content_type_is_accepted_and_validated(acme, kind):
    headers = {"Content-Type": kind}

    assert outcome(post(acme.writer, command(), headers)) == (200, None)
    assert outcome(post(acme.writer, command(b'0, "extra": 1'), headers)) == (400, "invalid_request")


@pytest.mark.rule("HTTP-4", "HTTP-5", "HTTP-10")
@pytest.mark.parametrize(
    ("prefix", "headers", "cause"),
    [
        (b"", {}, "content-type"),
        (b"", {"Content-Type": "text/plain"}, "content-type"),
        (b"", {"Content-Type": "application/x-www-form-urlencoded"}, "form"),
        (b"\xef\xbb\xbf", JSON, "order mark"),
    ],
)
def test_an_unreadable_body_is_told_the_cause(acme, prefix, headers, cause):
    response = post(acme.writer, prefix + command(), headers)

    assert outcome(response) == (400, "invalid_request")
    assert cause in response.json()["error"]["message"].lower()


@pytest.mark.rule("HTTP-5")
def test_what_is_not_a_json_object_in_utf8_is_refused(acme):
    values = [rb'"\ud800"', rb'{"\udc00": 1}', b'"\xff"', b'"\xed\xa0\x80"', b"NaN", b"-Infinity", b"1e999", b"[1,]"]
    bodies = [
        *map(command, values),
        b"",
        b"null",
        b"[]",
        b'"text"',
        command() + b"{}",
        command().decode().encode("utf-16"),
    ]

    assert [outcome(post(acme.writer, body)) for body in bodies] == [(400, "invalid_request")] * len(bodies)


@pytest.mark.rule("HTTP-5")
def test_the_last_of_repeated_keys_counts(acme):
    assert stored_data(acme.writer, post(acme.writer, command(b'1, "data": {"a": 1, "a": 2}'))) == {"a": 2}


@pytest.mark.rule("HTTP-6")
@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"":', b"}")])
def test_a_body_nests_128_levels_and_no_more(acme, opening, closing):
    def nested(levels):
        depth = levels - 4  # The body, the operation, the record and its content.
        return opening * depth + b'"[{"' + closing * depth

    assert stored_data(acme.writer, post(acme.writer, command(nested(128)))) == json.loads(nested(128))
    for levels in (129, 300, 10_000):
        assert outcome(post(acme.writer, command(nested(levels)))) == (400, "invalid_request")


@pytest.mark.rule("HTTP-7")
@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("length", "expected"),
    [(65_536, (200, None)), (65_537, (413, "invalid_request")), (20_000_000, (413, "invalid_request"))],
)
def test_the_body_limit_is_exact(acme, chunked, length, expected):
    body = command().ljust(length)
    chunks = (body[start : start + 30_000] for start in range(0, length, 30_000))

    assert outcome(post(acme.writer, chunks if chunked else body)) == expected


@pytest.mark.rule("HTTP-8")
def test_another_version_differs_from_a_malformed_one(acme):
    for version in [0, 2, 2**32 - 1, -1, 2**32, "one", 1.0, True, None, OMIT]:
        code = "unsupported_contract_version" if version in (0, 2, 2**32 - 1) else "invalid_request"
        with refused(400, code, naming="contract_version"):
            acme.writer.query_memory(contract_version=version, filter={"limit": 1})
        with refused(400, code, naming="contract_version"):
            acme.admin.list_agents(contract_version=version)


@pytest.mark.rule("HTTP-9", "HTTP-10")
@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"author": "me"}, ["author", "not a known field"]),
        ({"content": {"primary": "", "extra": 1}}, ["content.extra", "not a known field"]),
        ({"content": {}}, ["content.primary", "required"]),
        ({"tags": None}, ["tags", "array"]),
        ({"tags": ["a", 1]}, ["tags[1]", "string"]),
        ({"event_time_millis": 2**62}, ["event_time_millis", "at most"]),
        ({"episode_type": "x" * 5000}, ["episode_type", "Observation"]),
        ({"x" * 5000: 1}, ["not a known field"]),
    ],
    ids=range(8),
)
def test_a_refusal_names_the_field_and_the_rule_briefly(acme, fields, words):
    operation = {"type": "create", "record": payload(**fields)}
    response = acme.writer.send("execute_memory_command", idempotency_key="k", operation=operation)
    message = response.json()["error"]["message"]

    assert outcome(response) == (400, "invalid_request")
    assert [word for word in words if word not in message] == [], message
    assert len(message) < 300


@pytest.mark.rule("HTTP-11", "VAL-4", "AGT-31")
@pytest.mark.parametrize(
    "query",
    [
        *("limit=1&limit=1", "contract_version=1", "other=1", "other", "after_agent_id=", "after_agent_id=%FF"),
        *("after_agent_id=%00", "limit=", "limit=1_0", "limit=1.0", "limit=%201", "limit=%D9%A1", "limit=0"),
        pytest.param("limit=" + "9" * 5000, id="limit=99..."),
    ],
)
def test_a_query_string_is_read_strictly(acme, query):
    assert outcome(acme.admin.request("GET", f"/api/v1/agents?contract_version=1&{query}")) == (400, "invalid_request")


@pytest.mark.rule("HTTP-11")
def test_a_route_without_parameters_ignores_its_query_string(acme):
    for path in ("/health", "/api/v1/identity", f"/api/v1/credentials/{acme.admin.credential['id']}"):
        assert acme.admin.request("GET", f"{path}?contract_version=9&a=1&a=2").status_code == 200


@pytest.mark.rule("HTTP-13")
def test_a_storage_failure_reveals_no_detail(acme, sql):
    with failing_writes(sql, "records", acme):
        response = post(acme.writer, command())

    assert outcome(response) == (500, "internal_error")
    assert [word for word in ("injected", "records", "psycopg", acme.id) if word in response.text] == []
