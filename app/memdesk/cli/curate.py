"""Commands that change entries and hubs."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.context import carry_out, open_store, readable, settings_of
from memdesk.errors import MemdeskError, Refused
from memdesk.model.findings import Severity
from memdesk.model.intents import Act, FixAll, Place
from memdesk.operations.available_actions import rule_titles
from memdesk.reports.data import document
from memdesk.service.store_service import StoreService
from memdesk.service.stores import kinds_in, root_of


def verify(options: Namespace) -> int:
    if not options.evidence.strip():
        raise MemdeskError(
            "--evidence is empty, and a date alone proves nothing.", "Say what you checked."
        )
    return carry_out(options, Act("verify", options.entry, values={"evidence": options.evidence}))


def archive(options: Namespace) -> int:
    values = {"reason": options.reason, "restore_when": options.restore_when}
    return carry_out(options, Act("archive", options.entry, values=values))


def restore(options: Namespace) -> int:
    return carry_out(options, Act("restore", options.entry))


def fit(options: Namespace) -> int:
    return carry_out(options, Act("fit", values={"keep": "\n".join(options.keep)}))


def fix(options: Namespace) -> int:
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


def index(options: Namespace) -> int:
    if not (folder := options.folder or os.environ.get("S4U_MEMORY_PATH")):
        raise MemdeskError("No store was named.", "Give DIR, or set S4U_MEMORY_PATH.")
    service = open_store(options, Path(folder))
    act = Act("index", values={"migrate": "yes"} if options.migrate else {})
    return (
        _check_current(options, service, act)
        if options.check
        else carry_out(options, act, service=service)
    )


def assemble(options: Namespace) -> int:
    if not options.kind and "nodes" not in kinds_in(root_of(options.folder)):
        raise MemdeskError(
            f"{options.folder} holds no memory nodes.", "Name the repository that declares them."
        )
    options.kind = options.kind or "nodes"
    service = open_store(options)
    if not options.check:
        return carry_out(options, Act("assemble"), service=service)
    stale = _check_current(options, service, Act("assemble"))
    findings = service.assess().findings
    cut = [
        f
        for f in findings
        if f.rule.id in ("not-loaded", "half-loaded") and f.severity is Severity.ERROR
    ]
    for finding in cut:
        output.warn(f"{finding.place}: {finding.message}.")
    output.warn("The outputs under .agents/ are not checked.")
    return int(bool(stale or cut))


def _check_current(options: Namespace, service: StoreService, act: Act) -> int:
    """Generated files are current when generating them again would change nothing."""
    readable(service.assess())
    try:
        faults = [
            f"{e.file} is {'absent' if e.before is None else 'stale'}."
            for e in service.preview(act).edits
        ]
    except Refused as refusal:
        faults = [refusal.problem]
    if options.format == "json":
        output.say_json(document(current=not faults, faults=faults))
    else:
        output.say("\n".join(faults) or "Current.")
    return int(bool(faults))


def do(options: Namespace) -> int:
    service = open_store(options)
    if not options.action:
        output.table(
            [(available.action, available.label) for available in service.actions.everything()]
        )
        return 0
    file, _, line = (options.entry or "").rpartition(":")
    place = Place(file, int(line)) if file and line.isdecimal() else None
    if options.entry and not place and service.actions.takes_a_line(options.action):
        place = Place(options.entry)
    act = Act(
        options.action, None if place else options.entry, place=place, values=settings_of(options)
    )
    if act.values:
        _require_known_fields(service, act)
    return carry_out(options, act, service=service)


def _require_known_fields(service: StoreService, act: Act) -> None:
    """A mistyped name must not leave the action to run on its defaults."""
    known = service.actions.field_names(service.state().snapshot, act)
    if unknown := act.values.keys() - set(known):
        advice = f"It has: {', '.join(known[:12])}." if known else "It takes no --set."
        raise MemdeskError(f"{act.action} has no field {min(unknown)!r}.", advice)
