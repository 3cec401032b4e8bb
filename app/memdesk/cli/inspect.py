"""Commands that only read: they work on any folder and write nothing into it."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.context import open_store, readable, stores_of
from memdesk.errors import MemdeskError, Refused
from memdesk.model.findings import Severity
from memdesk.model.review import ScanResult
from memdesk.model.store import Store
from memdesk.reports import data
from memdesk.service import search
from memdesk.service.stores import root_of


def _scans(options: Namespace, *, with_inbox: bool) -> list[ScanResult]:
    stores = stores_of(options)

    def scan_of(store: Store) -> ScanResult:
        if with_inbox:
            return stores.service(store).scan(recover=False)
        return stores.reader(store).assess()

    def scan_at(folder: Path) -> ScanResult:
        try:
            return scan_of(stores.find(folder, options.kind, options.project))
        except MemdeskError as problem:
            return stores.reader(Store(root_of(folder), options.kind or "hub")).failure(problem)

    if found := list(
        map(scan_at, options.folders) if options.folders else map(scan_of, stores.authorized())
    ):
        return found
    raise MemdeskError("No store is authorized yet.", "Name a folder, or use `memdesk add`.")


def _unassessed(scan: ScanResult) -> int:
    """Name what could not be read, and return the exit code that says so."""
    for finding in scan.findings:
        if finding.severity is Severity.UNASSESSED:
            output.warn(f"{finding.place} is unassessed: {finding.message}.")
    return 2 if scan.severities[Severity.UNASSESSED] else 0


def check(options: Namespace) -> int:
    from memdesk.reports import baseline

    path = options.write_baseline
    known = baseline.read(options.baseline) if options.baseline and not path else None
    found = search.with_twins(_scans(options, with_inbox=False))
    if path:
        from memdesk.reports.output_file import write_output

        if not baseline.is_baseline(path):
            raise Refused(f"{path} exists and is not a baseline.", "Choose another name.")
        text = baseline.render(found)
        write_output(path, text.encode(), found, stores_of(options))
        known = baseline.parse(text)
    if known is not None:
        found, unmeasured = baseline.only_new(found, known)
        if unmeasured:
            output.warn(
                "This baseline does not record how full each budget was, so one that gets worse "
                "is not noticed. Write it again with --write-baseline."
            )
    if options.format == "json":
        output.say_json(data.document(stores=[data.store_json(scan) for scan in found]))
    elif options.format == "sarif":
        from memdesk.reports.sarif import sarif

        output.say_json(sarif(found, Path.cwd().resolve()))
    else:
        for position, scan in enumerate(found):
            print(end="\n" if position else "")
            output.show_scan(scan)
    present = {severity for scan in found for severity in scan.severities}
    if Severity.UNASSESSED in present:
        return 2
    return int(bool(present & {Severity.ERROR, Severity(options.fail_on)}))


def entries(options: Namespace) -> int:
    scan = readable(open_store(options).assess())
    listed = list(scan.entries)
    if options.stale:
        listed = [scan.snapshot.by_id[name] for name, v in scan.trust.items() if v.state.needs_look]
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
                    row["why"] if options.stale else row["title"],
                )
                for row in rows
            ]
        )
    else:
        output.say("Nothing needs a look." if options.stale else "There are no entries.")
    return _unassessed(scan)


def loaded(options: Namespace) -> int:
    scan = readable(open_store(options).assess())
    loaded_texts = [
        loaded_text for loaded_text in scan.snapshot.loaded_texts if loaded_text.loaded.strip()
    ]
    if options.format == "json":
        rows = [
            {"file": p.file, "text": p.loaded, "first_lost_line": p.first_lost_line}
            for p in loaded_texts
        ]
        output.say_json(data.document(pages=rows))
        loaded_texts = []
    for loaded_text in loaded_texts:
        if len(loaded_texts) > 1:
            print(f"==> {loaded_text.file} <==", file=sys.stderr, flush=True)
        # A pipe gets the exact text. A terminal would act on its control characters.
        text = loaded_text.loaded.removesuffix("\n")
        print(output.for_terminal(text) if sys.stdout.isatty() else text, flush=True)
    if scan.snapshot.unread_loaded or not scan.snapshot.loaded_texts:
        return _unassessed(scan)
    if not any(loaded_text.loaded for loaded_text in scan.snapshot.loaded_texts):
        output.warn("The agent gets nothing from this store.")
    return 0


def report(options: Namespace) -> int:
    from memdesk.reports.audit import write_audit

    found = _scans(options, with_inbox=True)
    write_audit(found, options.output, stores_of(options), with_text=options.include_text)
    output.say(f"Wrote {options.output}.")
    return max(map(_unassessed, found))
