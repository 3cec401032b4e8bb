"""Finds texts that say nearly the same, in time that grows with the text and not with pairs."""

from __future__ import annotations

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations
from zlib import crc32

NEARLY_SAME = 0.6
FEWEST_CHARACTERS = 30  # Shorter texts are alike by accident.
_SKETCH_SIZE = 12
_MAX_WORDS = 20_000
_MAX_SHARERS = 12  # Beyond this, a phrase is boilerplate or belongs to a family of copies.
_SEPARATORS = (string.punctuation + string.whitespace).encode()
_FOLDED = bytes.maketrans(
    _SEPARATORS + string.ascii_uppercase.encode(),
    b" " * len(_SEPARATORS) + string.ascii_lowercase.encode(),
)
_ENDINGS = bytes.maketrans(b"sna", b"eee")
# UTF-8 bytes that start no letter beyond ASCII. 0xE2 starts dashes, quotes and arrows.
_NOT_LETTER_LEADS = bytes([*range(0xC0), 0xE2])
CJK = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"  # Slow to compile, so left until needed.
_COMMON = frozenset(
    b"a an and are as at be but by do for from how if in is it its not of on or so that the this "
    b"to use we when why with apply".split()
)


def _plain(text: str) -> bytes:
    """Lower case, with spaces for punctuation and around each CJK character."""
    data = text.encode(errors="replace")
    if not data.isascii() and data.translate(None, _NOT_LETTER_LEADS):
        data = re.sub(CJK, r" \g<0> ", text).lower().encode(errors="replace")
    return data.translate(_FOLDED)


def words(text: str) -> list[bytes]:
    """Each CJK character counts as a word, since those scripts have no spaces."""
    return _plain(text).split()[:_MAX_WORDS]


def phrases_of(text: str) -> frozenset[int]:
    tokens = list(map(crc32, words(text)))  # A hash of numbers is the same in every process.
    if len(tokens) < 3:
        return frozenset([hash(tuple(tokens))] if tokens else ())
    return frozenset(map(hash, zip(tokens, tokens[1:], tokens[2:], strict=False)))


def sketch(text: str) -> tuple[int, ...]:
    """A few hashes, many of which a similar text shares.

    A long text is cut after each word that ends in e, s, n or a, which one split does, and its
    longest pieces are taken. A short one uses its three-word phrases with the smallest hashes,
    and one near the border uses both.
    """
    pieces = sorted(_plain(text).translate(_ENDINGS).split(b"e "), key=len, reverse=True)
    telling = [piece for piece in pieces[: 2 * _SKETCH_SIZE] if len(piece) > 14]
    by_piece = map(crc32, telling[:_SKETCH_SIZE] if len(telling) >= _SKETCH_SIZE else ())
    by_phrase = sorted(phrases_of(text))[:_SKETCH_SIZE] if len(telling) < _SKETCH_SIZE + 8 else []
    return (*set(by_piece), *by_phrase)


def likeness(one: str, other: str) -> float:
    """The share of phrases that two texts have in common, from 0 to 1."""
    return in_common(phrases_of(one), phrases_of(other))


def in_common(left: frozenset[int], right: frozenset[int]) -> float:
    """`likeness` for a caller that compares one text many times, and keeps its phrases."""
    shared = len(left & right)
    return shared / (len(left) + len(right) - shared or 1)


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's telling words that the longer one also has."""
    left, right = vocabulary(one), vocabulary(other)
    return len(left & right) / max(min(len(left), len(right)), 3)


def vocabulary(text: str) -> set[bytes]:
    return {word.removesuffix(b"s") for word in words(text) if word not in _COMMON}


def candidate_pairs(sketches: Sequence[tuple[int, ...]]) -> Iterator[tuple[int, int]]:
    """Pairs of indexes whose sketches share enough to be worth comparing in full."""
    counts = Counter(chain.from_iterable(sketches))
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
        if count * 6 >= min(len(sketches[first]), len(sketches[second]), _SKETCH_SIZE):
            yield first, second


def _pairs(indexes: list[int]) -> Iterable[tuple[int, int]]:
    if len(indexes) <= _MAX_SHARERS:
        return combinations(indexes, 2)
    return ((indexes[0], later) for later in indexes[1:])
