"""The command `memhold-mcp`."""

import argparse
import os
from importlib.util import find_spec

from memhold_client.client import Memhold


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="memhold-mcp",
        description="Serve one scope of Memhold to an MCP host, over stdio.",
        epilog="MEMHOLD_URL and MEMHOLD_TOKEN name the server and the key.",
    )

    def option(name: str, meaning: str, *, default: str | None = None, required: bool = False) -> None:
        variable = f"MEMHOLD_{name.upper()}"
        value = os.environ.get(variable) or default
        parser.add_argument(f"--{name}", default=value, required=required and not value, help=f"{meaning} [{variable}]")

    option("project", "the scope's project", required=True)
    option("agent", "the scope's agent", required=True)
    option("mission", "the scope's mission, if it has one")
    option("visibility", "private (the default) or shared", default="private")
    options = parser.parse_args()
    if options.visibility not in ("private", "shared"):
        parser.error("the visibility must be private or shared")
    try:
        memhold = Memhold()
    except ValueError as error:
        parser.error(str(error))
    if find_spec("mcp") is None:
        parser.error("install memhold-client with its extra `mcp`")

    from memhold_client.mcp_tools import build_server

    with memhold:
        memory = memhold.scope(options.project, options.agent, mission=options.mission, visibility=options.visibility)
        build_server(memory).run("stdio")
