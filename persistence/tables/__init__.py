"""The declared schema. Migrations must arrive at exactly this, and a test checks that they do."""

from persistence.tables import feeds, identity, memory, search
from persistence.tables.columns import metadata

__all__ = ["SCHEMA_REVISION", "feeds", "identity", "memory", "metadata", "search"]

SCHEMA_REVISION = "0003"
