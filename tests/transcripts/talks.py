"""Writes transcripts in the form that `make hosts` finds in the real Claude Code."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from memdesk.hosts.claude_code.folders import folder_name
from tests.support import Scratch

_numbers = count()


class Talk:
    def __init__(self, folder, session="s1", *, days_ago=1, parent=None, agent=""):
        self.folder, self.session, self.turn = folder, session, parent.turn if parent else ""
        self._start = datetime.now(UTC) - timedelta(days_ago)
        self._home = Scratch(Path.home() / ".claude/projects" / folder_name(folder))
        self._name = f"{session}/subagents/agent-a1" if agent else session
        self.path = self._home.write(f"{self._name}.jsonl", "").root / f"{self._name}.jsonl"
        if agent:
            self._home.write(f"{self._name}.meta.json", json.dumps({"agentType": agent}))
            self._row("user", "Look into it.", promptId=self.turn, isSidechain=True)

    def _row(self, sort, content, **more):
        at = self._start + timedelta(seconds=next(_numbers) / 100)
        row = {"type": sort, "timestamp": at.isoformat(), "cwd": str(self.folder)}
        row |= {"sessionId": self.session, "gitBranch": "refunds", "message": {"content": content}}
        self._home.append(f"{self._name}.jsonl", json.dumps(row | more) + "\n")

    def asks(self, words="Go on."):
        self.turn = f"p{next(_numbers)}"
        self._row("user", words, promptId=self.turn)
        return self

    def calls(self, tool, error="", **given):
        name = f"t{next(_numbers)}"
        self._row("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": given}])
        result = {"type": "tool_result", "tool_use_id": name, "content": error or "ok"}
        self._row("user", [result | {"is_error": bool(error)}], promptId=self.turn)
        return self

    def reads(self, store, file):
        return self.calls("Read", file_path=str(store.root / file))

    def writes(self, store, file, text):
        store.write(file, text)
        return self.calls("Write", file_path=str(store.root / file), content=text)
