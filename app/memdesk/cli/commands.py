"""Every command, flag and example. The handlers are named, so that none is imported early."""

from __future__ import annotations

from argparse import ArgumentTypeError
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memdesk.model.store import KIND_NAMES

Argument = tuple[tuple[str, ...], dict[str, Any]]


def _argument(*names: str, **settings: Any) -> Argument:
    return names, settings


def _switch(name: str, help_text: str) -> Argument:
    return _argument(name, action="store_true", help=help_text)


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


_DIR = _argument("folder", metavar="DIR", type=Path, help="a store's folder, or its MEMORY.md")
_DIRS = _argument(
    "folders", metavar="DIR", type=Path, nargs="*", help="by default, every authorized store"
)
_ENTRY = _argument("entry", metavar="ENTRY", help="an id from `memdesk list`")
_IDS = _argument("ids", metavar="ID", nargs="+", help="ids from `memdesk inbox`")
_REASON = _argument("--reason", required=True, help="why; it goes into the history")
_DRY_RUN = _switch("--dry-run", "print the diff and change nothing")
_YES = _switch("--yes", "do not ask")
_SET = _argument(
    "--set",
    dest="settings",
    metavar="NAME=VALUE",
    type=_setting,
    action="append",
    default=[],
    help="answer a choice; repeat a name for several values",
)
FORMAT = _argument("--format", choices=("text", "json"), default="text")
COMMON = (
    _switch("--show-secrets", "print likely secrets instead of masking them"),
    _argument("--kind", choices=KIND_NAMES, help="by default, detected"),
    _argument("--project", metavar="DIR", type=Path, help="the code that the memory describes"),
    _argument("--today", metavar="YYYY-MM-DD", type=_day, help="judge ages as of this day"),
    _argument(
        "--actor", metavar="NAME", default="", help="who decides; by default, your user name"
    ),
)
_SETUP = (
    _argument("--owner", help="who answers for this memory"),
    _argument("--readers", help="who may read it"),
    _argument("--review-days", metavar="N", help="verify entries this often (90)"),
    _argument(
        "--retention-days",
        "--retention",
        metavar="N",
        help="list rejected text for purging after this long",
    ),
    *(
        _argument(
            f"--{prefix}{name}", dest=name, action="store_const", const=state, help=f"{verb} {what}"
        )
        for name, what in (
            ("hook", "the Stop hook"),
            ("gate", "the write gate"),
            ("mcp", "the MCP server"),
        )
        for prefix, state, verb in (("", "on", "install"), ("no-", "off", "remove"))
    ),
    _switch("--review-all", "queue all that it holds for review"),
    _DRY_RUN,
)


class Command(NamedTuple):
    handler: str
    summary: str
    example: str
    arguments: tuple[Argument, ...] = ()


