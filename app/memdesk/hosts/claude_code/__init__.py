"""How Claude Code loads instructions and a hub, and where it keeps its hooks and servers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memdesk.hosts.claude_code.memory import ClaudeCodeMemory
from memdesk.hosts.protocol import Host

if TYPE_CHECKING:
    from memdesk.hosts.loading import Loading
    from memdesk.hosts.transcripts import Transcripts


def _load_instructions(loading: Loading) -> None:
    from memdesk.hosts.claude_code.instructions import load

    load(loading)


def _transcripts() -> Transcripts:
    from memdesk.hosts.claude_code.transcripts import ClaudeTranscripts

    return ClaudeTranscripts()


HOST = Host("claude-code", "Claude Code", ClaudeCodeMemory, _load_instructions, _transcripts)
