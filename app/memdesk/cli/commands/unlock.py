"""`memdesk unlock`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    DRY_RUN,
    YES,
    Command,
)
from memdesk.cli.context import confirm, open_store


def run(options: Namespace) -> int:
    service = open_store(options)
    service.require_authorized()
    if (holder := service.lock_holder()) is None:
        output.say("The store is not locked.")
        return 0
    output.say(f"{holder.file} was {holder}.")
    if not options.dry_run:
        confirm(options, "Remove it?")
        service.unlock(holder)
        output.say("Removed.")
    return 0


COMMAND = Command(
    run,
    "remove a stale lock",
    "memory",
    (DIR, YES, DRY_RUN),
    details="It asks first, unless you pass --yes.",
)
