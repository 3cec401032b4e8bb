"""Marks outside text as data in a request to an agent."""

from __future__ import annotations

import re

from memdesk.text.invisible import reveal

# A host attaches the file that follows such an @ before the model reads a word.
_MENTION = re.compile(r"(?<![A-Za-z0-9`])@(?=\S)")


def as_data(text: str) -> list[str]:
    """Each line behind a bar. Whatever could end a line starts a new one, with its own bar."""
    lines = map(reveal, text.splitlines() or [""])
    return ["| " + _MENTION.sub(r"\\@", line) for line in lines]
