"""Which words differ between the old and the new lines of a change."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdesk.text.merge import hunks
from memdesk.text.similarity import CJK

_TOKEN = re.compile(rf"{CJK}|(?:(?!{CJK})\w)+|\S")
_MOST_TOKENS = 4000
_LEAST_IN_COMMON = 0.45  # Below this a line was rewritten, and marks would only be noise.

Spans = list[tuple[int, int]]


class _Token(NamedTuple):
    line: int
    start: int
    end: int
    text: str


def changed_words(old: Sequence[str], new: Sequence[str]) -> list[Spans]:
    """The spans to mark in each line, for the old lines and then the new. Wrapping is ignored."""
    before, after = _tokens(old), _tokens(new)
    if not 0 < len(before) * len(after) <= _MOST_TOKENS**2:
        return [[] for _ in (*old, *new)]
    runs = hunks([each.text for each in before], [each.text for each in after])
    removed = [before[run.old_start : run.old_end] for run in runs]
    added = [after[run.new_start : run.new_end] for run in runs]
    if len(before) - sum(map(len, removed)) < _LEAST_IN_COMMON * min(len(before), len(after)):
        return [[] for _ in (*old, *new)]
    return [*_spans(old, removed), *_spans(new, added)]


def _tokens(lines: Sequence[str]) -> list[_Token]:
    return [
        _Token(number, *match.span(), match[0])
        for number, line in enumerate(lines)
        for match in _TOKEN.finditer(line)
    ]


def _spans(lines: Sequence[str], runs: list[list[_Token]]) -> list[Spans]:
    spans: list[Spans] = [[] for _ in lines]
    for token in (token for run in runs for token in run):
        own = spans[token.line]
        touches = own and not lines[token.line][own[-1][1] : token.start].strip()
        own.append((own.pop()[0] if touches else token.start, token.end))
    return [
        own if sum(end - start for start, end in own) <= (1 - _LEAST_IN_COMMON) * len(line) else []
        for line, own in zip(lines, spans, strict=True)
    ]
