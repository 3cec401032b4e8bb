"""Ranks active entries for a query with BM25, matching word forms and CJK."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

from memdesk.model.entries import Entry
from memdesk.text.similarity import CJK

_RUN = re.compile(f"{CJK}+")
_STOP_WORDS = set("a an and are do does for how i in is of on or the to we what when".split())
_WEIGHTS = "5.0, 3.0, 1.0"  # Title, description, body.


def _spaced(text: str, *, singles: bool) -> str:
    """CJK has no spaces, so each pair of neighbouring characters becomes a word."""

    def pairs(run: re.Match[str]) -> str:
        characters = run[0]
        grams = [characters[at : at + 2] for at in range(len(characters) - 1)]
        return " ".join(["", *grams, *(characters if singles or not grams else ""), ""])

    return _RUN.sub(pairs, text.replace("ı", "i"))


def recall(entries: Sequence[Entry], query: str, limit: int) -> list[Entry]:
    words = re.findall(r"[^\W_]+", _spaced(query[:1000], singles=False).lower())
    terms = [word for word in words if word not in _STOP_WORDS] or words
    if not terms:
        return []
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(
            "CREATE VIRTUAL TABLE memory USING fts5(t, d, b, "
            "tokenize='porter unicode61 remove_diacritics 2')"
        )
        db.executemany(
            "INSERT INTO memory VALUES (?, ?, ?)",
            (
                [_spaced(text, singles=True) for text in (e.title, e.description, e.body)]
                for e in entries
            ),
        )
        rows = db.execute(
            "SELECT rowid FROM memory WHERE memory MATCH ?"
            f" ORDER BY bm25(memory, {_WEIGHTS}) LIMIT ?",
            (" OR ".join(f'"{term}"' for term in terms), limit),
        )
        return [entries[row[0] - 1] for row in rows]
