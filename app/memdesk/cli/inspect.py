"""Commands that only read: they work on any folder and write nothing into it."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.context import home_of, open_store, readable
from memdesk.errors import MemdeskError, Refused
from memdesk.model.findings import Severity
from memdesk.model.review import Review
from memdesk.model.store import Store
from memdesk.reports import data
from memdesk.service import search
from memdesk.service.stores import root_of


def _reviews(options: Namespace, *, with_inbox: bool) -> list[Review]:
    home = home_of(options)

    def review_of(store: Store) -> Review:
        if with_inbox:
            return home.workspace(store).scan(mend=False)
        return home.assessor(store).assess()

    def review_at(folder: Path) -> Review:
        try:
            return review_of(home.find(folder, options.kind, options.project))
        except MemdeskError as problem:
            return home.assessor(Store(root_of(folder), options.kind or "hub")).failure(problem)

    if found := list(
        map(review_at, options.folders) if options.folders else map(review_of, home.stores())
    ):
        return found
    raise MemdeskError("No store is authorized yet.", "Name a folder, or use `memdesk add`.")


def _unassessed(review: Review) -> int:
    """Name what could not be read, and return the exit code that says so."""
    for finding in review.findings:
        if finding.severity is Severity.UNASSESSED:
            output.warn(f"{finding.place} is unassessed: {finding.message}.")
    return 2 if review.severities[Severity.UNASSESSED] else 0


def check(options: Namespace) -> int:
    from memdesk.reports import baseline

    path = options.write_baseline
    known = baseline.read(options.baseline) if options.baseline and not path else None
    found = search.with_twins(_reviews(options, with_inbox=False))
    if path:
        from memdesk.reports.output_file import write_output

        if not baseline.is_baseline(path):
            raise Refused(f"{path} exists and is not a baseline.", "Choose another name.")
        text = baseline.render(found)
        write_output(path, text.encode(), found, home_of(options))
        known = baseline.parse(text)
    if known is not None:
        found, unmeasured = baseline.only_new(found, known)
        if unmeasured:
            output.warn(
                "This baseline does not record how full each budget was, so one that gets worse "
                "is not noticed. Write it again with --write-baseline."
            )
    if options.format == "json":
        output.say_json(data.document(stores=[data.store_json(review) for review in found]))
    elif options.format == "sarif":
        from memdesk.reports.sarif import sarif

        output.say_json(sarif(found, Path.cwd().resolve()))
    else:
        for position, review in enumerate(found):
            print(end="\n" if position else "")
            output.show_review(review)
    present = {severity for review in found for severity in review.severities}
    if Severity.UNASSESSED in present:
        return 2
    return int(bool(present & {Severity.ERROR, Severity(options.fail_on)}))


def entries(options: Namespace) -> int:
    review = readable(open_store(options).assess())
    listed = list(review.entries)
    if options.stale:
        listed = [
            review.snapshot.by_id[name] for name, v in review.trust.items() if v.state.needs_look
        ]
    rows = [data.entry_json(entry, review) for entry in listed]
    if options.format == "json":
        output.say_json(data.document(entries=rows))
    elif rows:
        output.table(
            [
                (
                    row["id"],
                    row["verification"] if row["state"] == "active" else row["state"],
                    row["last_verified"] or "",
                    row["why"] if options.stale else row["title"],
                )
                for row in rows
            ]
        )
    else:
        output.say("Nothing needs a look." if options.stale else "There are no entries.")
    return _unassessed(review)


def loaded(options: Namespace) -> int:
    review = readable(open_store(options).assess())
    pages = [page for page in review.snapshot.pages if page.loaded.strip()]
    if options.format == "json":
        rows = [
            {"file": p.file, "text": p.loaded, "first_lost_line": p.first_lost_line} for p in pages
        ]
        output.say_json(data.document(pages=rows))
        pages = []
    for page in pages:
        if len(pages) > 1:
            print(f"==> {page.file} <==", file=sys.stderr, flush=True)
        # A pipe gets the exact text. A terminal would act on its control characters.
        text = page.loaded.removesuffix("\n")
        print(output.for_terminal(text) if sys.stdout.isatty() else text, flush=True)
    if review.snapshot.unread_pages or not review.snapshot.pages:
        return _unassessed(review)
    if not any(page.loaded for page in review.snapshot.pages):
        output.warn("The agent gets nothing from this store.")
    return 0


def report(options: Namespace) -> int:
    from memdesk.reports.audit import write_audit

    found = _reviews(options, with_inbox=True)
    write_audit(found, options.output, home_of(options), with_text=options.include_text)
    output.say(f"Wrote {options.output}.")
    return max(map(_unassessed, found))
