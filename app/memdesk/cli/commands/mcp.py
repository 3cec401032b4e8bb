"""`memdesk mcp`."""

from __future__ import annotations

from argparse import Namespace
from importlib.util import find_spec

from memdesk.cli.arguments import (
    DIR,
    Command,
)
from memdesk.cli.context import open_store
from memdesk.errors import MemdeskError


def run(options: Namespace) -> int:
    if find_spec("mcp") is None:
        raise MemdeskError(
            "The MCP server needs the mcp extra.", 'Install it with `pipx install ".[mcp]"`.'
        )
    options.actor = options.actor or "agent"
    service = open_store(options)

    from memdesk.agents.mcp_server import build_server

    build_server(service).run()
    return 0


COMMAND = Command(run, "the MCP server, on standard input and output", "memory", (DIR,))
