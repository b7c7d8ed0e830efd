"""What users stored with any release opens, whole, in this one."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest

from conformance.client import Api
from conformance.servers import Database
from tests.releases.keep import answer

RELEASES = sorted(each.parent for each in Path(__file__).parent.glob("*/backup.dump"))


def run(database, *arguments):
    finished = database.run(*arguments)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def test_this_release_has_its_folder():
    assert version("memhold") in [folder.name for folder in RELEASES]


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_a_releases_database_gives_the_answers_it_gave_and_its_export_has_the_same_memory(folder, new_database):
    kept = [json.loads(line) for line in (folder / "answers.jsonl").read_text().splitlines()]
    company = json.loads((folder / "export.jsonl").read_text().partition("\n")[0])["data"]["company_id"]
    with new_database() as first_url, new_database() as second_url:
        restored, imported = Database(first_url), Database(second_url)
        run(restored, "restore", folder / "backup.dump")
        run(imported, "bootstrap-tenant", company, "admin")
        run(imported, "import", folder / "export.jsonl")
        run(restored, "verify")
        assert run(imported, "export", company).splitlines()[1:] == run(restored, "export", company).splitlines()[1:]

        with restored.serve() as server, Api(server.url) as api:
            for each in kept:
                assert answer(api, each["asked"]) == each["answer"], each["asked"]["path"]
    assert sum(each["answer"][0] == 200 for each in kept) > 40
