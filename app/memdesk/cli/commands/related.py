"""`memdesk related`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import DIR, ENTRY, Command, argument
from memdesk.cli.context import open_store, readable
from memdesk.errors import MemdeskError
from memdesk.reports.data import document
from memdesk.text.ranking import related, whole_text


def run(options: Namespace) -> int:
    if options.limit < 1:
        raise MemdeskError("--limit must be 1 or more.")
    scan = readable(open_store(options).scan(recover=False, with_project=False))
    if not (entry := scan.entry(options.entry)):
        raise MemdeskError(f"There is no entry {options.entry}.", "`memdesk list` shows their ids.")
    rows = [
        {"id": other.id, "score": round(score, 6), "sentence": output.masked(sentence)}
        for other, score, sentence in related(
            scan.snapshot.active, whole_text(entry), entry.id, min(options.limit, 1000)
        )
    ]
    if options.format == "json":
        output.say_json(document(entries=rows))
    else:
        cells = [(str(row["id"]), str(row["sentence"])) for row in rows]
        output.table(cells or [("No other entry has a word in common with it.",)])
    return 0


COMMAND = Command(
    run,
    "list the entries that are most like one entry",
    "memory retry.md",
    (
        DIR,
        ENTRY,
        argument("--limit", metavar="N", type=int, default=3, help="how many; by default, 3"),
    ),
    details="Each is shown with its best-matching sentence.",
)
