"""Password hashing. A call takes tens of milliseconds of CPU, so a server makes it on another thread."""

import secrets
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

_ARGON2ID = PasswordHasher(memory_cost=19_456, time_cost=2, parallelism=1)


def hash_password(password: str) -> str:
    return _ARGON2ID.hash(password)


def is_right(password: str, password_hash: str | None) -> bool:
    """With no hash the work is done all the same, so that timing does not tell which usernames exist."""
    try:
        return _ARGON2ID.verify(password_hash or _decoy(), password)
    except VerifyMismatchError:
        return False


@cache
def _decoy() -> str:
    return hash_password(secrets.token_urlsafe())
