"""Which instruction files Gemini CLI loads, and in what order. It follows the host's source."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memdesk.hosts.findings import BROKEN_IMPORT
from memdesk.hosts.gemini.folders import memory_folders
from memdesk.hosts.gemini.settings import GeminiSettings
from memdesk.hosts.loading import Loading, is_there, looks_like_a_file, real_path
from memdesk.hosts.start import marked_folder
from memdesk.model.instructions import FileScope, Import, InstructionFile, LoadState
from memdesk.text.lines import LineCounter

MOST_HOPS = 5
# The host finds code by matching runs of backticks, and not as Markdown does.
_CODE = re.compile(r"(`{1,20}).*?\1", re.DOTALL)
_IMPORT = re.compile(r"(?<![^ \t\r\n])@[A-Za-z./][^ \t\r\n\0]*+")


def load(loading: Loading) -> None:
    _GeminiSession(loading).load()


def has_imports(text: str) -> bool:
    return bool(_IMPORT.search(_CODE.sub("`", text)))


def imports_in(file: InstructionFile) -> Iterator[Import]:
    lines = LineCounter(file.text)
    outside_code = _CODE.sub(lambda code: "`" * len(code[0]), file.text)
    for match in _IMPORT.finditer(outside_code):
        yield Import(file.path, lines.at(match.start()), file.text[match.start() : match.end()])


class _GeminiSession:
    def __init__(self, loading: Loading) -> None:
        self._loading, self._start = loading, loading.start
        self._settings = GeminiSettings(loading.start, loading.settings)
        self._found: set[Path] = set()  # The host loads these once, but an import each time.

    def load(self) -> None:
        start, settings = self._start, self._settings
        for name in settings.names:
            self._file(settings.home / name, FileScope.USER, "Yours, for every project")
        if folder := memory_folders(settings.home, self._loading.settings).get(start.folder):
            for name in ["MEMORY.md"] if is_there(folder / "MEMORY.md") else settings.names:
                self._file(folder / name, FileScope.MEMORY, "Memory")
        for path, on in sorted(settings.extension_files()):
            off = "" if on else "its extension is switched off here"
            self._file(path, FileScope.USER, "An extension's", off=off)

        off = "this folder is not trusted" if settings.trusted is False else ""
        folders = start.folders_from(start.root_by(settings.markers))
        for path in self._files_in(folders):
            self._file(path, FileScope.PROJECT, "Part of the project", off=off)
        for path in self._files_in(start.folders_below(settings.names)):
            reason = f"Loads once a tool touches {start.name(path.parent)}/"
            self._file(path, FileScope.PROJECT, reason, off=off, state=LoadState.ON_DEMAND)
        self._loading.notices += self._notices()

    def _files_in(self, folders: list[Path]) -> list[Path]:
        """Sorted as text, so that `Apps/GEMINI.md` comes before the root's own file."""
        paths = (folder / name for folder in folders for name in self._settings.names)
        return sorted(paths, key=str)

    def _notices(self) -> Iterator[str]:
        others = [n for n in ("AGENTS.md", "CLAUDE.md") if os.path.isfile(self._start.project / n)]
        if not self._loading.has_project_files():
            if others:
                yield (
                    f"Gemini CLI reads GEMINI.md. To give it {others[0]}, add that name to "
                    "`context.fileName` in its settings.json."
                )
        elif self._settings.trusted is None:
            yield "The project's files load only once you trust this folder in Gemini CLI."
        if self._settings.includes_folders:
            yield "Uncertain: `context.includeDirectories` may add files that are not listed here."

    def _file(
        self,
        path: Path,
        scope: FileScope,
        reason: str,
        *,
        off: str = "",
        state: LoadState = LoadState.LOADED,
    ) -> None:
        if not is_there(path) or real_path(path) in self._found:
            return
        self._found.add(real_path(path))
        file = self._loading.read(path, scope, reason)
        if file.state is LoadState.MISSING:
            self._loading.add(file)
        elif off:
            reason, remedy = f"Not read, because {off}", "Change that in Gemini CLI to load it."
            self._loading.add(file.not_given(LoadState.EXCLUDED, reason, remedy))
        else:
            root = marked_folder(path.parent, self._settings.markers)
            self._give(file._replace(state=state), real_path(root), (), set())

    def _give(
        self, file: InstructionFile, root: Path, way: tuple[Path, ...], taken: set[Path]
    ) -> None:
        """`way` has the files that import this one, and `taken` all that the first has imported."""
        loading, flat = self._loading, self._settings.flat_imports
        if loading.has_given(file.path):
            file = file._replace(reason=f"{file.reason}; it is loaded more than once")
        position, way = loading.add(file), (*way, file.path)
        for source in imports_in(file):
            named = source.spelled[1:]
            target = Path(os.path.normpath(file.path.parent / named))
            if target in way:
                loading.report_cycle(position, source)
            # The host does not count the first file as seen, so a cycle loads that one again.
            if target in (taken if flat else way[1:]):
                continue
            too_deep = len(way) > MOST_HOPS and not flat
            if not os.path.isfile(target) and not looks_like_a_file(named):
                if not flat and not too_deep:
                    problem = "Gemini CLI replaces this word with an error. Put it in backticks."
                    loading.report_import(position, source, BROKEN_IMPORT, problem)
            elif fault := self._fault(target, root, too_deep=too_deep):
                loading.fail_import(position, source, target, *fault)
            else:
                taken.add(target)
                self._give(loading.read_import(position, source, target), root, way, taken)

    def _fault(self, target: Path, root: Path, *, too_deep: bool) -> tuple[str, str] | None:
        """Why an import fails, and what to do."""
        if too_deep:
            cause = f"Gemini CLI follows imports for only {MOST_HOPS} hops"
            return cause, "Import it from an earlier file."
        if not real_path(target).is_relative_to(root):
            return "Gemini CLI imports nothing from outside the project", "Move the file inside."
        if os.path.isfile(target):
            return None
        if os.path.isdir(target):
            return "it is a folder", "Name each file."
        if os.path.isfile(str(target).rstrip(".,;:!?)")):
            return (
                "Gemini CLI takes the punctuation as part of the path",
                "Put a space after the path.",
            )
        return (
            "the file does not exist",
            "Correct the path, or put it in backticks if it is no import.",
        )
