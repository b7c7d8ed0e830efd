"""Bearer tokens. A token names a key or a session and carries its secret; only a verifier is stored."""

import hmac
import re
import secrets
from hashlib import sha256
from typing import NamedTuple

from domain.errors import Unauthorized

# The installation's own keys and accounts are stored like a company's, under an ID that no company can have.
INSTALLATION = ""

_FORM = re.compile(r"(?:qdbg?1|qdbs[tg]1_[0-9a-f]{32})_([0-9a-f]{32})_[A-Za-z0-9_-]{43}")


class Token(NamedTuple):
    is_session: bool
    id: str
    """The key's or the session's UUID, without hyphens."""
    verifier: str

    def matches(self, verifier: str) -> bool:
        return hmac.compare_digest(self.verifier, verifier)


def parse(text: str) -> Token:
    form = _FORM.fullmatch(text)
    if form is None:
        raise Unauthorized
    return Token(text.startswith("qdbs"), form[1], verifier_of(text))


def verifier_of(token: str) -> str:
    # The secret is 256 random bits, so a slow hash would add nothing. Hashing the whole token also pins its
    # prefix and IDs: a company's key cannot be respelled as a global one.
    return sha256(token.encode()).hexdigest()


def new_key(company_id: str, credential_id: str) -> str:
    return _new("qdbg1" if company_id == INSTALLATION else "qdb1", credential_id)


def new_session(company_id: str, account_id: str, session_id: str) -> str:
    return _new("qdbsg1" if company_id == INSTALLATION else "qdbst1", account_id, session_id)


def _new(prefix: str, *ids: str) -> str:
    return "_".join([prefix, *(each.replace("-", "") for each in ids), secrets.token_urlsafe(32)])
