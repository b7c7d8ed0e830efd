"""Both verified feeds, followed through crashes, rivals and restored backups."""

import asyncio
import json
import random
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from memhold_client import AsyncMemhold, Memhold, errors

from tests.client.proxy import Answer, faithfully, refusal
from tests.client.test_memory import PROVENANCE


class Feed:
    """One of the two feeds, and a way to add events to it."""

    def __init__(self, name, memory):
        self.name, self.memory = name, memory
        self.ends = memory.remember_many(["one", "other"]) if name == "relations" else None

    def add(self, count):
        """Return the IDs that the new events will name."""
        if self.name == "memories":
            return [receipt["record_id"] for receipt in self.memory.remember_many(["text"] * count)]
        one, other = self.ends
        return [self.memory.relate(one, "supports", other, provenance=PROVENANCE)["relation_id"] for _ in range(count)]

    def consumer(self, destination, memory=None, name="log"):
        memory = memory or self.memory
        return (memory.consumer if self.name == "memories" else memory.relation_consumer)(name, destination)

    def diagnose(self):
        operation = "diagnoseMemoryConsumer" if self.name == "memories" else "diagnoseRelationConsumer"
        return self.memory.call(operation, {"consumer_id": "log"})["diagnostics"]


@pytest.fixture(params=["memories", "relations"])
def feed(request, memory):
    return Feed(request.param, memory)


def named(change):
    return change.get("record_id") or change["relation_id"]


class Log:
    def __init__(self):
        self.cursor, self.seen = None, []

    def witness(self):
        return self.cursor

    def reset(self, cursor):
        self.cursor, self.seen = cursor, []

    def apply(self, change, cursor):
        self.cursor, self.seen = cursor, [*self.seen, named(change)]


class AsyncLog(Log):
    async def apply(self, change, cursor):
        await asyncio.sleep(0)
        super().apply(change, cursor)


def started(feed, log, **options):
    consumer = feed.consumer(log, **options)
    consumer.start()
    return consumer


def test_a_consumer_killed_at_random_applies_each_effect_once(feed, proxy, environment, tmp_path):
    wanted, chance, file, kills = feed.add(300), random.Random(3), tmp_path / "log.db", 0

    def killing_at_random(request, forward):
        answer = forward()
        return process.kill() if chance.random() < 0.12 else answer

    proxy.behave = killing_at_random
    while True:
        command = [sys.executable, Path(__file__).with_name("doomed_consumer.py"), feed.name, file, str(kills)]
        process = subprocess.Popen(command, env=environment | {"MEMHOLD_URL": proxy.url})
        if process.wait() != -signal.SIGKILL:
            break
        kills += 1

    assert (process.returncode, kills > 5) == (0, True)
    with closing(sqlite3.connect(file)) as db:
        start, *changes = (json.loads(change) for (change,) in db.execute("SELECT change FROM log ORDER BY rowid"))
    assert (start, [named(change) for change in changes]) == (None, wanted)
    assert feed.diagnose()["pending_positions"] == 0


def test_a_write_during_the_first_scan_is_delivered(memory):
    class Interrupted(Log):
        def reset(self, cursor):
            super().reset(cursor)
            self.missed = memory.remember("during")["record_id"]

    memory.remember("before")
    consumer = memory.consumer("log", log := Interrupted())
    consumer.start()

    assert (consumer.catch_up(), consumer.catch_up()) == (1, 0)
    assert log.seen == [log.missed]


def test_a_destination_restored_from_a_backup_stops_until_it_is_reconciled(feed):
    consumer = started(feed, log := Log())
    backup = log.cursor
    feed.add(2)
    consumer.catch_up()
    log.reset(backup)

    consumer.start()
    with pytest.raises(errors.ReconciliationNeeded, match="ahead of the witness"):
        consumer.catch_up()
    assert log.seen == []

    consumer.reconcile("incident 12")
    later = feed.add(1)
    assert consumer.catch_up() == (1 if feed.name == "memories" else 3)
    assert log.seen[-1:] == later


def test_a_consumer_stops_without_its_witness_its_checkpoint_or_its_history(feed):
    consumer = started(feed, log := Log())
    feed.add(1)

    with pytest.raises(errors.ReconciliationNeeded, match="no witness"):
        started(feed, Log())
    with pytest.raises(errors.ReconciliationNeeded, match="checkpoint is missing"):
        feed.consumer(log, name="another").catch_up()
    log.cursor |= {"prefix_digest": "0" * 64}  # What a witness from before a restore of the server looks like.
    for step in (consumer.catch_up, feed.consumer(log, name="another").start):
        with pytest.raises(errors.ReconciliationNeeded, match="history"):
            step()
    assert log.seen == []

    (another := feed.consumer(log, name="another")).reconcile("incident 13")
    later = feed.add(1)
    another.catch_up()
    assert log.seen[-1:] == later


def test_a_worker_that_another_overtakes_carries_on_from_the_shared_witness(feed, proxy, company):
    rival = started(feed, log := Log())
    wanted = feed.add(2)

    def overtaken(request, forward):
        wanted.extend(feed.add(1))
        rival.catch_up()
        return forward()

    with Memhold(proxy.url, company.writer.token) as memhold:
        slow = feed.consumer(log, memhold.scope("examples", "chat"))
        for before_overtaking in (2, 0):  # At its commit, then at its diagnosis.
            proxy.next_time(*[faithfully] * before_overtaking, overtaken)
            slow.catch_up()

    assert log.seen == wanted
    assert (len(wanted), feed.diagnose()["pending_positions"]) == (4, 0)


def test_nothing_is_applied_from_a_page_with_a_gap_or_after_a_refused_cursor(feed, proxy, company):
    def with_a_gap(request, forward):
        reply = json.loads(forward().body)
        del reply["page"]["changes"][1]
        return Answer(200, json.dumps(reply).encode())

    with Memhold(proxy.url, company.writer.token) as memhold:
        consumer = started(feed, log := Log(), memory=memhold.scope("examples", "chat"))
        feed.add(3)
        proxy.next_time(faithfully, with_a_gap)
        with pytest.raises(errors.UnexpectedReply):
            consumer.catch_up()
        proxy.next_time(faithfully, refusal(409, "journal_history_conflict"))
        with pytest.raises(errors.ReconciliationNeeded):
            consumer.catch_up()

    assert log.seen == []


def test_an_async_destination_follows_under_the_async_client_only(url, company, memory):
    async def follow():
        async with AsyncMemhold(url, company.writer.token) as memhold, asyncio.timeout(60):
            scope = memhold.scope("examples", "chat")
            consumer = scope.consumer("log", log)
            await consumer.start()
            following = asyncio.create_task(consumer.follow(every_seconds=0.01))
            for _ in range(2):
                receipt = await scope.remember("text")
                while log.seen[-1:] != [receipt["record_id"]]:
                    await asyncio.wait([following], timeout=0.005)
            following.cancel()
            with suppress(asyncio.CancelledError):
                await following

    log = AsyncLog()
    asyncio.run(follow())
    memory.remember("text")

    with pytest.raises(TypeError, match="needs AsyncMemhold"):
        memory.consumer("log", log).catch_up()
    assert len(log.seen) == 2
