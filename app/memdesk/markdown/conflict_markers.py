"""Finds what an unfinished git merge leaves in a file."""

from __future__ import annotations

import re

from memdesk.markdown.roles import fenced_lines
from memdesk.text.encoding import text_of

_MARKER = re.compile(r"^(?:<{7,12}|>{7,12})(?: [^\n]*+|\r)?$", re.MULTILINE)


def conflict_lines(data: bytes) -> list[int]:
    """The first line of each conflict outside a code fence. Half a conflict counts too."""
    if b"<<<<<<<" not in data and b">>>>>>>" not in data:
        return []
    text = text_of(data)
    fenced, found, is_open = fenced_lines(text), [], False
    for marker in _MARKER.finditer(text):
        index = text.count("\n", 0, marker.start())
        opens = marker[0].startswith("<")
        if index not in fenced and (opens or not is_open):
            found.append(index + 1)
        is_open = opens and index not in fenced
    return found
