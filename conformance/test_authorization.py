"""The authorization matrix: every operation of the document, called by everyone who must not get through.

Each test ends by sending the same request with its rightful token, so no refusal is owed to a faulty request.
"""

import json
import re
import secrets
from contextlib import contextmanager

import pytest

import spec
from conformance import samples
from conformance.client import SCOPE
from conformance.document import Document
from conformance.storage import dump

DOCUMENT = Document(spec.load())
GLOBAL_CAPABILITIES = DOCUMENT.content["components"]["schemas"]["GlobalCapability"]["enum"]
CAPABILITIES = DOCUMENT.content["components"]["schemas"]["Capability"]["enum"]
UNAUTHORIZED, FORBIDDEN = (401, "unauthorized"), (403, "forbidden")
# UUIDs, digests, and the random part of every name and text in a sample.
IDENTIFIER = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,}")


def schemes(name):
    return {scheme for each in definition(name).get("security", DOCUMENT.content["security"]) for scheme in each}


def definition(name):
    return DOCUMENT.operations[name].definition


GUARDED = [name for name in DOCUMENT.operations if schemes(name)]
OF_COMPANY = [name for name in GUARDED if "platformCredential" in schemes(name)]
GLOBAL = [name for name in GUARDED if "globalCredential" in schemes(name)]
SCOPED = [
    name for name in OF_COMPANY if {"scope", "scopes", "visibility"} & set(DOCUMENT.inputs(DOCUMENT.operations[name]))
]
DEMANDS = [(name, capability) for name in GUARDED for capability in definition(name).get("x-capabilities", [])]


@pytest.fixture(scope="module")
def stage(master):
    return samples.Stage(master, visibility="private")


@pytest.fixture(scope="module")
def sessions(stage):
    """A company administrator's session, and a global one."""
    token = samples.build("global_login", stage).send().json()["session"]["token"]
    return stage.company.session(stage.admin), stage.master.api.client(token)


@pytest.fixture
def untouched(request, url):
    """Check that a block leaves a company's rows as they were. It may add some that do not name `but_not`."""

    def rows(company):
        tables = {} if url else dump(request.getfixturevalue("sql"), company)
        return {(table, row) for table, found in tables.items() for (row,) in found}

    @contextmanager
    def check(company, but_not=""):
        before = rows(company)
        yield
        after = rows(company)
        assert not before - after
        assert not [row for _, row in after - before if but_not in row]

    return check


@pytest.fixture
def denied(stage, untouched):
    def check(sample, *cases):
        with untouched(stage.company):
            for client, expected in cases:
                response = sample.by(client).send()
                assert (response.status_code, response.json().get("error", {}).get("code")) == expected, response.text
        assert sample.send().is_success

    return check


def global_key(stage, capabilities=GLOBAL_CAPABILITIES):
    spec = {"subject_id": "deputy", "capabilities": capabilities}
    return stage.company.client_of(stage.master.issue_global_credential(spec=spec))


def twin(stage, sample, capabilities=CAPABILITIES, **spec):
    """Issue a key to the sample's own subject, for the sample's own scope."""
    spec = {"grants": [sample.client.scope]} | spec
    return stage.company.issue(sample.client.author["subject_id"], capabilities, **spec)


def test_only_logins_and_the_service_routes_are_public():
    public = {operation.path for name, operation in DOCUMENT.operations.items() if name not in GUARDED}
    assert {path for path in public if path.startswith("/api/")} == {"/api/v1/login", "/api/v1/admin/login"}


def test_every_scoped_or_company_wide_operation_demands_a_capability():
    assert set(OF_COMPANY) - {name for name, _ in DEMANDS} == {"get_identity"}


@pytest.mark.parametrize("name", GUARDED)
def test_a_missing_forged_or_revoked_token_is_unauthorized(stage, denied, name):
    sample = samples.build(name, stage)
    if name in GLOBAL:
        revoked = global_key(stage)
        stage.master.revoke_global_credential(id=revoked.credential["id"], expected_revision=1)
    else:
        key = twin(stage, sample)
        revoked = key if name in OF_COMPANY else stage.company.session(key)
        stage.company.revoke(key)
    forged = stage.master.api.client(sample.token[:-43] + secrets.token_urlsafe(32))

    denied(sample, *((client, UNAUTHORIZED) for client in (stage.anonymous, forged, revoked)))


