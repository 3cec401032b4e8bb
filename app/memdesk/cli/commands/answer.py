"""`memdesk answer`."""

from __future__ import annotations

import json
from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import DIR, DRY_RUN, Command, argument
from memdesk.cli.context import open_store, read_input
from memdesk.errors import MemdeskError, Refused
from memdesk.reports.data import Json, document
from memdesk.service.store_service import StoreService
from memdesk.text.encoding import decode

_MOST_BYTES, _MOST_ANSWERS = 2 << 20, 200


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


def run(options: Namespace) -> int:
    service = open_store(options)
    service.require_authorized()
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


COMMAND = Command(
    run,
    "check an agent's answers, and put them in the Inbox",
    "memory --file answers.jsonl",
    (
        DIR,
        argument(
            "--file",
            metavar="F",
            required=True,
            help="one JSON answer a line; - reads standard input",
        ),
        DRY_RUN,
    ),
    details="An answer is refused if the project does not have the evidence that it gives.",
)
