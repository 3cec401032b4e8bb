"""How OpenClaw loads memory."""

from __future__ import annotations

from memdesk.hosts.openclaw.memory import OpenClawMemory
from memdesk.hosts.protocol import Host

HOST = Host("openclaw", "OpenClaw", OpenClawMemory)
