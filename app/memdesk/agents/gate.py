"""Turns an agent's Write or Edit inside the store into a proposal."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from memdesk.errors import MemdeskError
from memdesk.text.encoding import decode, well_formed


def gate(store: Path, event: dict[str, Any]) -> str | None:
    """The reason to give the agent once its text is safely queued; None to let the call be."""
    if event.get("tool_name") not in ("Write", "Edit"):
        return None
    call = event["tool_input"]
    root = Path(os.path.realpath(store.expanduser()))
    root = root.parent if root.name == "MEMORY.md" else root
    target = Path(os.path.realpath(Path(event.get("cwd") or ".", call["file_path"])))
    if not target.is_relative_to(root):
        return None

    from memdesk.service.stores import Stores  # Most writes are elsewhere, and should not wait.

    def written(versions: list[bytes]) -> bytes:
        if event["tool_name"] == "Write":
            return well_formed(call["content"]).encode()
        return _edited(call, versions)

    actor = str(event.get("agent_type") or "agent")
    item = Stores.default().open(root).hold(target.relative_to(root).as_posix(), written, actor)
    return (
        f"Memdesk has queued this memory for a person to review (item {item}). Your text is saved "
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
