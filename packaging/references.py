"""Writes the manual's references of rules and commands from the code: `make references`."""

from __future__ import annotations

from argparse import Action
from collections.abc import Iterable, Iterator
from pathlib import Path

from memdesk import rules
from memdesk.cli import commands
from memdesk.cli.parser import parser_for
from memdesk.context import mirrors, repeats
from memdesk.hosts import findings
from memdesk.kinds.registry import kind_named
from memdesk.model.findings import Rule
from memdesk.model.store import KIND_NAMES
from memdesk.rules.checks import RuleSet

DOCS = Path(__file__).parents[1] / "docs"
_GENERATED = "<!-- Generated from the code by `make references`. Do not edit. -->"
_ABOUT_RULES = """\
[Rules and policy](rules.md) explains severities, style notes and how to change a rule's severity.
`memdesk fix` applies the fixes that are marked *automatic*."""
_ABOUT_INSTRUCTIONS = """\
[`memdesk context`](context.md) reports these, and also `hidden-text`, `out-of-date` and
`missing-path`. A store's policy does not apply to them. You fix them yourself, because Memdesk
never writes these files."""
_ABOUT_COMMANDS = """\
`memdesk` alone opens the window, and `memdesk DIR` opens it on one store.
[The command line](command-line.md) has the conventions, the exit codes and the JSON keys."""


def pages() -> dict[Path, str]:
    return {
        DOCS / "rule-reference.md": _page("Rule reference", _rule_sections()),
        DOCS / "command-reference.md": _page("Command reference", _command_sections()),
    }


def _page(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join((f"# {title}", _GENERATED, *filter(None, blocks))) + "\n"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    top = ["| " + " | ".join(headings) + " |", "|---" * len(headings) + "|"]
    return "\n".join(top + lines) if lines else ""


def _rule_sections() -> Iterator[str]:
    shared = RuleSet(rules).rules
    yield from (_ABOUT_RULES, "## Every kind of store", _rule_table(shared))
    for name in reversed(KIND_NAMES):
        own = RuleSet(kind_named(name).rules).rules
        yield f"## The kind `{name}`"
        yield f"[Its own page](kinds/{name}.md) explains the terms that these rules use."
        yield _rule_table(rule for rule in own if rule not in shared)
    declared = (*vars(findings).values(), *vars(repeats).values(), *vars(mirrors).values())
    yield from ("## Instruction files", _ABOUT_INSTRUCTIONS)
    yield _rule_table({each for each in declared if isinstance(each, Rule)})


def _rule_table(listed: Iterable[Rule]) -> str:
    return _table(
        ("Rule", "Severity", "When it is reported", "Why it matters", "What to do"),
        (
            (
                f"`{rule.id}`",
                "style note" if rule.style else rule.severity,
                rule.when,
                rule.why,
                rule.remedy + " *(automatic)*" * rule.automatic,
            )
            for rule in sorted(listed)
        ),
    )


def _command_sections() -> Iterator[str]:
    yield _ABOUT_COMMANDS
    yield _table(
        ("Job", "Command", "Use it to"),
        (
            (job, f"[`{name}`](#{name})", commands.command(name).summary)
            for job in commands.JOBS
            for name in commands.names_of(job)
        ),
    )
    shared = _arguments("stores")  # It has no argument of its own.
    yield from ("## Shared options", "Every command but `hook` accepts these.")
    yield _table(("Argument", "Meaning"), shared)
    for name in commands.NAMES:
        yield from (f"## {name}", parser_for(name).description or "")
        yield "```sh\n" + f"memdesk {name} {commands.command(name).example}".strip() + "\n```"
        yield _table(("Argument", "Meaning"), (a for a in _arguments(name) if a not in shared))


def _arguments(name: str) -> list[tuple[str, str]]:
    actions = parser_for(name)._actions  # argparse has no public way to list them.
    return [(_spelling(each), each.help or "") for each in actions if each.dest != "help"]


def _spelling(argument: Action) -> str:
    """Not argparse's own, which differs between versions of Python."""
    value = "|".join(argument.choices or ()) or str(argument.metavar or argument.dest.upper())
    if not argument.option_strings:
        forms: dict[object, str] = {"?": "`[{}]`", "*": "`[{}...]`", "+": "`{}...`"}
        return forms.get(argument.nargs, "`{}`").format(value)
    suffix = "" if argument.nargs == 0 else f" {value}"
    flags = ", ".join(f"`{flag}{suffix}`" for flag in argument.option_strings)
    return flags + " (required)" * argument.required


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8", newline="\n")
