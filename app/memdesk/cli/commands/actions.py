"""Commands that carry out an action in any kind of store."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.applying import carry_out, confirm, settings_of
from memdesk.cli.arguments import DIR, ENTRY, REASON, SET, WRITING, argument, command
from memdesk.cli.commands import history
from memdesk.cli.opening import open_store, readable, stores_of
from memdesk.editing.action import Scope
from memdesk.editing.common import Archive, Purge, Restore, Unlock, Verify
from memdesk.editing.intents import FixAll, Place
from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.model.store import Store
from memdesk.reports.data import document
from memdesk.review import copy_entry
from memdesk.review.available_actions import rule_titles
from memdesk.service.stores import Stores, root_of

_COPY_FIELDS = ("to", "title", "text")


@command(
    'memory deploy.md --evidence "Read deploy.sh"',
    DIR,
    ENTRY,
    argument("--evidence", required=True, help="what you checked"),
    *WRITING,
)
def run_verify(options: Namespace) -> int:
    """Record that you have checked an entry."""
    if not options.evidence.strip():
        raise MemdeskError(
            "--evidence is empty, and a date alone proves nothing.", "Say what you checked."
        )
    return carry_out(options, Verify(entry=options.entry, evidence=options.evidence))


@command(
    'memory deploy.md --reason "Retired"',
    DIR,
    argument("entries", metavar="ENTRY", nargs="+", help="ids from `memdesk list`"),
    REASON,
    argument("--restore-when", default="", help="what would justify bringing it back"),
    *WRITING,
)
def run_archive(options: Namespace) -> int:
    """Take entries out of the agent's memory.

    Their text stays in Memdesk's records. Archiving several entries is one operation, so one undo
    reverses it.
    """
    actions = (
        Archive(entry=entry, reason=options.reason, restore_when=options.restore_when)
        for entry in dict.fromkeys(options.entries)
    )
    return carry_out(options, *actions)


@command("memory deploy.md", DIR, ENTRY, *WRITING)
def run_restore(options: Namespace) -> int:
    """Bring an archived entry back."""
    return carry_out(options, Restore(entry=options.entry))


@command(
    "memory --rule orphan",
    DIR,
    argument(
        "--rule", metavar="ID", help="apply every fix of this rule instead, with its default choice"
    ),
    *WRITING,
)
def run_fix(options: Namespace) -> int:
    """Apply the fixes that cannot change a meaning."""
    if options.rule and options.rule not in rule_titles():
        raise MemdeskError(
            f"{options.rule!r} is not a rule.", "`memdesk check` names each finding's rule."
        )
    service = open_store(options)
    carry_out(options, FixAll(options.rule), service=service)
    left = {f.rule.id for f in service.assess().findings if f.fix and not f.automatic}
    if left and options.format == "text" and not options.rule:
        output.say(f"These have a fix that needs your judgement: {', '.join(sorted(left))}.")
        output.say("Use the window, or preview one with --rule ID --dry-run.")
    return 0


@command(
    "memory rename deploy.md --set to=releases.md",
    DIR,
    argument("action", metavar="ACTION", nargs="?", help="leave out to list the actions"),
    argument("entry", metavar="ENTRY", nargs="?", help="an entry's id, or FILE:LINE"),
    SET,
    *WRITING,
)
def run_do(options: Namespace) -> int:
    """Run any other action that the window offers.

    The action `copy` proposes an entry in another authorized store, which you name with `--set
    to=STORE`. It lists the names and paths that this would disclose, and then asks. `--set title=`
    and `--set text=` reword the copy.
    """
    if options.action in _WITHOUT_PLAN:
        if options.action != Unlock.id and not options.entry:
            raise MemdeskError(
                f"{options.action} needs an entry.", "`memdesk list` shows their ids."
            )
        return _WITHOUT_PLAN[options.action][1](options)
    service = open_store(options)
    if not options.action:
        labels = {each.id: each.label for each in service.actions.everything}
        labels |= {name: label for name, (label, _) in _WITHOUT_PLAN.items()}
        if options.format == "json":
            rows = [{"id": name, "label": label} for name, label in labels.items()]
            output.say_json(document(actions=rows))
        else:
            output.table(list(labels.items()))
        return 0
    named, subject = service.actions.named(options.action), options.entry or ""
    file, _, line = subject.rpartition(":")
    if file and line.isdecimal():
        action = named(place=Place(file, int(line)))
    else:
        action = named(place=Place(subject)) if named.scope is Scope.LINE else named(entry=subject)
    return carry_out(options, action.with_values(settings_of(options)), service=service)


def _copy(options: Namespace) -> int:
    """Proposes an entry in another store, after showing what that discloses."""
    values, source, stores = settings_of(options), open_store(options), stores_of(options)
    if unknown := values.keys() - _COPY_FIELDS:
        raise MemdeskError(
            f"copy has no field {min(unknown)!r}.", f"It has: {', '.join(_COPY_FIELDS)}."
        )
    entry = readable(source.assess()).snapshot.by_id.get(options.entry)
    if entry is None:
        raise Stale(f"There is no entry {options.entry}.", "`memdesk list` shows their ids.")
    if not source.actions.copyable(entry):
        raise Refused(f"{entry.id} is {entry.state}, so it cannot be copied.")
    target = stores.service(_target(stores, source.store, values.get("to", "")))
    title, text = values.get("title", entry.title), values.get("text", entry.body.strip())
    proposal = copy_entry.proposal_for(target, entry, title, text)
    preview = target.preview_proposal(proposal)
    readers = readable(target.assess()).snapshot.policy.readers or "not recorded"
    notes = [f"{n.badge}: {n.text}" for n in copy_entry.exposures(f"{title}\n{text}", source.store)]
    for line in (*notes, f"The readers of {target.store.name}: {readers}."):
        (output.warn if options.format == "json" else output.say)(line)
    item = None
    if not options.dry_run:
        confirm(options, "May everyone who reads that store see this text?")
        item = target.propose(proposal)
    if options.format == "json":
        output.say_json(document(id=item, store=str(target.store.root), dry_run=options.dry_run))
    elif item:
        output.say(f"Proposed in {target.store.name} as {item}.")
    else:
        output.show_edits(preview.edits)
        output.say("Dry run: nothing was changed.")
    return 0


def _target(stores: Stores, source: Store, wanted: str) -> Store:
    """By its folder or its name. A folder that holds two kinds of store needs `KIND:FOLDER`."""
    others = [store for store in stores.authorized() if store.key != source.key]
    root = root_of(Path(wanted)) if wanted else None
    found = [store for store in others if store.root == root or wanted in (store.name, store.key)]
    if len(found) == 1:
        return found[0]
    if not others:
        raise Refused("No other store is authorized.", "Authorize one with `memdesk add`.")
    names = ", ".join(store.key if found else str(store.root) for store in found or others)
    raise MemdeskError("Name one other authorized store with --set to=STORE.", f"Use {names}.")


# These change no file of this store, so each has its own way of asking first.
_WITHOUT_PLAN = {
    "copy": ("Copy to another store", _copy),
    Purge.id: (Purge.label, history.run_purge.run),
    Unlock.id: (Unlock.label, history.run_unlock.run),
}
