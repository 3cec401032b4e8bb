"""A hoangsa-memory root: facts, lessons and preferences, with their pending files."""

from __future__ import annotations

from memdesk.kinds.protocol import Kind
from memdesk.model.store import Reader

_LISTS = ("LESSONS.md", "LESSONS.pending.md", "MEMORY.pending.md")


def detect(reader: Reader) -> bool:
    files = reader.list_only()[0]
    listed = any(b"\n### " in b"\n" + reader.peek(name) for name in _LISTS if name in files)
    fresh = "LESSONS.md" in files and "config.toml" in files
    return listed or fresh or "memory-history.jsonl" in files or ".hoangsa" in reader.root.parts


def load() -> Kind:
    from memdesk.kinds.hoangsa.kind import KIND

    return KIND
