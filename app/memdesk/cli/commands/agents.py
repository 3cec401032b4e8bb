"""Commands that an agent's host starts."""

from __future__ import annotations

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from memdesk.cli.arguments import argument, command, switch
from memdesk.cli.opening import open_store, stores_of
from memdesk.errors import MemdeskError
from memdesk.setup.project_stores import served_around, session_folder


@command(
    "--project . --gate",
    argument("--store", metavar="DIR", help="one store; by default, $S4U_MEMORY_PATH"),
    argument("--project", metavar="DIR", help="every store of this project, in place of one"),
    switch("--gate", "turn an agent's Write or Edit in a store into a proposal"),
    switch("--advise", "tell the agent about memory that the project has left behind"),
)
def run_hook(options: Namespace) -> int:
    """Run as Claude Code's hook.

    Claude Code starts this command. It always exits with 0.
    """
    # Only --help gets as far as the parser: `main` starts the hook itself.
    raise MemdeskError("The hook takes no other arguments.")


@command(
    "--project .",
    argument(
        "folder",
        metavar="DIR",
        type=Path,
        nargs="?",
        help="one store; without it, all those of --project",
    ),
)
def run_mcp(options: Namespace) -> int:
    """Run the MCP server on standard input and output."""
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
