"""Codex's memory: one store for all projects, of which only a summary is loaded."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memdesk.hosts.codex.folders import codex_home
from memdesk.hosts.memory import Cut, HubPlace, Memory, losing
from memdesk.hosts.settings_files import SettingsFiles, setting
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.store import Policy, Reader
from memdesk.text.encoding import text_of

SUMMARY = "memory_summary.md"
SUMMARY_BYTES = 10_000
_BYTES_IN_A_TOKEN = 4  # The host's own reckoning.
_FOLDER = "memories"
# What Codex writes for its own background agent.
_SCAFFOLDING = re.compile(r"phase2_workspace_diff\.md|extensions/[^/]+/instructions\.md")
_ADVICE = "Codex drops the middle. It writes this file, so ask it to shorten its memory."


class CodexMemory(Memory):
    cut = Cut.MIDDLE
    limit = f"It loads 10,000 bytes of {SUMMARY}, and drops the middle. The store is read-only."
    is_index = False
    read_only = "Codex rewrites this memory itself, so Memdesk only reads it."

    @classmethod
    def places(
        cls, projects: Sequence[Path], environment: Mapping[str, str], files: SettingsFiles
    ) -> Iterator[HubPlace]:
        home = codex_home(environment)
        on = setting([files.toml(home / "config.toml")], "features", "memories", default=False)
        note = "Read-only" if on else "Read-only; config.toml does not switch memories on"
        yield HubPlace(home / _FOLDER, note=note)

    def is_in_place(self) -> bool:
        own = (codex_home(self.environment) / _FOLDER).resolve()
        files = (self.root / name for name in (SUMMARY, "raw_memories.md"))
        copied = self.root.name != "memories_v2" and all(map(os.path.isfile, files))
        return self.root == own or self.root.match(f".codex/{_FOLDER}") or copied

    def gather(self, reader: Reader) -> None:
        reader.take_tree(suffix=".md", leave=_SCAFFOLDING.fullmatch)

    def holds(self, file: str) -> bool:
        return not _SCAFFOLDING.fullmatch(file)

    def finds_unaided(self, file: str) -> bool:
        return True

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        text = text_of(files.get(SUMMARY))
        data = text.strip().encode()
        budget = Budget("host-size", "Codex's limit", SUMMARY, "bytes", len(data), SUMMARY_BYTES)
        whole = LoadedText(SUMMARY, text, text.strip(), (budget._replace(caveat=_ADVICE),))
        if not budget.over:
            return (whole,)
        half = SUMMARY_BYTES // 2
        head, tail = (part.decode(errors="ignore") for part in (data[:half], data[-half:]))
        tokens = -((SUMMARY_BYTES - len(data)) // _BYTES_IN_A_TOKEN)
        cut = whole._replace(loaded=f"{head}…{tokens} tokens truncated…{tail}")
        start = len(text) - len(text.lstrip())
        return (losing(cut, start + len(head), len(text.rstrip()) - len(tail)),)
