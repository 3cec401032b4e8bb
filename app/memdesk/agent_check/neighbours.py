"""Finds the texts that are about the same things as an entry, and so could contradict it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from math import log, sqrt

from memdesk.agent_check.answers import Statement
from memdesk.text.ranking import sentences_of
from memdesk.text.similarity import vocabulary

_MOST_READ = 3000  # Texts that share a word with the entry, its rarest words first.
_FEWEST_WORDS = 3  # A shorter sentence is a heading or a link.


class Neighbours:
    """Two that disagree often share no words in the very sentences, so whole texts are compared."""

    def __init__(self, texts: Iterable[Statement]) -> None:
        self._texts = list(texts)
        words = [vocabulary(each.text) for each in self._texts]
        self._holders: dict[bytes, list[int]] = defaultdict(list)
        for position, own in enumerate(words):
            for word in own:
                self._holders[word].append(position)
        total = len(words) + 1
        self._weights = {w: log(1 + total / len(own)) ** 2 for w, own in self._holders.items()}
        self._lengths = [sqrt(self._weight(own)) for own in words]
        self._sentences = cache(_sentences)

    def _weight(self, words: Iterable[bytes]) -> float:
        return sum(map(self._weights.__getitem__, sorted(words)))

    def closest(self, name: str, text: str, limit: int) -> list[Statement]:
        """The closest first, each as its sentence that has most in common with the text."""
        words, room = vocabulary(text) & self._weights.keys(), _MOST_READ
        scores: dict[int, float] = defaultdict(float)
        shared = Counter[int]()
        for word in sorted(words, key=lambda word: (-self._weights[word], word)):
            if (room := room - len(holders := self._holders[word])) < 0:
                break
            shared.update(holders)
            for at in holders:
                scores[at] += self._weights[word] / self._lengths[at]
        others = (at for at in scores if shared[at] > 1 and self._texts[at].entry != name)
        best = sorted(others, key=scores.__getitem__, reverse=True)[:limit]
        return [self._telling(self._texts[at], words) for at in best]

    def _telling(self, other: Statement, words: set[bytes]) -> Statement:
        sentences = self._sentences(other.text)

        def likeness(sentence: str) -> float:
            return self._weight(words & sentences[sentence]) / sqrt(len(sentences[sentence]))

        return other._replace(text=max(sentences, key=likeness, default=other.text))


def _sentences(text: str) -> dict[str, set[bytes]]:
    found = ((each, vocabulary(each)) for each in sentences_of(text) if "[[" not in each)
    return {sentence: words for sentence, words in found if len(words) >= _FEWEST_WORDS}
