"""The vectors of records: those that callers attach, and those that the server makes for recall."""

from dataclasses import dataclass

from domain.records import Record
from domain.stored import Document, Key
from domain.values import Json, digest

RECALL = "recall"
"""The space of the server's own vectors. Every other space's ID is a digest, so no caller can name this one."""

# At no less than a byte a token, this fits what OpenAI's models take.
_MOST_EMBEDDED_BYTES = 8000


@dataclass(slots=True)
class Binding(Document):
    """A record's vector in one space, with its receipt or, for recall, with what it was made from."""

    record_id: str
    space_id: str

    @classmethod
    def for_recall(cls, record: Record, model: str, packed: str) -> "Binding":
        fields = {"origin": _origin(record, model), "vector": packed}
        return cls.of(fields, record_id=record.record_id, space_id=RECALL)

    @property
    def key(self) -> Key:
        return self.record_id, self.space_id

    @property
    def can_be_remade(self) -> bool:
        return self.space_id == RECALL

    def is_current(self, record: Record, model: str | None = None) -> bool:
        """An attached vector is tied to a revision. One for recall is tied to the text, so it outlives a review."""
        if self.space_id == RECALL:
            return bool(self.fields["origin"] == _origin(record, model))
        return bool(self.fields["receipt"]["record_revision"] == record.revision)


def space_id(space: Json) -> str:
    return digest(space)


def text_to_embed(record: Record) -> str:
    """It is empty for a record that gets no vector."""
    text = "" if record.deleted else "\n".join(record.texts).strip()
    return text.encode()[:_MOST_EMBEDDED_BYTES].decode(errors="ignore")


def _origin(record: Record, model: str | None) -> str:
    return digest([model, text_to_embed(record)])
