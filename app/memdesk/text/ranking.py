"""Ranks entries with BM25, for a query or beside another text. Word forms and CJK match."""

from __future__ import annotations

import re
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from itertools import count
from typing import NamedTuple

from memdesk.model.entries import Entry
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import redact
from memdesk.text.similarity import CJK

_RUN = re.compile(f"{CJK}+")
_STOP_WORDS = set("a an and are do does for how i in is of on or the to we what when".split())
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=。)|\n\s*(?:\n|[-*+#>|]+\s|\d+\.\s)")
_FOR_A_QUERY, _ALIKE = "5.0, 3.0, 1.0", "1.0, 1.0, 1.0"  # Title, description, body.
_MOST_TERMS, _MOST_CHARACTERS, _SHORTEST_SENTENCE = 400, 30_000, 12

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

    return text if text.isascii() else _RUN.sub(pairs, text.replace("ı", "i"))


class _Index:
    """Between searches it changes only the rows that differ, which is usually one or none."""

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE memory USING fts5(t, d, b, content='', "
            "tokenize='porter unicode61 remove_diacritics 2')"
        )
        self._ids: dict[tuple[object, Fields], int] = {}
        self._new_ids, self._lock = count(1), threading.Lock()

    def close(self) -> None:
        self._db.close()

    def best(
        self, rows: Sequence[tuple[object, Fields]], query: str, weights: str, limit: int
    ) -> list[tuple[int, float]]:
        """Positions in `rows`, with their scores. Each row has a name that tells it apart."""
        words = re.findall(r"[^\W_]+", _spaced(query, singles=False).lower())
        terms = list(dict.fromkeys([word for word in words if word not in _STOP_WORDS] or words))
        if not terms:
            return []
        with self._lock:
            self._hold(rows)
            positions = {self._ids[row]: position for position, row in enumerate(rows)}
            found = self._db.execute(
                f"SELECT rowid, -bm25(memory, {weights}) AS score FROM memory"
                " WHERE memory MATCH ? ORDER BY score DESC LIMIT ?",
                (" OR ".join(f'"{term}"' for term in terms[:_MOST_TERMS]), limit),
            )
            return [(positions[row_id], score) for row_id, score in found]

    def _hold(self, rows: Sequence[tuple[object, Fields]]) -> None:
        def values(row_id: int, fields: Fields) -> tuple[int | str, ...]:
            return row_id, *(_spaced(text, singles=True) for text in fields)

        gone = [values(self._ids.pop(row), row[1]) for row in self._ids.keys() - set(rows)]
        new = {row: next(self._new_ids) for row in rows if row not in self._ids}
        with self._db:
            self._db.executemany(
                "INSERT INTO memory (memory, rowid, t, d, b) VALUES ('delete', ?, ?, ?, ?)", gone
            )
            self._db.executemany(
                "INSERT INTO memory (rowid, t, d, b) VALUES (?, ?, ?, ?)",
                (values(row_id, row[1]) for row, row_id in new.items()),
            )
        self._ids |= new


_index_of_entries = cache(_Index)


def _best(
    entries: Sequence[Entry], query: str, weights: str, limit: int
) -> list[tuple[int, float]]:
    rows = [(each.id, (each.title, each.description, each.body)) for each in entries]
    return _index_of_entries().best(rows, query, weights, limit)


def recall(entries: Sequence[Entry], query: str, limit: int) -> list[Entry]:
    return [entries[at] for at, _ in _best(entries, query[:1000], _FOR_A_QUERY, limit)]


def whole_text(entry: Entry) -> str:
    return f"{entry.title}\n{entry.description}\n{entry.body}"


def related(
    entries: Sequence[Entry], text: str, own: str | None = None, limit: int = 3
) -> list[Related]:
    """The entries closest to a text, other than the one whose id is `own`."""
    text = text[:_MOST_CHARACTERS]
    ranked = _best(entries, text, _ALIKE, limit + 1)
    closest = [(entries[at], score) for at, score in ranked if entries[at].id != own][:limit]
    return [Related(entry, score, _best_sentence(entry, text)) for entry, score in closest]


def sentences_of(text: str) -> list[str]:
    pieces = (one_line(piece).lstrip("-#>| ") for piece in SENTENCE_END.split(f"\n{text}"))
    return [each for each in pieces if len(each) >= _SHORTEST_SENTENCE]


def _best_sentence(entry: Entry, text: str) -> str:
    body = redact(entry.body[:_MOST_CHARACTERS])  # It is shown beside other entries.
    sentences = sentences_of(body)
    with closing(_Index()) as index:
        best = index.best(list(enumerate(("", "", each) for each in sentences)), text, _ALIKE, 1)
    return shorten(
        sentences[best[0][0]] if best else redact(entry.description) or one_line(body), 300
    )


def closest_first(entries: Sequence[Entry], own: Entry) -> list[Entry]:
    """Every other entry, beginning with the three that are closest."""
    first = [each.entry for each in related(entries, whole_text(own), own.id)]
    left_out = {each.id for each in (own, *first)}
    return [*first, *(each for each in entries if each.id not in left_out)]
