"""`memdesk promote`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    IDS,
    SET,
    WRITING,
    Command,
    argument,
    switch,
)
from memdesk.cli.context import carry_out, settings_of
from memdesk.errors import MemdeskError
from memdesk.model.intents import Promote


def run(options: Namespace) -> int:
    values, over = settings_of(options), options.allow_over_budget
    if (parts := frozenset(options.revert or ())) and len(options.ids) > 1:
        raise MemdeskError("--revert names parts of one item.", "Give one id.")
    intents = (
        Promote(item, values, allow_over_budget=over, reverted=parts) for item in options.ids
    )
    return carry_out(options, *intents)


COMMAND = Command(
    run,
    "let items in, or keep an agent's changes",
    "memory 9f2c41d0",
    (
        DIR,
        IDS,
        switch("--allow-over-budget", "even if that breaks a budget"),
        argument(
            "--revert", metavar="N", type=int, action="append", help="a part from `show` to revert"
        ),
        SET,
        *WRITING,
    ),
)
