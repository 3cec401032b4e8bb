"""Characters that an agent reads and a person cannot see."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Place
from memdesk.markdown.hidden import hidden_by_line, is_harmless
from memdesk.model.findings import MOST_PER_FILE, Finding, Rule, Severity
from memdesk.rules.checks import Passage, TextCheck
from memdesk.text.invisible import strip_hidden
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


@TextCheck
def hidden_text(passage: Passage) -> Iterator[Finding]:
    for index, offsets in islice(hidden_by_line(passage.text).items(), MOST_PER_FILE):
        characters = list(dict.fromkeys(passage.text[offset] for offset in offsets))
        codes = ", ".join(f"U+{ord(character):04X}" for character in characters[:4])
        harmless = is_harmless(passage.text, offsets)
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
        lines = hidden_by_line(text).values()
        chosen = (each for each in lines if not self.only_harmless or is_harmless(text, each))
        draft.write(file, strip_hidden(text, (offset for each in chosen for offset in each)))
