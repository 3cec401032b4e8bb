"""Ranks entries with BM25, for a query or beside another text. Word forms and CJK match."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from memdesk.model.entries import Entry
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import redact
from memdesk.text.similarity import CJK

_RUN = re.compile(f"{CJK}+")
_STOP_WORDS = set("a an and are do does for how i in is of on or the to we what when".split())
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=。)|\n\s*(?:\n|[-*+#>|]+\s|\d+\.\s)")
_FOR_A_QUERY, _ALIKE = "5.0, 3.0, 1.0", "1.0, 1.0, 1.0"  # Title, description, body.
_MOST_TERMS, _MOST_CHARACTERS, _SHORTEST_SENTENCE = 400, 30_000, 20

Fields = tuple[str, str, str]


class Related(NamedTuple):
    entry: Entry
    score: float
    sentence: str  # The one that has most in common with the other text.


def _spaced(text: str, *, singles: bool) -> str:
    """CJK has no spaces, so each pair of neighbouring characters becomes a word."""

    def pairs(run: re.Match[str]) -> str:
        characters = run[0]
        grams = [characters[at : at + 2] for at in range(len(characters) - 1)]
        return " ".join(["", *grams, *(characters if singles or not grams else ""), ""])

    return _RUN.sub(pairs, text.replace("ı", "i"))


class _Index:
    def __init__(self, rows: Iterable[Fields]) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE memory USING fts5(t, d, b, content='', "
            "tokenize='porter unicode61 remove_diacritics 2')"
        )
        spaced = ([_spaced(text, singles=True) for text in row] for row in rows)
        self._db.executemany("INSERT INTO memory VALUES (?, ?, ?)", spaced)

    def __del__(self) -> None:
        self._db.close()

    def best(self, query: str, weights: str, limit: int) -> list[tuple[int, float]]:
        """Positions of rows, with their scores."""
        words = re.findall(r"[^\W_]+", _spaced(query, singles=False).lower())
        terms = list(dict.fromkeys([word for word in words if word not in _STOP_WORDS] or words))
        if not terms:
            return []
        return self._db.execute(
            f"SELECT rowid - 1, -bm25(memory, {weights}) AS score FROM memory"
            " WHERE memory MATCH ? ORDER BY score DESC LIMIT ?",
            (" OR ".join(f'"{term}"' for term in terms[:_MOST_TERMS]), limit),
        ).fetchall()


_cached_index = lru_cache(maxsize=2)(_Index)


def _index_of(entries: Sequence[Entry]) -> _Index:
    return _cached_index(tuple((each.title, each.description, each.body) for each in entries))


def recall(entries: Sequence[Entry], query: str, limit: int) -> list[Entry]:
    return [entries[at] for at, _ in _index_of(entries).best(query[:1000], _FOR_A_QUERY, limit)]


def whole_text(entry: Entry) -> str:
    return f"{entry.title}\n{entry.description}\n{entry.body}"


def related(
    entries: Sequence[Entry], text: str, own: str | None = None, limit: int = 3
) -> list[Related]:
    """The entries closest to a text, other than the one whose id is `own`."""
    text = text[:_MOST_CHARACTERS]
    ranked = _index_of(entries).best(text, _ALIKE, limit + 1)
    closest = [(entries[at], score) for at, score in ranked if entries[at].id != own][:limit]
    return [Related(entry, score, _best_sentence(entry, text)) for entry, score in closest]


def _best_sentence(entry: Entry, text: str) -> str:
    body = redact(entry.body[:_MOST_CHARACTERS])  # It is shown beside other entries.
    split = _SENTENCE_END.split(f"\n{body}")
    pieces = (one_line(piece).lstrip("-#>| ") for piece in split)
    sentences = [each for each in pieces if len(each) >= _SHORTEST_SENTENCE]
    best = _Index(("", "", each) for each in sentences).best(text, _ALIKE, 1)
    return shorten(
        sentences[best[0][0]] if best else redact(entry.description) or one_line(body), 300
    )


def closest_first(entries: Sequence[Entry], own: Entry) -> list[Entry]:
    """Every other entry, beginning with the three that are closest."""
    first = [each.entry for each in related(entries, whole_text(own), own.id)]
    left_out = {each.id for each in (own, *first)}
    return [*first, *(each for each in entries if each.id not in left_out)]
