"""A folder of Markdown notes with no hub: Serena's memories, or a memory bank."""

from __future__ import annotations

from memdesk.kinds.notes.layout import detect
from memdesk.kinds.protocol import Kind

__all__ = ["detect", "load"]


def load() -> Kind:
    from memdesk.kinds.notes.kind import NotesKind

    return NotesKind()
