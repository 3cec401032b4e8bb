"""Tells which kinds of store a folder holds, without loading any of them."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.kinds.nodes import layout
from memdesk.model.store import Reader

_HOANGSA_LISTS = ("LESSONS.md", "LESSONS.pending.md", "MEMORY.pending.md")


def kinds_in(reader: Reader) -> Iterator[str]:
    """In order of precedence."""
    files, folders = reader.glance()
    listed = any(b"\n### " in b"\n" + reader.peek(name) for name in _HOANGSA_LISTS if name in files)
    fresh = "LESSONS.md" in files and "config.toml" in files
    if listed or fresh or "memory-history.jsonl" in files or ".hoangsa" in reader.root.parts:
        yield "hoangsa"
    if layout.detect(reader):
        yield "nodes"
    if ".beads" in folders:
        yield "beads"
    # The host makes a memory folder before it saves anything, so an empty one counts.
    empty = all(name.startswith(".") for name in files + folders)
    topics = ".git" not in folders and any(name.lower().endswith(".md") for name in files)
    if "MEMORY.md" in files + folders or topics or empty:
        yield "hub"
