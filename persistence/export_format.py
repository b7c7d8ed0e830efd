"""The export file: JSON Lines, each line a `type`, its `data` and a checksum of both.

A row's body stays a string, so that no JSON tool respells its numbers.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

import orjson

from domain.errors import InvalidRequest
from domain.values import Json

VERSION = 1


class Line(NamedTuple):
    number: int
    type: str
    data: Json

    def fault(self, problem: str) -> InvalidRequest:
        return InvalidRequest(f"Line {self.number}: {problem}")


def write(type_: str, data: Json) -> bytes:
    line = {"type": type_, "data": data, "checksum": _checksum(type_, data)}
    return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


def read(raw_lines: Iterable[bytes]) -> Iterator[Line]:
    """Yield the lines that are as they were written. Raise at any other, and at the end of the file."""
    number = 0
    for number, raw in enumerate(raw_lines, 1):
        if raw.isspace():
            continue
        try:
            match orjson.loads(raw.decode("utf-8-sig")):
                case {"type": str(type_), "data": dict(data), "checksum": checksum}:
                    if checksum == _checksum(type_, data):
                        yield Line(number, type_, data)
                        continue
                    problem = "It does not match its checksum, so it was changed after the export."
                case _:
                    problem = "It is not a line of a Memhold export."
        except UnicodeDecodeError:
            problem = "It is not UTF-8 text. If the file was compressed or saved in another encoding, undo that."
        except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
            problem = f"It is not valid JSON ({str(error).partition(': line')[0]})."
        raise InvalidRequest(f"Line {number}: {problem}")
    raise InvalidRequest(f"The file ends after line {number}, before the export does. It was cut short.")


def _checksum(type_: str, data: Json) -> int:
    return crc32(orjson.dumps([type_, data], option=orjson.OPT_SORT_KEYS))
