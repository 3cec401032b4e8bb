"""Fixes and form fields that every kind of store shares."""

from __future__ import annotations

from memdesk.kinds.draft import Draft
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
    draft.write(file, strip_hidden(draft.text(file)))


def _convert(draft: Draft, act: Act) -> None:
    file, _ = draft.locate(act)
    draft.put(file, draft.text(file).encode())


REPAIRS = (
    Action("redact", "Redact the secret", Scope.LINE, _redact, listed=False),
    Action("strip-hidden", "Strip hidden characters", Scope.LINE, _strip_hidden, listed=False),
    Action("convert", "Convert to UTF-8", Scope.LINE, _convert, listed=False),
)
