"""The life of a key, a company's or the installation's: issued, rotated, rescoped, revoked."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from domain import tokens
from domain.authority import Caller
from domain.errors import Forbidden, InvalidRequest, RevisionConflict, StorageInconsistency
from domain.tokens import INSTALLATION
from domain.values import Json, has_expired, new_id

MEMORY_CAPABILITIES = ("memory_read", "memory_write", "memory_review", "memory_checkpoint")
GLOBAL_CAPABILITIES = ("tenant_create", "tenant_inspect", "tenant_admin", "global_credential_admin")
# The order in which a credential lists what it holds.
CAPABILITIES = (
    *MEMORY_CAPABILITIES,
    *("procedure_propose", "procedure_evaluate"),
    *("experience_read", "experience_write", "experience_report"),
    *("tool_read", "tool_develop", "tool_report", "tool_admin"),
    *("learning_metadata_read", "policy_admin", "credential_admin"),
    *GLOBAL_CAPABILITIES,
)


@dataclass(frozen=True)
class Credential:
    company_id: str
    credential_id: str
    revision: int
    verifier: str
    is_master: bool
    spec: Json
    revoked_at_millis: int | None
    history: list[Json]

    def __post_init__(self) -> None:
        check_history(self.history, self.revision)

    def is_live(self, now: int) -> bool:
        return self.revoked_at_millis is None and not has_expired(self.spec["expires_at_millis"], now)

    def json(self) -> Json:
        owner = {"is_master": self.is_master} if self.company_id == INSTALLATION else {"tenant_id": self.company_id}
        return {
            "id": self.credential_id,
            **owner,
            "spec": self.spec,
            "revision": self.revision,
            "revoked_at_millis": self.revoked_at_millis,
            "history": self.history,
        }


class Issued(NamedTuple):
    """A credential at the one moment when its secret is known."""

    credential: Credential
    secret: str

    def reply(self) -> Json:
        return {"contract_version": 1, "credential": self.credential.json(), "secret": self.secret}


def event(revision: int, action: str, actor_id: str, now: int) -> Json:
    return {"revision": revision, "action": action, "actor_id": actor_id, "at_millis": now}


def check_history(history: list[Json], revision: int) -> None:
    if len(history) != revision:
        raise StorageInconsistency("A stored history does not have one event for each revision.")


def admin_spec(subject_id: str) -> Json:
    return {
        "subject_id": subject_id,
        "capabilities": ["policy_admin", "credential_admin"],
        "grants": [],
        "expires_at_millis": None,
    }


def issue(company_id: str, spec: Json, action: str, actor_id: str | None, now: int) -> Issued:
    """Make a new key. With no `actor_id` an operator made it, and the key is recorded as its own issuer."""
    credential_id = new_id()
    secret = tokens.new_key(company_id, credential_id)
    credential = Credential(
        company_id=company_id,
        credential_id=credential_id,
        revision=1,
        verifier=tokens.verifier_of(secret),
        is_master=company_id == INSTALLATION and actor_id is None,
        spec=_checked(spec, now),
        revoked_at_millis=None,
        history=[event(1, action, actor_id or credential_id, now)],
    )
    return Issued(credential, secret)


def issue_as(caller: Caller, spec: Json, now: int) -> Issued:
    issued = issue(caller.company_id, spec, "issued", caller.credential_id, now)
    if caller.is_global:
        caller.require(*spec["capabilities"])
        own_expiry, expiry = caller.spec["expires_at_millis"], spec["expires_at_millis"]
        if own_expiry is not None and (expiry is None or expiry > own_expiry):
            raise Forbidden("A global key cannot issue one that outlives it.")
    return issued


def visible_to(caller: Caller, target: Credential | None) -> Credential:
    """An unknown ID answers like a forbidden one, so that nobody can probe for another company's keys."""
    if target is None:
        raise Forbidden
    if caller.is_global:
        caller.require(*target.spec["capabilities"])
    return target


def rotate(caller: Caller, target: Credential, expected_revision: int, now: int) -> Issued:
    _check_change(caller, target, expected_revision)
    return _with_new_secret(_revised(target, "rotated", caller.credential_id, now))


def revoke(caller: Caller, target: Credential, expected_revision: int, now: int) -> Credential:
    _check_change(caller, target, expected_revision)
    return replace(_revised(target, "revoked", caller.credential_id, now), revoked_at_millis=now)


def rescope(caller: Caller, target: Credential, expected_revision: int, authority: Json, now: int) -> Credential:
    if target.revoked_at_millis is not None:
        raise Forbidden
    _check_change(caller, target, expected_revision)
    spec = _checked(target.spec | {"scope_policy": None} | authority, now)
    change = {"previous": _authority(target.spec), "current": _authority(spec)}
    revised = _revised(target, "scope_authority_changed", caller.credential_id, now, scope_authority_change=change)
    return replace(revised, spec=spec)


def recover(master: Credential, expected_revision: int, now: int) -> Issued:
    if expected_revision != master.revision:
        raise RevisionConflict(f"The master is at revision {master.revision}, not {expected_revision}.")
    revised = _revised(master, "recovered_by_local_operator", master.credential_id, now)
    return _with_new_secret(replace(revised, revoked_at_millis=None))


def _checked(spec: Json, now: int) -> Json:
    """Return the spec in its stored form, if a key may have it now."""
    if has_expired(spec["expires_at_millis"], now):
        raise InvalidRequest("The credential's expires_at_millis must lie in the future.")
    stored = spec | {"capabilities": sorted(set(spec["capabilities"]), key=CAPABILITIES.index)}
    if stored.get("scope_policy") is None:
        stored.pop("scope_policy", None)
    elif "credential_admin" in spec["capabilities"]:
        raise InvalidRequest("A credential with a scope_policy cannot hold credential_admin.")
    return stored


def _authority(spec: Json) -> Json:
    return {key: spec[key] for key in ("grants", "scope_policy") if key in spec}


def _check_change(caller: Caller, target: Credential, expected_revision: int) -> None:
    if caller.is_global and target.credential_id != caller.credential_id:
        caller.require("global_credential_admin")
        if target.is_master:
            raise Forbidden
    if expected_revision != target.revision:
        raise RevisionConflict
    if target.revoked_at_millis is not None:
        raise Forbidden


def _revised(target: Credential, action: str, actor_id: str, now: int, **details: Any) -> Credential:
    revision = target.revision + 1
    history = [*target.history, event(revision, action, actor_id, now) | details]
    return replace(target, revision=revision, history=history)


def _with_new_secret(target: Credential) -> Issued:
    secret = tokens.new_key(target.company_id, target.credential_id)
    return Issued(replace(target, verifier=tokens.verifier_of(secret)), secret)
