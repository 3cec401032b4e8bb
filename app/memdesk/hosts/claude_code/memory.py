"""Claude Code's memory. A hub that is in no other host's place is taken to be its own."""

from __future__ import annotations

from collections.abc import Mapping

from memdesk.hosts.claude_code.load import load
from memdesk.hosts.memory import HUB, Cut, Memory
from memdesk.model.budgets import LoadedText
from memdesk.model.store import Policy
from memdesk.text.encoding import text_of


class ClaudeCodeMemory(Memory):
    cut = Cut.END
    limit = "It loads the first 200 lines or 25,000 characters, and drops the end."
    reads_frontmatter = True

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        return (load(HUB, text_of(files.get(HUB)), policy),)
