"""`memdesk log`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    Command,
)
from memdesk.cli.context import scanned
from memdesk.reports import data
from memdesk.text.secrets import redact


def run(options: Namespace) -> int:
    _, scan = scanned(options)
    events = scan.events
    if options.format == "json":
        native = [
            e._asdict() | {"at": data.timestamp(e.at), "title": redact(e.title)} for e in events
        ]
        output.say_json(
            data.document(
                operations=[data.operation_json(o, scan) for o in scan.history], events=native
            )
        )
        return 0
    rows = [
        (o.at, str(o.id), o.actor, o.label + (" (undone)" if o.undone else ""), o.reason)
        for o in scan.history
    ]
    rows += [(e.at, "", e.actor, redact(f"{e.op}: {e.title}"), e.reason) for e in events]
    rows.sort(key=lambda row: row[0], reverse=True)
    output.table(
        [(row[1], f"{row[0].astimezone():%Y-%m-%d %H:%M}", *row[2:]) for row in rows]
        or [("Nothing has been changed yet.",)]
    )
    return 0


COMMAND = Command(run, "list who changed what, newest first", "memory", (DIR,))
