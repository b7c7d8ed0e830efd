"""The declared schema. Migrations must arrive at exactly this, and a test checks that they do."""

from persistence.tables import feeds, identity, memory
from persistence.tables.columns import metadata

__all__ = ["SCHEMA_REVISION", "feeds", "identity", "memory", "metadata"]

SCHEMA_REVISION = "0002"
