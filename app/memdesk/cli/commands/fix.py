"""`memdesk fix`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    WRITING,
    Command,
    argument,
)
from memdesk.cli.context import carry_out, open_store
from memdesk.editing.intents import FixAll
from memdesk.errors import MemdeskError
from memdesk.review.available_actions import rule_titles


def run(options: Namespace) -> int:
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


COMMAND = Command(
    run,
    "apply the fixes that cannot change a meaning",
    "memory --rule orphan",
    (
        DIR,
        argument(
            "--rule",
            metavar="ID",
            help="apply every fix of this rule instead, with its default choice",
        ),
        *WRITING,
    ),
)
