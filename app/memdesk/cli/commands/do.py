"""`memdesk do`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import copying, output
from memdesk.cli.arguments import (
    DIR,
    SET,
    WRITING,
    Command,
    argument,
)
from memdesk.cli.commands import purge, unlock
from memdesk.cli.context import carry_out, open_store, settings_of
from memdesk.editing.action import Scope
from memdesk.editing.common import Purge, Unlock
from memdesk.editing.intents import Place
from memdesk.errors import MemdeskError
from memdesk.reports.data import document

# These change no file of this store, so each has its own way of asking first.
_WITHOUT_PLAN = {
    "copy": ("Copy to another store", copying.run),
    Purge.id: (Purge.label, purge.run),
    Unlock.id: (Unlock.label, unlock.run),
}


def run(options: Namespace) -> int:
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


COMMAND = Command(
    run,
    "run any other action that the window offers",
    "memory rename deploy.md --set to=releases.md",
    (
        DIR,
        argument("action", metavar="ACTION", nargs="?", help="leave out to list the actions"),
        argument("entry", metavar="ENTRY", nargs="?", help="an entry's id, or FILE:LINE"),
        SET,
        *WRITING,
    ),
    details="The action `copy` proposes an entry in another authorized store, which you name with "
    "`--set to=STORE`. It lists the names and paths that this would disclose, and then "
    "asks. `--set title=` and `--set text=` reword the copy.",
)
