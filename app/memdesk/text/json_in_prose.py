"""Finds a JSON object among the sentences and code fences that a model puts around it."""

from __future__ import annotations

import json
import re

_OPENING = re.compile(r'\{\s*"')
_MOST_TRIES = 2000  # Each failed try costs a pass over the text.


def last_object_with(key: str, text: str) -> dict[str, object] | None:
    decoder = json.JSONDecoder(strict=False)
    found, end = None, 0
    for start in [match.start() for match in _OPENING.finditer(text)][-_MOST_TRIES:]:
        if start < end:
            continue
        try:
            value, after = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if key in value:
            found, end = value, after
    return found
