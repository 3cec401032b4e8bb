"""`memdesk ask`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import DIR, Command, argument
from memdesk.cli.context import open_store
from memdesk.errors import MemdeskError
from memdesk.reports.data import document


def run(options: Namespace) -> int:
    if options.limit < 1:
        raise MemdeskError("--limit must be 1 or more.")
    briefs = open_store(options).agent_checks.briefs(options.entries, options.limit)
    if options.format == "json":
        output.say_json(document(briefs=[brief._asdict() for brief in briefs]))
    elif briefs:
        output.say("\n\n==========\n\n".join(brief.text for brief in briefs))
        output.say(f"\nGive the answers, one a line, to: memdesk answer {options.folder} --file -")
    else:
        output.say("Every entry is answered or verified.")
    return 0


COMMAND = Command(
    run,
    "briefs for your own agent to check, the most doubtful first",
    "memory --limit 5",
    (
        DIR,
        argument("entries", metavar="ENTRY", nargs="*", help="ids from `memdesk list`"),
        argument("--limit", metavar="N", type=int, default=10, help="if no entry is named (10)"),
    ),
)
