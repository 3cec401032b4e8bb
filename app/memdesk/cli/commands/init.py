"""`memdesk init`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    DIR,
    SETUP,
    Command,
    argument,
)
from memdesk.cli.store_setup import set_up
from memdesk.errors import Refused
from memdesk.review.settings import Create


def run(options: Namespace) -> int:
    if options.kind not in (None, "hub"):
        raise Refused(
            "init creates hub stores only.",
            "Create the others with their own tools, then `memdesk add`.",
        )
    action = Create(
        name=options.name or "",
        mission=options.mission or "",
        preferences="\n".join(options.preference),
    )
    return set_up(options, action, "hub")


COMMAND = Command(
    run,
    "create and authorize a hub store",
    'memory --name billing --mission "Invoices and refunds"',
    (
        DIR,
        argument("--name", help="the project's name"),
        argument("--mission", help="what the project is for"),
        argument(
            "--preference",
            action="append",
            default=[],
            help="a confirmed preference; may repeat",
        ),
        *SETUP,
    ),
)
