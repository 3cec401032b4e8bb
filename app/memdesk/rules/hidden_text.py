"""Characters that an agent reads and a person cannot see."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Place
from memdesk.markdown.document import Document, parse
from memdesk.model.findings import MOST_PER_FILE, Finding, Rule, Severity
from memdesk.rules.checks import Passage, TextCheck
from memdesk.text.invisible import hidden_offsets, strip_hidden
from memdesk.text.names import counted

HIDDEN_TEXT = Rule(
    "hidden-text",
    Severity.ERROR,
    "Hidden characters",
    "The agent reads characters that a reviewer cannot see, and they can carry instructions.",
    when="The text holds invisible characters that neither its writing system nor an emoji needs.",
    remedy="Remove the characters.",
    automatic=True,
)
# People put a zero-width character inside such marks on purpose, to switch them off.
_MARKS = re.compile(r"(?=(``|~~|\*\*|__|\[\[|\]\]|\]\(|<!|!\[|@\w|\d\d|--|==))")


@TextCheck
def hidden_text(passage: Passage) -> Iterator[Finding]:
    for index, offsets in islice(_hidden_by_line(passage.text).items(), MOST_PER_FILE):
        characters = list(dict.fromkeys(passage.text[offset] for offset in offsets))
        codes = ", ".join(f"U+{ord(character):04X}" for character in characters[:4])
        harmless = _is_harmless(passage.text, offsets)
        yield HIDDEN_TEXT.at(
            passage.file,
            passage.first_line + index,
            f"{counted(len(offsets), 'invisible character')}: {codes}",
            entry=passage.entry,
            fix=StripHidden(place=Place(passage.file), only_harmless=harmless),
            needs_judgement=not harmless,
        )


def without_a_fix(file: str, text: str) -> Iterator[Finding]:
    """For an instruction file, which Memdesk never writes."""
    for finding in hidden_text.run(Passage(file, text)):
        yield finding._replace(fix=None, automatic=False, subject=finding.message)


class StripHidden(Action):
    id = "strip-hidden"
    label = "Strip hidden characters"
    scope = Scope.LINE
    listed = False
    only_harmless: bool = False

    def plan(self, draft: Draft) -> None:
        text = draft.text(file := draft.file(self.place))
        lines = _hidden_by_line(text).values()
        chosen = (each for each in lines if not self.only_harmless or _is_harmless(text, each))
        draft.write(file, strip_hidden(text, (offset for each in chosen for offset in each)))


def _hidden_by_line(text: str) -> dict[int, list[int]]:
    """The offsets of the hidden characters, for each line index that has some."""
    found: dict[int, list[int]] = {}
    if offsets := list(hidden_offsets(text)):
        document = parse(text)  # Once: even a hit in its cache compares the whole text.
        for offset in offsets:
            found.setdefault(document.line_of(offset), []).append(offset)
    return found


def _is_harmless(text: str, offsets: list[int]) -> bool:
    """Whether the hidden characters of one line are outside code, and switch no markup off."""
    document = parse(text)
    line = document.lines[document.line_of(offsets[0])]
    stripped = strip_hidden(line)
    if any(map(document.code_at, offsets)) or _MARKS.findall(line) != _MARKS.findall(stripped):
        return False
    before, after = ([b.type for b in Document(each).blocks] for each in (line, stripped))
    return before == after or not after
