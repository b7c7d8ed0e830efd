"""The `memhold` command. Each subcommand lives in `memhold.commands` and is listed here."""

from typing import Any

import click
from sqlalchemy.exc import DBAPIError

from domain.errors import MemholdError
from memhold import process
from memhold.commands import backup, data_dir, demo, operator, serve, transfer, verify
from persistence.cluster import ClusterError


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Report what an operator can mend as one message, not a traceback."""
        try:
            return super().invoke(ctx)
        except MemholdError as error:
            raise click.ClickException(error.message) from error
        except DBAPIError as error:
            raise click.ClickException(f"Cannot use the database: {str(error.orig).strip()}") from error
        except (ClusterError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Program,
    commands=[
        serve.serve,
        data_dir.data_dir,
        demo.demo,
        operator.bootstrap_tenant,
        operator.appoint_admin,
        operator.bootstrap_master,
        operator.recover_master,
        backup.backup,
        backup.restore,
        transfer.export,
        transfer.import_,
        verify.verify,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="memhold", message="%(prog)s %(version)s")
def main() -> None:
    """A self-hosted memory server for a company's AI agents."""
    process.prepare()
