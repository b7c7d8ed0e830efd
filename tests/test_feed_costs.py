"""What feeds and graphs cost, counted in statements and in rows that PostgreSQL visits, under the server's settings."""

import asyncio
from functools import partial
from typing import NamedTuple

import pytest
from sqlalchemy import event, text

from domain import checkpoints
from domain.changes import Journal
from domain.checkpoints import CheckpointCommand, Consumer
from domain.feeds import FEEDS, MEMORY_V2
from domain.values import new_id
from persistence import feeds
from persistence.database import Database
from persistence.store import Store
from tests import graphs

ROWS_VISITED = text("""
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'public'::regnamespace
""")


class Cost(NamedTuple):
    statements: int
    rows: int


@pytest.fixture
def run(database_url):
    """Run a unit of work, always on one connection, so that plans made while the tables were small stay in use."""
    database = Database(database_url)
    with asyncio.Runner() as runner:
        yield lambda work, *args: runner.run(database.transaction(work, *args))
        runner.run(database.close())


def cost(conn, work):
    statements, before = [], conn.scalar(ROWS_VISITED)

    def count(conn, cursor, statement, *_):
        statements.append(statement)

    event.listen(conn, "before_cursor_execute", count)
    work(conn)
    event.remove(conn, "before_cursor_execute", count)
    return Cost(len(statements), conn.scalar(ROWS_VISITED) - before)


def page(conn, feed, workspace, after, limit):
    journal = Journal.open(feed, workspace, Store(conn), after)
    query = {"after": after, "through": None, "limit": limit}
    return journal.deliver(journal.page(query, partial(feeds.events_between, conn, workspace, feed.stream)))


def commit_checkpoints(conn, feed, workspace, cursor, names):
    command = {"expected_revision": 0, "cursor": cursor}
    consumers = [Consumer(feed, workspace, "ana", name) for name in names]
    commands = [CheckpointCommand(each, graphs.AUTHOR, command | {"idempotency_key": new_id()}) for each in consumers]
    graphs.commit(conn, workspace, commands)
    return consumers[0]


def grow(conn, workspace, count):
    hub, *spokes = graphs.create(conn, workspace, count)
    graphs.commit(conn, workspace, [graphs.assertion(hub, spoke) for spoke in spokes])
    return hub["record_id"]


@pytest.mark.parametrize("feed", FEEDS.values(), ids=FEEDS)
def test_a_page_a_diagnosis_and_the_directory_cost_the_same_however_much_is_stored(run, feed):
    workspace = graphs.new_workspace()
    run(grow, workspace, 30)
    cursor = run(page, feed, workspace, None, 5)["next_cursor"]
    consumer = run(commit_checkpoints, feed, workspace, cursor, [f"early-{n}" for n in range(10)])
    reads = [
        lambda conn: page(conn, feed, workspace, cursor, 20),
        lambda conn: checkpoints.diagnose(Store(conn), consumer, cursor),
        lambda conn: feeds.directory(conn, "acme", feed.name, consumer.position, 5),
    ]
    small = [run(cost, read) for read in reads]

    run(grow, workspace, 500)
    run(commit_checkpoints, feed, workspace, cursor, [f"late-{n}" for n in range(200)])
    run(lambda conn: [read(conn) for read in reads])  # The first visit to a rewritten row also meets its old versions.

    for before, read in zip(small, reads, strict=True):
        after = run(cost, read)
        assert after.statements == before.statements
        assert 0 < after.rows <= before.rows


def test_a_page_of_memory_events_takes_two_statements(run):
    workspace = graphs.new_workspace()
    run(graphs.create, workspace, 300)
    cursor = run(page, MEMORY_V2, workspace, None, 5)["next_cursor"]

    assert run(cost, lambda conn: page(conn, MEMORY_V2, workspace, cursor, 256)).statements == 2


def test_a_wide_graph_takes_as_many_statements_as_a_narrow_one_of_its_depth(run):
    workspace = graphs.new_workspace()
    narrow, wide = run(grow, workspace, 2), run(grow, workspace, 120)

    def statements(root):
        return run(cost, lambda conn: graphs.traverse(conn, workspace, root_record_ids=[root])).statements

    assert statements(wide) == statements(narrow)


@pytest.mark.parametrize("is_analysed", [False, True])
def test_a_graph_visits_only_its_own_relations_and_stops_at_the_scan_limit(run, is_analysed):
    workspace = graphs.new_workspace()
    pair = run(grow, workspace, 2)

    def rows(roots, **limits):
        return run(cost, lambda conn: graphs.traverse(conn, workspace, root_record_ids=roots, **limits)).rows

    alone = rows([pair])
    hubs = [run(grow, workspace, 40) for _ in range(16)]
    if is_analysed:
        run(lambda conn: conn.execute(text("ANALYZE")))

    assert rows([pair]) == alone
    # Each of the 16 hubs has more than 30 relations, so reading 30 of each would be 480 rows for these alone.
    assert rows(hubs, scan_limit=30) < 250
