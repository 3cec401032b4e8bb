"""Commands that fill the Inbox, show it and decide on its items."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from memdesk.agent_check.answers import Verdict
from memdesk.cli import output
from memdesk.cli.applying import carry_out, read_input, settings_of
from memdesk.cli.arguments import DIR, DRY_RUN, IDS, REASON, SET, WRITING, argument, command, switch
from memdesk.cli.opening import open_authorized, scanned, stores_of
from memdesk.cli.reading import services_at
from memdesk.editing.intents import Promote, Reject
from memdesk.errors import MemdeskError, Refused
from memdesk.model.findings import Severity
from memdesk.model.inbox import Change, Item, Proposal
from memdesk.model.progress import Progress
from memdesk.reports import data
from memdesk.review.item_groups import review_notes
from memdesk.review.proposals import MAX_BYTES
from memdesk.service.store_reader import prepare_facts
from memdesk.service.store_service import StoreService
from memdesk.text.encoding import decode, text_of
from memdesk.text.names import one_line, shorten
from memdesk.worklist.inbox import inbox_of

_SHORTEST_COMMIT = 7


@command(
    "--all",
    argument("folder", metavar="DIR", type=Path, nargs="?", help="a store's folder"),
    switch("--all", "all that needs a decision in every store, the most harmful first"),
)
def run_inbox(options: Namespace) -> int:
    """List what waits for a decision.

    With --all, it is the window's Inbox. With a folder, it is that store's changes and proposals.
    """
    if options.all == bool(options.folder):
        raise MemdeskError("Give a store's folder, or --all.")
    if options.all:
        return _every_store(options)
    service, scan = scanned(options)
    copies = [each.scan(with_project=False) for each in _in_worktrees(options, service)]
    unread = dict(scan.snapshot.sources.unread)
    for copy in copies:
        problems = {".": copy.problem.rstrip(".")} if copy.problem else copy.snapshot.sources.unread
        unread |= {str(copy.store.root / file): reason for file, reason in problems.items()}
    for file, reason in unread.items():
        output.warn(f"{file} is unassessed: {reason}.")
    # An id decides the original's item first, and keeping a commit's change there keeps it in all.
    own = {item.id for item in scan.items if item.commit}
    copies = [c._replace(items=tuple(i for i in c.items if i.id not in own)) for c in copies]
    waiting = [each for each in (scan, *copies) if each.items]
    if options.format == "json":
        items = [data.item_json(item, each) for each in waiting for item in each.items]
        output.say_json(data.document(items=items, unassessed=list(unread)))
    else:
        for each in waiting or [scan]:
            if each is not scan and (worktree := each.store.worktree):
                output.say(f"In the worktree {worktree.folder.name} ({each.store.root}):")
            output.show_items(each)
    return 2 if unread else 0


def _every_store(options: Namespace) -> int:
    stores = stores_of(options)
    if not (services := list(map(stores.service, stores.watched()))):
        raise MemdeskError("No store is authorized yet.", "Use `memdesk add`.")
    prepare_facts((each for each in services if not each.store.worktree), Progress())
    scans = [each.scan(with_project=not each.store.worktree) for each in services]
    rows, by_key = inbox_of(scans), {scan.store.key: scan for scan in scans}
    unread = [
        f"{scan.store.root / finding.file}"
        for scan in scans
        for finding in scan.findings
        if finding.severity is Severity.UNASSESSED
    ]
    if options.format == "json":
        items = [data.row_json(row, by_key) for row in rows]
        output.say_json(data.document(items=items, unassessed=list(dict.fromkeys(unread))))
    else:
        output.show_inbox(rows, [scan for scan in scans if not scan.store.worktree])
    return 2 if unread else 0


@command("memory 9f2c41d0", DIR, argument("id", metavar="ID", help="an id from `memdesk inbox`"))
def run_show(options: Namespace) -> int:
    """Show one item's diff, warnings and choices."""
    service, scan = scanned(options, _named(options, [options.id])[0])
    preview = service.preview_item(options.id)
    item = next(item for item in scan.items if item.id == options.id)
    preview = replace(preview, notes=(*review_notes(item), *preview.notes))
    origins = None if item.answer else service.origins(item, scan.snapshot)
    if options.format == "json":
        edits = [
            {"file": e.file, "before": _text(e.before), "after": _text(e.after)}
            for e in preview.edits
        ]
        quotes = [
            {"file": e.file, "line": e.quoted.start, "around": output.masked("\n".join(e.lines))}
            for e in (*preview.sides, *preview.excerpts)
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
                    "origins": None if origins is None else list(map(data.origin_json, origins)),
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
    if origins is not None:
        output.show_origins(origins)
    for each in (*preview.sides, *preview.excerpts):
        output.say(f"--- {each.file}, {each.caption}")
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
    output.say(item.effects)
    return 0


def _text(data: bytes | None) -> str | None:
    return None if data is None else output.masked(text_of(data))


@command(
    'memory --title "Retry policy" --type feedback --body-file -',
    DIR,
    argument("--title", required=True, help="the entry's title"),
    argument("--type", default="", help="for a hub: user, feedback, project or reference"),
    argument(
        "--body-file",
        metavar="FILE",
        required=True,
        help="the entry's text; - reads standard input",
    ),
    argument("--description", default="", help="a summary in one line"),
    argument("--replaces", metavar="ENTRY", default="", help="the entry whose place it takes"),
    DRY_RUN,
)
def run_propose(options: Namespace) -> int:
    """Put a new entry in the Inbox, and print its id."""
    service = open_authorized(options)
    body = decode(read_input(options.body_file, MAX_BYTES))
    if body.bad_line:
        raise MemdeskError(f"Line {body.bad_line} of the body is not UTF-8.", "Save it as UTF-8.")
    proposal = Proposal(
        options.title, options.type, body.text, options.description, options.replaces
    )
    if options.dry_run:
        output.show_edits(service.preview_proposal(proposal).edits)
        return 0
    item = service.propose(proposal)
    if options.format == "json":
        output.say_json(data.document(id=item))
    else:
        output.say(item)
    return 0


@command(
    "memory 9f2c41d0",
    DIR,
    argument("ids", metavar="ID", nargs="*", help="ids from `memdesk inbox`, or a commit's hash"),
    switch("--reviewed", "promote all that teammates have reviewed"),
    switch("--confirmed", "promote all that your agent found to hold as it is"),
    switch("--allow-over-budget", "promote even if that breaks a budget"),
    argument(
        "--revert",
        metavar="N",
        type=int,
        action="append",
        help="reject this part of a change, and promote the rest",
    ),
    SET,
    *WRITING,
)
def run_promote(options: Namespace) -> int:
    """Promote proposals, an agent's changes, or its answers.

    `memdesk show` lists the choices that --set answers, and numbers the parts that --revert takes.
    """
    values, over = settings_of(options), options.allow_over_budget
    if bool(options.ids) + options.reviewed + options.confirmed != 1:
        raise MemdeskError("Give ids from `memdesk inbox`, or --reviewed, or --confirmed.")
    if options.confirmed:
        return _promote_confirmed(options)
    if options.reviewed:
        service, scan = scanned(options)
        if not (ids := [item.id for item in scan.items if item.accepted_unread]):
            raise Refused("No item has a teammate's committed receipt.", "Nothing was changed.")
    else:
        service, ids = _named(options, options.ids)
    if (parts := frozenset(options.revert or ())) and len(ids) > 1:
        raise MemdeskError("--revert names parts of one item.", "Give one id.")
    intents = (Promote(item, values, allow_over_budget=over, reverted=parts) for item in ids)
    return carry_out(options, *intents, service=service)


def _promote_confirmed(options: Namespace) -> int:
    """One operation in each store."""
    services = services_at(options)
    inboxes = (scanned(options, s) for s in services if s.store.authorized or len(services) == 1)
    found = [
        (service, intents)
        for service, scan in inboxes
        if (intents := [Promote(i.id) for i in scan.items if i.only_says(Verdict.HOLDS)])
    ]
    if not found:
        raise Refused("No answer of your agent says that an entry holds.", "Nothing was changed.")
    if len(found) > 1 and options.format == "json":
        raise MemdeskError("With --format json, name one store.")
    return max([carry_out(options, *intents, service=service) for service, intents in found])


@command('memory 9f2c41d0 --reason "A guess"', DIR, IDS, REASON, *WRITING)
def run_reject(options: Namespace) -> int:
    """Reject proposals, an agent's changes, or its answers.

    The rejected text is kept in Memdesk's records.
    """
    service, ids = _named(options, options.ids)
    return carry_out(options, *(Reject(item, options.reason) for item in ids), service=service)


def _in_worktrees(options: Namespace, service: StoreService) -> list[StoreService]:
    stores = stores_of(options)
    return [stores.service(copy) for copy in stores.worktrees_of(service.store)]


def _named(options: Namespace, names: Sequence[str]) -> tuple[StoreService, list[str]]:
    """The store in which the first name waits, and the ids there of all that the names mean."""
    original = open_authorized(options)
    services = (original, *_in_worktrees(options, original))
    inboxes = [_Names(each.scan(recover=False, with_project=False).items) for each in services]
    for service, inbox in zip(services, inboxes, strict=True):
        if inbox.meant(names[0]):
            for name in names:
                if not inbox.meant(name) and any(other.meant(name) for other in inboxes):
                    problem = f"{names[0]} and {name} wait in different worktrees."
                    raise Refused(problem, "Decide them in separate commands.")
            return service, [each for name in names for each in inbox.meant(name) or [name]]
    return original, list(names)


class _Names:
    def __init__(self, items: Sequence[Item]) -> None:
        self._items = {item.id: item for item in items}

    def meant(self, name: str) -> list[str]:
        if name in self._items:
            return [name]
        items = self._items.values() if len(name) >= _SHORTEST_COMMIT else ()
        return [item.id for item in items if item.commit and item.commit.id.startswith(name)]
