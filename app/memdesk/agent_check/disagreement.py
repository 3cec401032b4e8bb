"""Two memories that disagree: checking both quotations, showing them, and keeping one."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memdesk.agent_check.answers import Answer, Excerpt, Replacement, Statement
from memdesk.agent_check.quoting import excerpt_of, has, spans_of
from memdesk.editing.intents import Field, Input
from memdesk.errors import Refused
from memdesk.model.entries import Entry
from memdesk.text.names import one_line, shorten
from memdesk.text.ranking import SENTENCE_END
from memdesk.text.secrets import redact

if TYPE_CHECKING:
    from memdesk.review.store_state import StoreState

OWN, OTHER, WHOLE, SENTENCE = "own", "other", "entry", "sentence"
_SHORTEST, _ONE_POINT = 8, 800  # Characters.
_MARKER = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])?[ \t]*")


def require_quoted(state: StoreState, entry: Entry, answer: Answer) -> None:
    if not answer.own or not answer.other:
        raise Refused('contradicts needs "own" and "other".', "Quote both memories.")
    name = answer.other.entry
    if name == entry.id and not answer.ahead:
        raise Refused("An entry cannot contradict itself.", "Say outdated, and correct it.")
    live, folder = state.snapshot.by_id.get(name), state.project.folder or state.store.root
    path = state.store.root / state.snapshot.sources.disk_file(live.file) if live else folder / name
    # A refusal for a denied file must not tell whether its text was guessed.
    if (other := state.standing.text_of(name)) is None or path in state.evidence.denied:
        raise Refused(f"{name} is no entry or instruction file.", "Use a name from the request.")
    for whose, text, quoted in ((entry.id, entry.text, answer.own), (name, other, answer.other[1])):
        if len(quoted.strip()) < _SHORTEST or not has(text, quoted):
            words = shorten(redact(one_line(quoted)), 120)
            raise Refused(f"{whose} does not say “{words}”.", "Copy a sentence of it exactly.")


def statements(answer: Answer) -> tuple[Statement, ...]:
    return (Statement(answer.entry, answer.own), answer.other) if answer.other else ()


def both_stand(state: StoreState, answer: Answer) -> bool:
    """Whether a person has said so of the same two statements."""
    rulings = (each for each in state.answers if each.pair == answer.pair and each.accepted)
    return any(
        all(
            _overlap(*each)
            for each in zip(sorted(statements(r)), sorted(statements(answer)), strict=True)
        )
        for r in rulings
    )


def _overlap(one: Statement, other: Statement) -> bool:
    return has(one.text, other.text) or has(other.text, one.text)


def sides(state: StoreState, answer: Answer, own: Entry) -> tuple[Excerpt, ...]:
    found = []
    for position, (name, quoted) in enumerate(statements(answer)):
        text = state.standing.text_of(name) if position else own.text
        entry = state.snapshot.by_id.get(name) if position else own
        if excerpt := excerpt_of(quoted, name, redact(text or "")):
            shift = max(entry.line - 1, 0) if entry else 0
            lines = range(excerpt.quoted.start + shift, excerpt.quoted.stop + shift)
            dated = "proposed" if answer.ahead and not position else _dated(state, name)
            found.append(Excerpt(name, excerpt.first_line + shift, excerpt.lines, lines, dated))
    return tuple(found)


def _dated(state: StoreState, name: str) -> str:
    if trust := state.trust.get(name):
        facts = trust.facts or state.facts_of(state.snapshot.by_id[name])
        return f"written {facts.written}" + (f", verified {trust.day}" if trust.day else "")
    repository = state.project.repository
    changes = repository.history.changes.get(state.project.prefix + name) if repository else None
    return f"instructions, changed {changes[0].commit.day}" if changes else "instructions"


def choices(state: StoreState, answer: Answer, keep: str) -> tuple[Field, ...]:
    """Memdesk edits no instruction file, so against one only the entry can give way."""
    own, other = statements(answer)
    options = [(OWN, own.entry)] * (other.entry in state.snapshot.by_id) + [(OTHER, other.entry)]
    loser = state.snapshot.by_id.get(other.entry if keep == OWN else own.entry)
    ways = ((WHOLE, "Archive it"), (SENTENCE, "Delete only that sentence"))
    usual = WHOLE if loser and _makes_one_point(loser, own.text, other.text) else SENTENCE
    return (
        Field("keep", "Keep", Input.CHOICE, options=tuple(options), required=True),
        Field("drop", "The other one", Input.CHOICE, usual, ways),
    )


def _makes_one_point(entry: Entry, *quotations: str) -> bool:
    """The rest of a short topic only gives the reasons for its first line."""
    opening = f"{entry.description}\n{entry.body.strip().partition(chr(10))[0]}"
    lists = len(re.findall(r"(?m)^[-*+] ", entry.body)) > 1
    return len(entry.body) < _ONE_POINT and not lists and any(has(opening, q) for q in quotations)


def deletion(entry: Entry, quoted: str) -> Replacement:
    """Of the whole sentence, and of its line if that has nothing else."""
    body = entry.body
    if not (span := next(spans_of(quoted, body), None)):
        raise Refused(f"Only the description of {entry.id} says that.", "Edit it, or archive it.")
    ends = [match.span() for match in SENTENCE_END.finditer(f"\n{body}")]
    start = max((end - 1 for _, end in ends if end - 1 <= span.start), default=0)
    end = min((at - 1 for at, _ in ends if at - 1 >= span.end), default=len(body.rstrip()))
    line = body.rfind("\n", 0, start) + 1
    after = len(body[end:]) - len(body[end:].lstrip(" \t\r"))
    if body[end + after : end + after + 1] in ("", "\n") and _MARKER.fullmatch(body[line:start]):
        alone = not body[:line].rstrip(" \t\r").removesuffix("\n").rpartition("\n")[2].strip()
        blank = re.match(r"[ \t\r]*\n", body[end + after + 1 :]) if alone else None
        return Replacement(body[line : end + after + 1 + (blank.end() if blank else 0)], "")
    return Replacement(body[start : end + after], "")
