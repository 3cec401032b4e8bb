"""`memdesk mcp`."""

from __future__ import annotations

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from memdesk.cli.arguments import (
    Command,
    argument,
)
from memdesk.cli.context import open_store, stores_of
from memdesk.errors import MemdeskError
from memdesk.setup.project_stores import served_around, session_folder


def run(options: Namespace) -> int:
    if find_spec("mcp") is None:
        raise MemdeskError(
            "The MCP server needs the mcp extra.", 'Install it with `pipx install ".[mcp]"`.'
        )
    options.actor = options.actor or "agent"
    if options.folder:
        services = [open_store(options)]
    elif options.project:
        stores = served_around(session_folder(options.project))
        services = list(map(stores_of(options).service, stores))
    else:
        raise MemdeskError("Name a store's folder, or a project with --project.")

    from memdesk.agents.mcp_server import build_server

    build_server(services).run()
    return 0


COMMAND = Command(
    run,
    "run the MCP server on standard input and output",
    "--project .",
    (
        argument(
            "folder",
            metavar="DIR",
            type=Path,
            nargs="?",
            help="one store; without it, all those of --project",
        ),
    ),
)
