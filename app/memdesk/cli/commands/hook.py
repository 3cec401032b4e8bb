"""`memdesk hook`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    Command,
    argument,
    switch,
)
from memdesk.errors import MemdeskError


def run(options: Namespace) -> int:
    """Only --help gets as far as the parser: `main` starts the hook itself."""
    raise MemdeskError("The hook takes no other arguments.")


COMMAND = Command(
    run,
    "the Claude Code hook; always exits 0",
    "--store memory --gate",
    (
        argument("--store", metavar="DIR", help="by default, $S4U_MEMORY_PATH"),
        switch("--gate", "turn an agent's Write or Edit in the store into a proposal"),
    ),
)
