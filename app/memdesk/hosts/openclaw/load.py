"""How OpenClaw cuts a start file that is too long: three parts from its top, one from its end."""

from __future__ import annotations

from memdesk.hosts.memory import losing
from memdesk.model.budgets import Budget, LoadedText

LEAST_ROOM = 64  # With less of the total left, a file is skipped.
_LEAST_CONTENT = 16  # With less room for the text itself, the notice is a short one.
_ROUNDS = 3  # The notice holds the figures that depend on its own length.
_ADVICE = "OpenClaw drops the middle, so the top and the end are what the agent gets."


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def load(file: str, text: str, room: int, caveat: str = "") -> LoadedText:
    body = text.rstrip()
    name = "OpenClaw's limit" if file == "MEMORY.md" else f"OpenClaw's limit for {file}"
    budget = Budget("host-size", name, file, "UTF-16 units", units(body), max(room, 1))
    whole = LoadedText(file, text, body, (budget._replace(caveat=f"{_ADVICE} {caveat}".strip()),))
    if not body or budget.used <= room:
        return whole
    if not room:
        return losing(whole._replace(loaded=""), 0, len(body))
    first, last, notice = _shares(file, budget.used, room)
    data = body.encode("utf-16-le")
    ends = data[: 2 * first], data[len(data) - 2 * last :]
    head, tail = (each.decode("utf-16-le", errors="ignore") for each in ends)
    loaded = ("\n" if "\n" in notice else "").join(filter(None, (head, notice, tail)))
    return losing(whole._replace(loaded=loaded), len(head), len(body) - len(tail))


def _shares(file: str, length: int, room: int) -> tuple[int, int, str]:
    """The units kept from the top and from the end, and the notice between them."""

    def long_notice(head: int, tail: int) -> str:
        return (
            f"\n[...truncated, read {file} for full content...]\n"
            f"…(truncated {file}: kept {head}+{tail} chars of {length})…\n"
        )

    is_long = room - units(long_notice(0, 0)) - 2 >= _LEAST_CONTENT

    def notice(head: int, tail: int) -> str:
        return long_notice(head, tail) if is_long else f"[…truncated {head}+{tail}/{length}]"

    def cost(head: int, tail: int) -> int:
        return units(notice(head, tail)) + is_long * (bool(head) + bool(tail))

    head = tail = 0
    for _ in range(_ROUNDS):
        left = max(room - cost(head, tail), 0)
        head, tail = left * 3 // 4, left // 4
    while (over := head + tail + cost(head, tail) - room) > 0 and head + tail:
        head, tail = (head, max(tail - over, 0)) if tail else (max(head - over, 0), 0)
    return head, tail, notice(head, tail)
