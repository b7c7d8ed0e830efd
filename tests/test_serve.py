"""`memhold serve` as a process: first run, signals, workers and crashes."""

import json
import os
import signal
import stat

import pytest

from memhold import first_run
from persistence.database import transaction
from persistence.operator import first_company
from tests.processes import is_running, kill_postgres, postmaster, read_env, wait_until

IDENTITY = "/api/v1/identity"


def test_the_first_run_writes_private_keys_that_outlast_a_kill_and_follow_the_port(start_server, data_dir):
    first = start_server()
    url = first.url
    keys, admin = read_env(data_dir / "keys.env"), read_env(data_dir / "admin.env")
    assert keys["MEMHOLD_URL"] == url
    for name in ("keys.env", "admin.env"):
        assert str(data_dir / name) in first.output
        assert stat.S_IMODE((data_dir / name).stat().st_mode) == 0o600
    for secret in (keys["MEMHOLD_TOKEN"], admin["MEMHOLD_ADMIN_TOKEN"], admin["MEMHOLD_CONSOLE_PASSWORD"]):
        assert secret not in first.output
    first.kill()

    second = start_server()
    reply = second.get(IDENTITY, keys["MEMHOLD_TOKEN"])
    assert reply.json()["credential"]["tenant_id"] == admin["MEMHOLD_CONSOLE_COMPANY"] == "default"
    assert "server" not in reply.headers
    assert IDENTITY not in second.output
    assert read_env(data_dir / "keys.env") == keys | {"MEMHOLD_URL": second.url}
    assert read_env(data_dir / "admin.env") == admin


def test_the_company_is_not_created_unless_both_key_files_are_written(database_url, tmp_path):
    obstacle = tmp_path / "admin.env"
    obstacle.mkdir()
    with pytest.raises(IsADirectoryError):
        first_run.prepare(database_url, tmp_path, "http://127.0.0.1:1")
    abandoned = read_env(tmp_path / "keys.env")
    obstacle.rmdir()

    assert first_run.prepare(database_url, tmp_path, "http://127.0.0.1:1")
    assert read_env(tmp_path / "keys.env") != abandoned


def test_a_new_url_keeps_the_operators_edits_and_removed_key_files_stay_away(database_url, tmp_path):
    keys = tmp_path / "keys.env"
    first_run.prepare(database_url, tmp_path, "http://127.0.0.1:1")
    keys.write_text("MEMHOLD_URL=http://127.0.0.1:1\nMEMHOLD_TOKEN=rotated\n")

    assert not first_run.prepare(database_url, tmp_path, "http://[::1]:2")
    assert keys.read_text() == "MEMHOLD_URL='http://[::1]:2'\nMEMHOLD_TOKEN=rotated\n"

    keys.unlink()
    assert not first_run.prepare(database_url, tmp_path, "http://127.0.0.1:3")
    assert not keys.exists()


def test_an_external_database_is_migrated_but_gets_no_company(start_server, empty_database_url, data_dir):
    origin = "https://app.example.com"
    server = start_server("--database-url", empty_database_url, env={"MEMHOLD_CORS_ORIGIN": origin})

    reply = server.get("/ready", Origin=origin)
    assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (200, origin)
    assert not data_dir.exists()
    with transaction(empty_database_url) as conn:
        assert first_company(conn) is not None


@pytest.mark.parametrize(
    ("number", "workers"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 2), (signal.SIGHUP, 1)]
)
def test_a_signal_to_stop_leaves_no_process_and_no_noise(start_server, data_dir, number, workers):
    server = start_server("--workers", str(workers))
    assert server.get("/ready").status_code == 200
    family, output = server.descendants(), server.output
    assert postmaster(data_dir) in family

    os.killpg(server.process.pid, number)

    assert server.process.wait(60) == 0
    assert not [process for process in family if is_running(process)]
    assert server.output == output


def test_ctrl_c_during_initdb_leaves_no_process(start_server, data_dir):
    server = start_server()
    wait_until((data_dir / "postgres.new/global/pg_control").exists)
    family = server.descendants()

    os.killpg(server.process.pid, signal.SIGINT)

    assert (server.process.wait(60), server.output) == (0, "")
    assert not [process for process in family if is_running(process)]


def test_a_dead_worker_is_replaced_and_none_outlives_a_killed_parent(start_server, database_url):
    server = start_server("--database-url", database_url, "--workers", "2")
    assert server.get("/ready").status_code == 200
    victim, survivor = server.workers()

    victim.kill()
    wait_until(lambda: set(server.workers()) - {victim, survivor})
    assert server.get("/ready").status_code == 200

    workers = server.workers()
    server.kill()
    wait_until(lambda: not any(map(is_running, workers)))


def test_two_servers_and_an_operator_share_a_folder_through_a_postgres_crash(start_server, data_dir, memhold):
    first, second = start_server(), start_server()
    assert first.url != second.url
    assert (first.output + second.output).count("Created the company") == 1
    token = json.loads(memhold("bootstrap-tenant", "acme", "alice").stdout)["secret"]
    assert first.get(IDENTITY, token).status_code == 200

    kill_postgres(data_dir)
    wait_until(lambda: first.get(IDENTITY, token).status_code == 200)

    assert first.stop() == 0
    assert second.get(IDENTITY, token).status_code == 200
