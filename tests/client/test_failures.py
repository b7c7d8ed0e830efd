"""What the client does when the network, or something that is not Memhold, lets it down."""

import asyncio
import random
import ssl
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from memhold_client import AsyncMemhold, Memhold, errors
from memhold_client.flows import Blocking

from tests.client.conftest import texts
from tests.client.proxy import Answer, Proxy, answering, losing_the_reply, refusal


def cutting_the_reply_short(request, forward):
    body = forward().body
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body[:20])


def remember_in_threads(url, token, wanted):
    with Memhold(url, token, retry_seconds=60) as memhold, ThreadPoolExecutor(8) as threads:
        return list(threads.map(memhold.scope("examples", "chat").remember, wanted))


def remember_in_tasks(url, token, wanted):
    async def remember():
        async with AsyncMemhold(url, token, retry_seconds=60) as memhold:
            return await asyncio.gather(*map(memhold.scope("examples", "chat").remember, wanted))

    return asyncio.run(remember())


@pytest.mark.parametrize("remember", [remember_in_threads, remember_in_tasks])
def test_a_thousand_calls_through_a_lossy_proxy_leave_a_thousand_records(remember, proxy, company, memory):
    chance, faults = random.Random(7), [losing_the_reply, cutting_the_reply_short]
    proxy.behave = lambda *exchange: chance.choice(faults)(*exchange) if chance.random() < 0.2 else exchange[1]()
    wanted = [f"memory {number}" for number in range(1000)]

    receipts = remember(proxy.url, company.writer.token, wanted)

    stored = {record["record_id"]: record for record in memory.records()}
    assert len(proxy.requests) > 1150
    assert len(stored) == 1000
    assert texts(stored[receipt["record_id"]] for receipt in receipts) == wanted


def test_pauses_grow_while_the_server_is_busy_and_every_attempt_is_the_same(proxy, company, monkeypatch):
    pauses = []
    monkeypatch.setattr(Blocking, "sleep", pauses.append)
    proxy.next_time(*[refusal(503, "retrieval_busy"), answering(502, b"<h1>"), refusal(500, "internal_error")] * 4)

    with Memhold(proxy.url, company.writer.token) as memhold:
        memhold.scope("examples", "chat").remember("text")

    assert [request.body for request in proxy.requests] == [proxy.requests[0].body] * 13
    assert pauses[:7] == sorted(pauses[:7])
    assert pauses[0] <= 0.01
    assert 0.5 <= pauses[-1] <= 1


@pytest.mark.parametrize(
    ("fault", "error"),
    [(losing_the_reply, errors.ConnectionFailed), (refusal(503, "retrieval_busy"), errors.RetrievalBusy)],
)
def test_a_change_without_a_key_is_sent_once(connect, proxy, company, fault, error):
    admin = connect(proxy.url, company.admin.token).admin
    list(admin.credentials())  # Libraries are keenest to resend on a connection that they reused.
    proxy.next_time(fault)

    with pytest.raises(error):
        admin.issue(subject_id="ana", capabilities=["memory_read"], grants=[])

    assert len(proxy.requests) == 1


def test_a_refusal_is_final_even_with_a_code_from_the_future(connect, proxy, company):
    proxy.next_time(refusal(409, "quota_reached"))

    with pytest.raises(errors.ApiError) as failure:
        connect(proxy.url, company.writer.token).call("getIdentity")

    assert (failure.value.code, len(proxy.requests)) == ("quota_reached", 1)


def test_a_command_that_was_given_up_on_can_be_repeated_without_writing_twice(connect, proxy, company, memhold, memory):
    written, done = threading.Event(), threading.Event()

    def stalling(request, forward):
        forward()
        written.set()
        done.wait(60)

    proxy.behave = stalling

    with pytest.raises(errors.ConnectionFailed) as failure:
        connect(proxy.url, company.writer.token, timeout=0.1, retry_seconds=0).scope("examples", "chat").remember(
            "once"
        )
    done.set()
    assert written.wait(60)
    receipt = memhold.call(failure.value.operation, failure.value.command)["receipt"]

    assert [record["record_id"] for record in memory.records()] == [receipt["record_id"]]


def test_calls_share_one_connection(connect, proxy, company):
    memory = connect(proxy.url, company.writer.token).scope("examples", "chat")

    memory.forget(memory.get(memory.remember("text")["record_id"]))

    assert len({request.client_port for request in proxy.requests}) == 1


def test_a_forked_process_opens_its_own_connection(proxy, environment):
    program = """if True:
        import os, memhold_client
        memhold = memhold_client.Memhold()
        memhold.call("getHealth")
        if os.fork():
            os.wait()
        memhold.call("getHealth")
    """
    subprocess.run([sys.executable, "-c", program], env=environment | {"MEMHOLD_URL": proxy.url}, check=True)

    parent, child, parent_again = (request.client_port for request in proxy.requests)
    assert parent == parent_again != child


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_never_followed(connect, proxy, url, company, status):
    with Proxy(url) as elsewhere:
        proxy.behave = answering(status, b"", [("Location", elsewhere.url + "/api/v1/identity")])

        with pytest.raises(errors.UnexpectedReply, match="Redirects are never followed"):
            connect(proxy.url, company.writer.token).call("getIdentity")

        assert elsewhere.requests == []


def test_https_trusts_only_the_authorities_it_is_given(connect, url, company):
    authority = trustme.CA()
    serving, trusting = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").configure_cert(serving)
    authority.configure_trust(trusting)

    with Proxy(url, serving) as proxy:
        with pytest.raises(errors.ConnectionFailed, match="CERTIFICATE_VERIFY_FAILED"):
            connect(proxy.url, company.writer.token, retry_seconds=0).call("getIdentity")
        assert proxy.requests == []
        with Memhold(proxy.url, "", tls=trusting) as anonymous:
            assert anonymous.call("getHealth")["status"] == "healthy"
        memhold = connect(proxy.url, company.writer.token, tls=trusting)
        assert memhold.call("getIdentity")["credential"]["tenant_id"] == company.id
        memhold.close()


def test_the_token_shows_in_no_repr_and_no_error(connect, proxy, company):
    token = company.writer.token
    memhold = connect(proxy.url, token, retry_seconds=0)
    shown = [repr(memhold), repr(memhold.scope("examples", "chat")), repr(memhold.admin)]

    for echo in [
        lambda request, forward: f"{token}\r\n\r\n".encode(),
        lambda request, forward: Answer(400, str(request.headers).encode()),
        refusal(401, "unauthorized", f"{token} is unknown"),
    ]:
        proxy.behave = echo
        with pytest.raises(errors.MemholdError) as failure:
            memhold.call("getIdentity")
        shown += [repr(failure.value), repr(vars(failure.value)), *traceback.format_exception(failure.value)]
        assert failure.value.__context__ is None
    for settings in [(token, proxy.url), (proxy.url, f"{token}\nx"), (proxy.url.replace("//", f"//{token}@"), token)]:
        with pytest.raises(ValueError, match="must") as failure:
            connect(*settings)
        shown += traceback.format_exception(failure.value)

    assert token[-20:] not in "".join(shown)


def test_missing_settings_are_named(url):
    with pytest.raises(ValueError, match="Set MEMHOLD_URL"):
        Memhold()
    with pytest.raises(ValueError, match="Set MEMHOLD_TOKEN"):
        Memhold(url)
