"""Finds the statements elsewhere that are closest to an entry's, and so could contradict it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import log, sqrt

from memdesk.agent_check.answers import Statement
from memdesk.text.ranking import sentences_of
from memdesk.text.similarity import vocabulary

_MOST_READ = 400  # Statements that share a word with one statement, its rarest words first.
_MOST_WEIGHED = 4
_LEAST_LIKENESS = 0.2


class Neighbours:
    """Two long entries can disagree in one sentence each, so sentences are compared."""

    def __init__(self, texts: Iterable[tuple[str, str]]) -> None:
        self._statements = [Statement(name, s) for name, text in texts for s in sentences_of(text)]
        self._words = [vocabulary(each.text) for each in self._statements]
        self._holders: dict[bytes, list[int]] = defaultdict(list)
        for position, words in enumerate(self._words):
            for word in words:
                self._holders[word].append(position)
        total = len(self._statements) + 1
        self._weights = {w: log(1 + total / len(own)) ** 2 for w, own in self._holders.items()}
        self._lengths = [sqrt(self._weight(words)) for words in self._words]

    def _weight(self, words: Iterable[bytes]) -> float:
        return sum(map(self._weights.__getitem__, words))

    def closest(self, name: str, text: str) -> list[Statement]:
        """The closest first. One that reads the same cannot disagree, and is left out."""
        sentences = set(sentences_of(text))
        best: dict[Statement, float] = {}
        for sentence in sorted(sentences):
            for statement, likeness in self._alike(name, vocabulary(sentence)):
                if likeness >= _LEAST_LIKENESS and statement.text not in sentences:
                    best[statement] = max(likeness, best.get(statement, 0))
        return sorted(best, key=best.__getitem__, reverse=True)

    def _alike(self, name: str, words: set[bytes]) -> Iterator[tuple[Statement, float]]:
        known, votes, room = words & self._weights.keys(), Counter[int](), _MOST_READ
        for word in sorted(known, key=lambda word: (-self._weights[word], word)):
            if (room := room - len(self._holders[word])) < 0:
                break
            votes.update(self._holders[word])
        others = [at for at, _ in votes.most_common() if self._statements[at].entry != name]
        length = sqrt(self._weight(known))
        for at in others[:_MOST_WEIGHED]:
            if len(shared := known & self._words[at]) > 1:
                yield self._statements[at], self._weight(shared) / (length * self._lengths[at])
