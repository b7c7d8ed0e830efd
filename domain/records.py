"""A memory record at its current revision, and the filters that queries put to it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from domain.stored import Document, Key
from domain.values import Json, has_expired


@dataclass(slots=True)
class Record(Document):
    record_id: str
    created_at_millis: int
    deleted: bool

    @classmethod
    def new(cls, record_id: str, payload: Json, derivation: Json | None, author: Json, now: int) -> "Record":
        fields = {
            "schema_version": 1,
            "record_id": record_id,
            "revision": 1,
            "created_at_millis": now,
            "modified_at_millis": now,
            "author": author,
            "payload": payload,
        }
        if derivation:
            fields["derivation"] = derivation
        return cls._from(fields)

    def rewritten(self, payload: Json | None, author: Json, now: int) -> "Record":
        """The next revision, with another payload or none. A review judged the old one, so it goes."""
        fields = self._next(now) | {"payload": payload, "author": author}
        fields.pop("review", None)
        return self._from(fields)

    def reviewed(self, review: Json, now: int) -> "Record":
        return self._from(self._next(now) | {"review": review})

    @property
    def key(self) -> Key:
        return (self.record_id,)

    @property
    def revision(self) -> int:
        revision: int = self.fields["revision"]
        return revision

    @property
    def sources(self) -> list[Json]:
        derivation = None if self.is_plain else self.fields.get("derivation")
        return derivation["sources"] if derivation else []

    @property
    def is_plain(self) -> bool:
        """True only of a record that nothing can withhold: it has content, and no sources, review or expiry.

        Most records are, and the end of the text shows it with no parsing. The expiry is written last in the
        payload, and a derivation or review after the payload.
        """
        return self.body.endswith(',"valid_until_millis":null}}')

    @property
    def texts(self) -> list[str]:
        """The parts of the content that can be searched."""
        content = self.fields["payload"]["content"]
        return [text for part in ("primary", "secondary", "context") if (text := content[part]) is not None]

    def reference(self) -> Json:
        return {"record_id": self.record_id, "revision": self.revision}

    def is_expired(self, now: int) -> bool:
        return not self.deleted and has_expired(self.fields["payload"]["valid_until_millis"], now)

    def own_fault(self, now: int) -> str | None:
        """Why the record is withheld whatever its sources say, if it is."""
        if self.is_plain:
            return None
        if self.fields["payload"] is None:
            return "deleted"
        if (review := self.fields.get("review")) and review["disposition"] == "rejected":
            return "rejected"
        return "expired" if self.is_expired(now) else None

    def _next(self, now: int) -> Json:
        return self.fields | {"revision": self.revision + 1, "modified_at_millis": now}

    @classmethod
    def _from(cls, fields: Json) -> "Record":
        if payload := fields["payload"]:
            payload["valid_until_millis"] = payload.pop("valid_until_millis")  # See `is_plain`.
        return cls.of(
            fields,
            record_id=fields["record_id"],
            created_at_millis=fields["created_at_millis"],
            deleted=fields["payload"] is None,
        )


class Filters(NamedTuple):
    lowercase_text: str | None
    tag: str | None
    episode_type: Any

    @classmethod
    def of(cls, query: Json) -> "Filters | None":
        text = query["text_contains"]
        filters = cls(text and text.lower(), query["tag"], query["episode_type"])
        return None if filters == (None, None, None) else filters

    def match(self, record: Record) -> bool:
        text, tag, episode_type = self
        payload = record.fields["payload"]
        return (
            payload is not None
            and (tag is None or tag in payload["tags"])
            and (episode_type is None or episode_type == payload["episode_type"])
            and (text is None or any(text in part.lower() for part in record.texts))
        )
