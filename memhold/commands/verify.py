"""Checking that what is stored is as it was written."""

import click

from domain.errors import TenantNotFound
from memhold.commands.options import identifier, with_location
from memhold.location import Location, open_database
from memhold.output import with_progress
from persistence import companies, contents, verification
from persistence.database import connect, transaction


@click.command()
@click.argument("company", type=identifier, required=False)
@click.option("--rebuild-catalog", is_flag=True, help="Mend the list of workspaces from the records.")
@with_location
def verify(location: Location, company: str | None, rebuild_catalog: bool) -> None:
    """Check journal chains, digests and the catalog, of one company or of all."""
    faults, misfiled = 0, []
    with open_database(location, create=False) as url, connect(url, "REPEATABLE READ") as conn:
        if company and companies.get(conn, company) is None:
            raise TenantNotFound
        total = contents.count_workspaces(conn, company)
        for (company_id, workspace_id), rows in with_progress(contents.by_workspace(conn, company), total, "Verifying"):
            findings = verification.check_workspace(rows)
            if findings.catalog_is_wrong and rebuild_catalog and findings.workspace:
                misfiled.append(findings.workspace)
            elif findings.catalog_is_wrong:
                findings.damage.append("Its catalog entry is missing or wrong. --rebuild-catalog mends that.")
            for damage in findings.damage:
                click.echo(f"Company {company_id}, workspace {workspace_id}: {damage}")
            faults += len(findings.damage)
        for damage in verification.check_agents(conn, company):
            click.echo(damage)
            faults += 1
        if misfiled:
            with transaction(url) as writer:
                verification.recatalogue(writer, misfiled)
            click.echo(f"Mended the catalog entries of {len(misfiled):,} workspaces.")
    if faults:
        raise click.ClickException(f"Found {faults:,} faults in {total:,} workspaces.")
    click.echo(f"Checked {total:,} workspaces and found nothing wrong.")
