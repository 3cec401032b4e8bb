"""Lists each host's files, and then compares them with the project and with memory."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from memdesk.context.mirrors import with_mirrors
from memdesk.context.repeats import MemoryText, with_repeats
from memdesk.facts.instructions import InstructionClaims
from memdesk.hosts.loading import context_of
from memdesk.hosts.registry import HOSTS, WITH_INSTRUCTIONS
from memdesk.hosts.start import Start
from memdesk.model.instructions import FileScope, HostContext, InstructionFile
from memdesk.model.progress import Progress
from memdesk.rules import hidden_text


class ContextReader:
    """It writes nothing. Keep one to reuse the fact check's answers while nothing changes."""

    def __init__(self) -> None:
        self._claims = InstructionClaims()

    def listed(
        self, start: Start, memories: Sequence[MemoryText] = (), hosts: Iterable[str] = ()
    ) -> list[HostContext]:
        """The quick stage. With no `hosts`, it is for all."""
        contexts = [context_of(HOSTS[host], start) for host in WITH_INSTRUCTIONS]
        owners = {
            file.real_path.parent: context.host
            for context in contexts
            for file in context.files
            if file.scope is FileScope.MEMORY
        }

        def memory_of(host: str) -> list[MemoryText]:
            return [each for each in memories if owners.get(each.store, each.host) in ("", host)]

        wanted = set(hosts) or WITH_INSTRUCTIONS
        chosen = (_with_hidden_text(with_mirrors(each)) for each in contexts if each.host in wanted)
        return [with_repeats(each, memory_of(each.host), start) for each in chosen]

    def checked(
        self, start: Start, contexts: Sequence[HostContext], progress: Progress
    ) -> list[HostContext]:
        """The slow stage, which reads the project's files and history."""
        return self._claims.added_to(contexts, start, progress)


def _with_hidden_text(context: HostContext) -> HostContext:
    def marked(file: InstructionFile) -> InstructionFile:
        if not file.given and "\0" in file.text:  # A picture, say, that the host refuses.
            return file
        return file.with_findings(*hidden_text.without_a_fix(str(file.path), file.text))

    return context._replace(files=tuple(map(marked, context.files)))


def starting_folders(start: Start) -> list[Path]:
    """The project's subfolders that have instructions of their own."""
    names = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
    folders = start.folders_holding((*names, ".claude/rules"))
    holders = {folder.parent if folder.name == ".claude" else folder for folder in folders}
    return sorted(holders - {start.project})
