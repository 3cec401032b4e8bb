"""`memdesk discover`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.arguments import (
    Command,
)
from memdesk.cli.context import stores_of
from memdesk.cli.store_setup import list_stores
from memdesk.reports import data
from memdesk.setup.discovery import Hosts


def run(options: Namespace) -> int:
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
    list_stores(options, rows, "No store was found. `memdesk init` creates one.")
    for each in found if options.format == "text" else ():
        if each.belongs_at:
            output.say(
                f"To preview a copy: memdesk add {each.belongs_at} --copy-from {each.store.root} "
                "--dry-run"
            )
    return 2 if hosts.problems else 0


COMMAND = Command(
    run,
    "find the stores on this machine",
    "--project .",
    details="It reads the hosts' settings, and authorizes nothing. It exits with 2 if a settings "
    "file cannot be read.",
)
