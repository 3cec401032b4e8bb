"""`memdesk reject`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    IDS,
    REASON,
    WRITING,
    Command,
)
from memdesk.cli.context import carry_out
from memdesk.cli.items import named
from memdesk.editing.intents import Reject


def run(options: Namespace) -> int:
    service, ids = named(options, options.ids)
    return carry_out(options, *(Reject(item, options.reason) for item in ids), service=service)


COMMAND = Command(
    run,
    "reject proposals, or revert an agent's changes",
    'memory 9f2c41d0 --reason "A guess"',
    (DIR, IDS, REASON, *WRITING),
    details="The rejected text is kept in Memdesk's records.",
)
