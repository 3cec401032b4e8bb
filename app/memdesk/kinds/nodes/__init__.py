"""Memory nodes (`folio-memory/v1`), from which a hub is assembled for each agent."""

from __future__ import annotations

from memdesk.kinds.nodes.layout import detect
from memdesk.kinds.protocol import Kind

__all__ = ["detect", "load"]


def load() -> Kind:
    from memdesk.kinds.nodes.kind import KIND

    return KIND
