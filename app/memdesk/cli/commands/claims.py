"""`memdesk claims`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import DIR, Command, argument
from memdesk.cli.context import open_store, readable
from memdesk.cli.reading import name_unassessed
from memdesk.errors import MemdeskError
from memdesk.reports import data


def run(options: Namespace) -> int:
    scan = readable(open_store(options).assess())
    if options.entry and options.entry not in scan.trust:
        raise MemdeskError(
            f"There is no active entry {options.entry}.", "`memdesk list` shows their ids."
        )
    rows = [
        data.claim_json(claim, scan.snapshot.by_id[name], scan)
        for name in ([options.entry] if options.entry else scan.by_doubt)
        if (facts := scan.trust[name].facts)
        for claim in facts.claims
    ]
    for notice in scan.notices:
        output.warn(notice)
    if options.format == "json":
        output.say_json(data.document(claims=rows))
    else:
        output.table([_cells(row) for row in rows] or [("There is no claim to check.",)])
    return name_unassessed(scan)


def _cells(row: data.Json) -> tuple[str, ...]:
    state = row["state"] + (", accepted" if row["accepted"] else "")
    return f"{row['file']}:{row['line']}", state, row["text"], row["detail"]


COMMAND = Command(
    run,
    "compare what entries cite with the project",
    "memory retry.md",
    (DIR, argument("entry", metavar="ENTRY", nargs="?", help="by default, every entry")),
    details="A claim is a path, line, name, value, quotation, command or version. To update those "
    "that have changed, run `memdesk do DIR update-claim ENTRY`.",
)
