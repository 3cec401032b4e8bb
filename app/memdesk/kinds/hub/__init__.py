"""A hub store: `MEMORY.md` and the topic files behind it."""

from __future__ import annotations

from memdesk.hosts.registry import USUAL, host_at
from memdesk.kinds.hub.project_folder import is_a_projects, is_project_page
from memdesk.kinds.protocol import Kind
from memdesk.model.store import Reader


def detect(reader: Reader) -> bool:
    files, folders = reader.list_only()
    if "MEMORY.md" in files + folders:
        return True
    # The host makes a memory folder before it saves anything, so an empty one counts.
    empty = not folders and all(name.startswith(".") for name in files)
    pages = [n for n in files if n.lower().endswith(".md") and not is_project_page(n)]
    if ".git" in folders or is_a_projects(reader.root):  # Its own pages have no frontmatter.
        pages = [name for name in pages[:20] if reader.peek(name).startswith(b"---")]
    return bool(pages) or empty or host_at(reader.root) is not USUAL


def load() -> Kind:
    from memdesk.kinds.hub.kind import KIND

    return KIND
