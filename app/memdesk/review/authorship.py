"""Keeps an agent's unreviewed lines unreviewed when an action moves or rewords them.

Fitting or fixing rewrites lines that no curator has decided on. If the result counted as
Memdesk's own write, those lines would leave the Inbox with no decision.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from memdesk.model.inbox import FileEdit
from memdesk.text.encoding import text_of
from memdesk.text.invisible import strip_hidden
from memdesk.text.merge import byte_lines, changed_lines
from memdesk.text.similarity import vocabulary

_MOST_COMPARED = 500


class Authorship:
    """Traces each line that an action writes to the lines that it took away."""

    def __init__(self, edits: Iterable[FileEdit], reviewed: Mapping[str, bytes]) -> None:
        self._agents: set[bytes] = set()
        self._reviewed: set[bytes] = set()
        edits = list(edits)
        if any(reviewed.get(edit.file) != edit.before for edit in edits):
            for edit in edits:
                unreviewed = set(changed_lines(reviewed.get(edit.file), edit.before)[1])
                for line in filter(bytes.strip, changed_lines(edit.before, edit.after)[0]):
                    (self._agents if line in unreviewed else self._reviewed).add(line.strip())
        self._agents_words = _vocabularies(self._agents)
        self._reviewed_words = _vocabularies(self._reviewed) if self._agents else []

    def is_agents(self, line: bytes) -> bool:
        """Yes if unsure: an extra Inbox item costs a key press, but a missing one skips review."""
        line = line.strip()
        if not self._agents or line in self._reviewed or line in self._agents:
            return line in self._agents
        [words] = _vocabularies([line]) or [set()]
        closeness = _closest(words, self._agents_words)
        return closeness > 0.5 and closeness >= _closest(words, self._reviewed_words)

    def is_agents_file(self, data: bytes | None) -> bool:
        """Whether a new file holds an agent's text and none that was reviewed."""
        lines = byte_lines(data) if self._agents else []
        return any(map(self.is_agents, lines)) and self._reviewed.isdisjoint(
            map(bytes.strip, lines)
        )


def _vocabularies(lines: Iterable[bytes]) -> list[set[bytes]]:
    texts = (strip_hidden(text_of(line)) for line in sorted(lines)[:_MOST_COMPARED])
    return [words for words in map(vocabulary, texts) if words]


def _closest(words: set[bytes], others: list[set[bytes]]) -> float:
    shares = (len(words & other) / min(len(words), len(other)) for other in others if words)
    return max(shares, default=0)
