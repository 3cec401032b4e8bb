"""`memdesk inbox`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    Command,
)
from memdesk.cli.context import scanned
from memdesk.reports import data


def run(options: Namespace) -> int:
    _, scan = scanned(options)
    unread = scan.snapshot.sources.unread
    for file, reason in unread.items():
        output.warn(f"{file} is unassessed: {reason}.")
    if options.format == "json":
        output.say_json(
            data.document(
                items=[data.item_json(item, scan) for item in scan.items], unassessed=list(unread)
            )
        )
    else:
        output.show_items(scan)
    return 2 if unread else 0


COMMAND = Command(run, "the items that wait", "memory", (DIR,))
