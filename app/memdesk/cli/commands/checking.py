"""Commands that assess stores as a whole."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.arguments import DIRS, FAIL_ON, HOST, argument, command, formats, switch
from memdesk.cli.opening import stores_of
from memdesk.cli.reading import folders_of, name_unassessed, scans
from memdesk.errors import MemdeskError, Refused
from memdesk.model.findings import Severity
from memdesk.reports import data
from memdesk.review.known_findings import only_new
from memdesk.review.result import ScanResult
from memdesk.service import search
from memdesk.service.stores import root_of


@command(
    ".claude/agent-memory/reviewer --fail-on warning",
    DIRS,
    HOST,
    formats("json", "sarif"),
    FAIL_ON,
    switch("--no-facts", "leave out the comparison with the project"),
    switch("--style-notes", "list each style note, and not only their number"),
    argument("--base", metavar="REF", help="report only what is new since the merge base with REF"),
    argument("--baseline", metavar="FILE", type=Path, help="report only what is not in this file"),
    argument(
        "--write-baseline", metavar="FILE", type=Path, help="record today's findings in this file"
    ),
)
def run_check(options: Namespace) -> int:
    """Report the budgets and findings of stores.

    It needs no set-up and no display, and writes nothing into the store. A project's folder stands
    for all of that project's stores, and so does --project with no folder.
    """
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


def _since_base(options: Namespace) -> list[ScanResult]:
    from memdesk.cli.comparing import comparisons

    if options.write_baseline:
        raise MemdeskError("A baseline needs every finding.", "Write it without --base.")
    if options.baseline:
        output.warn("--baseline is not read, since a branch could add its own findings to it.")
    return [each.new for each in comparisons(options, folders_of(options), not options.no_facts)]


def _since_baseline(options: Namespace) -> list[ScanResult]:
    from memdesk.reports import baseline

    path = options.write_baseline
    known = baseline.read(options.baseline) if options.baseline and not path else None
    found = search.with_twins(scans(options, with_inbox=False, with_facts=not options.no_facts))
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


@command(
    ". --base origin/main --format markdown",
    argument("folder", metavar="DIR", type=Path, help="a store, or a project that has stores"),
    argument("--base", metavar="REF", required=True, help="the branch to merge into"),
    formats("json", "markdown"),
)
def run_diff(options: Namespace) -> int:
    """Show what a branch does to memory, for its pull request.

    It compares the working files with the merge base. It exits with 0 whatever it finds, or with 2
    if something is unassessed.
    """
    from memdesk.cli.comparing import comparisons
    from memdesk.pull_requests import report

    found, folder = comparisons(options, [options.folder]), root_of(options.folder)
    if options.format == "json":
        output.say_json(report.as_json(found, folder))
    elif options.format == "markdown":
        print(report.as_markdown(found, folder))
    else:
        output.say(report.as_text(found, folder))
    return 2 if any(each.new.severities[Severity.UNASSESSED] for each in found) else 0


@command(
    "-o audit.html",
    DIRS,
    argument(
        "-o", "--output", metavar="FILE", type=Path, required=True, help=".html, .csv or .json"
    ),
    switch("--include-text", "add titles and memory text"),
)
def run_report(options: Namespace) -> int:
    """Write an audit as HTML, CSV or JSON."""
    from memdesk.reports.audit import write_audit

    found = scans(options, with_inbox=True)
    write_audit(found, options.output, stores_of(options), with_text=options.include_text)
    output.say(f"Wrote {options.output}.")
    return max(map(name_unassessed, found))
