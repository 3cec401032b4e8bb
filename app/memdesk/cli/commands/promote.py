"""`memdesk promote`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    SET,
    WRITING,
    Command,
    argument,
    switch,
)
from memdesk.cli.context import carry_out, scanned, settings_of
from memdesk.cli.items import named
from memdesk.editing.intents import Promote
from memdesk.errors import MemdeskError, Refused


def run(options: Namespace) -> int:
    values, over = settings_of(options), options.allow_over_budget
    if bool(options.ids) == options.reviewed:
        raise MemdeskError("Give ids from `memdesk inbox`, or --reviewed.")
    if options.reviewed:
        service, scan = scanned(options)
        if not (ids := [item.id for item in scan.items if item.accepted_unread]):
            raise Refused("No item has a teammate's committed receipt.", "Nothing was changed.")
    else:
        service, ids = named(options, options.ids)
    if (parts := frozenset(options.revert or ())) and len(ids) > 1:
        raise MemdeskError("--revert names parts of one item.", "Give one id.")
    intents = (Promote(item, values, allow_over_budget=over, reverted=parts) for item in ids)
    return carry_out(options, *intents, service=service)


COMMAND = Command(
    run,
    "accept proposals, or keep an agent's changes",
    "memory 9f2c41d0",
    (
        DIR,
        argument(
            "ids", metavar="ID", nargs="*", help="ids from `memdesk inbox`, or a commit's hash"
        ),
        switch("--reviewed", "accept all that teammates have reviewed"),
        switch("--allow-over-budget", "accept even if that breaks a budget"),
        argument(
            "--revert",
            metavar="N",
            type=int,
            action="append",
            help="revert this part of a change, and keep the rest",
        ),
        SET,
        *WRITING,
    ),
    details="`memdesk show` lists the choices that --set answers, and numbers the parts that "
    "--revert takes.",
)
