"""Feeds through real trouble: servers that are killed, and a database that is restored from a dump."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path
from threading import Event

import httpx
import pytest

from conformance.client import Client, Refused, new_key, refused
from conformance.companies import Company
from conformance.following import LEGACY, MEMORY, RELATIONS, Follower
from conformance.relating import memories, relate
from conformance.servers import wait_until

WRITERS = 16


def answered(clients, request):
    """Send the request to one server after the other, until one answers."""

    def attempt():
        try:
            return request(next(clients))
        except httpx.TransportError:
            return None
        except Refused as refusal:
            if refusal.code != "retrieval_busy":
                raise

    return wait_until(attempt)


@pytest.mark.rule("FEED-1", "FEED-2", "FEED-5", "FEED-9", "DIAG-1", "CLIENT-19")
def test_a_consumer_sees_every_event_once_and_in_order_while_servers_are_killed(acme, start_server):
    servers = [start_server(), start_server()]
    clients = [acme.writer.on(server.api) for server in servers]
    baseline = Follower(acme.writer, MEMORY).activate()
    acknowledged, seen, stop_writing, all_written = [], [], Event(), Event()

    def write():
        turns = cycle(clients)
        while not stop_writing.is_set():
            acknowledged.append(answered(turns, partial(Client.create, key=new_key())))

    def tail():
        turns, witness, checkpoint, is_last = cycle(clients), baseline, None, False

        def on_feed(method, *arguments, **options):
            return answered(turns, lambda client: method(Follower(client, MEMORY), *arguments, **options))

        while not is_last:
            is_last = all_written.is_set()
            page = on_feed(Follower.page, after=witness)
            seen.extend(item["change"] for item in page["changes"])
            witness, is_last = page["next_cursor"], is_last and page["complete"]
            checkpoint = on_feed(Follower.commit, witness, checkpoint, key=new_key())
            diagnosis = on_feed(Follower.diagnose, witness)
            assert (diagnosis["checkpoint"], diagnosis["baseline"]) == (checkpoint, baseline)
            assert diagnosis["pending_positions"] == diagnosis["high_watermark"]["sequence"] - witness["sequence"]

    with ThreadPoolExecutor(WRITERS + 1) as pool:
        consumer, writers = pool.submit(tail), [pool.submit(write) for _ in range(WRITERS)]

        def let_it_run():
            goal = len(seen) + 100
            wait_until(lambda: len(seen) >= goal or any(each.done() for each in (consumer, *writers)))

        try:
            for server in servers:
                let_it_run()
                server.restart()
            let_it_run()
            stop_writing.set()
            for writer in writers:
                writer.result()
        finally:
            stop_writing.set()
            all_written.set()
        consumer.result()

    assert len(seen) >= 300
    assert [event["cursor"]["sequence"] for event in seen] == list(range(1, len(acknowledged) + 1))
    assert sorted(event["record_id"] for event in seen) == sorted(each["record_id"] for each in acknowledged)


@pytest.mark.rule("FEED-5", "FEED-7", "FEED-20", "CON-38", "CON-40")
def test_after_a_restore_the_lost_history_is_told_from_the_one_that_replaced_it(
    fresh_database, start_server, sql, tmp_path
):
    programs = Path(sql.execute("SELECT setting FROM pg_config WHERE name = 'BINDIR'").fetchone()[0])
    dump = tmp_path / "dump"
    server = start_server(database=fresh_database)
    acme = Company(server.api.client(fresh_database.issue("bootstrap-master", "operator")["secret"]))
    writer = acme.writer
    legacy, *verified = feeds = [Follower(writer, kind) for kind in (LEGACY, MEMORY, RELATIONS)]

    def tips():
        return {feed: feed.page()["high_watermark"] for feed in feeds}

    def write_the_same_commands():
        writer.update(note, key="update")
        relate(writer, *pair, key="relate")

    note, *pair = memories(writer, 3)
    relate(writer, *pair)
    shared = tips()
    checkpoints = {feed: feed.commit(shared[feed]) for feed in feeds}
    subprocess.run([programs / "pg_dump", "-Fc", "-f", dump, "-d", fresh_database.url], check=True)
    write_the_same_commands()
    lost = tips()
    for feed in feeds:
        feed.commit(lost[feed], checkpoints[feed])

    server.kill()
    subprocess.run([programs / "pg_restore", "--clean", "-1", "-d", fresh_database.url, dump], check=True)
    server.restart()

    assert tips() == shared
    for feed in feeds:
        with refused(*feed.refusal):
            feed.page(after=lost[feed])
    write_the_same_commands()
    relate(writer, writer.create(), pair[0])

    for feed in verified:
        witness = {"kind": feed.kind, "cursor": lost[feed]}
        diagnosis = feed.diagnose(lost[feed])
        assert diagnosis["high_watermark"]["sequence"] > lost[feed]["sequence"]
        assert (diagnosis["witness_status"], diagnosis["checkpoint_status"]) == ("history_incompatible", "compatible")
        assert acme.admin.read_consumer(consumer=feed.reference, witness=witness)["details"]["observation"] == diagnosis
        assert len(feed.page(after=shared[feed])["changes"]) == 2
        with refused(*feed.refusal):
            feed.page(after=lost[feed])
        with refused(*feed.refusal):
            feed.commit(lost[feed], checkpoints[feed])

    assert len(legacy.page(after=lost[legacy])["changes"]) == 1
    checkpoint = legacy.commit(lost[legacy], checkpoints[legacy])
    assert acme.admin.read_consumer(consumer=legacy.reference)["details"]["observation"] == {
        "checkpoint": checkpoint,
        "high_watermark": tips()[legacy],
        "position_in_range": True,
        "sequence_distance_estimate": 1,
    }
