"""Tells which kinds of store a folder holds, without loading any of them."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.kinds.nodes import layout
from memdesk.model.store import Reader

_PROJECT_PAGES = {
    "readme",
    "claude",
    "claude.local",
    "agents",
    "changelog",
    "contributing",
    "license",
}
_HOANGSA_LISTS = ("LESSONS.md", "LESSONS.pending.md", "MEMORY.pending.md")


def kinds_in(reader: Reader) -> Iterator[str]:
    """In order of precedence."""
    files, folders = reader.list_only()
    listed = any(b"\n### " in b"\n" + reader.peek(name) for name in _HOANGSA_LISTS if name in files)
    fresh = "LESSONS.md" in files and "config.toml" in files
    if listed or fresh or "memory-history.jsonl" in files or ".hoangsa" in reader.root.parts:
        yield "hoangsa"
    if layout.detect(reader):
        yield "nodes"
    if ".beads" in folders:
        yield "beads"
    # The host makes a memory folder before it saves anything, so an empty one counts.
    empty = not folders and all(name.startswith(".") for name in files)
    loaded_texts = [
        n for n in files if n.lower().endswith(".md") and n.lower()[:-3] not in _PROJECT_PAGES
    ]
    if ".git" in folders:  # Probably a project's root, whose own pages have no frontmatter.
        loaded_texts = [name for name in loaded_texts[:20] if reader.peek(name).startswith(b"---")]
    if "MEMORY.md" in files + folders or loaded_texts or empty:
        yield "hub"
