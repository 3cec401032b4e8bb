"""`memdesk purge`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    DRY_RUN,
    ENTRY,
    YES,
    Command,
)
from memdesk.cli.context import confirm, open_store


def run(options: Namespace) -> int:
    service = open_store(options)
    caveat = service.purge(options.entry, dry_run=True)
    if options.dry_run:
        output.say(f"Would erase {options.entry} from {service.records_folder}. {caveat}")
        return 0
    confirm(options, "Erase this entry's text from Memdesk's records? That cannot be undone.")
    output.say(f"Purged. {service.purge(options.entry)}".strip())
    return 0


COMMAND = Command(
    run,
    "erase an entry's text from Memdesk's records",
    "memory deploy.md",
    (DIR, ENTRY, YES, DRY_RUN),
    details="Purged text cannot be restored, so it asks first, unless you pass --yes.",
)
