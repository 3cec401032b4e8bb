"""Lists what an agent is given when it starts."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memdesk.cli import output
from memdesk.cli.arguments import FAIL_ON, argument, command, switch
from memdesk.cli.opening import stores_of
from memdesk.context.report import file_json, host_json
from memdesk.errors import MemdeskError
from memdesk.hosts.registry import USUAL, WITH_INSTRUCTIONS
from memdesk.hosts.start import Start
from memdesk.model.findings import Severity
from memdesk.model.instructions import HostContext, InstructionFile, LoadState
from memdesk.model.progress import Progress
from memdesk.reports.data import Json, document
from memdesk.text.names import counted

if TYPE_CHECKING:
    from memdesk.context.repeats import MemoryText


@command(
    "services/api --host codex --fail-on warning",
    argument(
        "folder",
        metavar="FOLDER",
        type=Path,
        nargs="?",
        help="where the agent starts; by default, here",
    ),
    argument(
        "--host",
        dest="hosts",
        choices=WITH_INSTRUCTIONS,
        action="append",
        default=[],
        help="which agent; by default, all",
    ),
    argument("--subagent", metavar="NAME", default="", help="for this subagent of Claude Code"),
    FAIL_ON,
    argument(
        "--memory",
        metavar="DIR",
        type=Path,
        action="append",
        default=[],
        help="a store to search for repeats; by default, the project's known stores",
    ),
    switch("--include-text", "add the text that the agent gets from the project's files"),
    switch("--include-outside-text", "add the text of all files, including your personal ones"),
)
def run_context(options: Namespace) -> int:
    """List the files that an agent gets at its start.

    The list also says which files are cut, hidden or missing, and which of their statements are out
    of date.
    """
    from memdesk.context.reader import ContextReader

    hosts = options.hosts or [USUAL.id] * bool(options.subagent)
    if options.subagent and set(hosts) != {USUAL.id}:
        raise MemdeskError(f"--subagent is for {USUAL.label}.", "Leave --host out.")
    start = Start(options.folder or options.project or Path.cwd(), subagent=options.subagent)
    reader = ContextReader()
    listed = reader.listed(start, list(_memories(options, start)), hosts)
    contexts = reader.checked(start, listed, Progress())
    if options.format == "json":
        files = [_row(file, each.host, options) for each in contexts for file in each.files]
        hosts = list(map(host_json, contexts))
        output.say_json(document(folder=str(start.folder), files=files, hosts=hosts))
    else:
        who = f"the subagent {start.subagent}" if start.subagent else "an agent"
        output.say(f"What {who} is given when it starts in {start.folder}")
        for context in contexts:
            _show(context, start, options)
    gaps = dict.fromkeys(text for context in contexts for text in context.unassessed)
    for text in gaps:
        output.warn(f"Unassessed: {text}")
    severities = {finding.severity for context in contexts for finding in context.findings}
    return 2 if gaps else int(bool(severities & {Severity.ERROR, Severity(options.fail_on)}))


def _memories(options: Namespace, start: Start) -> Iterator[MemoryText]:
    """Of the stores that were named, or else of those that the project is known to have."""
    from memdesk.context.repeats import memories_in
    from memdesk.setup.discovery import Hosts

    stores = stores_of(options)
    if not (chosen := [stores.find(folder, options.kind) for folder in options.memory]):
        known = [store for store in stores.authorized() if store.project == start.project]
        found = (each.store for each in Hosts().discover([start.project]))
        chosen = [*known, *(s for s in found if s.project == start.project and s.kind == "hub")]
    for store in {store.key: store for store in chosen}.values():
        try:
            yield from memories_in(store, stores.reader(store).snapshot())
        except MemdeskError as error:
            output.warn(f"The memory in {store.root} was not compared. {error}")


def _text(file: InstructionFile, options: Namespace) -> str | None:
    asked = options.include_outside_text or (options.include_text and not file.outside)
    return file.given if asked else None


def _row(file: InstructionFile, host: str, options: Namespace) -> Json:
    text = _text(file, options)
    return file_json(file, host) | ({} if text is None else {"text": output.masked(text)})


def _show(context: HostContext, start: Start, options: Namespace) -> None:
    count = counted(len(context.at_start), "file")
    cost = f"about {context.tokens:,} tokens (an estimate) at every start, from {count}"
    output.say(f"\n{context.label}: {cost if context.at_start else 'nothing at the start'}")
    output.table([_cells(file, start) for file in context.files], "  ")
    for notice in context.notices:
        output.say(f"  {notice}")
    if context.findings:
        output.say()
    rows = [
        (
            f"{each.severity}: {each.rule.id}",
            each._replace(file=start.name(Path(each.file))).place,
            each.message,
        )
        for each in context.findings
    ]
    output.table(rows, "  ")
    for file in context.files:
        if text := _text(file, options):
            output.say(f"\n==> {start.name(file.path)} <==\n{text.rstrip()}")


def _cells(file: InstructionFile, start: Start) -> tuple[str, ...]:
    kept = f"{file.given_bytes:,} of " if file.state is LoadState.CUT else ""
    return (
        file.state,
        "  " * file.depth + start.name(file.path),
        "" if file.state is LoadState.MISSING else f"{kept}{file.size_bytes:,} bytes",
        f"~{file.tokens:,} tokens" if file.tokens else "",
        file.explanation,
    )
