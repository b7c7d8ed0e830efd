"""Pieces that many statements are built from."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Row,
    RowMapping,
    Select,
    Table,
    TableValuedAlias,
    and_,
    bindparam,
    column,
    func,
    literal_column,
    select,
)
from sqlalchemy.dialects.postgresql import JSONB, Insert, insert

T = TypeVar("T")
Query = Select[*tuple[Any, ...]]
AnyRow = Row[*tuple[Any, ...]]

LARGEST_INTEGER = 2**63 - 1


class Page(NamedTuple, Generic[T]):
    items: list[T]
    next_after: Any
    """The key of the last item, if more follow."""


def constant(value: int | str) -> ColumnElement[Any]:
    """A value of ours, written into the statement, where a parameter would be bound again on every run."""
    return literal_column(repr(value))


def matching(table: FromClause, *names: str) -> ColumnElement[bool]:
    """Each of these columns equals the parameter of the same name."""
    return and_(*(table.c[name] == bindparam(name) for name in names))


def joining(left: FromClause, right: FromClause, *names: str) -> ColumnElement[bool]:
    return and_(*(left.c[name] == right.c[name] for name in names))


def rows_in(source: str | ColumnElement[Any], columns: Iterable[ColumnElement[Any]]) -> TableValuedAlias:
    """A JSON array of objects, in a parameter or a column, as a table.

    orjson writes a thousand rows many times faster than the driver adapts a thousand parameters, and the
    statement's text stays the same for any number of them, so it is prepared once.
    """
    array = bindparam(source, type_=JSONB) if isinstance(source, str) else source
    typed = (column(each.name, each.type) for each in columns)
    return func.jsonb_to_recordset(array).table_valued(*typed).render_derived(with_types=True)


def page_of(
    conn: Connection,
    statement: Query,
    parameters: Mapping[str, Any],
    limit: int,
    make: Callable[[RowMapping], T],
    key: str,
) -> Page[T]:
    """Run a statement that has a `limit` parameter, asking for one row more to learn whether another page follows."""
    rows = conn.execute(statement, {**parameters, "limit": limit + 1}).mappings().all()
    return Page([make(row) for row in rows[:limit]], rows[limit - 1][key] if len(rows) > limit else None)


def company_page(table: Table, key: str) -> Query:
    """One company's rows in the order of `key`, for the parameters `company_id`, `after` and `limit`."""
    return (
        select(table)
        .where(matching(table, "company_id"), table.c[key] > bindparam("after"))
        .order_by(table.c[key])
        .limit(bindparam("limit"))
    )


def upsert(table: Table) -> Insert:
    statement = insert(table)
    changes = {each.name: statement.excluded[each.name] for each in table.c if not each.primary_key}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
