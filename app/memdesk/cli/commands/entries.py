"""Commands that say what one store holds."""

from __future__ import annotations

import sys
from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import DIR, ENTRY, HOST, argument, command, switch
from memdesk.cli.opening import open_store, readable, stores_of
from memdesk.cli.reading import name_unassessed
from memdesk.errors import MemdeskError
from memdesk.facts.doubt import reason_for
from memdesk.reports import data
from memdesk.reports.data import document
from memdesk.review.result import ScanResult
from memdesk.service.stores import with_host
from memdesk.text.ranking import related, whole_text
from memdesk.transcripts.wording import NOT_ALLOWED, use_of


@command(
    "memory --stale",
    DIR,
    switch("--stale", "only those that are wrong or need a check"),
)
def run_list(options: Namespace) -> int:
    """List the entries, each with its status."""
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
                    row["status"] or row["state"],
                    row["verification"] if row["status"] else "",
                    row["last_verified"] or "",
                    use_of(scan.checked.usage, row["file"]) if row["status"] else "",
                    reason_for(scan.trust[row["id"]]) if options.stale else row["title"],
                )
                for row in rows
            ]
        )
    else:
        output.say("Nothing needs a look." if options.stale else "There are no entries.")
    return name_unassessed(scan)


@command(
    "memory retry.md",
    DIR,
    argument("entry", metavar="ENTRY", nargs="?", help="by default, every entry"),
)
def run_claims(options: Namespace) -> int:
    """Compare what entries cite with the project.

    A claim is a path, line, name, value, quotation, command or version. To update those that have
    changed, run `memdesk do DIR update-claim ENTRY`.
    """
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
        output.table([_cells(row) for row in rows] or [(_no_claims(scan),)])
    return name_unassessed(scan)


def _no_claims(scan: ScanResult) -> str:
    compared = (not (each.facts and each.facts.not_compared) for each in scan.trust.values())
    return "There is no claim to check." if all(compared) else "Nothing was compared."


def _cells(row: data.Json) -> tuple[str, ...]:
    state = row["state"] + (", accepted" if row["accepted"] else "")
    weakness = f"; weak, as {row['weakness']}" if row["weakness"] else ""
    return f"{row['file']}:{row['line']}", state, row["text"], row["detail"] + weakness


@command(
    "memory retry.md",
    DIR,
    ENTRY,
    argument("--limit", metavar="N", type=int, default=3, help="how many; by default, 3"),
)
def run_related(options: Namespace) -> int:
    """List the entries that are most like one entry.

    Each is shown with its best-matching sentence.
    """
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


@command("memory retry.md", DIR, argument("entry", metavar="ENTRY", help="or an Inbox item's id"))
def run_origin(options: Namespace) -> int:
    """Show the conversations that wrote an entry.

    It needs `memdesk add DIR --read-transcripts`.
    """
    service = open_store(options)
    if not service.store.original.reads_transcripts:
        raise MemdeskError(NOT_ALLOWED, "Allow that with `memdesk add DIR --read-transcripts`.")
    scan, name = readable(service.scan(recover=False, with_project=False)), options.entry
    items = (item for item in scan.items if name in (item.id, item.entry, item.file))
    if not (subject := scan.snapshot.by_id.get(name) or next(items, None) or scan.entry(name)):
        raise MemdeskError(f"There is no entry {name}.", "`memdesk list` shows their ids.")
    origins = service.origins(subject, scan.snapshot) or []
    if options.format == "json":
        output.say_json(document(origins=list(map(data.origin_json, origins))))
    else:
        output.show_origins(origins)
    return 0


@command("memory", DIR, HOST)
def run_loaded(options: Namespace) -> int:
    """Print exactly the text that the agent gets.

    In a terminal, control characters are spelled out and likely secrets are masked. A pipe gets the
    exact text.
    """
    stores = stores_of(options)
    store = with_host(stores.find(options.folder, options.kind, options.project), options.host)
    scan = readable(stores.reader(store).assess())
    loaded_texts = [
        loaded_text for loaded_text in scan.snapshot.loaded_texts if loaded_text.loaded.strip()
    ]
    if options.format == "json":
        rows = [
            {
                "file": p.file,
                "text": p.loaded,
                "first_lost_line": p.first_lost_line,
                "last_lost_line": max(p.lost_lines, default=None),
            }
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
        return name_unassessed(scan)
    if not any(loaded_text.loaded for loaded_text in scan.snapshot.loaded_texts):
        output.warn("The agent gets nothing from this store.")
    return 0
