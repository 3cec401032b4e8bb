"""Words with a colour. A colour never appears without them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Tone(StrEnum):
    GOOD = "good"
    INFO = "info"
    QUIET = "quiet"
    WARNING = "warning"
    BAD = "bad"


@dataclass(frozen=True)
class Note:
    """A sentence for the preview, with the word and colour of its badge."""

    badge: str
    text: str
    tone: Tone = Tone.INFO
    beside: str = ""  # Text to compare side by side.
