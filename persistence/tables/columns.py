"""The column types and keys that the tables share."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Column, MetaData, Text, Uuid
from sqlalchemy.types import TypeEngine

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(referred_table_name)s_fkey",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)

# The contract orders names by their UTF-8 bytes, whatever the database's locale.
NAME = Text(collation="C")
UUID = Uuid(as_uuid=False)
INTEGER = BigInteger()
TEXT = Text()
# Only for values made of names. Free text can hold U+0000, so it goes in a document.
OBJECT = JSON(none_as_null=True)


def key(name: str, type_: TypeEngine[Any]) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=False)


def required(name: str, type_: TypeEngine[Any]) -> Column[Any]:
    return Column(name, type_, nullable=False)


def optional(name: str, type_: TypeEngine[Any]) -> Column[Any]:
    return Column(name, type_, nullable=True)


def in_company() -> Column[Any]:
    """The company comes first in every key, so that no query crosses companies and Citus could shard by it."""
    return key("company_id", NAME)


def in_workspace() -> list[Column[Any]]:
    return [in_company(), key("workspace_id", NAME)]


def document() -> list[Column[Any]]:
    """The columns of a `domain.stored.Document`."""
    return [required("body", TEXT), required("checksum", INTEGER)]
