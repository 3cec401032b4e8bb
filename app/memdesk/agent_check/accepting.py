"""Turns a person's decision on an answer into ordinary actions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memdesk.agent_check import disagreement
from memdesk.agent_check import stored_answers as stored
from memdesk.agent_check.answers import Answer, Replacement, Verdict, version_of
from memdesk.agent_check.quoting import has
from memdesk.agent_check.standing import lead_marks
from memdesk.editing import replacements
from memdesk.editing.action import Action
from memdesk.editing.common import Archive, Correct, Verify
from memdesk.editing.forms import filled
from memdesk.editing.intents import Values
from memdesk.editing.replacements import ReplaceSpans
from memdesk.errors import Refused, Stale
from memdesk.markdown.document import replaced
from memdesk.model.notes import Note, Tone
from memdesk.model.plans import Area
from memdesk.model.progress import Progress
from memdesk.text.names import shorten
from memdesk.text.secrets import redact

if TYPE_CHECKING:
    from memdesk.review.available_actions import AvailableActions
    from memdesk.review.store_state import StoreState
    from memdesk.review.transaction import Transaction

_ASK_AGAIN = "Reject this answer, or ask again."


def notes_on(answer: Answer) -> list[Note]:
    badge, tone = answer.verdict.badge
    notes = [Note(badge, f"The agent says: “{answer.summary or badge}”", tone, whole=True)]
    notes += (Note("Absent", f"The project has {absence}.") for absence in answer.absent)
    notes += (Note("Counted", f"The project has {count}.") for count in answer.counts)
    if answer.ahead:  # Nothing is corrected before it is let in, so these have no diff.
        notes += (Note("It suggests", f"“{r.old}” → “{r.new}”", Tone.INFO) for r in answer.replace)
    return notes


def prepare(state: StoreState, answers: Sequence[Answer]) -> None:
    """Reads the project once for all that are to be accepted."""
    if len(answers) > 1 and state.project.repository:
        state.evidence.prepare(answers)
        state.facts.of((state.snapshot.by_id[answer.entry] for answer in answers), Progress())


def actions(
    transaction: Transaction, available: AvailableActions, answer: Answer, values: Values
) -> Iterator[Action]:
    """Each is to be carried out before the next is asked for."""
    state = transaction.state
    if answer.other:
        yield _keeping_one(transaction, available, answer, values)
        return
    try:
        answer = state.evidence.repeated(answer)[0]
    except Refused as error:
        raise Stale(f"The agent's evidence no longer holds. {error.problem}", _ASK_AGAIN) from None
    reason = redact(f"Checked by {answer.agent} against {shorten(answer.evidence, 300)}")
    if answer.replace:
        yield _correction(transaction, available, answer.entry, answer.replace, reason)
    if answer.verdict is Verdict.HOLDS:
        entry = state.snapshot.by_id[answer.entry]
        if not set(lead_marks(state.facts_of(entry))) <= set(answer.leads):
            raise Stale(f"{entry.id} has a strong lead that the agent has not seen.", _ASK_AGAIN)
        files = tuple(dict.fromkeys(quote.file for quote in answer.quotes))
        request: Action = Verify(entry=answer.entry, evidence=reason, sources=files)
        yield available.resolve(transaction.snapshot, request)
    elif not answer.replace:
        request = Archive(entry=answer.entry, reason=f"{answer.summary} ({reason})".strip())
        yield available.resolve(transaction.snapshot, request)


def _keeping_one(
    transaction: Transaction, available: AvailableActions, answer: Answer, given: Values
) -> Action:
    state, both = transaction.state, disagreement.statements(answer)
    if not all(map(state.standing.is_said, both)):
        raise Stale("One of the two has changed since.", _ASK_AGAIN)
    if given.get("keep") == disagreement.OWN and both[1].entry not in state.snapshot.by_id:
        raise Refused(f"Memdesk does not edit {both[1].entry}.", "Take the statement out yourself.")
    values = filled(disagreement.choices(state, answer, given.get("keep", "")), given)
    kept, dropped = both if values["keep"] == disagreement.OWN else both[::-1]
    reason = f"It disagreed with {kept.entry}"
    if values["drop"] == disagreement.WHOLE:
        return available.resolve(transaction.snapshot, Archive(entry=dropped.entry, reason=reason))
    entry = state.snapshot.by_id[dropped.entry]
    deletion, words = disagreement.deletion(entry, dropped.text), dropped.text.rstrip(". ")
    for place, text in replacements.texts_of(state.snapshot, entry).items():
        if place != "body" and has(text, words) and deletion.old not in text:
            where = "Its description" if place == "description" else "Its hub line"
            transaction.note("Still said", f"{where} says so too: {text.strip()}", Tone.WARNING)
    return _correction(transaction, available, dropped.entry, (deletion,), reason)


def _correction(
    draft: Transaction,
    available: AvailableActions,
    entry: str,
    spans: tuple[Replacement, ...],
    reason: str,
) -> Action:
    """A format that records its corrections gets the replacements made in its own form."""
    action = Correct(entry=entry, reason=reason)
    if not draft.kind.records_corrections:
        return ReplaceSpans(entry=entry, reason=reason, spans=spans)
    fields = {f.name: f.default for f in available.form(draft.snapshot, action) if f.default}
    found = replacements.located(fields, spans)
    values = {name: replaced(text, found.get(name, ())) for name, text in fields.items()}
    return available.own_form_of(action).with_values(values)


def close(transaction: Transaction, answer: Answer, *, accepted: bool) -> None:
    """Keeps as much as tells whether the entry needs asking about again."""
    records, entry = transaction.records, transaction.snapshot.by_id.get(answer.entry)
    version = version_of(entry) if entry else ""  # A stamp or a correction has changed its text.

    def keep(kept: Answer) -> None:
        records.put(Area.ANSWER, (kept := kept._replace(ahead=False)).key, stored.dump(kept))

    records.put(Area.ANSWER, answer.key, None)
    if not accepted:
        both_stand = answer._replace(summary="", waiting=False, accepted=True)
        keep(both_stand if answer.other else answer.bare)
    elif answer.verdict is Verdict.HOLDS:
        keep(answer._replace(version=version, replace=(), waiting=False, accepted=True))
    for each in (a for a in transaction.state.answers if accepted and a[:2] == answer[:2]):
        if answer.other and each.verdict is Verdict.CONTRADICTS and not each.other:
            records.put(Area.ANSWER, each.key, None)  # The code has yet to be asked.
        elif entry and each.other and each != answer and has(entry.text, each.own):
            records.put(Area.ANSWER, each.key, None)
            keep(each._replace(version=version))
