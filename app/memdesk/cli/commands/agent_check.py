"""Commands that ask the user's own agent, and take its answers."""

from __future__ import annotations

import json
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from memdesk.agent_check import own_agent
from memdesk.agent_check.agent_choice import CUSTOM, AgentChoice, time_limit
from memdesk.agent_check.answers import Taken
from memdesk.agent_check.checks import Wanted, take_in_any
from memdesk.agent_check.presets import PRESETS
from memdesk.agent_check.requests import amount
from memdesk.agent_check.run import AT_ONCE, Asking, Outcome, Run
from memdesk.cli import output
from memdesk.cli.applying import confirm, read_input
from memdesk.cli.arguments import DRY_RUN, STORE_OR_PROJECT, YES, argument, command, switch
from memdesk.cli.opening import stores_of
from memdesk.cli.reading import services_at
from memdesk.errors import MemdeskError, Refused
from memdesk.model.progress import Cancelled, Progress
from memdesk.reports.data import Json, document
from memdesk.service.asking import askings_for
from memdesk.service.store_service import StoreService
from memdesk.text.encoding import decode

_NOTHING_OPEN = "Every entry is answered, verified, or denied to agents."
_MOST_BYTES, _MOST_ANSWERS = 8 << 20, 2000
_USUAL_LIMIT = 10


