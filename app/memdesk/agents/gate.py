"""Turns an agent's Write or Edit inside a store, in any worktree, into a proposal."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from memdesk.errors import MemdeskError
from memdesk.model.inbox import HELD
from memdesk.model.store import Store
from memdesk.setup.project_stores import (
    authorized_around,
    copy_around,
    session_folder,
    worktree_file,
    worktree_name,
)
from memdesk.text.encoding import decode, well_formed


def gate(named_store: str, project: str, event: dict[str, Any]) -> str | None:
    """The reason to give the agent once its text is safely queued; None to let it write."""
    if event.get("tool_name") not in ("Write", "Edit"):
        return None
    working_folder = event.get("cwd") or ""
    target = Path(os.path.realpath(Path(working_folder, event["tool_input"]["file_path"])))
    if named_store:
        root = Path(os.path.realpath(os.path.expanduser(named_store)))
        stores = [Store(root.parent if root.name == "MEMORY.md" else root, "")]
    else:
        stores = _stores_around(session_folder(project, working_folder))
    # A store can lie inside another's folder, and then the file is the inner one's.
    for store in sorted(stores, key=lambda each: -len(each.root.parts)):
        folder = copy_around(store, target) or store.root
        if target.is_relative_to(folder):
            return _hold(store, folder, target, event)
    return None


def _stores_around(folder: Path) -> list[Store]:
    """A subfolder may be a project of its own, and is still inside the outer one."""
    stores = authorized_around(folder)
    project = stores[0].project if stores else None
    if not project or project == project.parent or (project / ".git").exists():
        return stores
    return stores + _stores_around(project.parent)


def _hold(store: Store, folder: Path, target: Path, event: dict[str, Any]) -> str:
    from memdesk.service.stores import Stores  # Most writes are elsewhere, and should not wait.

    service, call = Stores.default().open(store.root, store.kind or None), event["tool_input"]
    actor = str(event.get("agent_type") or "agent")

    def written(versions: list[bytes]) -> bytes:
        if event["tool_name"] == "Write":
            return well_formed(call["content"]).encode()
        return _edited(call, versions)

    def written_in_worktree(versions: list[bytes]) -> bytes:
        """Only what the agent changes is carried over, since its branch may be behind."""
        from memdesk.text.merge import Collision, reapply

        if (seen := worktree_file(target)) is None:
            return written(versions)
        after = written([seen, *versions])
        with suppress(Collision):
            return reapply(seen, after, versions[0] if versions else None) or after
        return after

    if folder != store.root:
        actor += f" in the worktree {worktree_name(target)}"
    write = written if folder == store.root else written_in_worktree
    item = service.hold(target.relative_to(folder).as_posix(), write, actor)
    return (
        f"{HELD} this memory for a person to review (item {item}). Your text is saved "
        "in full. Do not retry this write or make it another way. If it is a new topic, do still "
        "add its line to MEMORY.md; that is queued with it."
    )


def _edited(call: dict[str, Any], versions: list[bytes]) -> bytes:
    """Apply an Edit to the first version that has its text, as the host would."""
    old, new = call["old_string"], well_formed(call["new_string"])
    if not old and not versions:
        return new.encode()
    for data in versions:
        decoded = decode(data)
        for ending in ("\n", "\r\n"):
            count = decoded.text.count(old.replace("\n", ending)) if old else 0
            if count == 1 or (count and call.get("replace_all")):
                return decoded.encode(
                    decoded.text.replace(old.replace("\n", ending), new.replace("\n", ending))
                )
    raise MemdeskError("The edit does not match the file, so it is left to the host.")
