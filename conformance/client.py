"""A client for tests. Every response that it sees is checked against the served document."""

import copy
import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Barrier
from urllib.parse import quote

import httpx

from conformance.document import Document

SCOPE = {"project_id": "billing", "mission_id": None, "agent_id": "clerk", "visibility": "shared"}
OMIT = object()  # As a field's value: leave out what the client would have filled in.
_ENVELOPE = {"contract_version", "scope", "company_id"}


class Refused(Exception):
    """The server answered with an error."""

    def __init__(self, response):
        super().__init__(f"{response.request.method} {response.request.url.path}: {response.text}")
        self.response, self.status = response, response.status_code
        self.code, self.message = response.json()["error"]["code"], response.json()["error"]["message"]


@contextmanager
def refused(status, code=None, *, naming=None):
    """Expect the block to be refused, with a message that holds `naming`."""
    try:
        yield
    except Refused as error:
        refusal = error
    else:
        raise AssertionError(f"expected {status}, but the request succeeded")
    code = code or {400: "invalid_request", 401: "unauthorized", 403: "forbidden"}.get(status, refusal.code)
    assert (refusal.status, refusal.code) == (status, code), f"expected {status} {code}: {refusal.status} {refusal}"
    assert naming is None or naming in refusal.message, f"the message does not name {naming}: {refusal}"


def at_once(calls):
    """Run the calls together. Return the result of each, or its `Refused`."""
    calls = list(calls)
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        except Refused as refusal:
            return refusal

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def payload(text="A memory.", **fields):
    return {"episode_type": "Observation", "event_time_millis": 1767225600000, "content": {"primary": text}} | fields


def source(receipt):
    """Name the revision that a receipt, or a record, stands for."""
    return {"record_id": receipt["record_id"], "revision": receipt["revision"]}


def new_key():
    return uuid.uuid4().hex


class Api:
    """The connections to one server, and its document."""

    def __init__(self, url, *, keep_alive=True):
        self.url, headers = url, {} if keep_alive else {"Connection": "close"}
        # Plain HTTP needs no certificates, and loading them is slow.
        self.http = httpx.Client(
            base_url=url, headers=headers, timeout=60, trust_env=False, verify=url.startswith("https")
        )
        self.document = Document(self.http.get("/openapi.json").json())

    def client(self, token=None, credential=None):
        return Client(self, token, credential)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.http.close()


class Client:
    """One token at one scope. Every operation is a method: `listAgents` is `client.list_agents(limit=2)`.

    Keyword arguments are the path and query parameters and the body's top-level fields. The version and the
    scope are filled in. The result is the body without its envelope, or the one value left in it; an error
    raises `Refused`. `send` and `request` return the whole response, whatever its status.
    """

    def __init__(self, api, token=None, credential=None):
        self.api, self.token, self.credential, self.scope = api, token, credential, SCOPE

    @property
    def author(self):
        return {"credential_id": self.credential["id"], "subject_id": self.credential["spec"]["subject_id"]}

    def at(self, **scope):
        """The same token, with these fields of the scope changed."""
        other = copy.copy(self)
        other.scope = self.scope | scope
        return other

    def on(self, api):
        """The same token and scope, on another server."""
        other = copy.copy(self)
        other.api = api
        return other

    def request(self, method, path, *, headers=None, **options):
        authorization = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        merged = httpx.Headers(authorization)
        merged.update(headers)
        response = self.api.http.request(method, path, headers=merged, **options)
        self.api.document.check(response)
        return response

    def prepare(self, name, /, **fields):
        """Return the method, path, query and body of a call. The body is None if the operation takes none."""
        document = self.api.document
        operation = document.operations[name]
        inputs, usual = document.inputs(operation), {}
        if "contract_version" in inputs:
            usual["contract_version"] = document.resolve(inputs["contract_version"])["const"]
        if "scope" in inputs:
            usual["scope"] = self.scope
        elif "scopes" in inputs:
            usual["scopes"] = [self.scope]
        elif operation.method == "get" and "visibility" in inputs:
            usual |= self.scope
        fields = {name: value for name, value in (usual | fields).items() if value is not OMIT}
        in_path = [name for name in fields if f"{{{name}}}" in operation.path]
        path = operation.path.format(**{name: quote(str(fields.pop(name)), safe="") for name in in_path})
        if "requestBody" not in operation.definition:
            return operation.method.upper(), path, {k: v for k, v in fields.items() if v is not None}, None
        return "POST", path, {}, fields

    def send(self, name, /, **fields):
        method, path, query, body = self.prepare(name, **fields)
        if body is None:
            return self.request(method, path, params=query)
        content = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        return self.request(method, path, content=content, headers={"Content-Type": "application/json"})

    def call(self, name, /, **fields):
        response = self.send(name, **fields)
        if response.is_error:
            raise Refused(response)
        body = {name: value for name, value in response.json().items() if name not in _ENVELOPE}
        return body.popitem()[1] if len(body) == 1 else body

    def __getattr__(self, name):
        if name.startswith("_") or name not in self.api.document.operations:
            raise AttributeError(name)
        return partial(self.call, name)

    # Shorthands. A `receipt` is anything with a `record_id` and a `revision`; further fields go into the payload.

    def command(self, operation, key=None):
        return self.execute_memory_command(idempotency_key=new_key() if key is None else key, operation=operation)

    def create(self, text="A memory.", *, key=None, **fields):
        return self.command({"type": "create", "record": payload(text, **fields)}, key)

    def create_many(self, payloads):
        commands = [{"idempotency_key": new_key(), "operation": {"type": "create", "record": p}} for p in payloads]
        return self.execute_memory_batch(commands=commands)

    def update(self, receipt, text="A changed memory.", *, key=None, **fields):
        return self.command({"type": "update", "record": payload(text, **fields)} | _target(receipt), key)

    def delete(self, receipt, *, key=None):
        return self.command({"type": "delete"} | _target(receipt), key)

    def derive(self, receipts, text="A conclusion.", *, key=None, **fields):
        how = {"method": "summary", "method_revision": "1", "evidence_ref": "run:1"}
        derivation = how | {"sources": [source(receipt) for receipt in receipts]}
        return self.command({"type": "derive", "record": payload(text, **fields), "derivation": derivation}, key)

    def review(self, receipt, disposition, *, key=None, evidence_ref="ticket:1"):
        command = {"contract_version": 1, "idempotency_key": new_key() if key is None else key} | _target(receipt)
        return self.review_memory(command=command | {"disposition": disposition, "evidence_ref": evidence_ref})

    def read(self, receipt):
        return self.read_memory(id=receipt["record_id"])

    def records(self, **filters):
        """Return every record that the scope's query serves, in ID order."""
        found, after = [], None
        while True:
            page = self.query_memory(filter={"limit": 1000, "after": after} | filters)
            found += page["records"]
            if not (after := page["next_after"]):
                return found


def _target(receipt):
    return {"record_id": receipt["record_id"], "expected_revision": receipt["revision"]}
