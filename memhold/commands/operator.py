"""Commands that issue the credentials which no HTTP route can: the first ones, and replacements for lost ones."""

import json
from collections.abc import Callable

import click
from sqlalchemy import Connection

from domain.credentials import Issued
from memhold.commands.options import identifier, with_location
from memhold.location import Location, open_database
from persistence import operator
from persistence.database import transaction


@click.command()
@click.argument("company", type=identifier)
@click.argument("subject", type=identifier)
@with_location
def bootstrap_tenant(location: Location, company: str, subject: str) -> None:
    """Create a company and print its first administrator's key."""
    _issue(location, lambda conn: operator.bootstrap_company(conn, company, subject), create=True)


@click.command()
@click.argument("company", type=identifier)
@click.argument("subject", type=identifier)
@with_location
def appoint_admin(location: Location, company: str, subject: str) -> None:
    """Add an administrator to a company and print its key."""
    _issue(location, lambda conn: operator.appoint_admin(conn, company, subject), create=False)


@click.command()
@click.argument("subject", type=identifier)
@with_location
def bootstrap_master(location: Location, subject: str) -> None:
    """Create the installation's master key and print it."""
    _issue(location, lambda conn: operator.bootstrap_master(conn, subject), create=True)


@click.command()
@click.argument("expected_revision", type=click.IntRange(min=1))
@with_location
def recover_master(location: Location, expected_revision: int) -> None:
    """Replace the master key's secret and print the new one."""
    _issue(location, lambda conn: operator.recover_master(conn, expected_revision), create=False)


def _issue(location: Location, work: Callable[[Connection], Issued], *, create: bool) -> None:
    with open_database(location, create=create) as url:
        with transaction(url) as conn:
            issued = work(conn)
        click.echo(json.dumps(issued.reply()))
