"""`memdesk list`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    Command,
    switch,
)
from memdesk.cli.context import open_store, readable
from memdesk.cli.reading import name_unassessed
from memdesk.reports import data


def run(options: Namespace) -> int:
    scan = readable(open_store(options).assess())
    listed = list(scan.entries)
    if options.stale:
        listed = [
            scan.snapshot.by_id[name] for name in scan.by_doubt if scan.trust[name].needs_look
        ]
    rows = [data.entry_json(entry, scan) for entry in listed]
    if options.format == "json":
        output.say_json(data.document(entries=rows))
    elif rows:
        output.table(
            [
                (
                    row["id"],
                    row["verification"] if row["state"] == "active" else row["state"],
                    row["last_verified"] or "",
                    row["code"] or "",
                    scan.trust[row["id"]].reason if options.stale else row["title"],
                )
                for row in rows
            ]
        )
    else:
        output.say("Nothing needs a look." if options.stale else "There are no entries.")
    return name_unassessed(scan)


COMMAND = Command(
    run,
    "list the entries, and whether each is verified",
    "memory --stale",
    (
        DIR,
        switch("--stale", "only those that are out of date or need verifying again"),
    ),
)