@command(
    ". --all --run",
    STORE_OR_PROJECT,
    argument("entries", metavar="ENTRY", nargs="*", help="ids from `memdesk list`"),
    switch("--all", "every entry with no standing answer or verification, several to a request"),
    switch("--inbox", "the same for the proposals and changes that wait"),
    argument("--limit", metavar="N", type=int, help="how many entries; without --all, 10"),
    argument("--run", dest="start", action="store_true", help="start your agent on each request"),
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

    It prints the requests, the most doubtful entries first. With --run, it starts your agent on
    them, and puts the answers in the Inbox.
    """
    if options.limit is not None and options.limit < 1:
        raise MemdeskError("--limit must be 1 or more.")
    if options.start:
        return _start_agent(options)
    if (options.agent, options.agent_command, options.time_limit) != (None, None, None):
        return _choose_agent(options)
    askings = _askings(options, services_at(options))
    if options.format == "json":
        requests = [(each.checks.store.key, each.request) for each in askings]
        briefs = [
            {"entry": brief.entry, "version": brief.version, "text": alone.text, "store": store}
            for store, request in requests
            for brief, alone in zip(request.briefs, request.one_by_one(), strict=True)
        ]
        rows = [{"entries": r.entries, "text": r.text, "store": store} for store, r in requests]
        output.say_json(document(briefs=briefs, requests=rows))
    elif askings:
        output.say("\n\n==========\n\n".join(each.request.text for each in askings))
        output.say(f"\nGive the answers, one a line, to: memdesk answer {options.folder} --file -")
    else:
        output.say(_NOTHING_OPEN)
    return 0


def _askings(options: Namespace, services: list[StoreService]) -> list[Asking]:
    together = options.all or options.inbox
    if not together:  # A folder that is both a store and a project then means the store.
        services = [s for s in services if s.store.root == options.folder.resolve()] or services
    if options.entries and (together or len(services) > 1):
        raise MemdeskError("Entries are named within one store, and without --all or --inbox.")
    limit = options.limit or (None if together else _USUAL_LIMIT)
    wanted = Wanted(options.entries, limit, options.all or not options.inbox, options.inbox)
    return askings_for(services, wanted, together=together)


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
        output.say(f"{command}\nWith --run, this starts, with {choice.seconds} s for each entry.")
    return 0


def _start_agent(options: Namespace) -> int:
    services, agent = _authorized(options), own_agent.OwnAgent(stores_of(options).folders.config)
    choice, project = _chosen(options, agent.choice()), services[0].agent_checks.project_root
    launch, askings = own_agent.launch_for(choice, project), _askings(options, services)
    as_json, how_much = options.format == "json", amount(each.request for each in askings)
    if options.dry_run:
        entries = [name for each in askings for name in each.request.entries]
        if as_json:
            command = list(map(output.masked, launch.command))
            output.say_json(
                document(command=command, folder=str(project), entries=entries, dry_run=True)
            )
        else:
            output.say(own_agent.join_command(launch.command))
            output.say(
                f"In {project}, {how_much}: {', '.join(entries)}" if entries else _NOTHING_OPEN
            )
        return 0
    if askings:
        output.warn(f"For {launch.name}, {how_much}.")
    elif not as_json:
        output.say(_NOTHING_OPEN)
    if askings and not agent.is_agreed(choice):
        print(output.for_terminal(own_agent.notice(choice)), file=sys.stderr)
        confirm(options, "Send them?")
    agent.choose(choice, agree=bool(askings))
    run = Run(choice, askings, AT_ONCE if options.all or options.inbox else 1)
    outcomes: list[Outcome] = []
    names = {
        each.store.key: f"{each.store.name_in_project}/" * (len(services) > 1) for each in services
    }
    try:
        with _stopping_on_signals(run.progress), closing(run.outcomes()) as arriving:
            for outcome in arriving:
                outcomes.append(outcome)
                if not as_json:
                    _show(outcome, f"[{len(outcomes)}/{run.progress.total}] {names[outcome.store]}")
    finally:
        if as_json:
            rows = [each._asdict() | {"problem": each.problem or None} for each in outcomes]
            output.say_json(document(answers=rows, cost_usd=run.dollars))
        elif run.dollars is not None:
            output.say(f"{launch.name} reports a cost of ${run.dollars:.2f}.")
    return Refused.exit_code if any(each.problem for each in outcomes) else 0


def _authorized(options: Namespace) -> list[StoreService]:
    services = services_at(options)
    authorized = [each for each in services if each.store.authorized]
    for each in services:
        if not authorized:
            each.require_authorized()
        elif each not in authorized:
            output.warn(f"{each.store.root} is left out, because it is not authorized.")
    return authorized


def _show(outcome: Outcome, opening: str) -> None:
    waits = f"; item {outcome.item} in the Inbox" if outcome.item else ""
    output.say(f"{opening}{outcome.entry}: {outcome.verdict or outcome.problem}{waits}")
    sys.stdout.flush()


@contextmanager
def _stopping_on_signals(progress: Progress) -> Iterator[None]:
    """Ends the agent, which would outlive a closed terminal, and keeps what it has answered."""
    numbers = (getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n))
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    earlier = {number: signal.signal(number, lambda *_: progress.cancel()) for number in heeded}
    try:
        yield
    except Cancelled:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@command(
    "memory --file answers.jsonl",
    STORE_OR_PROJECT,
    argument(
        "--file", metavar="F", required=True, help="one JSON answer a line; - reads standard input"
    ),
    DRY_RUN,
)
def run_answer(options: Namespace) -> int:
    """Check an agent's answers, and put them in the Inbox.

    An answer is refused if the project does not have the evidence that it gives.
    """
    stores = [service.agent_checks for service in _authorized(options)]
    given = decode(read_input(options.file, _MOST_BYTES))
    if given.bad_line:
        raise MemdeskError(f"Line {given.bad_line} is not UTF-8.", "Save it as UTF-8.")
    lines = _answers_in(given.text)
    if not lines:
        raise MemdeskError("There is no answer in it.", "Give one JSON object a line.")
    if len(lines) > _MOST_ANSWERS:
        raise Refused(f"There are over {_MOST_ANSWERS} answers.", "Send fewer at a time.")
    answers, agent = [_decoded(line) for _, line in lines], options.actor or "agent"
    results = take_in_any(stores, answers, agent, dry_run=options.dry_run)
    rows = [{"line": n} | _row(each) for (n, _), each in zip(lines, results, strict=True)]
    for row in rows:
        if row["refused"]:
            output.warn(f"Line {row['line']} is refused. {row['refused']}")
        elif options.format == "text":
            waits = f"; item {row['item']} in the Inbox" * bool(row["item"] and not options.dry_run)
            output.say(f"{row['entry']}: {row['verdict']}{waits}")
    if options.format == "json":
        output.say_json(document(answers=rows))
    return Refused.exit_code if any(row["refused"] for row in rows) else 0


def _decoded(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return line


def _row(result: Taken | Refused) -> Json:
    if isinstance(result, Taken):
        return result._asdict() | {"refused": None}
    return {"refused": output.masked(str(result))}


def _answers_in(text: str) -> list[tuple[int, str]]:
    """Each with its line. Agents also put them in a code fence, or lay them out as one list."""
    numbered = enumerate(text.split("\n"), 1)
    lines = [(n, line) for n, line in numbered if line.strip() and not line.startswith("```")]
    try:
        whole = json.loads("\n".join(line for _, line in lines))
    except (ValueError, RecursionError):
        return lines
    return [(lines[0][0], json.dumps(each)) for each in (whole if type(whole) is list else [whole])]
