"""`memhold serve`."""

import re
from contextlib import nullcontext, suppress
from typing import Any

import click

from memhold import first_run, logs, metrics
from memhold.commands.options import option, with_location
from memhold.commands.search_options import with_search_options
from memhold.listener import listen, url_of
from memhold.location import ADMIN_FILE, KEYS_FILE, Embedded, Location, open_database
from memhold.settings import Settings
from memhold.workers import supervise

_ORIGIN = re.compile(r"https://(?P<host>[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])(:(?P<port>[1-9][0-9]{0,4}))?")


def cors_origin(value: str) -> str:
    """Return the origin as a browser spells it, since requests are matched against it exactly."""
    match = _ORIGIN.fullmatch(value.lower())
    if not match or int(match["port"] or 443) > 65535:
        raise ValueError("must be one exact origin, https://host[:port], with no path, user or wildcard")
    return match[0].removesuffix(":443")


@click.command()
@with_location
@option("--host", default="127.0.0.1", metavar="ADDRESS", help="Listen on this address.")
@option("--port", type=click.IntRange(0, 65535), default=7474, help="Listen on this port; 0 picks a free one.")
@option("--workers", type=click.IntRange(1, 32), default=1, help="Serve from this many processes.")
@option(
    "--retrieval-slots",
    type=click.IntRange(1, 64),
    default=Settings.retrieval_slots,
    help="Run this many heavy reads at once in each process.",
)
@option(
    "--retrieval-wait-ms",
    type=click.IntRange(0, 600_000),
    default=Settings.retrieval_wait_ms,
    help="Let a heavy read wait this long for a slot; 0 refuses at once.",
)
@option("--cors-origin", type=cors_origin, metavar="ORIGIN", help="Let pages of this https origin call the API.")
@option("--no-prepared-statements", is_flag=True, help="For a connection pooler that cannot carry them.")
@option(
    "--client-timeout-seconds",
    type=click.IntRange(1, 3600),
    default=Settings.client_timeout_seconds,
    help="Drop a client that takes longer to send a request or to take its reply.",
)
@option("--log-level", type=click.Choice(logs.LEVELS), default=Settings.log_level, help="info logs every request.")
@option("--metrics-port", type=click.IntRange(0, 65535), help="Serve Prometheus metrics on this port.")
@with_search_options
def serve(
    location: Location,
    host: str,
    port: int,
    workers: int,
    no_prepared_statements: bool,
    metrics_port: int | None,
    **as_given: Any,
) -> None:
    """Migrate the database and serve the API until interrupted."""
    logs.set_level(as_given["log_level"])
    # The ports come first: if one is taken, nothing has been started or written.
    with (
        suppress(KeyboardInterrupt),
        listen(host, port) as listener,
        nullcontext() if metrics_port is None else metrics.exposed(host, metrics_port) as metrics_url,
        open_database(location) as database_url,
    ):
        url = url_of(listener)
        if isinstance(location, Embedded):
            _prepare_keys(database_url, location, url)
        settings = Settings(
            database_url=database_url,
            prepared_statements=not no_prepared_statements,
            metrics=metrics_url is not None,
            **as_given,
        )

        def announce() -> None:
            if metrics_url:
                click.echo(f"Metrics are at {metrics_url}")
            click.echo(f"Memhold is serving at {url}")

        if workers > 1:
            supervise(settings, listener, workers, announce)
        else:
            from memhold import server  # The application is slow to import, and only this needs it.

            server.run(settings, listener, announce)


def _prepare_keys(database_url: str, location: Embedded, url: str) -> None:
    if first_run.prepare(database_url, location.data_dir, url):
        click.echo("Created the company 'default'.")
    for label, name in [("Application key:", KEYS_FILE), ("Administrator:", ADMIN_FILE)]:
        if (path := location.data_dir / name).exists():
            click.echo(f"{label:17}{path}")
