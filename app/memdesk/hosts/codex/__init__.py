"""How OpenAI's Codex CLI loads instructions and memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memdesk.hosts.codex.memory import CodexMemory
from memdesk.hosts.protocol import Host

if TYPE_CHECKING:
    from memdesk.hosts.loading import Loading


def _load_instructions(loading: Loading) -> None:
    from memdesk.hosts.codex.instructions import load

    load(loading)


HOST = Host("codex", "Codex", CodexMemory, _load_instructions)
