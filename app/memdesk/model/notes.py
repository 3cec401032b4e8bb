"""Messages with a tone. A tone's colour is never shown without words."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Tone(StrEnum):
    GOOD = "good"
    INFO = "info"
    QUIET = "quiet"
    WARNING = "warning"
    BAD = "bad"


class Note(NamedTuple):
    """A sentence for the preview, with the word and colour of its badge."""

    badge: str
    text: str
    tone: Tone = Tone.INFO
    beside: str = ""  # Text to compare side by side.
    whole: bool = False  # It is never cut to one line.
