"""How OpenHands loads memory."""

from __future__ import annotations

from memdesk.hosts.openhands.memory import OpenHandsMemory
from memdesk.hosts.protocol import Host

HOST = Host("openhands", "OpenHands", OpenHandsMemory)
