"""A hub line that an earlier one already says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Self

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Place
from memdesk.errors import Stale
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.outline import outline_of
from memdesk.markdown import edits
from memdesk.markdown.document import Document
from memdesk.markdown.meaning import meanings
from memdesk.markdown.nodes import BlockType
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.lines import line_digest

REPEATED_LINE = Rule(
    "repeated-line",
    Severity.WARNING,
    "Repeated line",
    "Each copy uses tokens at every start, and correcting one leaves the others as they were.",
    when="A bullet or table row repeats an earlier one under the same heading, or anywhere if "
    "it has a link. Numbered steps may repeat.",
    remedy="Remove the repeat.",
)


def _repeats(document: Document) -> dict[int, tuple[range, int]]:
    """By its first line, each bullet or row that repeats one, with its lines and that one's.

    The same words under another heading may mean something else, unless they list a topic. A
    numbered step may have to be taken twice.
    """
    first: dict[object, int] = {}
    found = {}
    for leaf, meaning in meanings(document, HUB).items():
        item, line = leaf.item(), leaf.lines.start
        listed = item and len(item.children) == 1 and not document.text[item.start].isdigit()
        row = leaf.type is BlockType.ROW and leaf.parent and leaf.parent.children[0] is not leaf
        if (listed or row) and meaning.content.words:
            key = meaning[:2] if meaning.targets else meaning
            if (earlier := first.setdefault(key, line)) != line:
                found[line] = (item.lines if item else leaf.lines, earlier)
    return found


@StoreCheck
def repeated_lines(context: Context) -> Iterator[Finding]:
    document = outline_of(context.snapshot).document
    for index, (_, earlier) in _repeats(document).items():
        fix = RemoveRepeat(place=Place(HUB, index + 1, line_digest(document.lines[index])))
        yield REPEATED_LINE.at(HUB, index + 1, f"Repeats line {earlier + 1}", fix=fix)


class RemoveRepeat(Action):
    id = "remove-repeat"
    label = "Remove the repeated line"
    scope = Scope.LINE
    listed = False

    def plan(self, draft: Draft) -> None:
        self.plan_all(draft, [self])

    @classmethod
    def plan_all(cls, draft: Draft, actions: Sequence[Self]) -> None:
        document = draft.document(HUB)
        repeats, lines = _repeats(document), [draft.line(each.place) for each in actions]
        if not repeats.keys() >= set(lines):
            raise Stale("That line repeats no other.", "Rescan the store.")
        draft.edit(HUB, edits.remove(document, (repeats[index][0] for index in lines)))
