"""What an operator relies on: metrics, the log, a graceful stop, and bounds on clients."""

import json
import re
import socket
from contextlib import ExitStack, suppress
from functools import partial

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from conformance.client import payload, refused
from conformance.crowd import answer, burst, connect, crowd, wire
from conformance.proxy import proxied
from conformance.servers import wait_until
from conformance.storage import failing_writes, stalled

MARK = "zq-marked-zq"
CREATE = {"idempotency_key": "key", "operation": {"type": "create", "record": payload(MARK)}}


def log_of(server):
    return [json.loads(line) for line in server.output.partition(server.url)[2].split("\n")[1:-1]]


@pytest.mark.rule("OPS-1")
def test_metrics_add_up_over_workers_outlast_them_and_name_nobody(acme, sql, start_server):
    server = start_server("--workers", 2, "--metrics-port", 0, "--retrieval-slots", 1)
    writer, url = acme.writer.on(server.api), re.search(r"Metrics are at (\S+)", server.output)[1]
    read = wire(writer, "query_memory_ordered", query={})

    def scrape():
        return httpx.get(url, trust_env=False, verify=False).text

    def value(name, **labels):
        samples = [sample for family in text_string_to_metric_families(scrape()) for sample in family.samples]
        return sum(sample.value for sample in samples if (sample.name, sample.labels) == (name, labels))

    first, second = workers = psutil.Process(server.process.pid).children()
    writer.create()
    for resting in workers:
        resting.suspend()
        burst(server.url, [read])
        resting.resume()
    wait_until(lambda: value("memhold_requests_total", operation="queryMemoryOrdered", status="200") == 2)
    wait_until(lambda: value("memhold_requests_in_flight") == 0)  # A suspended worker's last sample stands.
    second.suspend()
    with crowd(server.url, [read] * 3) as finish:
        with stalled(sql, finish, "LOCK TABLE records"):
            wait_until(lambda: value("memhold_slots_waiting") == 2)
            wait_until(lambda: value("memhold_requests_in_flight") == 3)
        second.resume()
    assert writer.request("GET", "/metrics").status_code == 404
    wait_until(lambda: value("memhold_requests_total", operation="none", status="404") == 1)
    with crowd(server.url, [read]):
        wait_until(lambda: value("memhold_requests_in_flight") == 1)
        first.kill()
        second.kill()
        wait_until(lambda: value("memhold_requests_in_flight") == 0)

    assert value("memhold_requests_total", operation="queryMemoryOrdered", status="200") == 5
    assert value("memhold_request_duration_seconds_count", operation="executeMemoryCommand") == 1
    assert not re.search(f"{acme.id}|writer|clerk|billing", scrape())


@pytest.mark.rule("OPS-2")
def test_the_log_names_each_request_and_failure_but_no_content_or_secret(acme, sql, start_server):
    server = start_server("--log-level", "info")
    writer = acme.issue(MARK).on(server.api).at(agent_id=MARK, project_id=MARK)
    with failing_writes(sql, "records", acme):  # PostgreSQL's message quotes the row.
        failed = writer.send("execute_memory_command", **CREATE)
    others = [
        writer.send("read_memory", id=MARK),
        writer.request("GET", f"/{MARK}?{MARK}", headers={"X-Request-Id": MARK}),
        writer.send("login", tenant_id=acme.id, username=MARK, password=MARK),
    ]
    with connect(server.url) as connection:
        connection.sendall(f"{MARK} {writer.token}\r\n\r\n".encode())
        assert answer(connection) == (400, "invalid_request")

    lines = log_of(server)
    answered = {line["request_id"]: line["status"] for line in lines if line["level"] == "info" and "status" in line}
    assert {each.headers["X-Request-Id"]: each.status_code for each in (failed, *others)}.items() <= answered.items()
    (failure,) = [line for line in lines if line["level"] == "error"]
    assert (failure["request_id"], failure["operation"]) == (failed.headers["X-Request-Id"], "executeMemoryCommand")
    assert (failure["errors"][-1]["type"], failure["errors"][-1]["sqlstate"]) == (
        "psycopg.errors.CheckViolation",
        "23514",
    )
    assert any(frame.startswith("persistence.") for frame in failure["errors"][0]["frames"])
    for secret in MARK, acme.id, writer.token[-20:]:
        assert secret not in server.output


@pytest.mark.rule("OPS-3")
def test_a_database_that_is_down_does_not_flood_the_log(acme, database, start_server):
    with proxied(database) as (_, through):
        server = start_server(database=through)
    writer = acme.writer.on(server.api)

    assert {writer.send("get_identity").status_code for _ in range(100)} == {500}
    assert {writer.send("get_readiness").status_code for _ in range(20)} == {503}
    assert 2 <= len(log_of(server)) <= 15


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.rule("OPS-4")
def test_a_stop_refuses_new_connections_and_finishes_accepted_requests(acme, sql, start_server, workers):
    server = start_server("--workers", workers)
    writer = acme.writer.on(server.api)
    request = wire(writer, "execute_memory_command", **CREATE)

    def is_refused():
        with suppress(ConnectionResetError), socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", httpx.URL(server.url).port)) != 0

    with connect(server.url) as halfway:
        halfway.sendall(request[:20])
        with stalled(sql, partial(writer.create, "Accepted."), "LOCK TABLE records") as accepted:
            server.process.terminate()
            wait_until(is_refused)
        halfway.sendall(request[20:])
        assert answer(halfway) == (200, None)

    assert acme.writer.read(accepted.result())["payload"]["content"]["primary"] == "Accepted."
    assert server.process.wait(60) == 0


