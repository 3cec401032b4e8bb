"""Gives a project of the demo some invented conversations, in a folder of the demo's own."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from memdesk.hosts.claude_code.folders import folder_name
from memdesk.hosts.claude_code.transcripts import ClaudeTranscripts
from memdesk.model.progress import Progress
from memdesk.model.store import Store
from memdesk.service.stores import Stores
from memdesk.transcripts.tally import tally_at


def converse(script: Mapping[str, Any], store: Store, stores: Stores, seconds: int) -> None:
    project, config = store.project or store.root, stores.folders.config / "claude"
    (folder := config / "projects" / folder_name(project)).mkdir(parents=True, exist_ok=True)
    shared = {"cwd": str(project), "gitBranch": script["branch"], "promptId": str(seconds)}
    shared["timestamp"] = datetime.fromtimestamp(seconds, UTC).isoformat()
    rows = (shared | {"type": who, "message": {"content": said}} for who, said in _rows(script))
    (folder / f"{seconds}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    stores.allow_transcripts(project, True)
    host = ClaudeTranscripts({"CLAUDE_CONFIG_DIR": str(config)})
    tally_at(stores.folders.tally_of(project)).logs(host, [store], Progress())


def _rows(script: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    yield "user", script["asked"]
    for number, (tool, given) in enumerate(script["calls"]):
        yield "assistant", [{"type": "tool_use", "id": str(number), "name": tool, "input": given}]
        yield "user", [{"type": "tool_result", "tool_use_id": str(number)}]
