"""What the rules know of storage: things that are kept under a key in a workspace, and a store that has them.

A stored thing is a dataclass whose public fields are its table's columns, less the company and the workspace.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol, Self, TypeVar
from zlib import crc32

import orjson

from domain.errors import StorageInconsistency
from domain.values import Json
from domain.workspaces import Workspace

Key = tuple[str | int, ...]


class Stored:
    __slots__ = ()

    @property
    def key(self) -> Key:
        """The rest of its table's primary key, in order."""
        raise NotImplementedError

    @property
    def can_be_remade(self) -> bool:
        """If so, an export leaves it out."""
        return False

    def verified(self, workspace: Workspace) -> Self:
        """Return itself, or raise `StorageInconsistency` if it is not as it was written."""
        raise NotImplementedError


S = TypeVar("S", bound=Stored)
Place = tuple[type[Stored], Workspace, Key]


class Store(Protocol):
    def get(self, kind: type[S], workspace: Workspace, *key: str | int) -> S | None: ...

    def read_ahead(self, places: Iterable[Place]) -> dict[Place, Stored | None]:
        """Fetch at once what will be asked for, and return it unverified. Past a size limit it leaves places out."""
        ...


@dataclass(slots=True)
class Document(Stored):
    """A JSON object kept as the text that goes on the wire.

    Text keeps U+0000 and every number exactly, which `jsonb` would not, and needs no encoding on the way out.
    """

    body: str
    checksum: int
    _fields: Json | None = field(default=None, kw_only=True, compare=False)

    @classmethod
    def of(cls, fields: Json, **columns: Any) -> Self:
        body = orjson.dumps(fields)
        return cls(body.decode(), crc32(body), _fields=fields, **columns)

    @property
    def fields(self) -> Json:
        if self._fields is None:
            self._fields = orjson.loads(self.body)
        return self._fields

    @property
    def size(self) -> int:
        return len(self.body) if self.body.isascii() else len(self.body.encode())

    def json(self) -> orjson.Fragment:
        return orjson.Fragment(self.body)

    def verified(self, workspace: Workspace | None = None) -> Self:
        if crc32(self.body.encode()) != self.checksum:
            raise StorageInconsistency(f"A stored {type(self).__name__} does not match its checksum.")
        return self
