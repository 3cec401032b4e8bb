"""Commands that find, authorize, create and forget stores."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.arguments import DIR, DRY_RUN, SETUP, argument, command, switch
from memdesk.cli.opening import stores_of
from memdesk.errors import Refused
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.model.notes import Tone
from memdesk.model.store import Store
from memdesk.reports import data
from memdesk.review.settings import Adopt, Configure, Create
from memdesk.service.stores import Stores, root_of, with_host
from memdesk.setup import onboarding
from memdesk.setup.disconnecting import disconnect
from memdesk.setup.discovery import Hosts
from memdesk.setup.onboarding import Setup
from memdesk.setup.teams import cautions, with_team_settings
from memdesk.text.names import counted

_SETTINGS: tuple[str, ...] = ("owner", "readers", "review_days", "retention_days", "load")
_SETTINGS += tuple(each.name for each in host_settings.CONNECTIONS)


@command("--project .")
def run_discover(options: Namespace) -> int:
    """Find the stores on this machine.

    It reads the hosts' settings, and authorizes nothing. It exits with 2 if a settings file cannot
    be read.
    """
    project = options.project or Path.cwd()
    named = [] if project.resolve() == Path.home().resolve() else [project]
    hosts = Hosts()
    found = hosts.discover(named, stores_of(options).authorized())
    for warning in hosts.warnings():
        output.warn(warning)
    rows = [
        data.place_json(each.store, ((f"Agent {each.agent}",) if each.agent else ()) + each.notes)
        | {"agent": each.agent or None, "belongs_at": each.belongs_at and str(each.belongs_at)}
        for each in found
        if options.kind in (None, each.store.kind)
    ]
    _list_stores(options, rows, "No store was found. `memdesk init` creates one.")
    for each in found if options.format == "text" else ():
        if each.belongs_at:
            output.say(
                f"To preview a copy: memdesk add {each.belongs_at} --copy-from {each.store.root} "
                "--dry-run"
            )
    return 2 if hosts.problems else 0


@command(
    "memory --owner platform --hook",
    DIR,
    argument(
        "--copy-from",
        metavar="DIR",
        type=Path,
        help="copy in a store that was left behind, overwriting nothing",
    ),
    argument(
        "--history-from",
        metavar="DIR",
        type=Path,
        help="the store's former place, if its history did not follow by itself",
    ),
    *SETUP,
)
def run_add(options: Namespace) -> int:
    """Authorize a store, or change its settings.

    Memdesk changes a store, and keeps its Inbox and history, only once you have authorized it.
    """
    if options.copy_from:
        kind = stores_of(options).find(options.copy_from, options.kind).kind
        return _set_up(options, Adopt(from_=str(root_of(options.copy_from))), kind)
    return _set_up(options, Configure(), options.kind)


@command(
    'memory --name billing --mission "Invoices and refunds"',
    DIR,
    argument("--name", help="the project's name"),
    argument("--mission", help="what the project is for"),
    argument(
        "--preference", action="append", default=[], help="a confirmed preference; may repeat"
    ),
    *SETUP,
)
def run_init(options: Namespace) -> int:
    """Create and authorize a hub store."""
    if options.kind not in (None, "hub"):
        raise Refused(
            "init creates hub stores only.",
            "Create the others with their own tools, then `memdesk add`.",
        )
    action = Create(
        name=options.name or "",
        mission=options.mission or "",
        preferences="\n".join(options.preference),
    )
    return _set_up(options, action, "hub")


@command("--format json")
def run_stores(options: Namespace) -> int:
    """List the authorized stores."""
    rows = [
        data.place_json(s, () if s.root.is_dir() else ("missing",))
        for s in stores_of(options).authorized()
    ]
    return _list_stores(
        options, rows, "No store is authorized. `memdesk discover` finds likely ones."
    )


@command(
    "memory --disconnect",
    DIR,
    switch("--disconnect", "also remove the project's hook and MCP server"),
    DRY_RUN,
)
def run_forget(options: Namespace) -> int:
    """Stop looking after a store, or all of a project's.

    The store's files stay where they are.
    """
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


def _list_stores(options: Namespace, rows: list[data.Json], if_none: str) -> int:
    if options.format == "json":
        output.say_json(data.document(stores=rows))
    elif not rows:
        output.say(if_none)
    else:
        for project in dict.fromkeys(row["project"] for row in rows):
            output.say(project or "No project")
            own = (row for row in rows if row["project"] == project)
            output.table([(row["kind"], row["path"], "; ".join(row["notes"])) for row in own], "  ")
    return 0


def _set_up(options: Namespace, action: Configure, kind: str | None) -> int:
    stores = stores_of(options)
    values = {name: value for name in _SETTINGS if (value := getattr(options, name)) is not None}
    store = with_host(stores.find(options.folder, kind, options.project), options.host)
    store = with_team_settings(store, options.trust, options.share_reviews)
    setup = Setup(
        onboarding.with_links(store, options.allow_link),
        action.with_values(values),
        options.review_all,
        getattr(options, "history_from", None),
        options.read_transcripts,
    )
    if options.dry_run:
        plan = onboarding.preview(stores, setup)
        output.show_edits(plan.edits)
        output.show_notes(plan.notes)
        output.say(f"Dry run: {setup.store.root} would be authorized.")
        return 0
    warnings = [n.text for n in onboarding.preview(stores, setup).notes if n.tone is Tone.WARNING]
    had_history = stores.has_history(setup.store)
    service = onboarding.set_up(stores, setup)
    if not had_history and (former := service.history.former_place()):
        warnings.append(f"Its history and archive have followed it from {former}.")
    audience = onboarding.audience(setup.store.root)
    notes = tuple(filter(None, (service.kind.caution, audience, *cautions(store), *warnings)))
    if options.format == "json":
        output.say_json(data.document(stores=[data.place_json(service.store, notes)]))
    else:
        output.say("\n".join([f"Authorized {setup.store.root} ({setup.store.kind}).", *notes]))
        if setup.makes_files:
            output.say(onboarding.HOW_TO_CONFIRM)
    return 0
