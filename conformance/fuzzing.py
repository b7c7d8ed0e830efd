"""Schemathesis on the served document, with the samples' tokens, scopes and IDs grafted onto what it generates."""

import re
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from copy import deepcopy
from functools import partial
from urllib.parse import quote

import schemathesis
from schemathesis.core.failures import AcceptedNegativeData
from schemathesis.engine import events, from_schema
from schemathesis.openapi.checks import RejectedPositiveData

from conformance import samples
from conformance.client import Refused, new_key

_PLACEHOLDER = "Bearer of-the-sample"

# Fields that must agree with what is stored, which no generator can guess.
_STORED = re.compile(
    r"(.+_)?(id|ids|revision|digest)|tenant|scope|scopes|visibility|cursor|consumer|source|target|username|password"
    r"|space|vector"
)

# `positive_data_acceptance` lets a 400 pass if it names one of these rules, which JSON Schema cannot state.
_BEYOND_THE_SCHEMA = [
    # JSON Schema takes 1.0 for an integer. The document says in words that Memhold does not.
    r'must be of type \\"integer\\"',
    # `x-min-bytes`, `x-max-bytes` and `x-unique-by`, which Schemathesis does not read.
    r"must be at (least|most) [\d,]+ UTF-8 bytes long",
    r"must not hold the same \w+ twice",
    # Only the server can make a cursor.
    r"The cursor (is malformed|belongs to another)",
    # This bounds the URL and the headers together.
    r"its head is over [\d,]+ bytes",
    # This depends on the clock.
    r"expires_at_millis must lie in the future",
    # These compare one field with another.
    r"A credential with a scope_policy cannot hold credential_admin",
    r"query\.after must not lie beyond query\.through",
    r"valid_until_millis must be above valid_from_millis",
    r"must all be different records",
    r"The vector has \d+ values, and its space has",
    r"witness\.kind must be the consumer's kind",
    # These look inside a value, and these ceilings are the operator's.
    r"The vector is all zeros",
    r"query\.text must hold from 1 to 64 distinct words",
    r"This server scans at most",
    # These depend on what is stored.
    r"The first record alone costs",
    r"The relation is \w+ already",
    r"For temporal_before, the source's event time",
]


def _graft(generated, sample, *, prune):
    """Put the sample's stored values into a generated body. `prune` also drops the fields that the sample lacks."""
    if isinstance(generated, list) and isinstance(sample, list):
        return [_graft(*pair, prune=prune) for pair in zip(generated, sample, strict=False)] + generated[len(sample) :]
    if not (isinstance(generated, dict) and isinstance(sample, dict)):
        return generated
    if prune and generated.get("type") != sample.get("type"):
        return sample
    grafted = {}
    for field, value in generated.items():
        if field not in sample:
            grafted |= {} if prune else {field: value}
        elif _STORED.fullmatch(field):
            grafted[field] = sample[field]
        elif field == "idempotency_key":
            grafted[field] = new_key()
        else:
            grafted[field] = _graft(value, sample[field], prune=prune)
    return grafted


def _aim(node, stage):
    """Point the operations that differ in type from the sample's, such as updates, at real records."""
    if isinstance(node, dict):
        if node.get("type") in ("update", "delete") and "record_id" in node:
            node |= {"record_id": stage.new_record()["record_id"], "expected_revision": 1}
        elif node.get("type") == "derive" and "derivation" in node:
            node["derivation"]["sources"] = [{"record_id": stage.records[0]["record_id"], "revision": 1}]
        else:
            _aim(list(node.values()), stage)
    elif isinstance(node, list):
        for item in node:
            _aim(item, stage)


