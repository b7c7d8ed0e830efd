"""Nothing acknowledged is lost or doubled when the server is killed, and the harness would notice if it were."""

import pytest
from psycopg.sql import SQL, Identifier

from conformance.kill.faults import kill_server
from conformance.kill.trial import new_trial, workloads


@pytest.mark.rule("AGT-34", "AGT-41", "INV-20")
def test_killing_the_server_loses_and_doubles_nothing(fresh_database):
    with new_trial(fresh_database, seed=1) as trial:
        trial.run(kill_server, rounds=2)

        assert trial.violations() == []
        assert all(trial.outcomes().values()), "the trial must see acknowledged, refused and unanswered requests"


def for_each_table(sql, statement):
    for (table,) in sql.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall():
        sql.execute(SQL(statement).format(Identifier(table)))


def test_going_back_to_an_older_copy_is_reported_by_every_workload(fresh_database):
    with new_trial(fresh_database, seed=2) as trial, fresh_database.connect() as sql:
        trial.run()
        sql.execute("CREATE SCHEMA older")
        for_each_table(sql, "CREATE TABLE older.{0} AS TABLE {0}")
        trial.run()
        assert trial.violations() == []

        trial.server.kill()
        sql.execute("SET session_replication_role = replica")  # Tables can then be filled in any order.
        for_each_table(sql, "DELETE FROM {0}; INSERT INTO {0} OVERRIDING SYSTEM VALUE TABLE older.{0}")
        trial.server.restart()
        report = "\n".join(trial.violations())

    for name in workloads():
        assert f"{name}: lost" in report
    for loss in "a write to the record", "a receipt", "the registration", "the catalog entry", "the decision":
        assert f"lost {loss}" in report


def test_a_doubled_record_and_a_forgotten_revocation_are_reported(fresh_database):
    kinds = [workloads()["Commands"], workloads()["Revocations"]]
    with new_trial(fresh_database, seed=3, kinds=kinds) as trial, fresh_database.connect() as sql:
        commands, revocations = trial.workloads
        while not revocations.acknowledged("revoke_credential"):
            trial.run()
        first = commands.acknowledged("execute_memory_command")[0]
        sql.execute("DELETE FROM receipts")
        first.client.call(first.name, **first.fields)
        sql.execute("UPDATE credentials SET revoked_at_millis = NULL")
        report = "\n".join(trial.violations())

    assert "Commands: no receipt accounts for the record" in report
    assert "Revocations: lost the revocation" in report
