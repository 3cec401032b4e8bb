"""What a branch does to memory, as text, as JSON, and as Markdown for a pull request."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from memdesk.model.findings import Finding, Severity
from memdesk.pull_requests.comparison import BudgetChange, Comparison, EntryChange
from memdesk.reports import data
from memdesk.review.folding import folded
from memdesk.text.invisible import reveal
from memdesk.text.names import counted, one_line
from memdesk.text.secrets import redact

MOST_MARKDOWN_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters.
_ROWS_PER_LIST = (50, 20, 8, 3, 1)  # Tried in turn, until the Markdown fits.
_LONGEST_QUOTE = 200
_MOST_REASONS = 5
_LIMITS_OF_THE_CHECK = "Only the paths, names, values and commands that an entry cites are checked."

Quote = Callable[[str], str]  # Everything that comes from the repository goes through one.


def as_json(comparisons: Sequence[Comparison], folder: Path) -> data.Json:
    return data.document(
        changes=[row for each in comparisons for row in _changes_json(each, folder)],
        stores=list(map(_store_json, comparisons)),
    )


def _changes_json(comparison: Comparison, folder: Path) -> Iterator[data.Json]:
    scan, edited = comparison.after, {change.entry for change in comparison.edited}
    outdated = {change.entry: change for change in comparison.outdated}
    for change in (*comparison.edited, *(c for c in comparison.outdated if c.entry not in edited)):
        by_code = outdated[change.entry].findings if change.entry in outdated else ()
        yield {
            "entry": change.entry,
            "file": _relative(scan.store.root / scan.disk_file(change.file), folder),
            "change": change.change,
            "warnings": list(dict.fromkeys(f.rule.id for f in (*change.findings, *by_code))),
            "store": str(scan.store.root),
            "title": redact(change.title),
            "loaded_bytes": change.loaded_bytes,
        }


def _store_json(comparison: Comparison) -> data.Json:
    scan, before = comparison.new, dict(comparison.budgets)
    return data.store_json(scan) | {
        "base": comparison.base,
        "budgets": [
            data.budget_json(budget, scan) | {"before": before.get(budget, budget.used)}
            for budget in scan.snapshot.budgets
        ],
        "pushed_out": [
            {"file": each.file, "text": line}
            for each in comparison.pushed_out
            for line in each.lines
        ],
    }


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()


def as_text(comparisons: Sequence[Comparison], folder: Path) -> str:
    lines = [_summary(comparisons)]
    for comparison in comparisons:
        if lists := _lists(comparison, one_line):
            lines += ["", _name(comparison, folder)]
        for heading, rows in lists.items():
            lines += ["", f"  {heading}", *(f"    {row}".replace("\n", "\n    ") for row in rows)]
    return "\n".join(lines)


def as_markdown(comparisons: Sequence[Comparison], folder: Path) -> str:
    stores = [(_code(_name(each, folder)), _lists(each, _code)) for each in comparisons]
    for most in _ROWS_PER_LIST:
        lines = ["## Agent memory", "", _summary(comparisons)]
        for name, lists in stores:
            lines += ["", f"### {name}"] if lists else []
            for heading, rows in lists.items():
                lines += ["", f"**{heading}**", "", *(f"- {row}" for row in rows[:most])]
                if len(rows) > most:
                    lines.append(f"- and {len(rows) - most:,} more; `memdesk diff` lists them all")
        text = "\n".join([*lines, "", f"_{_LIMITS_OF_THE_CHECK}_"])
        if len(text.encode()) <= MOST_MARKDOWN_BYTES:
            return text
    start = text.encode()[:MOST_MARKDOWN_BYTES].decode(errors="ignore").rpartition("\n")[0]
    return f"{start}\n\nThe rest does not fit here; `memdesk diff` lists it all."


def _code(text: str) -> str:
    """In a code span, GitHub makes no link, mention, emoji or HTML of a text."""
    text = one_line(reveal(redact(text)))
    text = text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text else f"`{text}`"


def _name(comparison: Comparison, folder: Path) -> str:
    store = comparison.after.store
    return store.name if store.root == folder else _relative(store.root, folder)


def _summary(comparisons: Sequence[Comparison]) -> str:
    findings = [f for each in comparisons for f in folded(each.new.findings).findings]

    def of(severity: Severity) -> int:
        return sum(finding.severity is severity for finding in findings)

    edited = sum(len(each.edited) for each in comparisons)
    outdated = sum(len(each.outdated) for each in comparisons)
    pushed = sum(len(out.lines) for each in comparisons for out in each.pushed_out)
    figures = (
        (outdated, f"{counted(outdated, 'entry', 'entries')} to check against this code"),
        (pushed, f"{counted(pushed, 'line')} pushed past the load limit"),
        (of(Severity.ERROR), counted(of(Severity.ERROR), "new error")),
        (of(Severity.WARNING), counted(of(Severity.WARNING), "new warning")),
        (of(Severity.UNASSESSED), f"{of(Severity.UNASSESSED):,} unassessed"),
    )
    changes = f"{counted(edited, 'change')} to memory" if edited else "no change to memory"
    said = [words for count, words in figures if count] or ["no new error or warning"]
    return f"Since {comparisons[0].base[:7]}: {', '.join([changes, *said])}."


def _lists(comparison: Comparison, quote: Quote) -> dict[str, list[str]]:
    """Each heading with its rows, the most urgent first. A row may have rows under it."""
    by_code = {finding for change in comparison.outdated for finding in change.findings}
    findings = [f for f in folded(comparison.new.findings).findings if f not in by_code]
    lists = {
        "Take note": [*comparison.notices, *_unchecked(comparison, quote)],
        "Mentions what this code changes": [_outdated(c, quote) for c in comparison.outdated],
        "Pushed past the load limit": [
            f"{quote(each.file)}: {quote(line)}"
            for each in comparison.pushed_out
            for line in each.lines
        ],
        "New findings": [_finding(f, quote) for f in findings if f.severity is not Severity.NOTE],
        "Budgets": [_budget(change, quote) for change in _budgets_to_show(comparison)],
        "Changes": [_change(change, quote) for change in comparison.edited],
    }
    return {heading: rows for heading, rows in lists.items() if rows}


def _named(change: EntryChange, quote: Quote) -> str:
    titled = change.title and change.title not in (change.file, Path(change.file).stem)
    return f"{quote(change.file)}: {quote(change.title)}" if titled else quote(change.file)


def _outdated(change: EntryChange, quote: Quote) -> str:
    reasons = [f"Line {f.line or 1}: {quote(f.message)}" for f in change.findings]
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [f"and {len(reasons) - _MOST_REASONS:,} more"]
    return "\n  - ".join([_named(change, quote), *reasons])


def _unchecked(comparison: Comparison, quote: Quote) -> Iterator[str]:
    facts = filter(None, (trust.facts for trust in comparison.after.trust.values()))
    for why in dict.fromkeys(f.not_compared for f in facts if f.gap and f.not_compared):
        yield f"Nothing was compared with the code: {quote(why)}"


def _finding(finding: Finding, quote: Quote) -> str:
    what = finding.rule.id
    what = what if finding.severity is Severity.UNASSESSED else f"{finding.severity} {what}"
    return f"{what.capitalize()} at {quote(finding.place)}: {quote(finding.message)}"


def _budgets_to_show(comparison: Comparison) -> list[BudgetChange]:
    """Of each file, the one that is fullest, and any other that is nearly full."""
    by_share = sorted(comparison.budgets, key=lambda change: change.budget.share)
    fullest = {change.budget.file: change for change in by_share}.values()
    near = comparison.after.snapshot.policy.near_percent
    return [each for each in comparison.budgets if each in fullest or each.budget.above(near)]


def _budget(change: BudgetChange, quote: Quote) -> str:
    budget, before = change
    share = f"{budget.share:.0%}" + ", over the limit" * budget.over
    return f"{quote(budget.file)} {budget.id}: from {before:,} to {budget} ({share})"


def _change(change: EntryChange, quote: Quote) -> str:
    cost = f"{change.loaded_bytes:+,} bytes at every start".replace("-", "−")
    rules = dict.fromkeys(finding.rule.id for finding in change.findings)
    details = "; ".join(filter(None, (change.summary, cost if change.loaded_bytes else "", *rules)))
    return f"{change.change.capitalize()} {_named(change, quote)}" + f" ({details})" * bool(details)
