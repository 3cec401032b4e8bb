"""`memdesk report`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIRS,
    Command,
    argument,
    switch,
)
from memdesk.cli.context import stores_of
from memdesk.cli.reading import name_unassessed, scans


def run(options: Namespace) -> int:
    from memdesk.reports.audit import write_audit

    found = scans(options, with_inbox=True)
    write_audit(found, options.output, stores_of(options), with_text=options.include_text)
    output.say(f"Wrote {options.output}.")
    return max(map(name_unassessed, found))


COMMAND = Command(
    run,
    "write an audit as HTML, CSV or JSON",
    "-o audit.html",
    (
        DIRS,
        argument(
            "-o",
            "--output",
            metavar="FILE",
            type=Path,
            required=True,
            help=".html, .csv or .json",
        ),
        switch("--include-text", "add titles and memory text"),
    ),
)
