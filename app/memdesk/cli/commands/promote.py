"""`memdesk promote`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    IDS,
    SET,
    WRITING,
    Command,
    switch,
)
from memdesk.cli.context import carry_out, settings_of
from memdesk.model.intents import Promote


def run(options: Namespace) -> int:
    values, over = settings_of(options), options.allow_over_budget
    return carry_out(
        options, *(Promote(item, values, allow_over_budget=over) for item in options.ids)
    )


COMMAND = Command(
    run,
    "let items in, or keep an agent's changes",
    "memory 9f2c41d0",
    (
        DIR,
        IDS,
        switch("--allow-over-budget", "even if that breaks a budget"),
        SET,
        *WRITING,
    ),
)
