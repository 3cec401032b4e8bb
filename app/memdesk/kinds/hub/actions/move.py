"""Moves a bullet to another section of the hub, or a section to another place."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, plain_options
from memdesk.errors import MemdeskError, Refused
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub import hub_lines
from memdesk.kinds.hub.outline import Outline, Section, outline, outline_of, would_nest
from memdesk.markdown import edits
from memdesk.markdown.bullets import dedented, indent_of
from memdesk.markdown.document import parse
from memdesk.markdown.edits import Effect
from memdesk.model.entries import Snapshot

_END = "(end)"


class Move(Action):
    id = "move"
    label = "Move"
    scope = Scope.LINE
    to: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        hub, index = outline_of(snapshot), max(self.place.line - 1, 0)
        titles = [section.title for section in hub.sections if section.title]
        if index < hub.section_at(index).body:
            options = (*plain_options(*titles), (_END, "The end of the hub"))
            yield Field("to", "Move the section before", Input.CHOICE, options[0][0], options)
        else:
            options = ((hub_lines.TOP, "Before the sections"), *plain_options(*titles))
            yield Field("to", "Move the bullet to", Input.CHOICE, options[-1][0], options)

    def plan(self, draft: Draft) -> None:
        hub, index = outline(draft.text(HUB)), draft.line(self.place)
        document, section = hub.document, hub.section_at(index)
        item = document.item_on(index) if self.place.file == HUB else None
        if item and item.lines.start == document.line_of(item.start):
            text = document.source(document.span_of(item.lines))
            draft.edit(HUB, edits.remove(document, [item.lines], Effect.REGROUP))
            hub_lines.add_to_section(draft, dedented(text, indent_of(text)), self.to, Effect.ARRIVE)
        elif self.place.file != HUB or index >= section.body:
            raise MemdeskError(
                f"Line {index + 1} is not a bullet or a main heading.", "Choose one."
            )
        elif self.to != section.title:
            self._move_section(draft, hub, section)

    def _move_section(self, draft: Draft, hub: Outline, section: Section) -> None:
        document, order = hub.document, [each for each in hub.sections if each != section]
        order.insert(
            next((i for i, s in enumerate(order) if s.title == self.to), len(order)), section
        )
        if would_nest(order):
            raise Refused(
                "That would make one section a part of another.",
                "Give their headings the same level first.",
            )
        text = document.source(document.span_of(range(section.start, hub.filled_end(section))))
        if fence := parse(text).unclosed_fence:
            text = f"{text.rstrip()}\n{fence}"
        draft.edit(HUB, edits.remove(document, [range(section.start, section.end)], Effect.MOVE))
        rest = outline(draft.text(HUB))
        at = next((each.start for each in rest.sections if each.title == self.to), len(rest.lines))
        draft.edit(HUB, edits.insert(rest.document, at, text, Effect.ARRIVE))
