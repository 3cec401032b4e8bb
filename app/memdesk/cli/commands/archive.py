"""`memdesk archive`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    REASON,
    WRITING,
    Command,
    argument,
)
from memdesk.cli.context import carry_out
from memdesk.editing.common import Archive


def run(options: Namespace) -> int:
    actions = (
        Archive(entry=entry, reason=options.reason, restore_when=options.restore_when)
        for entry in dict.fromkeys(options.entries)
    )
    return carry_out(options, *actions)


COMMAND = Command(
    run,
    "take entries out of the agent's memory",
    'memory deploy.md --reason "Retired"',
    (
        DIR,
        argument("entries", metavar="ENTRY", nargs="+", help="ids from `memdesk list`"),
        REASON,
        argument("--restore-when", default="", help="what would justify bringing it back"),
        *WRITING,
    ),
    details="Their text stays in Memdesk's records. Archiving several entries is one operation, "
    "so one undo reverses it.",
)
