"""`memdesk check`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIRS,
    FAIL_ON,
    HOST,
    Command,
    argument,
    formats,
    switch,
)
from memdesk.cli.context import stores_of
from memdesk.cli.reading import folders_of, scans
from memdesk.errors import MemdeskError, Refused
from memdesk.model.findings import Severity
from memdesk.reports import data
from memdesk.review.known_findings import only_new
from memdesk.review.result import ScanResult
from memdesk.service import search


def _since_base(options: Namespace) -> list[ScanResult]:
    from memdesk.cli.comparing import comparisons

    if options.write_baseline:
        raise MemdeskError("A baseline needs every finding.", "Write it without --base.")
    if options.baseline:
        output.warn("--baseline is not read, since a branch could add its own findings to it.")
    return [each.new for each in comparisons(options, folders_of(options))]


def _since_baseline(options: Namespace) -> list[ScanResult]:
    from memdesk.reports import baseline

    path = options.write_baseline
    known = baseline.read(options.baseline) if options.baseline and not path else None
    found = search.with_twins(scans(options, with_inbox=False))
    if path:
        from memdesk.reports.output_file import write_output

        if not baseline.is_baseline(path):
            raise Refused(f"{path} exists and is not a baseline.", "Choose another name.")
        text = baseline.render(found)
        write_output(path, text.encode(), found, stores_of(options))
        known = baseline.parse(text)
    if known is not None:
        found, unmeasured = only_new(found, known)
        if unmeasured:
            output.warn(
                "This baseline does not record how full each budget was, so one that gets worse "
                "is not noticed. Write it again with --write-baseline."
            )
    return found


def run(options: Namespace) -> int:
    found = _since_baseline(options) if options.base is None else _since_base(options)
    if options.format == "json":
        output.say_json(data.document(stores=[data.store_json(scan) for scan in found]))
    elif options.format == "sarif":
        from memdesk.reports.sarif import sarif

        output.say_json(sarif(found, Path.cwd().resolve()))
    else:
        output.show_scans(found, with_style_notes=options.style_notes)
    present = {severity for scan in found for severity in scan.severities}
    if Severity.UNASSESSED in present:
        return 2
    return int(bool(present & {Severity.ERROR, Severity(options.fail_on)}))


COMMAND = Command(
    run,
    "report the budgets and findings of stores",
    ".claude/agent-memory/reviewer --fail-on warning",
    (
        DIRS,
        HOST,
        formats("json", "sarif"),
        FAIL_ON,
        switch("--style-notes", "list each style note, and not only their number"),
        argument(
            "--base", metavar="REF", help="report only what is new since the merge base with REF"
        ),
        argument(
            "--baseline", metavar="FILE", type=Path, help="report only what is not in this file"
        ),
        argument(
            "--write-baseline",
            metavar="FILE",
            type=Path,
            help="record today's findings in this file",
        ),
    ),
    details="It needs no set-up and no display, and writes nothing into the store. A project's "
    "folder stands for all of that project's stores, and so does --project with no folder.",
)
