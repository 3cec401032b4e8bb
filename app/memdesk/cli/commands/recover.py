"""`memdesk recover`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    DRY_RUN,
    Command,
    argument,
)
from memdesk.cli.context import open_store, readable
from memdesk.errors import MemdeskError
from memdesk.review.review_history import Recovery
from memdesk.text.names import counted


def run(options: Namespace) -> int:
    if len(options.choices or ()) != 1:
        raise MemdeskError("Choose one of --from-backup, --review-all and --accept.")
    service, choice = open_store(options), Recovery(options.choices[0])
    if options.dry_run:
        output.say("Dry run: nothing was changed.")
        return 0
    service.require_authorized()
    service.history.recover(choice)
    waiting = counted(len(readable(service.scan()).items), "item")
    output.say(f"The store is under review again, with {waiting} in its Inbox.")
    return 0


COMMAND = Command(
    run,
    "continue after a store's review history was lost",
    "memory --from-backup",
    (
        DIR,
        *(
            argument(f"--{name}", dest="choices", action="append_const", const=name, help=text)
            for name, text in (
                ("from-backup", "restore the backup; what changed since is then reviewed"),
                ("review-all", "queue all that the store holds for review"),
                ("accept", "treat all that the store holds as reviewed"),
            )
        ),
        DRY_RUN,
    ),
)
