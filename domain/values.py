"""The small values that everything else is made of: JSON, time, IDs and digests."""

import time
import uuid
from hashlib import sha256
from typing import Any

import orjson

Json = dict[str, Any]

MIB = 1024 * 1024
# Below and above every random UUID, as the open ends of a range.
FIRST_UUID = str(uuid.UUID(int=0))
LAST_UUID = str(uuid.UUID(int=2**128 - 1))


def now_millis() -> int:
    return time.time_ns() // 1_000_000


def new_id() -> str:
    return str(uuid.uuid4())


def digest(value: Any) -> str:
    """The SHA-256 of `value` as compact JSON. The order of keys does not matter."""
    return sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()


def has_expired(expiry_millis: int | None, now: int) -> bool:
    return expiry_millis is not None and now >= expiry_millis
