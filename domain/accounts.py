"""Login accounts and their sessions. An account is a username and password bound to one key."""

from dataclasses import dataclass, replace

from domain import tokens
from domain.authority import Caller
from domain.credentials import Credential, check_history, event
from domain.errors import Forbidden, RevisionConflict
from domain.tokens import INSTALLATION
from domain.values import Json, new_id

SESSION_MILLIS = 15 * 60_000
MOST_SESSIONS = 32
COOLDOWN_MILLIS = 5 * 60_000
FAILURES_BEFORE_COOLDOWN = 5


@dataclass(frozen=True)
class Account:
    company_id: str
    account_id: str
    username: str
    credential_id: str
    revision: int
    password_hash: str
    history: list[Json]
    disabled_at_millis: int | None = None
    failed_logins: int = 0
    cooldown_until_millis: int = 0

    def __post_init__(self) -> None:
        check_history(self.history, self.revision)

    def takes_logins(self, now: int) -> bool:
        return self.disabled_at_millis is None and now >= self.cooldown_until_millis

    def json(self) -> Json:
        is_global = self.company_id == INSTALLATION
        return {
            "id": self.account_id,
            "username": self.username,
            "authority": {"kind": "global"} if is_global else {"kind": "tenant", "tenant_id": self.company_id},
            "credential_id": self.credential_id,
            "revision": self.revision,
            "disabled_at_millis": self.disabled_at_millis,
            "history": self.history,
        }


@dataclass(frozen=True)
class Session:
    company_id: str
    account_id: str
    session_id: str
    verifier: str
    credential_id: str
    credential_revision: int
    """The session ends as soon as its key has any other revision."""
    expires_at_millis: int


def create(bound: Credential | None, username: str, password_hash: str, actor_id: str, now: int) -> Account:
    if bound is None or not bound.is_live(now):
        raise Forbidden("An account must be bound to a live credential of the same authority.")
    history = [event(1, "login_account_created", actor_id, now)]
    return Account(bound.company_id, new_id(), username, bound.credential_id, 1, password_hash, history)


def set_password(caller: Caller, account: Account, expected_revision: int, password_hash: str, now: int) -> Account:
    revised = _revised(caller, account, expected_revision, "login_password_changed", now)
    return replace(revised, password_hash=password_hash)


def disable(caller: Caller, account: Account, expected_revision: int, now: int) -> Account:
    revised = _revised(caller, account, expected_revision, "login_account_disabled", now)
    return replace(revised, disabled_at_millis=now)


def after_attempt(account: Account, password_is_right: bool, now: int) -> Account:
    failures = 0 if password_is_right else account.failed_logins + 1
    if failures < FAILURES_BEFORE_COOLDOWN:
        return replace(account, failed_logins=failures)
    return replace(account, failed_logins=0, cooldown_until_millis=now + COOLDOWN_MILLIS)


def open_session(account: Account, bound: Credential, now: int) -> tuple[Session, str]:
    session_id = new_id()
    token = tokens.new_session(account.company_id, account.account_id, session_id)
    full_term = now + SESSION_MILLIS
    session = Session(
        company_id=account.company_id,
        account_id=account.account_id,
        session_id=session_id,
        verifier=tokens.verifier_of(token),
        credential_id=bound.credential_id,
        credential_revision=bound.revision,
        expires_at_millis=min(full_term, bound.spec["expires_at_millis"] or full_term),
    )
    return session, token


def _revised(caller: Caller, account: Account, expected_revision: int, action: str, now: int) -> Account:
    if account.disabled_at_millis is not None:
        raise Forbidden
    if expected_revision != account.revision:
        raise RevisionConflict
    revision = account.revision + 1
    history = [*account.history, event(revision, action, caller.credential_id, now)]
    return replace(account, revision=revision, history=history, failed_logins=0, cooldown_until_millis=0)