COMMANDS = {
    "demo": Command("window.demo", "open a scratch copy of the demo stores", ""),
    "check": Command(
        "inspect.check",
        "budgets and findings",
        ".claude/agent-memory/reviewer --fail-on warning",
        (
            _DIRS,
            _argument("--format", choices=("text", "json", "sarif"), default="text"),
            _argument("--fail-on", choices=("error", "warning"), default="error"),
            _argument(
                "--baseline", metavar="FILE", type=Path, help="report only what is not in this file"
            ),
            _argument(
                "--write-baseline", metavar="FILE", type=Path, help="accept today's findings"
            ),
        ),
    ),
    "list": Command(
        "inspect.entries",
        "entries and their verification",
        "memory --stale",
        (
            _DIR,
            _switch("--stale", "only those that need a look"),
        ),
    ),
    "loaded": Command("inspect.loaded", "exactly the text that the agent gets", "memory", (_DIR,)),
    "report": Command(
        "inspect.report",
        "write an audit",
        "-o audit.html",
        (
            _DIRS,
            _argument(
                "-o",
                "--output",
                metavar="FILE",
                type=Path,
                required=True,
                help=".html, .csv or .json",
            ),
            _switch("--include-text", "add titles and memory text"),
        ),
    ),
    "discover": Command(
        "stores.discover", "stores that the hosts' settings point to", "--project ."
    ),
    "add": Command(
        "stores.add",
        "authorize a store, or change its settings",
        "memory --owner platform --hook",
        (
            _DIR,
            _argument(
                "--copy-from",
                metavar="DIR",
                type=Path,
                help="copy a stranded store in, overwriting nothing",
            ),
            _argument(
                "--history-from",
                metavar="DIR",
                type=Path,
                help="the store's former place, if its history did not follow by itself",
            ),
            *_SETUP,
        ),
    ),
    "init": Command(
        "stores.init",
        "create and authorize a hub store",
        'memory --name billing --mission "Invoices and refunds"',
        (
            _DIR,
            _argument("--name", help="the project's name"),
            _argument("--mission", help="what the project is for"),
            _argument(
                "--preference",
                action="append",
                default=[],
                help="a confirmed preference; may repeat",
            ),
            *_SETUP,
        ),
    ),
    "stores": Command("stores.stores", "the authorized stores", "--format json"),
    "forget": Command("stores.forget", "drop a store; its files stay", "memory", (_DIR, _DRY_RUN)),
    "inbox": Command("review.inbox", "the items that wait", "memory", (_DIR,)),
    "show": Command(
        "review.show",
        "one item's whole text or diff",
        "memory 9f2c41d0",
        (_DIR, _argument("id", metavar="ID")),
    ),
    "propose": Command(
        "review.propose",
        "queue an entry, and print its id",
        'memory --title "Retry policy" --type feedback --body-file -',
        (
            _DIR,
            _argument("--title", required=True),
            _argument("--type", default="", help="for a hub: user, feedback, project or reference"),
            _argument("--body-file", metavar="FILE", required=True, help="- reads standard input"),
            _argument("--description", default=""),
            _argument(
                "--replaces", metavar="ENTRY", default="", help="the entry whose place it takes"
            ),
            _DRY_RUN,
        ),
    ),
    "promote": Command(
        "review.promote",
        "let items in, or keep an agent's changes",
        "memory 9f2c41d0",
        (
            _DIR,
            _IDS,
            _switch("--allow-over-budget", "even if that breaks a budget"),
            _SET,
            _DRY_RUN,
        ),
    ),
    "reject": Command(
        "review.reject",
        "turn items away, or take changes back",
        'memory 9f2c41d0 --reason "A guess"',
        (_DIR, _IDS, _REASON, _DRY_RUN),
    ),
    "verify": Command(
        "curate.verify",
        "record a verification",
        'memory deploy.md --evidence "Read deploy.sh"',
        (
            _DIR,
            _ENTRY,
            _argument("--evidence", required=True, help="what you checked"),
            _DRY_RUN,
        ),
    ),
    "archive": Command(
        "curate.archive",
        "take an entry out of the agent's reach",
        'memory deploy.md --reason "Retired"',
        (
            _DIR,
            _ENTRY,
            _REASON,
            _argument("--restore-when", default="", help="what would justify bringing it back"),
            _DRY_RUN,
        ),
    ),
    "restore": Command(
        "curate.restore", "bring an entry back", "memory deploy.md", (_DIR, _ENTRY, _DRY_RUN)
    ),
    "fit": Command(
        "curate.fit",
        "bring the hub within its budgets, losing no text",
        "memory --dry-run",
        (
            _DIR,
            _argument(
                "--keep",
                metavar="SECTION",
                action="append",
                default=[],
                help="leave this section in the hub",
            ),
            _DRY_RUN,
        ),
    ),
    "fix": Command(
        "curate.fix",
        "apply the fixes that need no judgement",
        "memory --rule orphan",
        (
            _DIR,
            _argument(
                "--rule", metavar="ID", help="apply this rule's fix instead, judgement or not"
            ),
            _DRY_RUN,
        ),
    ),
    "index": Command(
        "curate.index",
        "write index_all_topics.md",
        "memory --check",
        (
            _argument(
                "folder", metavar="DIR", type=Path, nargs="?", help="by default, $S4U_MEMORY_PATH"
            ),
            _switch("--check", "exit 0 if current, 1 if stale or absent, 2 if unassessed"),
            _switch("--migrate", "keep another tool's catalogue as a topic, and replace it"),
            _DRY_RUN,
        ),
    ),
    "assemble": Command(
        "curate.assemble",
        "write the agents' files from memory nodes (not .agents/)",
        ". --check",
        (
            _DIR,
            _switch("--check", "write nothing; exit 1 if stale, invalid or over budget"),
            _DRY_RUN,
        ),
    ),
    "do": Command(
        "curate.do",
        "any other action that the window offers",
        "memory rename deploy.md --set to=releases.md",
        (
            _DIR,
            _argument("action", metavar="ACTION", nargs="?", help="leave out to list the actions"),
            _argument("entry", metavar="ENTRY", nargs="?", help="an entry's id, or FILE:LINE"),
            _SET,
            _DRY_RUN,
        ),
    ),
    "log": Command("history.log", "who changed what, newest first", "memory", (_DIR,)),
    "undo": Command(
        "history.undo",
        "reverse one operation",
        "memory 17",
        (
            _DIR,
            _argument(
                "operation", metavar="OPERATION", type=int, nargs="?", help="by default, the latest"
            ),
            _DRY_RUN,
        ),
    ),
    "unlock": Command("history.unlock", "remove a stale lock", "memory", (_DIR, _YES, _DRY_RUN)),
    "recover": Command(
        "history.recover",
        "go on after a store's review history was lost",
        "memory --from-backup",
        (
            _DIR,
            *(
                _argument(f"--{name}", dest="choices", action="append_const", const=name, help=text)
                for name, text in (
                    ("from-backup", "restore the backup; what changed since is then reviewed"),
                    ("review-all", "queue all that the store holds for review"),
                    ("accept", "treat all that the store holds as reviewed"),
                )
            ),
            _DRY_RUN,
        ),
    ),
    "purge": Command(
        "history.purge",
        "erase an entry's text from Memdesk's records",
        "memory deploy.md",
        (_DIR, _ENTRY, _YES, _DRY_RUN),
    ),
    "hook": Command(
        "",
        "the Claude Code hook; always exits 0",
        "--store memory --gate",
        (
            _argument("--store", metavar="DIR", help="by default, $S4U_MEMORY_PATH"),
            _switch("--gate", "turn an agent's Write or Edit in the store into a proposal"),
        ),
    ),
    "mcp": Command("serve.mcp", "the MCP server, on standard input and output", "memory", (_DIR,)),
}
