"""Writes this release's folder: a backup, an export, and what the server answered. Run it as a module."""

import json
from importlib.metadata import version
from pathlib import Path

from conformance import endpoint, samples
from conformance.client import Api
from conformance.searching import recall
from conformance.servers import throwaway_cluster, wait_until

# These tell of the moment or of the program, not of what is stored.
_PASSING = {"evaluated_at_millis", "observed_at_millis", "retrieval_micros"}
# One tells of the program, and the other adds to the access log each time.
_NOT_KEPT = {"list_ranking_profiles", "erase_memory"}


def answer(api, asked):
    """Send a kept request, and return the status and the lasting part of the reply."""
    client = api.client(asked["token"])
    response = client.request(asked["method"], asked["path"], params=asked["query"], json=asked["body"])
    reply = json.loads(response.text, object_hook=lambda fields: {k: v for k, v in fields.items() if k not in _PASSING})
    if asked["path"].endswith("/recall"):  # Its ranking is free to improve.
        reply = sorted((hit["record"] for hit in reply["hits"]), key=lambda record: record["record_id"])
    return [response.status_code, reply]


def _fill(master):
    """Run every operation once, and return the requests that a key makes. A session would expire."""
    stage, requests = samples.Stage(master, size=80), []
    stage.writer.create("a\0b 东京 😀", metadata={"exact": [1.0, 1e22, -0.0, 2**64 - 1]})
    stage.writer.delete(stage.new_record())
    stage.writer.at(visibility="private", mission_id="q3").create("A private note.", valid_until_millis=1)
    for name in master.api.document.operations:
        sample = samples.build(name, stage)
        assert sample.send().status_code < 400, name
        if sample.token and sample.token.startswith(("qdb1_", "qdbg1_")) and name not in _NOT_KEPT:
            requests.append({name: getattr(sample, name) for name in ("token", "method", "path", "query", "body")})
    requests.sort(key=lambda asked: "/audit/" not in asked["path"])  # Reading the private note adds to the log.
    wait_until(lambda: (made := recall(stage.writer, "invoice")["embedding"])["model"] and not made["pending_records"])
    return stage.company, requests


def main():
    folder = Path(__file__).with_name(version("memhold"))
    folder.mkdir()
    with throwaway_cluster() as cluster, cluster.new_database() as database, endpoint.running() as embedder:
        secret = database.issue("bootstrap-master", "operator")["secret"]
        with database.serve("--embedder", embedder.url, "--embedder-model=toy") as server, Api(server.url) as api:
            company, requests = _fill(api.client(secret, api.client(secret).get_global_identity()))
        with database.serve() as server, Api(server.url) as api:
            # Those that act again when repeated cannot be kept.
            requests = [asked for asked in requests if answer(api, asked) == answer(api, asked)]
            assert database.run("backup", folder / "backup.dump").returncode == 0
            assert database.run("export", company.id, folder / "export.jsonl").returncode == 0
            answers = [{"asked": asked, "answer": answer(api, asked)} for asked in requests]
    (folder / "answers.jsonl").write_text("".join(json.dumps(each) + "\n" for each in answers))


if __name__ == "__main__":
    main()
