"""Commands that ask the user's own agent, and take its answers."""

from __future__ import annotations

import json
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from memdesk.agent_check import own_agent
from memdesk.agent_check.agent_choice import CUSTOM, AgentChoice, time_limit
from memdesk.agent_check.presets import PRESETS
from memdesk.agent_check.run import Outcome, run_agent
from memdesk.cli import output
from memdesk.cli.applying import confirm, read_input
from memdesk.cli.arguments import DIR, DRY_RUN, YES, argument, command, switch
from memdesk.cli.opening import open_authorized, open_store, stores_of
from memdesk.errors import MemdeskError, Refused
from memdesk.model.progress import Progress
from memdesk.reports.data import Json, document
from memdesk.service.store_service import StoreService
from memdesk.text.encoding import decode
from memdesk.text.names import counted

_NOTHING_OPEN = "Every entry is answered or verified."
_MOST_BYTES, _MOST_ANSWERS = 2 << 20, 200


@command(
    "memory --limit 5",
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
)
def run_ask(options: Namespace) -> int:
    """Ask your own agent to check entries.

    It prints a brief for each entry, the most doubtful first. With --run, it starts your agent on
    them, and puts the answers in the Inbox.
    """
    if options.limit < 1:
        raise MemdeskError("--limit must be 1 or more.")
    if options.start:
        return _start_agent(options)
    if (options.agent, options.agent_command, options.time_limit) != (None, None, None):
        return _choose_agent(options)
    briefs = open_store(options).agent_checks.briefs(options.entries, options.limit)
    if options.format == "json":
        output.say_json(document(briefs=[brief._asdict() for brief in briefs]))
    elif briefs:
        output.say("\n\n==========\n\n".join(brief.text for brief in briefs))
        output.say(f"\nGive the answers, one a line, to: memdesk answer {options.folder} --file -")
    else:
        output.say(_NOTHING_OPEN)
    return 0


def _chosen(options: Namespace, choice: AgentChoice) -> AgentChoice:
    if options.agent and options.agent_command is not None:
        raise MemdeskError("Give --agent or --agent-command, not both.")
    if options.agent:
        choice = choice._replace(agent=options.agent)
    if options.agent_command is not None:
        command = own_agent.split_command(options.agent_command)
        choice = choice._replace(agent=CUSTOM, command=command)
    if options.time_limit is not None:
        choice = choice._replace(seconds=time_limit(options.time_limit))
    return choice


def _choose_agent(options: Namespace) -> int:
    agent = own_agent.OwnAgent(stores_of(options).folders.config)
    choice = _chosen(options, agent.choice())
    command = own_agent.join_command(own_agent.written_command(choice))
    if not options.dry_run:
        agent.choose(choice)
    if options.format == "json":
        output.say_json(
            document(agent=choice.agent, seconds=choice.seconds, dry_run=options.dry_run)
        )
    else:
        output.say(f"{command}\nWith --run, this starts for each entry, for {choice.seconds} s.")
    return 0


def _start_agent(options: Namespace) -> int:
    service, agent = open_store(options), own_agent.OwnAgent(stores_of(options).folders.config)
    service.require_authorized()
    checks, choice = service.agent_checks, _chosen(options, agent.choice())
    project = checks.project_root
    launch = own_agent.launch_for(choice, project)
    briefs = checks.briefs(options.entries, options.limit)
    as_json = options.format == "json"
    if options.dry_run:
        entries = [brief.entry for brief in briefs]
        if as_json:
            command = list(map(output.masked, launch.command))
            output.say_json(
                document(command=command, folder=str(project), entries=entries, dry_run=True)
            )
        else:
            output.say(own_agent.join_command(launch.command))
            output.say(f"In {project}, for: {', '.join(entries)}" if entries else _NOTHING_OPEN)
        return 0
    if briefs and not agent.is_agreed(choice):
        print(output.for_terminal(own_agent.notice(choice, project)), file=sys.stderr)
        confirm(options, f"Send {counted(len(briefs), 'entry', 'entries')}?")
    agent.choose(choice, agree=bool(briefs))
    if briefs:
        output.warn(f"Asking {launch.name} about {counted(len(briefs), 'entry', 'entries')}…")
    elif not as_json:
        output.say(_NOTHING_OPEN)
    outcomes: list[Outcome] = []
    try:
        with _ending_like_ctrl_c():
            for outcome in run_agent(checks, launch, briefs, Progress()):
                outcomes.append(outcome)
                if not as_json:
                    _show(outcome, f"[{len(outcomes)}/{len(briefs)}]")
    finally:
        if as_json:
            rows = [each._asdict() | {"problem": each.problem or None} for each in outcomes]
            output.say_json(document(answers=rows))
    return Refused.exit_code if any(each.problem for each in outcomes) else 0


def _show(outcome: Outcome, count: str) -> None:
    waits = f"; item {outcome.item} in the Inbox" if outcome.item else ""
    output.say(f"{count} {outcome.entry}: {outcome.verdict or outcome.problem}{waits}")
    sys.stdout.flush()


@contextmanager
def _ending_like_ctrl_c() -> Iterator[None]:
    """The agent has a session of its own, so it would outlive a closed terminal."""
    numbers = (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))
    taken = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


@command(
    "memory --file answers.jsonl",
    DIR,
    argument(
        "--file", metavar="F", required=True, help="one JSON answer a line; - reads standard input"
    ),
    DRY_RUN,
)
def run_answer(options: Namespace) -> int:
    """Check an agent's answers, and put them in the Inbox.

    An answer is refused if the project does not have the evidence that it gives.
    """
    service = open_authorized(options)
    given = decode(read_input(options.file, _MOST_BYTES))
    if given.bad_line:
        raise MemdeskError(f"Line {given.bad_line} is not UTF-8.", "Save it as UTF-8.")
    lines = _answers_in(given.text)
    if not lines:
        raise MemdeskError("There is no answer in it.", "Give one JSON object a line.")
    if len(lines) > _MOST_ANSWERS:
        raise Refused(f"There are over {_MOST_ANSWERS} answers.", "Send fewer at a time.")
    rows = [{"line": number} | _take(options, service, line) for number, line in lines]
    for row in rows:
        if row["refused"]:
            output.warn(f"Line {row['line']} is refused. {row['refused']}")
        elif options.format == "text":
            waits = f"; item {row['item']} in the Inbox" * bool(row["item"] and not options.dry_run)
            output.say(f"{row['entry']}: {row['verdict']}{waits}")
    if options.format == "json":
        output.say_json(document(answers=rows))
    return Refused.exit_code if any(row["refused"] for row in rows) else 0


def _take(options: Namespace, service: StoreService, line: str) -> Json:
    try:
        raw = json.loads(line)
    except (ValueError, RecursionError):
        return {"refused": "This is not JSON. Put each answer on one line."}
    try:
        agent = options.actor or "agent"
        taken = service.agent_checks.answer(raw, agent, dry_run=options.dry_run)
    except Refused as refusal:
        return {"refused": output.masked(str(refusal))}
    return taken._asdict() | {"refused": None}


def _answers_in(text: str) -> list[tuple[int, str]]:
    """Each with its line. Agents also put them in a code fence, or lay them out as one list."""
    numbered = enumerate(text.split("\n"), 1)
    lines = [(n, line) for n, line in numbered if line.strip() and not line.startswith("```")]
    try:
        whole = json.loads("\n".join(line for _, line in lines))
    except (ValueError, RecursionError):
        return lines
    return [(lines[0][0], json.dumps(each)) for each in (whole if type(whole) is list else [whole])]
