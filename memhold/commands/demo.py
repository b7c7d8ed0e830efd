"""`memhold demo`: something to look at in the console."""

import re
import shlex
from pathlib import Path

import click

from memhold.commands.options import data_dir_option, option
from memhold.demo import company
from memhold.demo.api import Api, Refused
from memhold.location import ADMIN_FILE, KEYS_FILE

_GLOBAL_KEY_PREFIX = "qdbg1_"


def _url(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#@]+/?", value):
        raise ValueError("must look like http://127.0.0.1:7474")
    return value.removesuffix("/")


def _key(value: str) -> str:
    if not re.fullmatch(r"[\w-]+", value, re.ASCII):
        raise ValueError("is not a Memhold key")
    return value


@click.command()
@data_dir_option
@option("--url", type=_url, metavar="URL", help="The server to fill, if not the data folder's.")
@option("--admin-token", type=_key, metavar="KEY", help="An administrator's key there, or a global key.")
@option("--add", is_flag=True, help="Go ahead even though the company already has memories.")
def demo(data_dir: Path, url: str | None, admin_token: str | None, add: bool) -> None:
    """Fill a running server with a small sample company."""
    if admin_token is None:
        admin = _of_folder(data_dir)
        if url not in (None, admin.url):
            raise click.UsageError("The data folder's key is only for the folder's server. Give --admin-token too.")
    elif url is None:
        raise click.UsageError("Give --url with --admin-token.")
    else:
        admin = Api(url, admin_token)

    try:
        if admin.token.startswith(_GLOBAL_KEY_PREFIX):
            admin = _register(admin)
        if admin.call("/api/v1/company/memory/workspaces?contract_version=1")["page"]["workspaces"] and not add:
            raise click.ClickException(
                "This company already has memories, and the sample's workspaces and agents could never be removed "
                "from it. Use a new data folder or a global key, or go ahead with --add."
            )
        company.fill(admin)
    except Refused as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"The sample company is ready. Sign in at {admin.url}/console")


def _of_folder(data_dir: Path) -> Api:
    try:
        text = "".join((data_dir / name).read_text() for name in (KEYS_FILE, ADMIN_FILE))
        values = dict(word.split("=", 1) for word in shlex.split(text, comments=True))
        return Api(values["MEMHOLD_URL"], values["MEMHOLD_ADMIN_TOKEN"])
    except (FileNotFoundError, KeyError, ValueError):
        raise click.ClickException(
            f"Found no keys in {data_dir}. Start `memhold serve` first, or give --url and --admin-token."
        ) from None


def _register(installation: Api) -> Api:
    secret = installation.post("/api/v1/admin/tenants", tenant_id=company.COMPANY, subject_id="admin")["secret"]
    click.echo(f"Created the company '{company.COMPANY}'. Its administrator key, shown only now: {secret}")
    return Api(installation.url, secret)
