"""`memdesk do`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    SET,
    WRITING,
    Command,
    argument,
)
from memdesk.cli.context import carry_out, open_store, settings_of
from memdesk.editing.action import Scope
from memdesk.model.intents import Place


def run(options: Namespace) -> int:
    service = open_store(options)
    if not options.action:
        output.table([(each.id, each.label) for each in service.actions.everything])
        return 0
    named, subject = service.actions.named(options.action), options.entry or ""
    file, _, line = subject.rpartition(":")
    if file and line.isdecimal():
        action = named(place=Place(file, int(line)))
    else:
        action = named(place=Place(subject)) if named.scope is Scope.LINE else named(entry=subject)
    return carry_out(options, action.with_values(settings_of(options)), service=service)


COMMAND = Command(
    run,
    "any other action that the window offers",
    "memory rename deploy.md --set to=releases.md",
    (
        DIR,
        argument("action", metavar="ACTION", nargs="?", help="leave out to list the actions"),
        argument("entry", metavar="ENTRY", nargs="?", help="an entry's id, or FILE:LINE"),
        SET,
        *WRITING,
    ),
)
