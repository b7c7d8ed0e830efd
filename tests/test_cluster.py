"""The embedded PostgreSQL, through every way that starting and stopping it can go wrong."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from persistence.cluster import ClusterError, programs, running
from persistence.cluster.account import Account
from tests.processes import is_running, kill_postgres, postmaster, wait_until

OURSELVES = Account(os.geteuid(), os.getegid())

HOLD = """
import pathlib, sys
from persistence.cluster import running
with running(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


def holder(data_dir):
    return subprocess.Popen([sys.executable, "-c", HOLD, data_dir], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def ask(url, query):
    with psycopg.connect(url) as conn:
        return conn.execute(query).fetchone()[0]


def test_a_new_cluster_is_durable_private_and_sorted_by_bytes(postgres_url):
    expected = {
        "server_encoding": "UTF8",
        "fsync": "on",
        "synchronous_commit": "on",
        "data_checksums": "on",
        "listen_addresses": "",
        "max_connections": "900",
    }
    assert {name: ask(postgres_url, f"SHOW {name}") for name in expected} == expected
    assert ask(postgres_url, "SELECT 'Z' < 'a'")
    folder = Path(conninfo_to_dict(postgres_url)["host"]).stat()
    assert stat.S_IMODE(folder.st_mode) == 0o700
    assert folder.st_uid != 0


def test_a_deep_oddly_named_folder_below_a_closed_one_works_and_nothing_is_loosened(data_dir, monkeypatch):
    data_dir.mkdir(mode=0o700)
    deep = data_dir / ("it's é, $x 100% " * 8) / "data"
    monkeypatch.setenv("PGDATA", "/nonexistent")
    monkeypatch.setenv("PGPORT", "1")

    with running(deep) as url:
        assert ask(url, "SELECT 1") == 1

    assert [stat.S_IMODE(folder.stat().st_mode) for folder in (data_dir, deep)] == [0o700, 0o700]
    assert not Path(conninfo_to_dict(url)["host"]).parent.exists()


def test_the_last_user_to_leave_stops_postgres(data_dir):
    with holder(data_dir) as first:
        first.stdout.readline()
        process = postmaster(data_dir)
        with running(data_dir) as url:
            first.communicate()
            assert ask(url, "SELECT 1") == 1
            assert postmaster(data_dir) == process
    wait_until(lambda: not is_running(process))


def test_users_that_come_and_go_at_once_always_find_postgres_up(data_dir):
    def visit(number):
        with running(data_dir) as url:
            return ask(url, f"SELECT {number}")

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(visit, range(12))) == list(range(12))


def test_the_postgres_of_a_killed_user_is_adopted(data_dir):
    with holder(data_dir) as killed:
        killed.stdout.readline()
        killed.kill()
    orphan = postmaster(data_dir)

    with running(data_dir):
        assert postmaster(data_dir) == orphan
    wait_until(lambda: not is_running(orphan))


def test_a_process_id_reused_since_a_power_cut_is_neither_trusted_nor_signalled(data_dir):
    with holder(data_dir) as killed:
        killed.stdout.readline()
        killed.kill()
    dead = postmaster(data_dir).pid
    kill_postgres(data_dir)

    with Account.for_cluster(data_dir / "postgres").spawn(["/bin/sleep", "600"]) as bystander:
        try:
            for name in ("postmaster.pid", ".s.PGSQL.5432.lock"):
                file = data_dir / "postgres" / name
                file.write_text(file.read_text().replace(str(dead), str(bystander.pid), 1))
            with running(data_dir) as url:
                assert ask(url, "SELECT 1") == 1
            assert bystander.poll() is None
        finally:
            bystander.kill()


@pytest.mark.parametrize("initdb_dies_too", [False, True])
def test_a_kill_during_initdb_leaves_a_folder_that_starts(data_dir, initdb_dies_too):
    with holder(data_dir) as killed:
        wait_until((data_dir / "postgres.new/global/pg_control").exists)
        [initdb] = psutil.Process(killed.pid).children()
        killed.kill()
        if initdb_dies_too:
            os.killpg(initdb.pid, 9)
    assert not (data_dir / "postgres").exists()

    with running(data_dir) as url:
        assert ask(url, "SELECT count(*) FROM pg_database") == 3


def test_a_folder_that_cannot_start_is_explained_and_left_whole(data_dir):
    with running(data_dir):
        pass
    version, configuration = data_dir / "postgres/PG_VERSION", data_dir / "postgres/postgresql.auto.conf"
    real_version = version.read_text()

    version.write_text("99\n")
    with pytest.raises(ClusterError, match=r"made by PostgreSQL 99.*\n.*install.*99"), running(data_dir):
        pass
    version.write_text(real_version)

    configuration.write_text("shared_buffers = plenty\n")
    with pytest.raises(ClusterError, match=r"(?s)did not start.*shared_buffers"), running(data_dir):
        pass

    configuration.write_text("fsync = off\n")
    with running(data_dir) as url:
        assert ask(url, "SHOW fsync") == "on"


def test_somebody_elses_postgres_folder_is_not_touched(data_dir):
    notes = data_dir / "postgres/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    with pytest.raises(ClusterError, match="not a cluster"), running(data_dir):
        pass
    assert list(notes.parent.iterdir()) == [notes]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Empty the machine of PostgreSQL, and return a function that installs programs which print a version."""
    monkeypatch.setattr(programs, "SYSTEM_FOLDERS", [f"{tmp_path}/{p}"[1:] for p in programs.SYSTEM_FOLDERS])
    monkeypatch.setattr(Account, "for_new_cluster", lambda: OURSELVES)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))

    def install(folder, version, names=("initdb", "postgres")):
        (tmp_path / folder).mkdir(parents=True)
        for name in names:
            (tmp_path / folder / name).write_text(f"#!/bin/sh\necho '{name} (PostgreSQL) {version}'\n")
            (tmp_path / folder / name).chmod(0o755)
        return tmp_path / folder

    return install


@pytest.mark.parametrize(
    "folder",
    ["bin", "conda/bin", "venv/postgresql/bin", "usr/lib/postgresql/16/bin", "opt/homebrew/opt/postgresql@16/bin"],
)
def test_programs_are_found_where_package_managers_put_them(install, folder):
    assert not programs.installed()
    expected = install(folder, "16.4 (Vendor 16.4-1)")
    assert programs.installed()
    assert programs.find(OURSELVES) == expected


def test_a_new_folder_takes_the_newest_programs_and_an_old_one_its_own(install):
    install("bin", "14.9")
    older, newer = install("usr/lib/postgresql/15/bin", "15.2"), install("usr/lib/postgresql/18/bin", "18beta1")
    assert (programs.find(OURSELVES), programs.find(OURSELVES, 15)) == (newer, older)


@pytest.mark.parametrize(
    ("manager", "command"),
    [("apt-get", "apt-get install postgresql"), ("brew", "brew install postgresql"), ("other", "conda install")],
)
def test_missing_programs_get_this_systems_install_command(install, manager, command):
    install("bin", "", names=[manager])
    install("usr/lib/postgresql/14/bin", "14.9")
    with pytest.raises(ClusterError, match=f"(?s)found 14 in .*{command}"):
        programs.find(OURSELVES)