@pytest.mark.rule("OPS-5")
def test_slow_clients_are_dropped_but_not_an_idle_one_or_one_that_waits_for_us(acme, sql, start_server):
    server = start_server("--client-timeout-seconds", 1)
    request = wire(acme.writer, "query_memory_ordered", query={})
    process = psutil.Process(server.process.pid)
    idle, patient, *slow = connections = [connect(server.url) for _ in range(7)]
    _, head, body, blank, deaf = slow
    for each in idle, blank:
        each.sendall(request)
        assert answer(each) == (200, None)

    def still_open():
        ports = {each.raddr.port for each in process.net_connections("tcp") if each.raddr}
        return [each for each in connections if each.getsockname()[1] in ports]

    with sql.transaction():
        sql.execute("LOCK TABLE workspace_heads, records")
        patient.sendall(request)
        head.sendall(request[:20])
        body.sendall(request[:-1])
        blank.sendall(b"\r\n")
        deaf.sendall(b"GET /openapi.json HTTP/1.1\r\n\r\n" * 100)
        wait_until(lambda: still_open() == [idle, patient])

    assert answer(patient) == (200, None)
    for each in connections:
        each.close()


@pytest.mark.parametrize(
    ("size", "end", "status"), [(65_000, b"\r\n\r\n", 200), (66_000, b"\r\n\r\n", 400), (66_000, b"", 400)]
)
@pytest.mark.rule("OPS-6")
def test_a_head_is_bounded_whether_or_not_it_ends(cluster, size, end, status):
    with connect(cluster.server.url) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nPadding: " + b"x" * size + end)

        assert answer(connection)[0] == status


@pytest.mark.rule("OPS-5")
def test_an_idle_connection_does_not_hold_its_last_body(acme, start_server):
    server = start_server()
    command = CREATE | {"operation": {"type": "create", "record": payload("x" * 60_000)}}
    request = wire(
        acme.writer, "execute_memory_batch", commands=[command | {"idempotency_key": str(n)} for n in range(15)]
    )
    with ExitStack() as open_connections:
        resident = []
        for _ in range(60):
            connection = open_connections.enter_context(connect(server.url))
            connection.sendall(request)
            assert answer(connection) == (200, None)
            resident.append(psutil.Process(server.process.pid).memory_info().rss)

    assert resident[-1] - resident[9] < 50 * len(request) / 2


@pytest.mark.rule("OPS-2")
def test_a_reply_with_no_body_and_one_after_100_continue_both_arrive(cluster, acme):
    head, _, body = wire(acme.writer, "query_memory_ordered", query={}).partition(b"\r\n\r\n")
    with connect(cluster.server.url) as connection:
        connection.sendall(b"HEAD /health HTTP/1.1\r\n\r\n")
        assert re.match(rb"HTTP/1.1 405 .*x-request-id: ", connection.recv(4096), re.DOTALL)

        connection.sendall(head + b"\r\nExpect: 100-continue\r\n\r\n")
        assert connection.recv(4096) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert answer(connection) == (200, None)


def test_a_client_that_has_stopped_sending_gets_a_reply_that_was_ready(cluster):
    with connect(cluster.server.url) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\n\r\n")
        connection.shutdown(socket.SHUT_WR)

        assert answer(connection) == (200, None)


def test_hundreds_of_heavy_reads_at_once_are_all_served(cluster, acme):
    read = wire(acme.writer, "query_memory_ordered", query={})

    assert burst(cluster.server.url, [read] * 500) == {(200, None): 500}


@pytest.mark.rule("OPS-7", "POOL-7")
def test_a_company_over_its_share_is_refused_after_authorization_and_alone(cluster, acme, globex):
    writer, ungranted, revoked = acme.writer, acme.issue(grants=[]), acme.issue()
    acme.revoke(revoked)
    receipt = writer.create()

    with crowd(cluster.server.url, [wire(writer, "execute_memory_command", **CREATE)] * 600) as finish:
        wait_until(lambda: writer.send("get_identity").status_code == 503)
        for client, status in (writer, 503), (ungranted, 403), (acme.admin, 403), (revoked, 401):
            for call in client.create, partial(client.read, receipt), partial(client.create_many, [payload()]):
                with refused(status):
                    call()
        assert globex.writer.create()["revision"] == 1
        assert set(finish()) == {(200, None), (503, "retrieval_busy")}

    assert len(writer.records()) == 2
