"""The `memhold` command. Each subcommand lives in `memhold.commands` and is listed here."""

from pkgutil import resolve_name
from typing import Any

import click

from domain.errors import MemholdError
from memhold import process

# A command's module is imported when it is asked for, so that none waits for another's libraries.
_COMMANDS = {
    "serve": "serve:serve",
    "data-dir": "data_dir:data_dir",
    "demo": "demo:demo",
    "bootstrap-tenant": "operator:bootstrap_tenant",
    "appoint-admin": "operator:appoint_admin",
    "bootstrap-master": "operator:bootstrap_master",
    "recover-master": "operator:recover_master",
    "backup": "backup:backup",
    "restore": "backup:restore",
    "export": "transfer:export",
    "import": "transfer:import_",
    "verify": "verify:verify",
}


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"memhold.commands.{_COMMANDS[cmd_name]}") if cmd_name in _COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            raise click.NoSuchCommand(error.command_name, possibilities=_COMMANDS, ctx=ctx) from None

    def invoke(self, ctx: click.Context) -> Any:
        """Report what an operator can mend as one message, not a traceback."""
        try:
            return super().invoke(ctx)
        except MemholdError as error:
            raise click.ClickException(error.message) from error
        except OSError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="memhold", message="%(prog)s %(version)s")
def main() -> None:
    """A self-hosted memory server for a company's AI agents."""
    process.prepare()
