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
    "run as Claude Code's hook",
    "--project . --gate",
    (
        argument("--store", metavar="DIR", help="one store; by default, $S4U_MEMORY_PATH"),
        argument("--project", metavar="DIR", help="every store of this project, in place of one"),
        switch("--gate", "turn an agent's Write or Edit in a store into a proposal"),
    ),
    details="Claude Code starts this command. It always exits with 0.",
)
