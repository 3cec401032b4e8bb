"""`memdesk ask`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.agent_check.presets import PRESETS
from memdesk.cli import agent_run, output
from memdesk.cli.arguments import DIR, YES, Command, argument, switch
from memdesk.cli.context import open_store
from memdesk.errors import MemdeskError
from memdesk.reports.data import document


def run(options: Namespace) -> int:
    if options.limit < 1:
        raise MemdeskError("--limit must be 1 or more.")
    if options.start:
        return agent_run.run(options)
    if (options.agent, options.agent_command, options.time_limit) != (None, None, None):
        return agent_run.choose(options)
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
    "ask your own agent to check entries",
    "memory --limit 5",
    (
        DIR,
        argument("entries", metavar="ENTRY", nargs="*", help="ids from `memdesk list`"),
        argument(
            "--limit",
            metavar="N",
            type=int,
            default=10,
            help="how many entries, if none is named; by default, 10",
        ),
        argument("--run", dest="start", action="store_true", help="start your agent on each brief"),
        argument(
            "--agent", choices=tuple(PRESETS), help="which agent to start; the choice is remembered"
        ),
        argument(
            "--agent-command",
            metavar="COMMAND",
            help="a command of your own, which is run without a shell",
        ),
        argument(
            "--time-limit", metavar="SECONDS", help="for each answer; 300 at first, and remembered"
        ),
        YES,
        switch("--dry-run", "print the agent's command and start nothing"),
    ),
    details="It prints a brief for each entry, the most doubtful first. With --run, it starts "
    "your agent on them, and puts the answers in the Inbox.",
)
