"""How Claude Code loads a `MEMORY.md`: trim, then keep the whole lines that fit."""

from __future__ import annotations

from collections.abc import Callable

from memdesk.hosts.claude_code.stripping import Numbered, missing_from
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.store import Policy

_CAVEAT = "Observed in Claude Code, not promised by its vendor."
_MEASURES: dict[str, tuple[str, Callable[[str], int]]] = {
    "utf-16": ("UTF-16 units", lambda text: len(text.encode("utf-16-le")) // 2),
    "code-points": ("code points", len),
    "bytes": ("bytes", lambda text: len(text.encode())),
}


def measure(text: str, policy: Policy) -> int:
    return _MEASURES[policy.host_unit][1](text)


def load(file: str, text: str, lines: Numbered, policy: Policy) -> LoadedText:
    """`lines` are those that the host has not stripped from the text."""
    kept = list(lines.items())
    filled = [position for position, (_, line) in enumerate(kept) if line.strip()]
    kept = kept[filled[0] : filled[-1] + 1] if filled else []
    whole = "".join(line for _, line in kept).strip()
    numbers, loaded_lines = [number for number, _ in kept], whole.split("\n") if whole else []

    used, fitting = -1, 0
    for line in loaded_lines:
        used += measure(line, policy) + 1
        if used > policy.host_size:
            break
        fitting += 1
    size_cut = numbers[fitting] if fitting < len(numbers) else None
    line_cut = numbers[policy.host_lines] if len(numbers) > policy.host_lines else None

    loaded = "\n".join(loaded_lines[: min(fitting, policy.host_lines)])
    if whole and not fitting:
        loaded = _cut_inside(loaded_lines[0], policy)
    unit = _MEASURES[policy.host_unit][0]
    budgets = (
        Budget(
            "host-size",
            "Claude Code's size limit",
            file,
            unit,
            measure(whole, policy),
            policy.host_size,
            size_cut,
            caveat=_CAVEAT,
        ),
        Budget(
            "host-lines",
            "Claude Code's line limit",
            file,
            "lines",
            len(numbers),
            policy.host_lines,
            line_cut,
        ),
    )
    first_lost = min(filter(None, (size_cut, line_cut)), default=None)
    return LoadedText(file, text, loaded, budgets, first_lost, missing_from(lines, text))


def _cut_inside(line: str, policy: Policy) -> str:
    """A first line that is itself too long is the only one that the host cuts in the middle."""
    used = 0
    for at, character in enumerate(line):
        used += measure(character, policy)
        if used > policy.host_size:
            return line[:at]
    return line


def first_line_past(data: bytes, limit_bytes: int) -> int | None:
    """The first line on disk that does not fit whole within a number of bytes."""
    return data.count(b"\n", 0, limit_bytes) + 1 if len(data) > limit_bytes else None
