"""Commands for working through the Inbox."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.context import carry_out, open_store, read_input, scanned, settings_of
from memdesk.errors import MemdeskError
from memdesk.model.inbox import Change, Proposal
from memdesk.model.intents import Promote, Reject
from memdesk.model.review import ScanResult
from memdesk.operations.proposals import MAX_BYTES
from memdesk.reports import data
from memdesk.text.encoding import decode, text_of
from memdesk.text.secrets import redact


def show_items(scan: ScanResult) -> None:
    rows = [
        (
            i.id,
            i.change,
            i.file,
            redact(i.title) + (f"  [{', '.join(i.warnings)}]" if i.warnings else ""),
        )
        for i in scan.items
    ]
    unread = scan.snapshot.sources.unread
    nothing = "Part of the store is unassessed; in the rest, no item" if unread else "Nothing"
    output.table(rows or [(f"{nothing} is waiting.",)])


def inbox(options: Namespace) -> int:
    _, scan = scanned(options)
    unread = scan.snapshot.sources.unread
    for file, reason in unread.items():
        output.warn(f"{file} is unassessed: {reason}.")
    if options.format == "json":
        output.say_json(
            data.document(
                items=[data.item_json(item) for item in scan.items], unassessed=list(unread)
            )
        )
    else:
        show_items(scan)
    return 2 if unread else 0


def show(options: Namespace) -> int:
    service, scan = scanned(options)
    preview = service.preview_item(options.id)
    item = next(item for item in scan.items if item.id == options.id)
    if options.format == "json":
        edits = [
            {"file": e.file, "before": _text(e.before), "after": _text(e.after)}
            for e in preview.edits
        ]
        notes = [output.masked(f"{note.badge}: {note.text}") for note in preview.notes]
        output.say_json(
            data.document(
                item=data.item_json(item)
                | {"text": output.masked(item.text), "edits": edits, "notes": notes}
            )
        )
        return 0
    output.say(f"{item.id}  {item.change}  {item.title}\n")
    output.show_edits(preview.edits)
    output.show_notes(preview.notes)
    for note in preview.notes:
        if note.beside:
            output.say(
                "\n--- "
                f"{'Ours, in full' if item.change is Change.CONFLICT else note.text}\n{note.beside}"
            )
    if item.change is Change.CONFLICT:
        output.say(f"--- The agent's, in full\n{item.text}")
    for field in preview.fields:
        output.say(
            f"{field.label}: --set "
            f"{field.name}={' | '.join(filter(None, dict(field.options))) or field.default}"
        )
    output.say(f"promote: {item.verbs[0].lower()}; reject: {item.verbs[1].lower()}")
    return 0


def _text(data: bytes | None) -> str | None:
    return None if data is None else output.masked(text_of(data))


def propose(options: Namespace) -> int:
    service = open_store(options)
    service.require_authorized()
    body = decode(read_input(options.body_file, MAX_BYTES))
    if body.bad_line:
        raise MemdeskError(f"Line {body.bad_line} of the body is not UTF-8.", "Save it as UTF-8.")
    proposal = Proposal(
        options.title, options.type, body.text, options.description, options.replaces
    )
    item = service.propose(proposal, dry_run=options.dry_run)
    if options.dry_run:
        output.show_edits(service.preview_item(item).edits)
    elif options.format == "json":
        output.say_json(data.document(id=item))
    else:
        output.say(item)
    return 0


def promote(options: Namespace) -> int:
    values, over = settings_of(options), options.allow_over_budget
    return carry_out(
        options, *(Promote(item, values, allow_over_budget=over) for item in options.ids)
    )


def reject(options: Namespace) -> int:
    return carry_out(options, *(Reject(item, options.reason) for item in options.ids))
