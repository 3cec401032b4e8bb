"""Reads what an agent's process has printed."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from memdesk.text.names import shorten
from memdesk.text.secrets import mask

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_OPENING = re.compile(r'\{\s*"')
_MOST_TRIES = 2000  # Each failed try costs a pass over the text.


class Reply(NamedTuple):
    text: str
    dollars: float | None = None

    @classmethod
    def read(cls, printed: str) -> Reply:
        """Claude Code wraps the model's text in an object that also has the cost."""
        try:
            whole = json.loads(printed)
            last = whole[-1] if isinstance(whole, list) else whole  # With its setting `verbose`.
            cost = last.get("total_cost_usd")
            return cls(last["result"] + "", cost if isinstance(cost, int | float) else None)
        except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
            return cls(printed)

    def answers(self) -> list[dict[str, object]]:
        """From among a model's sentences and fences. Of two on the same matter, the last counts."""
        decoder, found, end = json.JSONDecoder(strict=False), {}, 0
        for start in [match.start() for match in _OPENING.finditer(self.text)][-_MOST_TRIES:]:
            if start < end:
                continue
            try:
                value, after = decoder.raw_decode(self.text, start)
            except (ValueError, RecursionError):
                continue
            if "verdict" in value:
                found[str(value.get("entry")), str(value.get("other") or "")], end = value, after
        return list(found.values())


def last_lines(text: str, count: int) -> str:
    """Masked before it is cut, since half a secret would not be recognised."""
    lines = filter(str.strip, mask(_COLOUR_CODE.sub("", text)).splitlines())
    return "\n".join(shorten(line, 240) for line in list(lines)[-count:])
