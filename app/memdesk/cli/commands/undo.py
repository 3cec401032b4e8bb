"""`memdesk undo`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    WRITING,
    Command,
    argument,
)
from memdesk.cli.context import carry_out
from memdesk.editing.intents import Undo


def run(options: Namespace) -> int:
    return carry_out(options, Undo(options.operation))


COMMAND = Command(
    run,
    "reverse one operation",
    "memory 17",
    (
        DIR,
        argument(
            "operation",
            metavar="OPERATION",
            type=int,
            nargs="?",
            help="an id from `memdesk log`; by default, the latest",
        ),
        *WRITING,
    ),
    details="It keeps what agents have written since.",
)
