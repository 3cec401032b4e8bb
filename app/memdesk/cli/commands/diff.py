"""`memdesk diff`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.arguments import Command, argument, formats
from memdesk.cli.comparing import comparisons
from memdesk.model.findings import Severity
from memdesk.pull_requests import report
from memdesk.service.stores import root_of


def run(options: Namespace) -> int:
    found, folder = comparisons(options, [options.folder]), root_of(options.folder)
    if options.format == "json":
        output.say_json(report.as_json(found, folder))
    elif options.format == "markdown":
        print(report.as_markdown(found, folder))
    else:
        output.say(report.as_text(found, folder))
    return 2 if any(each.new.severities[Severity.UNASSESSED] for each in found) else 0


COMMAND = Command(
    run,
    "show what a branch does to memory, for its pull request",
    ". --base origin/main --format markdown",
    (
        argument("folder", metavar="DIR", type=Path, help="a store, or a project that has stores"),
        argument("--base", metavar="REF", required=True, help="the branch to merge into"),
        formats("json", "markdown"),
    ),
    details="It compares the working files with the merge base. It exits with 0 whatever it "
    "finds, or with 2 if something is unassessed.",
)
