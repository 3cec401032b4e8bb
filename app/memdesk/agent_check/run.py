"""Gives briefs to the person's agent, one process for each, and hands in what it answers."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from memdesk.agent_check.answers import Brief, Verdict
from memdesk.agent_check.checks import AgentChecks
from memdesk.agent_check.own_agent import Launch
from memdesk.agent_check.presets import TRUST_THE_COPY
from memdesk.errors import HistoryLost, Locked, MemdeskError
from memdesk.model.progress import Progress
from memdesk.records.app_dirs import AppDirs
from memdesk.storage import git, process
from memdesk.storage.disk import MAX_FILE_BYTES
from memdesk.text.as_data import as_data
from memdesk.text.names import counted, shorten
from memdesk.text.secrets import mask

if TYPE_CHECKING:
    from memdesk.hosts.denied import Denied

_REPLY = "\n\nReply with that JSON object alone. Do not hand it to any tool or command."
_MOST_SILENCES = 2  # In a row. After that, more tries would only cost time and money.
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_OPENING = re.compile(r'\{\s*"')
_MOST_TRIES = 2000  # Each failed try costs a pass over the text.
_HOSTS_OWN = (".gemini", ".agents", ".env")
_SETTINGS = '{"hooksConfig": {"enabled": false}}'


class Outcome(NamedTuple):
    entry: str
    verdict: Verdict | None = None
    item: str | None = None  # In the Inbox.
    problem: str = ""


class _NoAnswer(Exception):
    pass


def run_agent(
    checks: AgentChecks, launch: Launch, briefs: Sequence[Brief], progress: Progress
) -> Iterator[Outcome]:
    """Each answer is kept before it is yielded. Raises if the agent cannot work at all."""
    with ExitStack() as stack:
        folder = checks.project_root
        if briefs and launch.in_a_copy:
            folder = _copy(checks.denied(), stack, progress)
        yield from _outcomes(checks, launch, folder, briefs, progress)


def _poll(progress: Progress) -> None:
    progress.report(progress.done, progress.total)


def _copy(denied: Denied, stack: ExitStack, progress: Progress) -> Path:

    # Not in the system's temporary folder: the host looks for settings in the folders above.
    parent = AppDirs.default().state
    try:
        parent.mkdir(parents=True, exist_ok=True)
        made = TemporaryDirectory(prefix="check-", dir=parent, ignore_cleanup_errors=True)
        copy = Path(stack.enter_context(made))
        _copy_project(denied, copy, partial(_poll, progress))
    except OSError as error:
        raise MemdeskError(f"The project cannot be copied to {parent}: {error.strerror}.") from None
    return copy


def _outcomes(
    checks: AgentChecks, launch: Launch, folder: Path, briefs: Sequence[Brief], progress: Progress
) -> Iterator[Outcome]:
    silences = 0
    for done, brief in enumerate(briefs):
        if silences == _MOST_SILENCES:
            problem = f"{launch.name} gave no answer for {silences} entries in a row."
            raise MemdeskError(f"{problem} The rest were not sent.", launch.remedy)
        progress.report(done, len(briefs))
        try:
            outcome, silences = _check(checks, launch, folder, brief, progress), 0
        except _NoAnswer as silence:
            outcome, silences = Outcome(brief.entry, problem=str(silence)), silences + 1
        yield outcome


def _check(
    checks: AgentChecks, launch: Launch, folder: Path, brief: Brief, progress: Progress
) -> Outcome:
    request = brief.text + _REPLY
    for _ in range(2):
        said = _ask(launch, folder, request, progress)
        raw = _answer_in(said)
        if raw is None:
            reason = 'The reply has no JSON object with a "verdict".'
        elif raw.get("entry") != brief.entry:
            reason = f'The answer\'s "entry" must be {brief.entry}.'
        else:
            try:
                return Outcome(*checks.answer(raw, launch.name))
            except (Locked, HistoryLost):
                raise  # The agent can do nothing about these.
            except MemdeskError as refusal:
                reason = shorten(mask(str(refusal)), 600)
        told = "\n".join(as_data(reason))
        request = f"{brief.text}\n\nAn earlier answer was refused.\n{told}{_REPLY}"
    if raw is None:
        words = shorten(_last_lines(said, 2), 200)
        raise _NoAnswer(
            f"{launch.name} gave no answer in JSON. "
            + (f"It ended with: “{words}”" if words else "It printed nothing.")
        )
    return Outcome(brief.entry, problem=f"Its answer was refused. {reason}")


def _ask(launch: Launch, folder: Path, request: str, progress: Progress) -> str:
    poll, variables = partial(_poll, progress), TRUST_THE_COPY if launch.in_a_copy else None
    try:
        finished = process.run(launch.command, folder, request, launch.seconds, poll, variables)
    except process.TooSlow:
        limit = counted(launch.seconds, "second")
        raise _NoAnswer(f"{launch.name} did not answer within {limit}, and was stopped.") from None
    except process.TooMuchOutput:
        raise _NoAnswer(f"{launch.name} printed far too much, and was stopped.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise MemdeskError(f"{launch.name} could not be started: {cause}.") from None
    if finished.code:
        raise MemdeskError(
            f"{launch.name} stopped with exit code {finished.code}.",
            launch.remedy,
            # Some say on standard output that they are logged out.
            "\n".join(filter(None, (_last_lines(finished.out, 2), _last_lines(finished.err, 6)))),
        )
    return finished.out


def _last_lines(text: str, count: int) -> str:
    """Masked before it is cut, since half a secret would not be recognised."""
    lines = filter(str.strip, mask(_COLOUR_CODE.sub("", text)).splitlines())
    return "\n".join(shorten(line, 240) for line in list(lines)[-count:])


def _answer_in(text: str) -> dict[str, object] | None:
    """The last one, among the sentences and code fences that a model puts around it."""
    decoder = json.JSONDecoder(strict=False)
    found, end = None, 0
    for start in [match.start() for match in _OPENING.finditer(text)][-_MOST_TRIES:]:
        if start < end:
            continue
        try:
            value, after = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if "verdict" in value:
            found, end = value, after
    return found


def _copy_project(denied: Denied, copy: Path, poll: Callable[[], object]) -> None:
    """For Gemini CLI, which has no switch that ignores a folder's settings.

    Only the files that could be quoted as evidence: none ignored, linked or large.
    """
    listing = git.git(denied.root, "ls-files", "-z", "-co", "--exclude-standard")
    for file in map(os.fsdecode, filter(None, listing.split(b"\0"))):
        poll()
        source = denied.root / file
        if file.split("/")[0].lower() in _HOSTS_OWN or file in denied:
            continue
        with suppress(FileNotFoundError, PermissionError):
            plain = source.is_file() and source.resolve() == source
            if plain and source.stat().st_size <= MAX_FILE_BYTES:
                (copy / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy / file)
    (copy / ".gemini").mkdir()
    (copy / ".gemini/settings.json").write_text(_SETTINGS, "utf-8")
