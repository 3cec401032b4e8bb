"""How one host keeps a hub store and hands it to the agent. Each host's `memory.py` has one."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar, NamedTuple

from memdesk.hosts.settings_files import SettingsFiles
from memdesk.model.budgets import LoadedText
from memdesk.model.store import Policy, Reader

HUB = "MEMORY.md"


class Cut(Enum):
    """What the agent loses when the text is over the limit."""

    END = auto()
    START = auto()
    MIDDLE = auto()
    NOTHING = auto()


class HubPlace(NamedTuple):
    root: Path
    project: Path | None = None
    note: str = ""


class Memory:
    cut: ClassVar[Cut]
    limit: ClassVar[str]  # One sentence, for someone who is choosing the host.
    # Whether the hub is meant to be short lines that link topics, as opposed to the memory itself.
    is_index: ClassVar[bool] = True
    is_understood: ClassVar[bool] = True  # Whether `load` can tell what the agent gets.
    reads_frontmatter: ClassVar[bool] = False
    topic_folder: ClassVar[str] = ""  # Where new files go, so that the host finds them.
    read_only: ClassVar[str] = ""  # Why Memdesk writes nothing here.

    def __init__(self, root: Path, environment: Mapping[str, str] = os.environ) -> None:
        self.root, self.environment = root, environment

    @classmethod
    def places(
        cls, projects: Sequence[Path], environment: Mapping[str, str], files: SettingsFiles
    ) -> Iterator[HubPlace]:
        """Where it would keep the person's memory, and that of these projects."""
        return iter(())

    def is_in_place(self) -> bool:
        """Whether the folder is one of this host's, to judge by where it is."""
        return False

    def gather(self, reader: Reader) -> None:
        reader.take_tree(suffix=".md")
        reader.take(HUB)

    def holds(self, file: str) -> bool:
        """Whether `gather` would take this Markdown file."""
        return True

    def finds_unaided(self, file: str) -> bool:
        """Whether the agent gets to this file without a link from the hub."""
        return False

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        """What the agent gets from these files at the start of a session, the main text first."""
        raise NotImplementedError

    def instructions(self) -> Iterator[tuple[str, str]]:
        """The name and text of each file in the folder that is loaded, but is not memory."""
        return iter(())

    def unreadable(self) -> Mapping[Path, str]:
        """Files outside the store that `load` depends on and could not read, with the causes."""
        return {}


def losing(text: LoadedText, start: int, end: int) -> LoadedText:
    """With every line marked as lost that has a character between these offsets."""
    first, last = (text.text.count("\n", 0, at) + 1 for at in (start, max(end - 1, start)))
    first += text.text[start : start + 1] == "\n" and first < last
    budgets = tuple(each._replace(first_line_over=first) for each in text.budgets)
    return text._replace(first_lost_line=first, last_lost_line=last, budgets=budgets)
