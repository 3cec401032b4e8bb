"""`memdesk fit`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    WRITING,
    Command,
    argument,
)
from memdesk.cli.context import carry_out
from memdesk.kinds.hub.fit.actions import Fit


def run(options: Namespace) -> int:
    return carry_out(options, Fit(keep="\n".join(options.keep)))


COMMAND = Command(
    run,
    "bring the hub within its budgets, losing no text",
    "memory --dry-run",
    (
        DIR,
        argument(
            "--keep",
            metavar="SECTION",
            action="append",
            default=[],
            help="leave this section in the hub",
        ),
        *WRITING,
    ),
)
