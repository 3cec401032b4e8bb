"""The files that define Claude Code's subagents, and say whether each has a memory of its own."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memdesk.markdown import frontmatter
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of

_MOST_DEFINITIONS = 500


class Definition(NamedTuple):
    file: Path
    scope: str  # Its `memory` key: user, project, local, or empty.


def definition_of(agent: str, homes: Iterable[Path]) -> Definition | None:
    """From the first of these `.claude` folders that has one."""
    for home in dict.fromkeys(homes):
        files = sorted((home / "agents").rglob("*.md"), key=lambda file: file.stem != agent)
        for file in files[:_MOST_DEFINITIONS]:
            with suppress(OSError):
                values = frontmatter.parse(text_of(read_small(file))).values()
                if values.get("name", file.stem) == agent:
                    return Definition(file, values.get("memory", ""))
    return None
