"""The log: one JSON object a line on standard error, with no content and no secret in it.

An exception's text can quote a row or a request, and so can a library's message. Neither is ever written. An error is
told by its type, its SQLSTATE and its frames, and a library's message by the line that logged it.
"""

import logging
import traceback
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

LEVELS = ("error", "warning", "info")
REQUEST_ID = "memhold.request_id"
"""Where a request's ID is in its ASGI scope."""

_OUR_PACKAGES = ("handlers", "memhold", "persistence", "search")
_REPEATS = 5
_REPEAT_SECONDS = 60
_FRAMES = 12


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    handler.addFilter(Repeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # Its report of a failed write would print the record's arguments.


def set_level(level: str) -> None:
    logging.getLogger().setLevel(logging.ERROR if level == "error" else logging.WARNING)
    for package in _OUR_PACKAGES:
        logging.getLogger(package).setLevel(level.upper())


class JsonLines(logging.Formatter):
    """Further keys go in `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
            **getattr(record, "fields", {}),
        }
        if errors := [_describe(error) for error in _causes(record)]:
            line["errors"] = errors
        if suppressed := getattr(record, "suppressed", 0):
            line["suppressed"] = suppressed
        return orjson.dumps(line, option=orjson.OPT_UTC_Z).decode()


@dataclass
class _Minute:
    ends: float
    seen: int = 0


class Repeats(logging.Filter):
    """Lets a few of each kind of trouble through each minute. The next one says how many were left out."""

    def __init__(self) -> None:
        super().__init__()
        self._minutes: dict[Hashable, _Minute] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        kind = (record.pathname, record.lineno, *map(type, _causes(record)))
        minute = self._minutes.get(kind)
        if minute is None or record.created >= minute.ends:
            record.suppressed = max(0, minute.seen - _REPEATS) if minute else 0
            minute = self._minutes[kind] = _Minute(record.created + _REPEAT_SECONDS)
        minute.seen += 1
        return minute.seen <= _REPEATS


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] not in _OUR_PACKAGES:
        return f"A library reported trouble at {record.filename}:{record.lineno}."
    arguments = tuple(type(each).__name__ if isinstance(each, BaseException) else each for each in record.args or ())
    return str(record.msg) % arguments if arguments else str(record.msg)


def _causes(record: logging.LogRecord) -> Iterator[BaseException]:
    error = record.exc_info[1] if record.exc_info else None
    while error:
        yield error
        error = error.__cause__


def _describe(error: BaseException) -> dict[str, Any]:
    frames = [
        f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    # The libraries' frames between ours are many, and always the same.
    ours = [frame for frame in frames[:-1] if frame.startswith((*_OUR_PACKAGES, "domain"))]
    codes = {name: code for name in ("sqlstate", "errno") if (code := getattr(error, name, None))}
    kind = type(error)
    return {"type": f"{kind.__module__}.{kind.__qualname__}", **codes, "frames": (ours + frames[-1:])[-_FRAMES:]}
