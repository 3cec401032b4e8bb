"""Credentials in memory text."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Place
from memdesk.model.findings import MOST_PER_FILE, Finding, Rule, Severity
from memdesk.model.notes import Tone
from memdesk.rules.checks import Passage, TextCheck
from memdesk.text.secrets import find_secrets, redact

SECRET = Rule(
    "secret",
    Severity.ERROR,
    "Likely secret",
    "Memory is sent to the model and is often committed. Redact it, purge it and rotate it.",
    when="The text holds a likely credential. Hashes, UUIDs and placeholders do not count.",
    remedy="Redact it.",
)


@TextCheck
def secrets(passage: Passage) -> Iterator[Finding]:
    for secret in find_secrets(passage.text)[:MOST_PER_FILE]:
        line, fix = passage.line_at(secret.start), Redact(place=Place(passage.file))
        yield SECRET.at(
            passage.file, line, f"Looks like {secret.label}", entry=passage.entry, fix=fix
        )


class Redact(Action):
    id = "redact"
    label = "Redact the secret"
    scope = Scope.LINE
    listed = False

    def plan(self, draft: Draft) -> None:
        file = draft.file(self.place)
        draft.write(file, redact(draft.text(file)))  # Raw text, since code holds secrets too.
        advice = "History keeps the old text until you purge the entry. Rotate the credential too."
        draft.note("Not gone yet", advice, Tone.WARNING)
