"""`memdesk do DIR copy`: proposes an entry in another store, after showing what that discloses."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.context import confirm, open_store, readable, settings_of, stores_of
from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.model.store import Store
from memdesk.reports.data import document
from memdesk.review import copy_entry
from memdesk.service.stores import Stores, root_of

_FIELDS = ("to", "title", "text", "confirmed")


def run(options: Namespace) -> int:
    values, source, stores = settings_of(options), open_store(options), stores_of(options)
    if unknown := values.keys() - _FIELDS:
        raise MemdeskError(f"copy has no field {min(unknown)!r}.", f"It has: {', '.join(_FIELDS)}.")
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
        if values.get("confirmed") != "on":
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
