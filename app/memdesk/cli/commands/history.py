"""Commands about a store's history, and about getting out of trouble."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.applying import carry_out, confirm
from memdesk.cli.arguments import DIR, DRY_RUN, ENTRY, WRITING, YES, argument, command
from memdesk.cli.opening import open_authorized, open_store, readable
from memdesk.editing.intents import Undo
from memdesk.errors import MemdeskError
from memdesk.reports import data
from memdesk.review.review_history import Recovery
from memdesk.text.names import counted
from memdesk.text.secrets import redact


@command("memory", DIR)
def run_log(options: Namespace) -> int:
    """List who changed what, newest first."""
    scan = open_authorized(options).log()
    for notice in scan.notices:
        output.warn(notice)
    events = scan.events
    if options.format == "json":
        native = [
            e._asdict() | {"at": data.timestamp(e.at), "title": redact(e.title)} for e in events
        ]
        output.say_json(
            data.document(
                operations=[data.operation_json(o, scan) for o in scan.history], events=native
            )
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


@command(
    "memory 17",
    DIR,
    argument(
        "operation",
        metavar="OPERATION",
        type=int,
        nargs="?",
        help="an id from `memdesk log`; by default, the latest",
    ),
    *WRITING,
)
def run_undo(options: Namespace) -> int:
    """Reverse one operation.

    It keeps what agents have written since.
    """
    return carry_out(options, Undo(options.operation))


@command("memory", DIR, YES, DRY_RUN)
def run_unlock(options: Namespace) -> int:
    """Remove a stale lock.

    It asks first, unless you pass --yes.
    """
    service = open_authorized(options)
    if (holder := service.lock_holder()) is None:
        output.say("The store is not locked.")
        return 0
    output.say(f"{holder.file} was {holder}.")
    if not options.dry_run:
        confirm(options, "Remove it?")
        service.unlock(holder)
        output.say("Removed.")
    return 0


@command(
    "memory --from-backup",
    DIR,
    *(
        argument(f"--{name}", dest="choices", action="append_const", const=name, help=text)
        for name, text in (
            ("from-backup", "restore the backup; what changed since is then reviewed"),
            ("review-all", "queue all that the store holds for review"),
            ("accept", "treat all that the store holds as reviewed"),
        )
    ),
    DRY_RUN,
)
def run_recover(options: Namespace) -> int:
    """Continue after a store's review history was lost."""
    if len(options.choices or ()) != 1:
        raise MemdeskError("Choose one of --from-backup, --review-all and --accept.")
    service, choice = open_store(options), Recovery(options.choices[0])
    if options.dry_run:
        output.say("Dry run: nothing was changed.")
        return 0
    service.require_authorized()
    service.history.recover(choice)
    waiting = counted(len(readable(service.scan()).items), "item")
    output.say(f"The store is under review again, with {waiting} in its Inbox.")
    return 0


@command("memory deploy.md", DIR, ENTRY, YES, DRY_RUN)
def run_purge(options: Namespace) -> int:
    """Erase an entry's text from Memdesk's records.

    Purged text cannot be restored, so it asks first, unless you pass --yes.
    """
    service = open_store(options)
    caveat = service.purge(options.entry, dry_run=True)
    if options.dry_run:
        output.say(f"Would erase {options.entry} from {service.records_folder}. {caveat}")
        return 0
    confirm(options, "Erase this entry's text from Memdesk's records? That cannot be undone.")
    output.say(f"Purged. {service.purge(options.entry)}".strip())
    return 0
