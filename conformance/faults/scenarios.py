"""Each scenario sets up an installation, and yields a trial on it with the faults that can strike there."""

import re
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import httpx
import psutil
import psycopg
from psycopg.conninfo import conninfo_to_dict

from conformance.client import Api, new_key, payload
from conformance.companies import Company
from conformance.crowd import burst, wire
from conformance.faults import postgres
from conformance.faults.postgres import Site, await_death, await_ready, url_of
from conformance.kill.trial import Trial, new_trial
from conformance.kill.workloads.feeds import Cursors
from conformance.kill.workloads.memory import FirstReads
from conformance.proxy import Cut, Proxy, proxied
from conformance.servers import Database, throwaway_cluster, wait_until

# What the server sends to commit a transaction that wrote, and a write that is one statement.
COMMIT = {"previous": b"INSERT INTO", "message": b"COMMIT\0"}
GROUP_COMMIT = {"previous": b"", "message": b"INSERT INTO receipts"}

_SHARE = 512  # Requests that a server holds for one company.
_MOST_GROWTH_BYTES = 400 * 2**20
_NEXT_WAL_FILE = "SELECT pg_logical_emit_message(true, 'fill', ''), pg_switch_wal()"


@contextmanager
def _trial_at(url, server, database, seed):
    token = database.issue("bootstrap-master", "operator")["secret"]
    with Api(url) as api:
        yield Trial(server, database, api.client(token), seed=seed)


def _folder_of(cluster):
    return Path(conninfo_to_dict(cluster.database.url)["host"])


@contextmanager
def processes(cluster, seed):
    """Two workers on an embedded PostgreSQL."""
    with throwaway_cluster("--workers", 2) as own, _trial_at(own.server.url, own.server, own.database, seed) as trial:

        def workers():
            return [each for each in psutil.Process(own.server.process.pid).children() if each.name() != "postgres"]

        def kill_server():
            orphans = workers()
            own.server.kill()
            await_death(*orphans)
            own.server.restart()

        def kill_worker():
            victim = workers()[0]
            victim.kill()
            await_death(victim)

        def kill_postgres():
            postgres.kill_family(postgres.postmaster(_folder_of(own)))
            await_ready(own.database.url)

        def restart_postgres():
            old = postgres.postmaster(_folder_of(own))
            old.send_signal(signal.SIGINT)  # A fast shutdown.
            await_death(old)
            await_ready(own.database.url)

        yield trial, [kill_postgres, restart_postgres, kill_worker, kill_server]


@contextmanager
def commits(cluster, seed):
    """The connection breaks as a write commits. Statements are unprepared so that the proxy can read them."""
    with (
        cluster.new_database() as direct,
        proxied(direct) as (proxy, database),
        new_trial(database, "--no-prepared-statements", seed=seed) as trial,
    ):

        def cut(**where):
            proxy.cut = pending = Cut(**where)
            wait_until(pending.done.is_set)

        cuts = [where | {"delivered": each} for where in (COMMIT, GROUP_COMMIT) for each in (True, False)]
        yield trial, [partial(cut, **each) for each in cuts]


@contextmanager
def failover(cluster, seed):
    """The primary is killed, its synchronous standby is promoted, and a new standby is made in its place."""
    with Site(cluster) as site:
        pair = [site.primary("a")]
        pair.append(site.standby("b", pair[0]))

        def fail_over():
            site.kill(pair[0])
            pair.reverse()
            site.promote(pair[0])
            site.standby(pair[1].name, pair[0])

        with new_trial(Database(url_of(*pair)), seed=seed) as trial:
            yield trial, [fail_over]


@contextmanager
def three_servers(database):
    """Start three servers at once on an empty database. Yield them, and the URL of a balancer in front."""
    with ExitStack() as stack:
        with ThreadPoolExecutor(3) as pool:
            starting = [pool.submit(database.serve) for _ in range(3)]
        servers = [stack.enter_context(each.result()) for each in starting if not each.exception()]
        assert len(servers) == 3, [each.exception() for each in starting]
        balancer = stack.enter_context(Proxy(*(httpx.URL(server.url).port for server in servers)))
        yield servers, f"http://127.0.0.1:{balancer.port}"


@contextmanager
def pooled_database(cluster, *, role_settings=True):
    """Yield an empty database, and the same behind PgBouncer. Its role has the manual's settings, or none."""
    with Site(cluster) as site:
        direct = Database(url_of(primary := site.primary("a")))
        if role_settings:
            with direct.connect() as conn:
                conn.execute("".join(postgres.role_settings()))
        yield direct, Database(site.pooler(primary))


