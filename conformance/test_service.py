"""Public routes and cross-origin access."""

import re
import uuid

import pytest
from openapi_spec_validator import validate
from psycopg.conninfo import conninfo_to_dict

from conformance.servers import wait_until

ORIGIN = "https://console.example:8443"


def preflight(api, origin, method="POST"):
    asked = {"Access-Control-Request-Method": method, "Access-Control-Request-Headers": "authorization,content-type"}
    return api.http.options("/api/v1/credentials", headers={"Origin": origin} | asked)


def listed(header):
    return {word.strip().lower() for word in header.split(",")}


@pytest.mark.rule("PUB-1", "PUB-2")
def test_the_document_is_valid_and_has_the_release_of_the_server(anonymous):
    response = anonymous.send("get_openapi")
    document, version = response.json(), anonymous.get_health()["version"]

    validate(document)
    assert (document["openapi"], document["info"]["version"]) == ("3.1.0", version)
    assert '"$ref"' in response.text
    assert tuple(map(int, version.split(".")[:2])) >= (0, 12)


@pytest.mark.rule("PUB-2")
def test_every_operation_of_the_document_is_routed(api, anonymous):
    for operation in api.document.operations.values():
        if operation.definition.get("security") == [] and "{" in operation.path:
            continue  # A public file has to be named.
        path = re.sub(r"\{\w+\}", str(uuid.uuid4()), operation.path)
        assert anonymous.request(operation.method, path).status_code in (200, 307, 400, 401), operation.path


@pytest.mark.rule("PUB-3")
def test_the_reference_page_keeps_to_its_own_origin(anonymous):
    page = anonymous.send("get_docs")
    policy = dict(part.strip().split(" ", 1) for part in page.headers["Content-Security-Policy"].split(";") if part)
    links = re.findall(r'(?:src|href)="([^"]*)"', page.text)

    assert policy.pop("script-src") == policy.pop("connect-src") == "'self'"
    assert policy.pop("style-src") == "'unsafe-inline'"
    assert {"default-src", "frame-ancestors"} <= policy.keys()
    assert set(policy.values()) == {"'none'"}
    assert links
    assert [link for link in links if "//" in link] == []


@pytest.mark.rule("PUB-4")
def test_the_root_leads_to_the_console(anonymous):
    assert anonymous.send("get_root").headers["Location"] == "/console"


@pytest.mark.rule("PUB-1", "PUB-5")
def test_readiness_follows_the_database_and_health_does_not(start_server, fresh_database, sql):
    client = start_server(database=fresh_database).api.client()
    name = conninfo_to_dict(fresh_database.url)["dbname"]

    def statuses():
        return client.send("get_health").status_code, client.send("get_readiness").status_code

    assert statuses() == (200, 200)
    sql.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    sql.execute("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = %s", [name])
    assert statuses() == (200, 503)
    sql.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    wait_until(lambda: statuses() == (200, 200))
    with fresh_database.connect() as conn:
        conn.execute("UPDATE alembic_version SET version_num = '0000'")
    assert statuses() == (200, 503)


@pytest.mark.rule("CORS-1")
@pytest.mark.usefixtures("cluster")  # Only a server that the run started is known to have the defaults.
def test_other_origins_have_no_access_by_default(api):
    for response in (preflight(api, ORIGIN), api.http.get("/health", headers={"Origin": ORIGIN})):
        api.document.check(response)
        assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.rule("CORS-2", "HTTP-12")
def test_one_named_origin_has_access(start_server):
    api = start_server("--cors-origin", ORIGIN).api
    allowed = preflight(api, ORIGIN)
    refusal = api.client().request("GET", "/api/v1/identity", headers={"Origin": ORIGIN})

    assert allowed.is_success
    assert listed(allowed.headers["Access-Control-Allow-Methods"]) == {"get", "post"}
    assert listed(allowed.headers["Access-Control-Allow-Headers"]) >= {"authorization", "content-type"}
    assert allowed.headers["Access-Control-Max-Age"] == "300"
    for response in (allowed, refusal):
        assert response.headers["Access-Control-Allow-Origin"] == ORIGIN
        assert response.headers["Cache-Control"] == "no-store"
        assert "Access-Control-Allow-Credentials" not in response.headers
    for other in ("https://console.example", "http://console.example:8443", "null"):
        for response in (preflight(api, other), api.http.get("/health", headers={"Origin": other})):
            assert response.headers.get("Access-Control-Allow-Origin") in (None, ORIGIN)
            if response.is_error:
                api.document.check(response)


@pytest.mark.rule("CORS-3", "POOL-6")
@pytest.mark.parametrize(
    "option", ["--cors-origin=http://a.example", "--cors-origin=https://*.a.example", "--retrieval-slots=65"]
)
def test_a_bad_setting_stops_the_start(database, option):
    finished = database.run("serve", "--port=0", option)

    assert finished.returncode != 0
    assert option.partition("=")[0] in finished.stderr
