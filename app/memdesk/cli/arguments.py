"""How a command is declared, and the arguments that several share."""

from __future__ import annotations

from argparse import ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memdesk.model.store import HOST_NAMES, KIND_NAMES

Argument = tuple[tuple[str, ...], dict[str, Any]]


def argument(*names: str, **settings: Any) -> Argument:
    return names, settings


def switch(name: str, help_text: str) -> Argument:
    return argument(name, action="store_true", help=help_text)


def formats(*others: str) -> Argument:
    return argument("--format", choices=("text", *others), default="text", help="by default, text")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date; write it as YYYY-MM-DD") from None


def _setting(text: str) -> tuple[str, str]:
    if "=" not in text:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    name, _, value = text.partition("=")
    return name, value


DIR = argument("folder", metavar="DIR", type=Path, help="a store's folder, or its MEMORY.md")
STORE_OR_PROJECT = argument("folder", metavar="DIR", type=Path, help="a store or a project")
DIRS = argument(
    "folders",
    metavar="DIR",
    type=Path,
    nargs="*",
    help="a store or a project; by default, every authorized store",
)
ENTRY = argument("entry", metavar="ENTRY", help="an id from `memdesk list`")
IDS = argument("ids", metavar="ID", nargs="+", help="ids from `memdesk inbox`")
REASON = argument("--reason", required=True, help="your reason, for the history")
DRY_RUN = switch("--dry-run", "print the diff and change nothing")
YES = switch("--yes", "do not ask for confirmation")
WRITING = (YES, DRY_RUN)
SET = argument(
    "--set",
    dest="settings",
    metavar="NAME=VALUE",
    type=_setting,
    action="append",
    default=[],
    help="answer a choice; repeat a name for several values",
)
HOST = argument(
    "--host",
    choices=HOST_NAMES,
    help="whose limits apply to a hub; by default, judged by its folder",
)
FAIL_ON = argument(
    "--fail-on",
    choices=("error", "warning"),
    default="error",
    help="the lowest severity that exits with 1; by default, error",
)
FORMAT = formats("json")
COMMON = (
    switch("--show-secrets", "print likely secrets instead of masking them"),
    argument("--kind", choices=KIND_NAMES, help="the kind of store; by default, detected"),
    argument("--project", metavar="DIR", type=Path, help="the code that the memory describes"),
    argument("--today", metavar="YYYY-MM-DD", type=_day, help="judge ages as of this day"),
    argument("--actor", metavar="NAME", default="", help="who decides; by default, your user name"),
)
SETUP = (
    HOST,
    argument("--owner", help="who is responsible for this memory"),
    argument("--readers", help="who may read it, as shown in the audit"),
    argument("--trust", metavar="REF", help="count text on this git ref as reviewed"),
    argument(
        "--no-trust", dest="trust", action="store_const", const="", help="stop trusting a git ref"
    ),
    argument("--share-reviews", action=BooleanOptionalAction, help="leave receipts for teammates"),
    argument(
        "--review-days", metavar="N", help="days until a verification is overdue; by default, 90"
    ),
    argument(
        "--retention-days",
        "--retention",
        metavar="N",
        help="list rejected text for purging after this many days",
    ),
    *(
        argument(
            f"--{prefix}{name}", dest=name, action="store_const", const=state, help=f"{verb} {what}"
        )
        for name, what in (
            ("hook", "the Stop hook"),
            ("advise", "the hooks that tell the agent about wrong and doubtful memory"),
            ("gate", "the write gate"),
            ("mcp", "the MCP server"),
        )
        for prefix, state, verb in (("", "on", "install"), ("no-", "off", "remove"))
    ),
    argument(
        "--read-transcripts",
        action=BooleanOptionalAction,
        help="read this project's conversations, for origins and counts of reads",
    ),
    argument("--load", action="store_const", const="on", help="have Claude Code load this folder"),
    argument(
        "--allow-link",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="let a symbolic link in the store lead to this file outside it",
    ),
    switch("--review-all", "put all that the store holds in the Inbox"),
    DRY_RUN,
)


Handler = Callable[[Namespace], int]


class Command(NamedTuple):
    run: Handler
    summary: str
    description: str
    example: str
    arguments: tuple[Argument, ...]


def command(example: str, *arguments: Argument) -> Callable[[Handler], Command]:
    """The handler's docstring is the command's help, and its first line the summary."""

    def declare(run: Handler) -> Command:
        text = run.__doc__ or ""
        first = text.partition("\n")[0].removesuffix(".")
        return Command(
            run, first[:1].lower() + first[1:], " ".join(text.split()), example, arguments
        )

    return declare
