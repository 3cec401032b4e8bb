"""The Inbox's rows: their words, and an order in which they never move under the cursor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import islice

from memdesk.model.inbox import GRAVE_RULES, Change, Item
from memdesk.model.notes import Tone
from memdesk.review.available_actions import rule_titles
from memdesk.review.item_preview import LAPSED, RESTATES
from memdesk.service.search import snippet
from memdesk.text.dates import age_words
from memdesk.text.names import counted, mentions
from memdesk.ui.widgets.table import Cell

_MOST_GAPS = 3
_TONES = {
    Change.PROPOSED: Tone.INFO,
    Change.CHECKED: Tone.INFO,
    Change.ADDED: Tone.WARNING,
    Change.CHANGED: Tone.WARNING,
    Change.REMOVED: Tone.QUIET,
    Change.CONFLICT: Tone.BAD,
    Change.OVERWRITTEN: Tone.BAD,
}
_STANDING = {
    Change.PROPOSED: "not yet seen by the agent",
    Change.REMOVED: "can be restored",
}


class Queue:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.successors: dict[str, str] = {}  # For each item that has just changed, its new id.
        self.returned: list[str] = []  # Items that were decided, and have just come back.
        self._ranks: dict[str, int] = {}

    def update(self, items: Sequence[Item]) -> None:
        """A changed item takes its old row, an undone one gets its own back, new ones go last."""
        ids, shown = {item.id for item in items}, {item.id for item in self.items}
        gone = {(old.file, old.entry): old.id for old in self.items if old.id not in ids}
        self.successors, self.returned = {}, []
        for item in (each for each in items if each.id not in shown):
            if old := gone.pop((item.file, item.entry), None):
                self.successors[old], self._ranks[item.id] = item.id, self._ranks[old]
            elif item.id in self._ranks:
                self.returned.append(item.id)
            else:
                self._ranks[item.id] = len(self._ranks)
        self.items = sorted(items, key=lambda item: self._ranks[item.id])

    def matching(self, query: str, queue: str) -> list[Item]:
        """`queue` is "pending", "live", or empty for both."""
        wanted = [item for item in self.items if queue in ("", "live" if item.live else "pending")]
        if not query:
            return wanted
        return [
            item
            for item in wanted
            if mentions(f"{item.change} {item.title} {item.file} {item.commit} {item.text}", query)
        ]


def item_cell(item: Item, query: str, *, nested: bool, has_draft: bool) -> Cell:
    grave = [rule for rule in item.warnings if rule in GRAVE_RULES]
    warned = [_warning_words().get(rule, rule) for rule in (grave or item.warnings)[:1]]
    age = age_words((datetime.now(UTC) - item.at).total_seconds()) if item.at else ""
    standing = _STANDING.get(item.change, "the agent reads this now")
    warned = ["you have a draft"] if has_draft else warned
    detail = " · ".join(filter(None, (item.summary or item.type, age, *(warned or [standing]))))
    tone = Tone.BAD if grave else _TONES[item.change]
    if commit := item.commit:
        reviewed = [f"reviewed by {item.reviewed_by}"] if item.reviews and not grave else []
        made = [] if nested else [commit.author, str(commit.day)]
        detail = " · ".join([*(reviewed or warned), *made] or [item.summary or item.file])
    if commit and item.members:
        return Cell(
            item.title,
            commit.label,
            Tone.BAD if grave else Tone.INFO,
            detail,
            str(len(item.members)),
        )
    found = snippet(item.text, query)
    if answer := item.answer or (item.members[0].answer if item.members else None):
        said = counted(len(item.members), "entry", "entries") if item.members else answer.summary
        detail = found or " · ".join(filter(None, (*warned, said)))
        return Cell(item.title, *answer.verdict.badge, detail, nested=nested)
    if item.opinion:
        detail = f"{item.opinion.agent}: {item.opinion.verdict.badge[0].lower()} · {detail}"
    return Cell(item.title, item.change.capitalize(), tone, found or detail, nested=nested)


def unassessed(unread: Mapping[str, str]) -> str:
    """What could hide an item or a review."""
    told = [f"{file} is unassessed: {why}." for file, why in islice(unread.items(), _MOST_GAPS)]
    more = len(unread) - len(told)
    return "\n".join([*told, f"Findings has {more:,} more."] if more else told)


def in_a_batch(item: Item) -> str:
    warnings = ", ".join(_warning_words().get(rule, rule) for rule in item.warnings[:3])
    return f"{item.verbs[0]} “{item.title}”" + (f" ({warnings})" if warnings else "")


@cache
def _warning_words() -> dict[str, str]:
    titles = {rule: title[0].lower() + title[1:] for rule, title in rule_titles().items()}
    return titles | {
        RESTATES: "already in the instructions",
        LAPSED: "the project has changed since",
    }


def origin(item: Item) -> str:
    if commit := item.commit:
        what = counted(len(item.members), "change") if item.members else f"“{commit.subject}”"
        if commit.discarded:
            return f"Lost with discarded commits, up to {commit} · {what}"
        return f"Committed by {commit.author} on {commit.day} in {commit.id[:7]} · {what}"
    if item.members:
        return f"{len(item.members):,} answers, whose evidence Memdesk has found in the project"
    who = (
        f"{'Checked' if item.answer else 'Proposed'} by {item.actor}"
        if item.actor
        else {
            Change.PROPOSED: f"Pending in {item.file}",
            Change.CONFLICT: f"Two texts of {item.file}",
            Change.OVERWRITTEN: f"A stale copy of {item.file} undid this decision",
        }.get(item.change, f"{item.change.capitalize()} outside Memdesk")
    )
    when = f", {item.at.astimezone():%Y-%m-%d %H:%M}" if item.at else ""
    return who + when + (f" · {item.type}" if item.type else "")
