"""Commands on Memdesk's own records: the log, undo, locks and purging."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.context import carry_out, confirm, open_store, readable, scanned
from memdesk.errors import MemdeskError
from memdesk.model.intents import Undo
from memdesk.model.review import Recovery
from memdesk.reports import data
from memdesk.text.names import counted
from memdesk.text.secrets import redact


def log(options: Namespace) -> int:
    _, scan = scanned(options)
    events = scan.events
    if options.format == "json":
        native = [
            e._asdict() | {"at": data.timestamp(e.at), "title": redact(e.title)} for e in events
        ]
        output.say_json(
            data.document(operations=[data.operation_json(o) for o in scan.history], events=native)
        )
        return 0
    rows = [
        (o.at, str(o.id), o.actor, o.label + (" (undone)" if o.undone else ""), o.reason)
        for o in scan.history
    ]
    rows += [(e.at, "", e.actor, redact(f"{e.op}: {e.title}"), e.reason) for e in events]
    rows.sort(key=lambda row: row[0], reverse=True)
    output.table(
        [(row[1], f"{row[0].astimezone():%Y-%m-%d %H:%M}", *row[2:]) for row in rows]
        or [("Nothing has been changed yet.",)]
    )
    return 0


def undo(options: Namespace) -> int:
    return carry_out(options, Undo(options.operation))


def unlock(options: Namespace) -> int:
    service = open_store(options)
    service.require_authorized()
    if (holder := service.lock_holder()) is None:
        output.say("The store is not locked.")
        return 0
    output.say(f"{holder.file} was {holder}.")
    if not options.dry_run:
        confirm(options, "Remove it?")
        service.unlock(holder)
        output.say("Removed.")
    return 0


def recover(options: Namespace) -> int:
    if len(options.choices or ()) != 1:
        raise MemdeskError("Choose one of --from-backup, --review-all and --accept.")
    service, choice = open_store(options), Recovery(options.choices[0])
    if options.dry_run:
        output.say("Dry run: nothing was changed.")
        return 0
    service.recover(choice)
    waiting = counted(len(readable(service.scan()).items), "item")
    output.say(f"The store is under review again, with {waiting} in its Inbox.")
    return 0


def purge(options: Namespace) -> int:
    service = open_store(options)
    caveat = service.purge(options.entry, dry_run=True)
    if options.dry_run:
        output.say(f"Would erase {options.entry} from {service.records_folder}. {caveat}")
        return 0
    confirm(options, "Erase this entry's text from Memdesk's records? That cannot be undone.")
    output.say(f"Purged. {service.purge(options.entry)}".strip())
    return 0
