"""`memdesk verify`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    ENTRY,
    WRITING,
    Command,
    argument,
)
from memdesk.cli.context import carry_out
from memdesk.editing.common import Verify
from memdesk.errors import MemdeskError


def run(options: Namespace) -> int:
    if not options.evidence.strip():
        raise MemdeskError(
            "--evidence is empty, and a date alone proves nothing.", "Say what you checked."
        )
    return carry_out(options, Verify(entry=options.entry, evidence=options.evidence))


COMMAND = Command(
    run,
    "record that you have checked an entry",
    'memory deploy.md --evidence "Read deploy.sh"',
    (
        DIR,
        ENTRY,
        argument("--evidence", required=True, help="what you checked"),
        *WRITING,
    ),
)
