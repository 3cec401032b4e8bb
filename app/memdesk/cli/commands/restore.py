"""`memdesk restore`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    ENTRY,
    WRITING,
    Command,
)
from memdesk.cli.context import carry_out
from memdesk.editing.common import Restore


def run(options: Namespace) -> int:
    return carry_out(options, Restore(entry=options.entry))


COMMAND = Command(run, "bring an archived entry back", "memory deploy.md", (DIR, ENTRY, *WRITING))
