"""`memdesk add`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli.arguments import (
    DIR,
    SETUP,
    Command,
    argument,
)
from memdesk.cli.context import stores_of
from memdesk.cli.store_setup import set_up
from memdesk.review.settings import Adopt, Configure
from memdesk.service.stores import root_of


def run(options: Namespace) -> int:
    if options.copy_from:
        kind = stores_of(options).find(options.copy_from, options.kind).kind
        return set_up(options, Adopt(from_=str(root_of(options.copy_from))), kind)
    return set_up(options, Configure(), options.kind)


COMMAND = Command(
    run,
    "authorize a store, or change its settings",
    "memory --owner platform --hook",
    (
        DIR,
        argument(
            "--copy-from",
            metavar="DIR",
            type=Path,
            help="copy in a store that was left behind, overwriting nothing",
        ),
        argument(
            "--history-from",
            metavar="DIR",
            type=Path,
            help="the store's former place, if its history did not follow by itself",
        ),
        *SETUP,
    ),
    details="Memdesk changes a store, and keeps its Inbox and history, only once you have "
    "authorized it.",
)
