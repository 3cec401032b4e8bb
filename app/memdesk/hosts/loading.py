"""The list of files that a host builds as it starts, read within fixed bounds."""

from __future__ import annotations

import os
from codecs import BOM_UTF8
from pathlib import Path

from memdesk.hosts.findings import BROKEN_IMPORT, IMPORT_CYCLE
from memdesk.hosts.protocol import Host
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.hosts.start import Start
from memdesk.model.findings import MOST_PER_FILE, Rule
from memdesk.model.instructions import FileScope, HostContext, Import, InstructionFile, LoadState
from memdesk.storage.disk import MAX_FILE_BYTES, MIB
from memdesk.text.encoding import decode
from memdesk.text.names import shorten

MOST_FILES = 1000
_MOST_BYTES = 32 * MIB
_MOST_HOPS = 100
_TEXT_ENDINGS = frozenset(
    ".md .mdx .mdc .markdown .txt .rst .adoc .json .yaml .yml .toml .xml .sql .sh .py .ts".split()
)


class _TooMuch(Exception):
    pass


def context_of(host: Host, start: Start) -> HostContext:
    loading = Loading(start)
    try:
        if host.load_instructions:
            host.load_instructions(loading)
    except _TooMuch:
        loading.unassessed.append(
            f"The list stops here: Memdesk reads {MOST_FILES:,} files, {_MOST_HOPS} hops and "
            f"{_MOST_BYTES // MIB} MiB for a host."
        )
    loading.unassessed += (
        f"{start.name(path)} was not read, so its settings are not followed: {cause}."
        for path, cause in loading.settings.problems.items()
    )
    if start.unlisted:
        loading.unassessed.append(f"Files that load on demand may be missing: {start.unlisted}.")
    notices, unassessed = (tuple(dict.fromkeys(s)) for s in (loading.notices, loading.unassessed))
    return HostContext(host.id, host.label, tuple(loading.files), notices, unassessed)


def real_path(path: Path) -> Path:
    return path if "\0" in str(path) else Path(os.path.realpath(path))


def is_there(path: Path) -> bool:
    """A link that leads nowhere is there too, so that it can be reported."""
    return os.path.isfile(path) or (os.path.islink(path) and not os.path.exists(path))


def looks_like_a_file(named: str) -> bool:
    """As opposed to `@someone`, `@scope/package` or `@pytest.fixture`."""
    ending = os.path.splitext(named.rstrip(".,;:!?)"))[1].lower()
    return named.startswith(("./", "../", "~/")) or ending in _TEXT_ENDINGS


def reported(file: InstructionFile, rule: Rule, line: int | None = None) -> InstructionFile:
    """The file with a finding that gives its reason and its remedy."""
    message = f"{file.explanation}. {file.remedy}".strip()
    return file.with_findings(rule.at(str(file.path), line, message))


