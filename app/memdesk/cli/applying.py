"""What commands that write share: their input, the question first, and the preview or change."""

from __future__ import annotations

import sys
from argparse import Namespace
from contextlib import nullcontext
from typing import TYPE_CHECKING

from memdesk.cli import output
from memdesk.cli.opening import open_store
from memdesk.editing.action import Intent
from memdesk.editing.common import FitHub
from memdesk.errors import MemdeskError, Refused, Unconfirmed
from memdesk.model.notes import Tone
from memdesk.reports.data import document

if TYPE_CHECKING:
    from memdesk.service.store_service import StoreService


def settings_of(options: Namespace) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in options.settings:
        values[name] = f"{values[name]}\n{value}" if name in values else value
    return values


def carry_out(options: Namespace, *intents: Intent, service: StoreService | None = None) -> int:
    service = service or open_store(options)
    service.require_authorized()
    if options.dry_run:
        plan, operation = service.preview(*intents), None
    else:
        try:
            applied = service.apply(*intents)
        except Unconfirmed as warning:
            confirm(options, f"{warning.problem} Go on?")
            applied = service.apply(*intents, confirmed=True)
        plan, operation = applied.plan, applied.operation
    if options.format == "json":
        files = [edit.file for edit in plan.edits]
        lines = [line for part in plan.hub_parts for line in part.too_long]
        output.say_json(
            document(
                operation=operation and str(operation),
                op=plan.op,
                files=files,
                dry_run=options.dry_run,
                notes=[{"badge": note.badge, "text": note.text} for note in plan.notes],
                **({"reword": lines} if plan.op == FitHub.id else {}),
            )
        )
    elif options.dry_run:
        output.show_plan(plan)
    elif operation:
        output.say(f"{plan.label} (operation {operation}).")
        output.show_notes(plan.notes)
    else:
        left = [note for note in plan.notes if note.tone is Tone.WARNING]
        output.say("Nothing was changed." if left else "Nothing to change.")
        output.show_notes(left)
    return 0


def read_input(name: str, limit: int) -> bytes:
    """A file, or standard input for “-”. `limit` is in bytes of UTF-8, which UTF-32 quadruples."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as stream:
            data = stream.read(4 * limit + 5)
    except OSError as error:
        raise MemdeskError(f"{name} cannot be read: {error.strerror}.") from None
    if len(data) > 4 * limit + 4:
        raise Refused(f"The input is too large; the limit is {limit:,} bytes.", "Send less.")
    return data


def confirm(options: Namespace, question: str) -> None:
    if options.yes:
        return
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refused("Nothing was changed.", "Answer y, or pass --yes.")
