"""Fixes and form fields that every kind of store shares."""

from __future__ import annotations

from memdesk.editing.draft import Draft
from memdesk.kinds.checks import HARMLESS
from memdesk.kinds.convert import CONVERT
from memdesk.kinds.hidden_text import harmless_lines, hidden_by_line
from memdesk.kinds.protocol import Action, Scope
from memdesk.model.entries import Snapshot
from memdesk.model.intents import Act, Field
from memdesk.model.notes import Tone
from memdesk.text.invisible import strip_hidden
from memdesk.text.secrets import redact

REASON = Field("reason", "Reason", required=True)
_RESTORE_WHEN = Field("restore_when", "Bring it back if", hint="What would make it true again")


def archive_form(snapshot: Snapshot, act: Act) -> tuple[Field, ...]:
    return REASON, _RESTORE_WHEN


def _redact(draft: Draft, act: Act) -> None:
    file, _ = draft.locate(act)
    draft.write(file, redact(draft.text(file)))
    advice = "History keeps the old text until you purge the entry. Rotate the credential too."
    draft.note("Not gone yet", advice, Tone.WARNING)


def _strip_hidden(draft: Draft, act: Act) -> None:
    file, _ = draft.locate(act)
    text = draft.text(file)
    hidden = hidden_by_line(text)
    lines = sorted(harmless_lines(text) if act.values == HARMLESS else hidden)
    draft.write(file, strip_hidden(text, (offset for line in lines for offset in hidden[line])))


REPAIRS = (
    Action("redact", "Redact the secret", Scope.LINE, _redact, listed=False),
    Action(
        "strip-hidden",
        "Strip hidden characters",
        Scope.LINE,
        _strip_hidden,
        listed=False,
        other_values=tuple(HARMLESS),
    ),
    CONVERT,
)
