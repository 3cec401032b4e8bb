"""Checks whether generated files are current."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.context import readable
from memdesk.editing.action import Action
from memdesk.errors import Refused
from memdesk.reports.data import document
from memdesk.service.store_service import StoreService


def check_current(options: Namespace, service: StoreService, act: Action) -> int:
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