@pytest.mark.parametrize("name", GUARDED)
def test_the_wrong_kind_of_token_is_refused(stage, denied, sessions, name):
    company_session, global_session = sessions
    if name in OF_COMPANY:
        cases = [(stage.master, UNAUTHORIZED), (global_session, UNAUTHORIZED)]
    elif name in GLOBAL:
        cases = [(stage.admin, FORBIDDEN), (company_session, FORBIDDEN)]
    else:
        cases = [(stage.admin, UNAUTHORIZED), (stage.master, UNAUTHORIZED)]

    denied(samples.build(name, stage), *cases)


@pytest.mark.parametrize(("name", "capability"), DEMANDS)
def test_all_other_capabilities_do_not_replace_a_missing_one(stage, denied, name, capability):
    sample = samples.build(name, stage)
    others = [each for each in (GLOBAL_CAPABILITIES if name in GLOBAL else CAPABILITIES) if each != capability]

    denied(sample, (global_key(stage, others) if name in GLOBAL else twin(stage, sample, others), FORBIDDEN))


@pytest.mark.parametrize("name", [name for name in GLOBAL if definition(name).get("x-master")])
def test_all_global_capabilities_do_not_make_a_master(stage, denied, name):
    denied(samples.build(name, stage), (global_key(stage), FORBIDDEN))


@pytest.mark.parametrize("name", SCOPED)
def test_grants_that_each_differ_in_one_field_do_not_cover_a_scope(stage, denied, name):
    sample = samples.build(name, stage)
    other = dict.fromkeys(SCOPE, "other") | {"visibility": "shared"}
    grants = [sample.client.scope | {field: value} for field, value in other.items()]

    denied(sample, (twin(stage, sample, grants=grants), FORBIDDEN))


def about_nothing(sample):
    """The same request, with every identifier replaced by one that names nothing."""
    shuffle = str.maketrans("0123456789abcdef", "123456789abcdef0")
    text = IDENTIFIER.sub(lambda found: found[0].translate(shuffle), json.dumps([sample.client.scope, sample.fields]))
    scope, fields = json.loads(text)
    return samples.Sample(sample.name, sample.client.at(**scope), fields)


def outline(response):
    """An answer without what differs between any two: identifiers, secrets and times."""
    text = re.sub(r'_(millis|micros)":\d+', '_time":0', re.sub(r'"qdb\w+_[\w-]+"', '"secret"', response.text))
    return response.status_code, IDENTIFIER.sub("id", text)


def assert_isolated(sample, stranger, second_stranger, guard, common=None):
    """Two alike strangers ask, one for the victim's things and one for absent ones, and cannot tell which is which."""
    with guard:
        answer = sample.by(stranger).send()
    assert outline(answer) == outline(about_nothing(sample).by(second_stranger).send())

    rightful = sample.send()
    assert rightful.is_success
    asked = json.dumps([sample.path, sample.query, sample.body, common])
    assert not [found for found in IDENTIFIER.findall(rightful.text) if found in answer.text and found not in asked]


@pytest.mark.parametrize("name", OF_COMPANY)
def test_to_another_company_everything_is_absent(stage, untouched, new_company, name):
    sample = samples.build(name, stage)
    # They have the victim's subject names and authority, so only the company differs.
    strangers = [each.admin if sample.client is stage.admin else each.writer for each in (new_company(), new_company())]

    # The master registered all three companies, so each one's first key names it.
    assert_isolated(sample, *strangers, untouched(stage.company), common=stage.master.credential["id"])


@pytest.mark.parametrize("name", SCOPED)
def test_to_another_subject_everything_private_is_absent(stage, untouched, name):
    sample = samples.build(name, stage)
    strangers = [stage.company.issue(secrets.token_hex(16)) for _ in range(2)]

    assert_isolated(sample, *strangers, untouched(stage.company, but_not=stage.workspace_id))
