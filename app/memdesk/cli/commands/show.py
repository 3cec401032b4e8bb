"""`memdesk show`."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    Command,
    argument,
)
from memdesk.cli.context import scanned
from memdesk.cli.items import named
from memdesk.model.inbox import Change
from memdesk.reports import data
from memdesk.review.commit_groups import review_notes
from memdesk.text.encoding import text_of
from memdesk.text.names import one_line, shorten


def run(options: Namespace) -> int:
    service, scan = scanned(options, named(options, [options.id])[0])
    preview = service.preview_item(options.id)
    item = next(item for item in scan.items if item.id == options.id)
    preview = replace(preview, notes=(*review_notes(item), *preview.notes))
    if options.format == "json":
        edits = [
            {"file": e.file, "before": _text(e.before), "after": _text(e.after)}
            for e in preview.edits
        ]
        quotes = [
            {"file": e.file, "line": e.quoted.start, "around": output.masked("\n".join(e.lines))}
            for e in preview.excerpts
        ]
        notes = [output.masked(f"{note.badge}: {note.text}") for note in preview.notes]
        output.say_json(
            data.document(
                item=data.item_json(item, scan)
                | {
                    "text": output.masked(item.text),
                    "edits": edits,
                    "notes": notes,
                    "quotes": quotes,
                    "parts": [
                        {"file": p.file, "old": output.masked(p.old), "new": output.masked(p.new)}
                        for p in preview.parts
                    ],
                }
            )
        )
        return 0
    output.say(f"{item.id}  {item.change}  {item.title}\n")
    if item.commit:
        output.say(f"{item.commit.label} {item.commit}: {output.masked(item.commit.subject)}\n")
    for each in preview.excerpts:
        output.say(f"--- {each.file}, quoted by the agent")
        for number, line in enumerate(
            output.masked("\n".join(each.lines)).split("\n"), each.first_line
        ):
            output.say(f"{'>' if number in each.quoted else ' '}{number:>5}  {line}")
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
    for number, part in enumerate(preview.parts, 1):
        words = shorten(one_line(output.masked(part.new or part.old)), 70)
        output.say(f"Part {number}, {part.change}: {words}")
    for field in preview.fields:
        output.say(
            f"{field.label}: --set "
            f"{field.name}={' | '.join(filter(None, dict(field.options))) or field.default}"
        )
    if names := [field.name for field in preview.edit_form]:
        output.say(f"To edit it first, --set any of: {', '.join(names)}")
    output.say(f"promote: {item.verbs[0].lower()}; reject: {item.verbs[1].lower()}")
    return 0


def _text(data: bytes | None) -> str | None:
    return None if data is None else output.masked(text_of(data))


COMMAND = Command(
    run,
    "show one item's diff, warnings and choices",
    "memory 9f2c41d0",
    (DIR, argument("id", metavar="ID", help="an id from `memdesk inbox`")),
)
