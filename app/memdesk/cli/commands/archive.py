"""`memdesk archive`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    ENTRY,
    REASON,
    WRITING,
    Command,
    argument,
)
from memdesk.cli.context import carry_out
from memdesk.editing.common import Archive


def run(options: Namespace) -> int:
    action = Archive(entry=options.entry, reason=options.reason, restore_when=options.restore_when)
    return carry_out(options, action)


COMMAND = Command(
    run,
    "take an entry out of the agent's reach",
    'memory deploy.md --reason "Retired"',
    (
        DIR,
        ENTRY,
        REASON,
        argument("--restore-when", default="", help="what would justify bringing it back"),
        *WRITING,
    ),
)
