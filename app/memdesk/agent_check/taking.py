"""Takes an agent's answers, or refuses each with what the agent must change."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from memdesk.agent_check import disagreement
from memdesk.agent_check.answers import Absence, Answer, Replacement, Verdict, version_of
from memdesk.agent_check.briefs import MOST_LEADS
from memdesk.agent_check.quoting import has
from memdesk.agent_check.standing import lead_marks
from memdesk.agent_check.waiting import entry_of
from memdesk.agent_check.withheld import told_of
from memdesk.editing import replacements
from memdesk.errors import Refused, Stale
from memdesk.model.claims import Claim, ClaimKind, Facts
from memdesk.model.entries import Entry
from memdesk.model.progress import Progress
from memdesk.text.credentials import mask_settings
from memdesk.text.names import one_line, shorten

if TYPE_CHECKING:
    from memdesk.review.store_state import StoreState

_SHORTEST_WORD = 5
_NAME = re.compile(r"[\w@./:-]*\w")


class NotAsked(Stale):
    """The answer is about nothing that this store has now."""


def waiting_entries(state: StoreState) -> dict[tuple[str, str], Entry]:
    entries = (entry_of(item, state.snapshot) for item in state.items)
    return {(entry.id, version_of(entry)): entry for entry in entries if entry}


def checked(state: StoreState, answers: Sequence[Answer], agent: str) -> Iterator[Answer | Refused]:
    """Each as it will be kept. The project is read once for them all."""
    names = {answer.entry for answer in answers}
    active = {(e.id, version_of(e)): e for e in state.snapshot.active if e.id in names}
    known = active if all(a[:2] in active for a in answers) else waiting_entries(state) | active
    asked = {answer[:2]: known[answer[:2]] for answer in answers if answer[:2] in known}
    found = zip(asked.items(), state.facts.of(asked.values(), Progress()), strict=True)
    facts = {key: state.with_dismissals(entry, own) for (key, entry), own in found}
    signed = shorten(one_line(agent), 60), datetime.now(UTC).isoformat(timespec="seconds")
    if asked and state.project.repository:
        state.evidence.prepare(answer for answer in answers if answer[:2] in asked)
    for answer in answers:
        try:
            if (key := answer[:2]) not in asked:
                raise _not_asked(answer, any(name == answer.entry for name, _ in known))
            answer = answer._replace(ahead=key not in active, leads=lead_marks(facts[key]))
            yield _checked(state, asked[key], facts[key], answer)._replace(
                agent=signed[0], at=signed[1]
            )
        except Refused as refusal:
            yield refusal


def _not_asked(answer: Answer, has_changed: bool) -> NotAsked:
    if has_changed:
        return NotAsked(f"This answer is for another version of {answer.entry}.", "Ask again.")
    return NotAsked(f"There is no active entry {answer.entry!r}.", "Use the id from the request.")


def _checked(state: StoreState, entry: Entry, facts: Facts, answer: Answer) -> Answer:
    if answer.verdict is Verdict.CANNOT_TELL:
        return answer.bare
    if answer.replace and answer.verdict not in (Verdict.OUTDATED, Verdict.HOLDS):
        raise Refused(
            'Only outdated and holds can have "replace".', "Give the correction as a second answer."
        )
    said = [answer.summary, *(each.new for each in answer.replace)]
    said += [field for each in answer.absent for field in each]
    said += [q.text for q in answer.quotes] + [s.text for s in disagreement.statements(answer)]
    for text in said:
        if (masked := mask_settings(text, in_program=True)) != text:
            problem = f"The answer holds a likely secret, in “{shorten(one_line(masked), 200)}”."
            raise Refused(problem, "Nothing was stored. Leave it out.")
    if answer.verdict is Verdict.CONTRADICTS:
        disagreement.require_quoted(state, entry, answer)
        if disagreement.both_stand(state, answer):
            return answer.bare
    else:
        answer = answer._replace(own="", other=None)
        _require_bearing(entry, answer)
    if answer.replace:
        texts = replacements.texts_of(state.snapshot, entry)
        answer = answer._replace(replace=tuple(_whole(r, texts.values()) for r in answer.replace))
        replacements.located(texts, answer.replace)
    if answer.evidence:
        answer = state.evidence.repeated(answer)[0]
    if answer.verdict is Verdict.HOLDS:
        leads = (told_of(claim, state.evidence.denied) for claim in facts.leads[:MOST_LEADS])
        if passed := [c.text for c in leads if c.is_lead and not _addresses(answer, c)]:
            words = shorten(mask_settings("; ".join(passed)), 300)
            raise Refused(
                f"The answer passes over a strong lead: {words}.",
                "Name it in the summary and say why the entry holds, or give another verdict.",
            )
    return answer._replace(waiting=True, sources=state.standing.sources(answer))


def _require_bearing(entry: Entry, answer: Answer) -> None:
    if answer.quotes or answer.counts or any(_is_named(each, entry) for each in answer.absent):
        return
    problem = "The entry mentions nothing of what is absent." if answer.absent else ""
    raise Refused(
        f"The answer has no evidence. {problem}".rstrip(),
        'Give "quotes", or under "absent" something that the entry names; or say cannot-tell.',
    )


def _is_named(absence: Absence, entry: Entry) -> bool:
    """Any invented text is absent, so an absence says something only if the entry has it."""
    wanted = one_line(absence.text or absence.path.rstrip("/").rpartition("/")[2]).casefold()
    said = f"{entry.description} {entry.body}".casefold()
    is_a_small_word = len(wanted) < _SHORTEST_WORD and wanted.isalpha()
    return has(said, wanted) and (not is_a_small_word or f"`{wanted}" in said)


def _addresses(answer: Answer, lead: Claim) -> bool:
    words = _NAME.findall(lead.text) or [lead.text]
    if lead.kind in (ClaimKind.PATH, ClaimKind.LINE):
        name = words[0].rpartition("/")[2].partition(":")[0]
    else:
        name = (
            words[0] if lead.kind in (ClaimKind.VALUE, ClaimKind.VERSION) else max(words, key=len)
        )
    parts = (*answer.quotes, *answer.absent, *answer.replace)
    said = " ".join([answer.summary, *(str(field) for part in parts for field in part)])
    return name.casefold() in said.casefold()


def _whole(replacement: Replacement, texts: Iterable[str]) -> Replacement:
    old, new, last = replacement
    if not last:
        return replacement
    text = next((text for text in texts if old in text), "")
    if text.count(old) != 1 or (end := text.find(last, text.find(old) + len(old))) < 0:
        words = shorten(one_line(old), 80)
        raise Refused(f'“{words}” must occur once, and its "to" after it.', "Copy both exactly.")
    return Replacement(text[text.find(old) : end + len(last)], new)
