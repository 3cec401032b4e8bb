"""Starts the person's agent on requests, a few at a time, and hands in what it answers."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from memdesk.agent_check.agent_choice import AgentChoice
from memdesk.agent_check.answers import Taken, Verdict
from memdesk.agent_check.checks import AgentChecks
from memdesk.agent_check.own_agent import Launch, launch_for, name_of
from memdesk.agent_check.presets import TRUST_THE_COPY
from memdesk.agent_check.project_copy import copy_of
from memdesk.agent_check.replies import Reply, last_lines
from memdesk.agent_check.requests import Request
from memdesk.errors import MemdeskError
from memdesk.model.progress import Progress
from memdesk.storage import process
from memdesk.text.as_data import as_data
from memdesk.text.names import counted, shorten
from memdesk.text.secrets import mask

AT_ONCE = 3
_REPLY = "\n\nReply with that JSON alone. Do not hand it to any tool or command."
_NO_JSON = 'The reply has no JSON object with a "verdict" for it.'
_MOST_SILENCES = 2  # In a row. After that, more tries would only cost time and money.
_POLL_SECONDS = 0.1


class Asking(NamedTuple):
    checks: AgentChecks
    request: Request
    refusals: Mapping[str, str] = {}  # For the entries that are on their second try.

    @property
    def text(self) -> str:
        told = [line for each in self.refusals.items() for line in as_data(": ".join(each))]
        again = "\n".join(["\n\nAn earlier answer was refused.", *told]) if told else ""
        return self.request.text + again + _REPLY


class Outcome(NamedTuple):
    store: str
    entry: str
    verdict: Verdict | None = None
    item: str | None = None  # In the Inbox.
    problem: str = ""


class _Ended(NamedTuple):
    reply: Reply = Reply("")
    stopped: str = ""  # Why Memdesk ended the process.
    failure: MemdeskError | None = None  # Why the agent cannot go on at all.


class Run:
    def __init__(self, choice: AgentChoice, askings: Sequence[Asking], at_once: int) -> None:
        """Raises if the agent cannot be started for one of the projects."""
        projects = {each.request.project for each in askings}
        self._launches = {project: launch_for(choice, project) for project in projects}
        self._waiting, self._at_once = deque(askings), at_once
        self._silences = 0
        self._failure: MemdeskError | None = None
        self.agent, self.stores = name_of(choice), {each.checks.store.key for each in askings}
        self.progress = Progress()
        self.progress.total = sum(len(each.request.briefs) for each in askings)
        self.dollars: float | None = None  # Where the host reports a cost.

    def outcomes(self) -> Generator[Outcome, None, None]:
        """Each answer is kept before it is yielded. After a failure, what has begun may finish."""
        with ExitStack() as stack:
            checks = {each.request.project: each.checks for each in self._waiting}
            folders = {
                project: copy_of(checks[project].denied(), stack, self.progress.poll)
                for project, launch in self._launches.items()
                if launch.in_a_copy
            }
            pool = stack.enter_context(ThreadPoolExecutor(self._at_once, "memdesk-agent"))
            stack.callback(self.progress.cancel)  # It ends any process that still runs.
            running: dict[Future[_Ended], Asking] = {}
            while running or self._goes_on:
                while self._goes_on and len(running) < self._at_once:
                    asking = self._waiting.popleft()
                    project = asking.request.project
                    launch, folder = self._launches[project], folders.get(project, project)
                    running[pool.submit(self._ask, launch, folder, asking)] = asking
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    yield from self._take(running.pop(future), future.result())
            self.progress.poll()
        if self._failure:
            raise self._failure

    def _is_stopped(self) -> bool:
        return self.progress.cancelled

    @property
    def _goes_on(self) -> bool:
        return bool(self._waiting) and not self._failure and not self._is_stopped()

    def _ask(self, launch: Launch, folder: Path, asking: Asking) -> _Ended:
        """Runs on a thread of its own."""
        seconds, name = launch.seconds * len(asking.request.briefs), launch.name
        variables = TRUST_THE_COPY if launch.in_a_copy else None
        try:
            ran = process.run(
                launch.command, folder, asking.text, seconds, self._is_stopped, variables
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            return _Ended(failure=MemdeskError(f"{name} could not be started: {cause}."))
        reply = Reply.read(ran.out)
        if ran.cut is process.EarlyEnd.TOO_MUCH_OUTPUT:
            return _Ended(reply, f"{name} printed far too much, and was stopped.")
        if ran.cut:
            limit = counted(seconds, "second")
            return _Ended(reply, f"{name} did not answer within {limit}, and was stopped.")
        if not ran.code:
            return _Ended(reply)
        # Some say on standard output that they are logged out, or have reached a limit.
        told = "" if reply.answers() else reply.text
        said = "\n".join(filter(None, (last_lines(told, 2), last_lines(ran.err, 6))))
        advice = f"The answers so far are kept, and the next run carries on. {launch.remedy}"
        problem = f"{name} stopped with exit code {ran.code}."
        return _Ended(reply, failure=MemdeskError(problem, advice, said))

    def _take(self, asking: Asking, ended: _Ended) -> Iterator[Outcome]:
        checks, request, earlier = asking
        launch, store, names = self._launches[request.project], checks.store.key, request.entries
        if ended.reply.dollars is not None:
            self.dollars = (self.dollars or 0) + ended.reply.dollars
        self._failure = self._failure or ended.failure
        given = [each for each in ended.reply.answers() if each.get("entry") in names]
        taken = checks.take(given, launch.name) if given else []
        # Of an entry's several answers, a refusal counts first, and then a disagreement.
        ranked = sorted(zip(given, taken, strict=True), key=lambda pair: _weight(pair[1]))
        results = {answer["entry"]: result for answer, result in ranked}
        if given:
            self._silences = 0
        again = {}
        for name in names:
            result = results.get(name)
            if isinstance(result, Taken):
                yield Outcome(store, *result)
            elif ended.failure or self._is_stopped():
                continue
            elif given and not result:  # It was passed over, which uses up no try.
                again[name] = earlier.get(name, "")
            elif name in earlier or ended.stopped:
                yield Outcome(store, name, problem=_problem(launch, ended, result))
            else:
                again[name] = shorten(mask(str(result)), 600) if result else _NO_JSON
        if again:
            briefs = tuple(brief for brief in request.briefs if brief.entry in again)
            refusals = {name: why for name, why in again.items() if why}
            self._waiting.appendleft(Asking(checks, request._replace(briefs=briefs), refusals))
        elif not given and not ended.failure:
            self._silences += 1
            if self._silences >= _MOST_SILENCES and self._waiting:
                problem = f"{launch.name} gave no answer to {self._silences} requests in a row."
                self._failure = MemdeskError(f"{problem} The rest were not sent.", launch.remedy)


def _weight(result: Taken | MemdeskError) -> int:
    return int(result.verdict is Verdict.CONTRADICTS) if isinstance(result, Taken) else 2


def _problem(launch: Launch, ended: _Ended, refusal: MemdeskError | None) -> str:
    if refusal:
        return f"Its answer was refused. {shorten(mask(str(refusal)), 600)}"
    words = shorten(last_lines(ended.reply.text, 2), 200)
    printed = f"It ended with: “{words}”" if words else "It printed nothing."
    return ended.stopped or f"{launch.name} gave no answer for it in JSON. {printed}"
