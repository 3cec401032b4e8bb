"""Commands that find, authorize, create and drop stores."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.context import stores_of
from memdesk.errors import Refused
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.model.notes import Tone
from memdesk.reports import data
from memdesk.service.stores import root_of
from memdesk.setup import onboarding
from memdesk.setup.discovery import Hosts
from memdesk.setup.onboarding import Setup

_SETTINGS = ("owner", "readers", "review_days", "retention_days", "hook", "gate", "mcp")


def _list(options: Namespace, rows: list[data.Json], if_none: str) -> int:
    if options.format == "json":
        output.say_json(data.document(stores=rows))
    else:
        output.table(
            [(row["kind"], row["path"], "; ".join(row["notes"])) for row in rows] or [(if_none,)]
        )
    return 0


def discover(options: Namespace) -> int:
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
    _list(options, rows, "No store was found. `memdesk init` creates one.")
    for each in found if options.format == "text" else ():
        if each.belongs_at:
            output.say(
                f"To preview a copy: memdesk add {each.belongs_at} --copy-from {each.store.root} "
                "--dry-run"
            )
    return 2 if hosts.problems else 0


def stores(options: Namespace) -> int:
    rows = [
        data.place_json(s, () if s.root.is_dir() else ("missing",))
        for s in stores_of(options).authorized()
    ]
    return _list(options, rows, "No store is authorized. `memdesk discover` finds likely ones.")


def add(options: Namespace) -> int:
    if options.copy_from:
        kind = stores_of(options).find(options.copy_from, options.kind).kind
        return _set_up(options, "adopt", kind, {"from": str(root_of(options.copy_from))})
    return _set_up(options, "settings", options.kind, {})


def init(options: Namespace) -> int:
    if options.kind not in (None, "hub"):
        raise Refused(
            "init creates hub stores only.",
            "Create the others with their own tools, then `memdesk add`.",
        )
    values = {
        "name": options.name or "",
        "mission": options.mission or "",
        "preferences": "\n".join(options.preference),
    }
    return _set_up(options, "init", "hub", values)


def _set_up(options: Namespace, action: str, kind: str | None, values: dict[str, str]) -> int:
    stores = stores_of(options)
    values |= {name: value for name in _SETTINGS if (value := getattr(options, name)) is not None}
    setup = Setup(
        stores.find(options.folder, kind, options.project),
        action,
        values,
        options.review_all,
        getattr(options, "history_from", None),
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
    if not had_history and (former := service.former_place()):
        warnings.append(f"Its history and archive have followed it from {former}.")
    audience = onboarding.audience(setup.store.root)
    notes = tuple(filter(None, (service.kind.caution, audience, *warnings)))
    if options.format == "json":
        output.say_json(data.document(stores=[data.place_json(service.store, notes)]))
    else:
        output.say("\n".join([f"Authorized {setup.store.root} ({setup.store.kind}).", *notes]))
        if action != "settings":
            output.say(onboarding.HOW_TO_CONFIRM)
    return 0


def forget(options: Namespace) -> int:
    stores = stores_of(options)
    store = stores.find(options.folder, options.kind)
    if not options.dry_run:
        stores.forget(store)
    output.say(
        f"{'Would forget' if options.dry_run else 'Forgot'} {store.root}. "
        "Its files and history stay."
    )
    if remaining := host_settings.left_behind(store):
        output.warn(
            f"{remaining} To remove them, add the store again with --project, --no-hook, "
            "--no-gate and --no-mcp, then forget it."
        )
    return 0
