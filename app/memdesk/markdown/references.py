"""Reference links, `[words][label]`, which mean nothing apart from their file's definitions."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from memdesk.markdown.links import DEFINITION, REFERENCE, replaced, without_code


@lru_cache(maxsize=4)
def definitions(text: str) -> Mapping[str, str]:
    """Each label's target. As in Markdown, case is ignored and the first definition wins."""
    found = DEFINITION.finditer(without_code(text)) if "]: " in text else ()
    return {match["text"].casefold(): match["target"] for match in reversed(list(found))}


def spelled_out(text: str, targets: Mapping[str, str]) -> str:
    """The text with these labels' references as inline links, which work in any file."""
    return replaced(
        text,
        (
            (*match.span(), f"[{text[match.start(1) : match.end(1)]}]({targets[_label(match)]})")
            for match in (REFERENCE.finditer(without_code(text)) if targets else ())
            if _label(match) in targets
        ),
    )


def inlined(text: str, wanted: Callable[[str], bool] = bool) -> str:
    """The text with references to the wanted targets spelled out, and those definitions gone."""
    targets = {label: target for label, target in definitions(text).items() if wanted(target)}
    text = spelled_out(text, targets)
    found = DEFINITION.finditer(without_code(text)) if targets else ()
    return replaced(
        text,
        (
            (match.start(), text.find("\n", match.end()) + 1 or len(text), "")
            for match in found
            if match["text"].casefold() in targets
        ),
    )


def labels_in(text: str) -> set[str]:
    return {_label(match) for match in REFERENCE.finditer(text)}


def _label(reference: re.Match[str]) -> str:
    return (reference[2] or reference[1]).casefold()