@contextmanager
def pooler(cluster, seed):
    """Three servers migrate at once and serve together, all behind PgBouncer."""
    with (
        pooled_database(cluster) as (_, database),
        three_servers(database) as (servers, url),
        _trial_at(url, servers[0], database, seed) as trial,
    ):
        victims = cycle(servers)

        def kill_one_server():
            victim = next(victims)
            assert "ALTER ROLE" not in victim.output
            victim.restart()

        yield trial, [kill_one_server]


@contextmanager
def overload(cluster, seed):
    """Ten times a company's share arrives at once. No request of the trial's own companies may fail."""
    with (
        cluster.new_database() as database,
        new_trial(database, seed=seed, kinds=[Cursors, FirstReads]) as trial,
        # Among the trial's threads, each of the flood's system calls would queue for the interpreter's lock.
        ProcessPoolExecutor(1, get_context("spawn")) as elsewhere,
    ):
        writers = [Company(trial.master, "flood").writer for _ in range(10)]
        process = psutil.Process(trial.server.process.pid)
        at_rest = process.memory_info().rss

        def command(text="x"):
            return {"idempotency_key": new_key(), "operation": {"type": "create", "record": payload(text)}}

        def flood(requests):
            failures = trial.outcomes()["unknown"]
            answers = elsewhere.submit(burst, trial.server.url, requests).result()
            assert set(answers) == {(200, None), (503, "retrieval_busy")}, answers
            assert trial.outcomes()["unknown"] == failures, "another company's request failed"
            assert (growth := _peak_bytes(process) - at_rest) < _MOST_GROWTH_BYTES, f"memory grew by {growth:,} bytes"
            return answers[200, None]

        def flood_with_commands(senders):
            clients = [each.at(mission_id=new_key()) for each in senders]
            turns = islice(cycle(clients), 10 * _SHARE)
            accepted = flood([wire(each, "execute_memory_command", **command()) for each in turns])
            assert sum(len(each.records()) for each in clients) == accepted, "a 503 wrote, or a 200 did not"

        def flood_with_batches():
            commands = [command("x" * 64_000) for _ in range(64)]
            flood([wire(writers[0], "execute_memory_batch", commands=commands)] * 160)

        def flood_from_one_company():
            flood_with_commands(writers[:1])

        def flood_from_ten_companies():
            """Each keeps within its share, so only the bound on all of them together can refuse."""
            flood_with_commands(writers)

        yield trial, [flood_from_one_company, flood_with_batches, flood_from_ten_companies]


def _peak_bytes(process):
    if not psutil.LINUX:
        return process.memory_info().rss
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


@contextmanager
def full_disk(cluster, seed):
    """No room for a table to grow, which fails a statement; or for the next WAL file, which stops PostgreSQL."""
    with (
        postgres.small_disk(192) as disk,
        throwaway_cluster(parent=disk) as own,
        _trial_at(own.server.url, own.server, own.database, seed) as trial,
    ):

        @contextmanager
        def filled():
            failures, ballast = trial.outcomes()["unknown"], disk / "ballast"
            with ballast.open("wb", buffering=0) as file, suppress(OSError):
                while True:
                    file.write(bytes(2**20))
            try:
                yield
                wait_until(lambda: trial.outcomes()["unknown"] > failures)
            finally:
                ballast.unlink()
            wait_until(lambda: _checkpoints(own.database))

        def fill_disk():
            with own.database.connect() as conn:
                conn.execute(_NEXT_WAL_FILE)  # So that a table runs out of room first.
                conn.execute("SELECT pg_logical_emit_message(true, 'fill', '')")
            with filled():
                wait_until(lambda: "DiskFull" in own.server.output)

        def fill_wal():
            with own.database.connect() as conn, filled(), suppress(psycopg.OperationalError):
                wait_until(lambda: not conn.execute(_NEXT_WAL_FILE))

        yield trial, [fill_disk, fill_wal]


def _checkpoints(database):
    """Whether PostgreSQL is up for good: one that is about to stop still answers a ping."""
    try:
        with database.connect() as conn:
            return conn.execute("CHECKPOINT")
    except psycopg.OperationalError:
        return False


SCENARIOS = {each.__name__: each for each in (processes, commits, failover, pooler, overload, full_disk)}


def strike(trial, faults, rounds):
    """Run the faults in turn, with the load going on through each."""
    turns = cycle(faults)

    def fault(server, database):
        with trial.weather.unsheltered():
            next(turns)()

    trial.run(fault, rounds)