class Fuzzer:
    """One run, over all operations or `only` some. Afterwards `failures` describes each fault."""

    def __init__(self, stage, *, seed, examples, only=None):
        self.failures, self.statuses = [], defaultdict(Counter)
        self._stage, self._samples, self._valid_cases = stage, {}, Counter()
        api = stage.master.api
        self._names = {api.document.operations[n].definition["operationId"]: n for n in only or api.document.operations}
        config = schemathesis.Config.from_dict(_settings(api.url, seed, examples))
        # Given the document's URL instead, Schemathesis would leave out the operation that serves it.
        schema = schemathesis.openapi.from_dict(deepcopy(api.document.content), config=config)
        self._schema = schema.include(operation_id=list(self._names))

    def run(self):
        # Schemathesis takes `before_call` only as a global hook.
        hooks = {
            "before_call": lambda context, case, kwargs: self._prepare(case, kwargs),
            "after_call": lambda context, case, response: self._count(case, response),
            "filter_failure": lambda context, failure, case, response: _is_a_fault(failure, response),
        }
        with ExitStack() as stack:
            for name, hook in hooks.items():
                stack.callback(schemathesis.hooks.unregister, schemathesis.hook(name)(hook))
            self._collect()

    def _collect(self):
        for event in from_schema(self._schema).execute():
            if isinstance(event, events.ScenarioFinished):
                self.failures += _failures(event.recorder)
            elif isinstance(event, events.NonFatalError):
                self.failures.append(f"{event.label}: {event.info.format(show_tracebacks=True)}")
            elif isinstance(event, events.FatalError):
                raise event.exception

    def never_succeeded(self):
        return {name: dict(self.statuses[name]) for name in self._names.values() if not self._succeeded(name)}

    def _succeeded(self, name):
        return any(status < 400 for status in self.statuses[name])

    def _name(self, case):
        return self._names[case.operation.definition.raw["operationId"]]

    def _prepare(self, case, kwargs):
        name = self._name(case)
        if name not in self._samples:
            self._samples[name] = samples.build(name, self._stage)
        sample = self._samples[name]
        kwargs["auth"] = partial(_sign, sample.token)
        if not case.meta.generation.mode.is_positive:
            return  # A graft might mend what was broken on purpose.
        # Valid cases take turns: only the sample's fields, all generated fields, and nothing grafted at all.
        rounds, turn = divmod(self._valid_cases[name], 3)
        self._valid_cases[name] += 1
        if turn == 2:
            return
        case.path_parameters = {key: quote(sample.fields[key], safe="") for key in case.path_parameters}
        if rounds and not self._succeeded(name):  # It needs a value that `_STORED` does not know.
            case.query, case.body = sample.query, sample.body or case.body
            return
        case.query = _graft(dict(case.query), sample.query, prune=turn == 0)
        if sample.body is not None:
            case.body = _graft(case.body, sample.body, prune=turn == 0)
            _aim(case.body, self._stage)

    def _count(self, case, response):
        name = self._name(case)
        self.statuses[name][response.status_code] += 1
        if response.status_code < 400:
            # The success may have used the sample up. Past the login limit, a spent session has to do.
            with suppress(Refused):
                self._samples[name] = samples.build(name, self._stage)


def _failures(recorder):
    for case_id, checks in recorder.checks.items():
        for info in filter(None, (check.failure_info for check in checks)):
            response = recorder.interactions[case_id].response
            yield f"{info.failure}\n{info.code_sample[:1000]}\n{response.status_code} {response.text[:500]}"


def _sign(token, request):
    """Leave alone the cases that omit or spoil the header on purpose."""
    if token and request.headers.get("Authorization") == _PLACEHOLDER:
        request.headers["Authorization"] = f"Bearer {token}"
    return request


def _is_a_fault(failure, response):
    if isinstance(failure, RejectedPositiveData) and response.status_code == 400:
        return not re.search("|".join(_BEYOND_THE_SCHEMA), response.text)
    if isinstance(failure, AcceptedNegativeData) and response.status_code == 404:
        # An invalid path parameter can make a path that no route has.
        return response.json()["error"]["code"] != "not_found"
    return True


def _settings(url, seed, examples):
    return {
        "base-url": url,
        "seed": seed,
        "headers": {"Authorization": _PLACEHOLDER},
        "cache": {"enabled": False},
        "continue-on-failure": True,
        "suppress-health-check": ["all"],  # They judge the speed of generation, not the server.
        "generation": {"max-examples": examples, "database": "none", "no-shrink": True, "mode": "all"},
        "checks": {
            "enabled": True,
            # Stricter than the default, which would let an invalid request reach the stored state.
            "negative_data_rejection": {"expected-statuses": ["400", "401", "405", "413"]},
        },
        # The document has no links, so a stateful phase would have nothing to follow.
        "phases": {"stateful": {"enabled": False}},
    }
