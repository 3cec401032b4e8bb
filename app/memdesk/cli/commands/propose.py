"""`memdesk propose`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    DRY_RUN,
    Command,
    argument,
)
from memdesk.cli.context import open_store, read_input
from memdesk.errors import MemdeskError
from memdesk.model.inbox import Proposal
from memdesk.reports import data
from memdesk.review.proposals import MAX_BYTES
from memdesk.text.encoding import decode


def run(options: Namespace) -> int:
    service = open_store(options)
    service.require_authorized()
    body = decode(read_input(options.body_file, MAX_BYTES))
    if body.bad_line:
        raise MemdeskError(f"Line {body.bad_line} of the body is not UTF-8.", "Save it as UTF-8.")
    proposal = Proposal(
        options.title, options.type, body.text, options.description, options.replaces
    )
    if options.dry_run:
        output.show_edits(service.preview_proposal(proposal).edits)
        return 0
    item = service.propose(proposal)
    if options.format == "json":
        output.say_json(data.document(id=item))
    else:
        output.say(item)
    return 0


COMMAND = Command(
    run,
    "put a new entry in the Inbox, and print its id",
    'memory --title "Retry policy" --type feedback --body-file -',
    (
        DIR,
        argument("--title", required=True, help="the entry's title"),
        argument("--type", default="", help="for a hub: user, feedback, project or reference"),
        argument(
            "--body-file",
            metavar="FILE",
            required=True,
            help="the entry's text; - reads standard input",
        ),
        argument("--description", default="", help="a summary in one line"),
        argument("--replaces", metavar="ENTRY", default="", help="the entry whose place it takes"),
        DRY_RUN,
    ),
)
