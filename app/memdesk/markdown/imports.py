"""Finds the `@path` imports of an instruction file, such as `CLAUDE.md`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.markdown.document import Document

_IMPORT = re.compile(r"@(?<![^\s(*_]@)((?:\\ |[^\s\0#)*])++)")


def imports(document: Document) -> Iterator[tuple[int, str, str]]:
    """Each line number, with the path that it names and how that is written. Code has none."""
    for match in _IMPORT.finditer(document.prose):
        path = match[1].replace("\\ ", " ").rstrip(".,;:!?")
        yield document.line_of(match.start()) + 1, path, match[0]
