"""The Claude Code hook. Whatever goes wrong, it exits 0 and the agent's work goes ahead."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memdesk.errors import MemdeskError

if TYPE_CHECKING:
    from memdesk.advice.adviser import Adviser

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
    if "--advise" in words:
        return _advice(name, store, project, event)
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


def _advice(name: str, store: str, project: str, event: dict[str, Any]) -> dict[str, Any] | None:
    file = str(event.get("tool_input", {}).get("file_path", ""))
    if name == "PostToolUse" and not (event["tool_name"] == "Read" and file.endswith(".md")):
        return None  # Most reads are of code, and end here.
    adviser, text = _adviser(store, project, event), ""
    if name == "Stop":
        # Once the agent goes on because of a hook, it is never held again in that turn.
        text = "" if event.get("stop_hook_active") else adviser.after_a_turn()
        return {"decision": "block", "reason": text} if text else None
    if name == "UserPromptSubmit":
        adviser.begin_turn()
    elif name == "PostToolUse":
        text = adviser.with_a_read(Path(os.path.realpath(Path(event.get("cwd") or "", file))))
    elif name in ("SessionStart", "SubagentStart"):
        compacted = event.get("source") == "compact"
        text = adviser.at_the_start(event.get("agent_type") or "", has_forgotten=compacted)
    output = {"hookEventName": name, "additionalContext": text}
    return {"hookSpecificOutput": output} if text else None


def _adviser(store: str, project: str, event: dict[str, Any]) -> Adviser:
    from memdesk.advice.adviser import Adviser
    from memdesk.setup.project_stores import as_seen_from, session_folder

    working = event.get("cwd") or ""
    stores = as_seen_from(session_folder(project or ".", working), Path(working), store)
    return Adviser(stores, str(event.get("session_id")), str(event.get("agent_id") or ""))


def _complaints(project: str, event: dict[str, Any]) -> str:
    """About each hub of the project, as the session's own worktree has it."""
    from memdesk.hosts.claude_code.settings import connected
    from memdesk.review.hook_check import complaint
    from memdesk.setup.project_stores import copy_around, served_around, session_folder

    folder, messages = session_folder(project, event.get("cwd") or ""), []
    for store in (stores := served_around(folder)):
        hub = (copy_around(store, folder) or store.root) / "MEMORY.md"
        if store.kind == "hub" and store.host in ("", "claude-code") and os.path.lexists(hub):
            messages.append(complaint(hub, f"{store.name_in_project}/{hub.name}"))
    is_advised = any("advise" in connected(store) for store in stores[:1])
    if event.get("session_id") and event.get("hook_event_name") == "Stop" and not is_advised:
        with suppress(MemdeskError):  # The hubs' faults are still worth telling.
            messages.append(_adviser("", project, event).for_the_person())
    return "\n".join(filter(None, messages))
