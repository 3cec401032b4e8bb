"""`memdesk ask --run`, and the choice of agent that goes with it."""

from __future__ import annotations

import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from memdesk.agent_check import own_agent
from memdesk.agent_check.agent_choice import CUSTOM, AgentChoice, time_limit
from memdesk.agent_check.run import Outcome, run_agent
from memdesk.cli import output
from memdesk.cli.context import confirm, open_store, stores_of
from memdesk.errors import MemdeskError, Refused
from memdesk.model.progress import Progress
from memdesk.reports.data import document
from memdesk.text.names import counted

_NOTHING_OPEN = "Every entry is answered or verified."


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


def choose(options: Namespace) -> int:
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


def run(options: Namespace) -> int:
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
