"""One module for each command. Only the one that was asked for is imported."""

from __future__ import annotations

from importlib import import_module

from memdesk.cli.arguments import Command

NAMES = (
    "demo",
    "check",
    "diff",
    "list",
    "claims",
    "related",
    "loaded",
    "context",
    "report",
    "discover",
    "add",
    "init",
    "stores",
    "forget",
    "ask",
    "answer",
    "inbox",
    "show",
    "propose",
    "promote",
    "reject",
    "verify",
    "archive",
    "restore",
    "fit",
    "fix",
    "index",
    "assemble",
    "do",
    "log",
    "undo",
    "unlock",
    "recover",
    "purge",
    "hook",
    "mcp",
)  # In the order of --help.


def command(name: str) -> Command:
    found: Command = import_module(f"{__name__}.{name}").COMMAND
    return found
