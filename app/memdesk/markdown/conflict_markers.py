"""Finds what an unfinished git merge leaves in a file."""

from __future__ import annotations

import re

from memdesk.markdown.document import parse
from memdesk.text.encoding import text_of

_MARKER = re.compile(r"^(?:<{7,12}|>{7,12})(?: [^\n]*+|\r)?$", re.MULTILINE)


def conflict_lines(data: bytes) -> list[int]:
    """The first line of each conflict outside a code fence. Half a conflict counts too."""
    if b"<<<<<<<" not in data and b">>>>>>>" not in data:
        return []
    document, found, is_open = parse(text_of(data)), [], False
    for marker in _MARKER.finditer(document.text):
        opens, fenced = marker[0].startswith("<"), document.code_at(marker.start())
        if not fenced and (opens or not is_open):
            found.append(document.line_of(marker.start()) + 1)
        is_open = opens and not fenced
    return found
