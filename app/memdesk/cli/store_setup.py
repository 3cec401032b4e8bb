"""What the commands that list, authorize and create stores share."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.context import stores_of
from memdesk.model.notes import Tone
from memdesk.reports import data
from memdesk.review.settings import Configure
from memdesk.service.stores import with_host
from memdesk.setup import onboarding
from memdesk.setup.onboarding import Setup
from memdesk.setup.teams import cautions, with_team_settings

_SETTINGS = ("owner", "readers", "review_days", "retention_days", "hook", "gate", "mcp", "load")


def list_stores(options: Namespace, rows: list[data.Json], if_none: str) -> int:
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


def set_up(options: Namespace, action: Configure, kind: str | None) -> int:
    stores = stores_of(options)
    values = {name: value for name in _SETTINGS if (value := getattr(options, name)) is not None}
    store = with_host(stores.find(options.folder, kind, options.project), options.host)
    store = with_team_settings(store, options.trust, options.share_reviews)
    setup = Setup(
        onboarding.with_links(store, options.allow_link),
        action.with_values(values),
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
