"""Takes an agent's answer, and turns a person's acceptance of it into an ordinary action."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memdesk.agent_check import stored_answers as stored
from memdesk.agent_check.answers import Answer, Excerpt, Verdict
from memdesk.agent_check.evidence import AnswerEvidence
from memdesk.agent_check.stored_answers import record_key, version_of
from memdesk.editing import replacements
from memdesk.editing.action import Action
from memdesk.editing.common import Archive, Correct, Verify
from memdesk.editing.replacements import ReplaceSpans
from memdesk.errors import Refused, Stale
from memdesk.markdown.document import replaced
from memdesk.model.entries import Entry
from memdesk.model.notes import Note, Tone
from memdesk.model.plans import Area
from memdesk.text.credentials import mask_settings
from memdesk.text.names import shorten
from memdesk.text.secrets import redact

if TYPE_CHECKING:
    from memdesk.review.available_actions import AvailableActions
    from memdesk.review.store_state import StoreState
    from memdesk.review.transaction import Transaction

_SAYS = {
    Verdict.HOLDS: ("Still true", Tone.GOOD),
    Verdict.OUTDATED: ("Outdated", Tone.BAD),
    Verdict.FINISHED: ("Finished", Tone.WARNING),
}


def repeated(state: StoreState, answer: Answer) -> tuple[Answer, tuple[Excerpt, ...]]:
    if not (project := state.project).repository:
        raise Refused(f"Evidence cannot be checked: {project.absence}.", "Use --project.")
    return AnswerEvidence(project.tree, project.prefix, state.facts.memory).repeated(answer)


def checked(state: StoreState, answer: Answer) -> Answer:
    """The answer as it will be kept, or a refusal that tells the agent what to change."""
    entry = next((each for each in state.snapshot.active if each.id == answer.entry), None)
    if entry is None:
        raise Refused(f"There is no active entry {answer.entry!r}.", "Use the id from the brief.")
    if answer.version != version_of(entry):
        raise Stale(f"This answer is for another version of {entry.id}.", "Ask for a new brief.")
    if answer.verdict is Verdict.CANNOT_TELL:
        return Answer(answer.entry, answer.version, answer.verdict)
    if not answer.quotes and not answer.absent:
        raise Refused(
            "The answer has no evidence.", 'Give "quotes" or "absent", or say cannot-tell.'
        )
    if answer.replace and answer.verdict is not Verdict.OUTDATED:
        raise Refused('Only the verdict outdated can have "replace".', "Change one or the other.")
    said: tuple[str, ...] = (answer.summary, answer.evidence, *(q.text for q in answer.quotes))
    said += tuple(each.new for each in answer.replace)
    if any(mask_settings(text, in_program=True) != text for text in said):
        raise Refused("The answer holds a likely secret.", "Nothing was stored. Leave it out.")
    replacements.located(replacements.texts_of(state.snapshot, entry), answer.replace)
    return repeated(state, answer)[0]._replace(waiting=True)


def notes_on(answer: Answer, entry: Entry) -> list[Note]:
    badge, tone = _SAYS[answer.verdict]
    notes = [Note(badge, f"The agent says: “{answer.summary or answer.verdict}”", tone, whole=True)]
    for absence in answer.absent:
        # Any invented text is absent, so an absence counts only if the entry names it.
        named = (absence.text or absence.path) in entry.text
        remark = "" if named else " The entry does not mention it."
        notes.append(Note("Absent", f"The project has {absence}.{remark}"))
    return notes


def decision(transaction: Transaction, available: AvailableActions, answer: Answer) -> Action:
    try:
        answer = repeated(transaction.state, answer)[0]
    except Refused as error:
        problem = f"The agent's evidence no longer holds. {error.problem}"
        raise Stale(problem, "Reject this answer, and ask again.") from None
    reason = redact(f"Checked by {answer.agent} against {shorten(answer.evidence, 300)}")
    if answer.replace:
        return _correction(transaction, available, answer, reason)
    request: Action = Archive(entry=answer.entry, reason=f"{answer.summary} ({reason})".strip())
    if answer.verdict is Verdict.HOLDS:
        files = tuple(dict.fromkeys(quote.file for quote in answer.quotes))
        request = Verify(entry=answer.entry, evidence=reason, sources=files)
    return available.resolve(transaction.snapshot, request)


def _correction(
    draft: Transaction, available: AvailableActions, answer: Answer, reason: str
) -> Action:
    """A format that records its corrections gets the replacements made in its own form."""
    action = Correct(entry=answer.entry, reason=reason)
    if not draft.kind.records_corrections:
        return ReplaceSpans(entry=answer.entry, reason=reason, spans=answer.replace)
    fields = {f.name: f.default for f in available.form(draft.snapshot, action) if f.default}
    found = replacements.located(fields, answer.replace)
    values = {name: replaced(text, found.get(name, ())) for name, text in fields.items()}
    return available.own_form_of(action).with_values(values)


def close(transaction: Transaction, answer: Answer) -> None:
    """Only that it was answered is kept, so that the entry is not handed out again."""
    kept = Answer(answer.entry, answer.version, answer.verdict, project=answer.project)
    transaction.records.put(Area.ANSWER, record_key(answer.entry), stored.dump(kept))
