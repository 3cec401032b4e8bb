"""Claude Code's memory. A hub that is in no other host's place is taken to be its own."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Mapping

from memdesk.hosts.claude_code.load import load
from memdesk.hosts.claude_code.stripping import as_written, stripped
from memdesk.hosts.memory import HUB, Cut, Memory
from memdesk.model.budgets import LoadedText
from memdesk.model.store import AGENT_FOLDERS, Policy
from memdesk.text.encoding import text_of


class ClaudeCodeMemory(Memory):
    cut = Cut.END
    limit = "It loads the first 200 lines or 25,000 characters, and drops the end."
    reads_frontmatter = True

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        data = files.get(HUB, b"")
        text = text_of(data)
        if self.root.parent.name in AGENT_FOLDERS:  # Nothing is stripped from a subagent's hub.
            return (load(HUB, text, as_written(text), policy),)
        return (load(HUB, text, stripped(text, has_bom=data.startswith(BOM_UTF8)), policy),)
