"""Vectors, and how far the server has got with making its own."""

from sqlalchemy import Table

from domain.embedding_progress import Progress
from domain.embeddings import Binding
from persistence.tables.columns import INTEGER, NAME, TEXT, UUID, document, in_workspace, key, metadata, required

embeddings = Table(
    "embeddings",
    metadata,
    *in_workspace(),
    key("record_id", UUID),
    key("space_id", NAME),
    *document(),
    info={"holds": Binding},
)

embedding_progress = Table(
    "embedding_progress",
    metadata,
    *in_workspace(),
    required("model", TEXT),
    required("sequence", INTEGER),
    required("holder", TEXT),
    required("held_until_millis", INTEGER),
    info={"holds": Progress},
)
