"""Finds texts that say nearly the same, in time that grows with the text and not with pairs."""

from __future__ import annotations

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

NEARLY_SAME = 0.6
_SKETCH_SIZE = 12
_MAX_WORDS = 20_000
_MAX_SHARERS = 12  # Beyond this, a phrase is boilerplate or belongs to a family of copies.
_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_CJK_LEAD_BYTES = re.compile(b"[\xe3-\xed]")
_COMMON = frozenset(
    b"a an and are as at be but by do for from how if in is it its not of on or so that the this "
    b"to use we when why with apply".split()
)


def words(text: str) -> list[bytes]:
    """Lower-case words. Each CJK character counts as one, since those scripts have no spaces."""
    data = text.encode(errors="replace")
    if not data.isascii():
        text = CJK.sub(r" \g<0> ", text) if _CJK_LEAD_BYTES.search(data) else text
        data = text.lower().encode(errors="replace")
    return data.lower().translate(_PUNCTUATION).split()[:_MAX_WORDS]


def _phrases(text: str) -> set[int]:
    tokens = words(text)
    if len(tokens) < 3:
        return {hash(tuple(tokens))} if tokens else set()
    return set(map(hash, zip(tokens, tokens[1:], tokens[2:], strict=False)))


def sketch(text: str) -> tuple[int, ...]:
    """The smallest hashes of its three-word phrases. Similar texts share most of them."""
    phrases = _phrases(text)
    # Hashes are spread evenly, so the smallest are nearly always in the lowest quarter.
    lowest = [phrase for phrase in phrases if phrase < -(1 << 62)]
    return tuple(sorted(lowest if len(lowest) >= _SKETCH_SIZE else phrases)[:_SKETCH_SIZE])


def likeness(one: str, other: str) -> float:
    """The share of phrases that two texts have in common, from 0 to 1."""
    left, right = _phrases(one), _phrases(other)
    return len(left & right) / (len(left | right) or 1)


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's telling words that the longer one also has."""
    left, right = vocabulary(one), vocabulary(other)
    return len(left & right) / max(min(len(left), len(right)), 3)


def vocabulary(text: str) -> set[bytes]:
    return {word.removesuffix(b"s") for word in words(text) if word not in _COMMON}


def candidate_pairs(sketches: Sequence[tuple[int, ...]]) -> Iterator[tuple[int, int]]:
    """Pairs of indexes whose sketches share enough to be worth comparing in full."""
    counts = Counter(phrase for phrases in sketches for phrase in phrases)
    shared = {phrase for phrase, count in counts.items() if count > 1}
    sharers: dict[int, list[int]] = {}
    for index, phrases in enumerate(sketches):
        if not shared.isdisjoint(phrases):
            for phrase in shared.intersection(phrases):
                sharers.setdefault(phrase, []).append(index)
    votes: Counter[tuple[int, int]] = Counter()
    for indexes in sharers.values():
        votes.update(_pairs(indexes))
    for (first, second), count in sorted(votes.items()):
        if count * 4 >= min(len(sketches[first]), len(sketches[second])):
            yield first, second


def _pairs(indexes: list[int]) -> Iterable[tuple[int, int]]:
    if len(indexes) <= _MAX_SHARERS:
        return combinations(indexes, 2)
    return ((indexes[0], later) for later in indexes[1:])
