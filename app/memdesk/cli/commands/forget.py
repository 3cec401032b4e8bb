"""`memdesk forget`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import DIR, DRY_RUN, Command, switch
from memdesk.cli.context import stores_of
from memdesk.errors import Refused
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.model.store import Store
from memdesk.service.stores import Stores, root_of
from memdesk.setup.disconnecting import disconnect
from memdesk.text.names import counted


def run(options: Namespace) -> int:
    stores = stores_of(options)
    named = _named(stores, options)
    first = named[0]
    others = [s for s in stores.authorized() if s.project == first.project and s not in named]
    if options.disconnect:
        edits = disconnect(stores, first, dry_run=options.dry_run).edits
        if options.dry_run:
            output.show_edits(edits)
        elif edits:
            output.say(f"Removed the hook and the server from the settings of {first.project}.")
        else:
            output.say("No hook or server was installed for it.")
        if edits and others:
            output.warn(f"They also serve {counted(len(others), 'other store')} of this project.")
    for store in named:
        if not options.dry_run:
            stores.forget(store)
        verb = "Would forget" if options.dry_run else "Forgot"
        output.say(f"{verb} {store.root}. Its files and history stay.")
    if not options.disconnect and (remaining := host_settings.left_behind(first)):
        output.warn(f"{remaining} `memdesk forget --disconnect` removes them with a store.")
    return 0


def _named(stores: Stores, options: Namespace) -> list[Store]:
    """The store at the folder, or else all those whose project it is."""
    folder = root_of(options.folder)
    known = [store for store in stores.authorized() if options.kind in (None, store.kind)]
    at_folder = [store for store in known if store.root == folder][:1]
    if named := at_folder or [store for store in known if store.project == folder]:
        return named
    store = stores.find(folder, options.kind)
    raise Refused(f"{store.root} is not an authorized store.", "See `memdesk stores`.")


COMMAND = Command(
    run,
    "stop looking after a store, or all of a project's",
    "memory --disconnect",
    (DIR, switch("--disconnect", "also remove the project's hook and MCP server"), DRY_RUN),
    details="The store's files stay where they are.",
)