class Loading:
    def __init__(self, start: Start) -> None:
        self.start, self.settings = start, SettingsFiles()
        self.files: list[InstructionFile] = []
        self.notices: list[str] = []
        self.unassessed: list[str] = []
        self._given: set[Path] = set()
        self._bytes_read = 0

    def data(self, path: Path) -> bytes:
        """The start of a file, which is all of any but a huge one."""
        with path.open("rb") as opened:
            data = opened.read(MAX_FILE_BYTES)
        self._bytes_read += len(data)
        if self._bytes_read > _MOST_BYTES:
            raise _TooMuch
        return data

    def unread(self, path: Path, scope: FileScope, reason: str) -> InstructionFile:
        real = real_path(path)
        outside = (
            scope in (FileScope.MANAGED, FileScope.USER) or self.start.project not in real.parents
        )
        return InstructionFile(path, real, scope, LoadState.LOADED, reason, outside)

    def read(self, path: Path, scope: FileScope, reason: str) -> InstructionFile:
        """The file as if it loaded whole, or else as missing. It is not added to the list yet."""
        file, name = self.unread(path, scope, reason), self.start.name
        if not os.path.isfile(path):
            reason = f"A link to {name(file.real_path)}, which does not exist"
            lost = file.not_given(LoadState.MISSING, reason, "Correct the link or remove it.")
            return reported(lost, BROKEN_IMPORT)
        try:
            size, decoded = path.stat().st_size, decode(data := self.data(path))
        except OSError as error:
            self.unassessed.append(f"{name(path)} cannot be read: {error.strerror}.")
            return file.not_given(LoadState.MISSING, f"It cannot be read: {error.strerror}")
        if file.outside and scope is FileScope.PROJECT:
            linked = self.start.project in path.parents
            reason += f"; a link out of the project, to {name(file.real_path)}" if linked else ""
        elif os.path.islink(path):
            reason += f"; a link to {name(file.real_path)}"
        if size <= MAX_FILE_BYTES and (decoded.bad_line or decoded.codec != "utf-8"):
            self.unassessed.append(
                f"{name(path)} is saved in {decoded.codec_name}, so the agent may get it garbled. "
                "Save it as UTF-8."
            )
        file = file._replace(reason=reason, text=decoded.text, has_bom=data.startswith(BOM_UTF8))
        return file._replace(size_bytes=size, given=decoded.text, given_bytes=size)

    def add(self, file: InstructionFile) -> int:
        """Returns its position in the list."""
        if len(self.files) >= MOST_FILES or file.depth > _MOST_HOPS:
            raise _TooMuch
        if file.given_bytes > MAX_FILE_BYTES:
            self.unassessed.append(
                f"Only the first {MAX_FILE_BYTES // MIB} MiB of {self.start.name(file.path)} "
                "were read."
            )
        if file.state in (LoadState.LOADED, LoadState.CUT, LoadState.ON_DEMAND):
            self._given.add(file.real_path)
        self.files.append(file)
        return len(self.files) - 1

    def has_given(self, path: Path) -> bool:
        return real_path(path) in self._given

    def has_project_files(self) -> bool:
        return any(file.scope is FileScope.PROJECT for file in self.files)

    # Imports. `importer` is the importing file's position in the list.

    def read_import(self, importer: int, source: Import, target: Path) -> InstructionFile:
        parent = self.files[importer]
        file = self.read(target, parent.scope, self._imported_on(source))
        if file.outside and not parent.outside and self.start.project not in target.parents:
            file = file._replace(reason=f"{file.reason}, from outside the project")
        if parent.state is LoadState.ON_DEMAND and file.state is LoadState.LOADED:
            file = file._replace(state=parent.state)
        return file._replace(depth=parent.depth + 1, imported=source)

    def fail_import(
        self, importer: int, source: Import, target: Path, cause: str, remedy: str
    ) -> None:
        """List the target as not given, and report the line that names it."""
        parent = self.files[importer]
        listed = any(file.path == target for file in self.files[importer + 1 :])
        if self.report_import(importer, source, BROKEN_IMPORT, f"{cause}. {remedy}") and not listed:
            state = LoadState.EXCLUDED if os.path.exists(target) else LoadState.MISSING
            size = os.path.getsize(target) if os.path.isfile(target) else 0
            file = self.unread(target, parent.scope, "")
            file = file.not_given(state, f"{self._imported_on(source)}, but {cause}", remedy)
            self.add(file._replace(size_bytes=size, depth=parent.depth + 1, imported=source))

    def report_cycle(self, importer: int, source: Import) -> None:
        self.report_import(
            importer, source, IMPORT_CYCLE, "it leads back to a file on the way here."
        )

    def report_import(self, importer: int, source: Import, rule: Rule, problem: str) -> bool:
        """False once the file has so many findings that more would not help."""
        parent = self.files[importer]
        if len(parent.findings) >= MOST_PER_FILE:
            name = self.start.name(parent.path)
            self.unassessed.append(f"Only {MOST_PER_FILE} faulty imports of {name} are listed.")
            return False
        what = "An import" if parent.outside else shorten(source.spelled, 120)
        finding = rule.at(str(parent.path), source.line, f"{what}: {problem}")
        self.files[importer] = parent.with_findings(finding._replace(subject=source.spelled))
        return True

    def _imported_on(self, source: Import) -> str:
        return f"Imported on line {source.line} of {source.importer.name}"
