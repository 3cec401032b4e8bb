"""Gemini CLI's private memory of a project, which it loads whole."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memdesk.hosts.gemini.folders import gemini_home, memory_folders
from memdesk.hosts.memory import HUB, Cut, HubPlace, Memory
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.model.budgets import LoadedText
from memdesk.model.store import Policy, Reader
from memdesk.text.encoding import text_of

_OLDER_HUB = "GEMINI.md"
_DRAFTS = ("skills/", ".inbox/")  # These wait for `/memory inbox`, and are not memory yet.


class GeminiMemory(Memory):
    cut = Cut.NOTHING
    limit = "It loads the whole file, comments included, and has no limit."

    @classmethod
    def places(
        cls, projects: Sequence[Path], environment: Mapping[str, str], files: SettingsFiles
    ) -> Iterator[HubPlace]:
        for project, root in memory_folders(gemini_home(environment), files).items():
            gone = "" if project.is_dir() else f"{project} no longer exists"
            yield HubPlace(root, None if gone else project.resolve(), gone)

    def is_in_place(self) -> bool:
        above = self.root.parent.parent
        own = above == (gemini_home(self.environment) / "tmp").resolve()
        return self.root.name == "memory" and (own or above.match(".gemini/tmp"))

    def gather(self, reader: Reader) -> None:
        files, folders = reader.children()
        for file in {HUB, *(name for name in files if name.lower().endswith(".md"))}:
            reader.take(file)
        for folder in folders:
            if self.holds(f"{folder}/") and not folder.startswith("."):
                reader.take_tree(folder, ".md")

    def holds(self, file: str) -> bool:
        return not file.startswith(_DRAFTS)

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        from memdesk.hosts.gemini.instructions import has_imports

        file = _OLDER_HUB if HUB not in files and _OLDER_HUB in files else HUB
        text = text_of(files.get(file))
        status = "loaded whole; Gemini CLI has no limit"
        if has_imports(text):
            status = "loaded whole, with each @import replaced; `memdesk context` lists those"
        return (LoadedText(file, text, text.strip(), status=status),)
