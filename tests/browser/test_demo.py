"""`memhold demo`. The other tests here look at what it writes."""

import pytest

from conformance.companies import Company


def retained(admin):
    return admin.query_company_memory_ordered(query={"limit": 100})["entries"]


def write_keys(data_dir, url, token):
    data_dir.mkdir()
    (data_dir / "keys.env").write_text(f"# A comment.\nMEMHOLD_URL={url}\n")
    (data_dir / "admin.env").write_text(f"MEMHOLD_ADMIN_TOKEN={token}\n")


def test_it_fills_the_data_folders_company_and_a_second_run_adds_no_memory(memhold, data_dir, acme):
    write_keys(data_dir, acme.api.url, acme.admin.token)

    assert memhold("demo").output == f"The sample company is ready. Sign in at {acme.api.url}/console\n"
    first = [entry["record"] for entry in retained(acme.admin)]
    assert memhold("demo", "--add").exit_code == 0
    assert len(first) == 19
    assert [entry["record"] for entry in retained(acme.admin)] == first


def test_it_leaves_a_company_with_memories_alone(memhold, acme):
    acme.writer.create()

    result = memhold("demo", "--url", acme.api.url, "--admin-token", acme.admin.token)

    assert (result.exit_code, "--add" in result.output) == (1, True)
    assert len(retained(acme.admin)) == 1


def test_a_global_key_gives_the_sample_a_company_of_its_own(memhold, master):
    result = memhold("demo", MEMHOLD_URL=master.api.url, MEMHOLD_ADMIN_TOKEN=master.token)

    admin = master.api.client(result.output.splitlines()[0].split()[-1])
    assert admin.get_identity()["tenant_id"] == "larkspur-cycles"
    assert len(retained(admin)) == 19


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "answered 403"),
        (["--url", "{url}/console"], "must look like"),
        (["--url", "{alias}"], "only for the folder's server"),
        (["--admin-token", "qdb1_x"], "Give --url"),
        (["--url", "{url}", "--admin-token", "two\nlines"], "is not a Memhold key"),
        (["--url", "{url}", "--admin-token", "qdb1_x"], "answered 401"),
        (["--data-dir", "{folder}/missing"], "Found no keys"),
    ],
)
def test_a_mistake_gets_a_message(memhold, data_dir, master, arguments, message):
    url = master.api.url
    write_keys(data_dir, url, Company(master).writer.token)
    values = {"url": url, "alias": url.replace("127.0.0.1", "localhost"), "folder": data_dir}

    result = memhold("demo", *(argument.format(**values) for argument in arguments))

    assert result.exit_code != 0
    assert message in result.output
