"""The Claude Code hook. Whatever goes wrong, it exits 0 and the agent's own write goes ahead."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

_MOST_BYTES = 64 * 1024 * 1024  # A longer event is cut, so it fails to parse and the call goes on.


def main(arguments: list[str]) -> int:
    try:
        if answer := _answer(arguments):
            print(json.dumps(answer), flush=True)
    except Exception as error:
        print(f"memdesk hook: {type(error).__name__}: {str(error)!a}", file=sys.stderr)
    return 0


def _answer(arguments: list[str]) -> dict[str, Any] | None:
    words = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    store, project = (
        words[words.index(flag) + 1] if flag in words else "" for flag in ("--store", "--project")
    )
    store = store or ("" if project else os.environ.get("S4U_MEMORY_PATH", ""))
    if not store and not project:
        return None
    raw = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(_MOST_BYTES)
    event = json.loads(raw) if raw.strip() else {}
    name = event.get("hook_event_name") or ("PreToolUse" if "tool_name" in event else "Stop")
    if name in ("Stop", "SubagentStop"):
        from memdesk.review.hook_check import complaint

        message = complaint(Path(store).expanduser()) if store else _complaints(project, event)
        return {"systemMessage": message} if message else None
    if name == "PreToolUse" and "--gate" in words:
        from memdesk.agents.gate import gate

        if reason := gate(store, project, event):
            decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": {"hookEventName": name, **decision}}
    return None


def _complaints(project: str, event: dict[str, Any]) -> str:
    """About each hub of the project, as the session's own worktree has it."""
    from memdesk.review.hook_check import complaint
    from memdesk.setup.project_stores import copy_around, served_around, session_folder

    folder, messages = session_folder(project, event.get("cwd") or ""), []
    for store in served_around(folder):
        hub = (copy_around(store, folder) or store.root) / "MEMORY.md"
        if store.kind == "hub" and store.host in ("", "claude-code") and os.path.lexists(hub):
            messages.append(complaint(hub, f"{store.name_in_project}/{hub.name}"))
    return "\n".join(filter(None, messages))
