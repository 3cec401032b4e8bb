"""Which of the agent's answers still stand, so that only what has changed is asked again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from pathlib import Path

from memdesk.agent_check.answers import Answer, Quote, Statement, Verdict, version_of
from memdesk.agent_check.quoting import has, is_there
from memdesk.facts.project import Project
from memdesk.facts.source import shown_text
from memdesk.facts.stamps import mark_of
from memdesk.model.claims import Facts
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.verification import Verification
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest


def lead_marks(facts: Facts | None) -> tuple[str, ...]:
    return tuple(map(mark_of, facts.leads if facts else ()))


def latest(answers: Iterable[Answer]) -> dict[tuple[str, str], Answer]:
    """The verdict on each entry and version, leaving aside what it disagrees with."""
    in_order = sorted(
        (a for a in answers if not a.other), key=lambda answer: (not answer.ahead, answer.at)
    )
    return {(answer.entry, answer.version): answer for answer in in_order}


class Standing:
    def __init__(
        self, answers: Sequence[Answer], snapshot: Snapshot, project: Project, today: date
    ) -> None:
        self._answers, self._snapshot, self._project = latest(answers), snapshot, project
        self._today, self._read = today, cache(_read)
        self._pairs = [answer for answer in answers if answer.other and answer.waiting]

    def of(self, entry: Entry, facts: Facts | None) -> Answer | None:
        """It stands while the entry and the quoted lines do, and no strong lead is new."""
        answer = self._answers.get((entry.id, version_of(entry)))
        if not answer or not set(lead_marks(facts)) <= set(answer.leads):
            return None
        if answer.says_right:
            age = (self._today - date.fromisoformat(answer.at[:10])).days
            if age > self._snapshot.policy.days_for(entry.type):
                return None
        return answer if all(map(self._is_there, answer.quotes)) else None

    def with_answers(self, trust: Mapping[str, Verification]) -> Iterator[tuple[str, Verification]]:
        by_id = self._snapshot.by_id
        # It is not known which of two that disagree is the wrong one.
        accused = {name: a for a in self._pairs if self.still_disagree(a) for name in a.pair}
        for name, each in trust.items():
            if answer := self.of(by_id[name], each.facts):
                moved = answer.verdict is Verdict.HOLDS and answer.sources != self.sources(answer)
                each = each._replace(answer=answer, evidence_moved=moved)
            yield name, each._replace(disagreement=accused[name]) if name in accused else each

    def still_disagree(self, answer: Answer) -> bool:
        own, other = self._snapshot.by_id.get(answer.entry), answer.other
        return bool(own and other and version_of(own) == answer.version and self.is_said(other))

    def text_of(self, name: str) -> str | None:
        """Of an active entry, or else of an instruction file."""
        entry = self._snapshot.by_id.get(name)
        if entry and entry.state is State.ACTIVE:
            return entry.text
        return self._project.instructions.get(name)

    def is_said(self, statement: Statement) -> bool:
        return has(self.text_of(statement.entry) or "", statement.text)

    def sources(self, answer: Answer) -> str:
        root = self._project.repository_root
        return digest(*(self._read(root, quote.file) for quote in answer.quotes), length=12)

    def _is_there(self, quote: Quote) -> bool:
        data = self._read(self._project.repository_root, quote.file)
        # Masking is slow, and matters only where a masked line was quoted.
        return is_there(quote, text_of(data)) or is_there(quote, shown_text(quote.file, data))


def _read(root: Path | None, file: str) -> bytes:
    try:
        return read_small(root / file) if root else b""
    except OSError:
        return b""
