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
    store = (
        words[words.index("--store") + 1]
        if "--store" in words
        else os.environ.get("S4U_MEMORY_PATH")
    )
    if not store:
        return None
    raw = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(_MOST_BYTES)
    event = json.loads(raw) if raw.strip() else {}
    name = event.get("hook_event_name") or ("PreToolUse" if "tool_name" in event else "Stop")
    if name in ("Stop", "SubagentStop"):
        from memdesk.service.hook_check import complaint

        message = complaint(Path(store).expanduser())
        return {"systemMessage": message} if message else None
    if name == "PreToolUse" and "--gate" in words:
        from memdesk.agents.gate import gate

        if reason := gate(Path(store), event):
            decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": {"hookEventName": name, **decision}}
    return None
