"""How Gemini CLI loads instructions and memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memdesk.hosts.gemini.memory import GeminiMemory
from memdesk.hosts.protocol import Host

if TYPE_CHECKING:
    from memdesk.hosts.loading import Loading


def _load_instructions(loading: Loading) -> None:
    from memdesk.hosts.gemini.instructions import load

    load(loading)


HOST = Host("gemini", "Gemini CLI", GeminiMemory, _load_instructions)
