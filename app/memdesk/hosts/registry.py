"""Every host. A host's own modules are imported only when they are needed."""

from __future__ import annotations

from memdesk.hosts import claude_code, codex, gemini

HOSTS = {host.id: host for host in (claude_code.HOST, codex.HOST, gemini.HOST)}
WITH_INSTRUCTIONS = tuple(host.id for host in HOSTS.values() if host.load_instructions)
