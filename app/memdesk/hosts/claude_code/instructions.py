"""Which instruction files Claude Code loads, and in what order."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from memdesk.hosts.claude_code.auto_memory import add_auto_memory
from memdesk.hosts.claude_code.folders import NO_INSTRUCTIONS, ClaudeFolders
from memdesk.hosts.claude_code.imports import (
    AGENTS_NAMES,
    CLAUDE_NAMES,
    PUNCTUATION,
    TEXT_TYPES,
    imports,
    target_of,
)
from memdesk.hosts.claude_code.rule_files import rule_files, scope_of
from memdesk.hosts.claude_code.stripping import missing_from, stripped
from memdesk.hosts.findings import ALWAYS_LOADED, CUT, HIDDEN
from memdesk.hosts.loading import Loading, is_there, looks_like_a_file, real_path, reported
from memdesk.hosts.settings_files import setting, strings, value_at
from memdesk.markdown.document import Document
from memdesk.model.instructions import FileScope, Import, InstructionFile, LoadState
from memdesk.storage.disk import MIB
from memdesk.text.globs import Globs, is_valid
from memdesk.text.names import shorten

LARGEST_BYTES = 4 * MIB
MOST_HOPS = 4
ON_DEMAND_CHARACTERS = 40_000  # With the smallest context window.
_PLUGIN_NAMES = ("agents-md@builtin", "cc-plugin-agents-md@builtin")
_EITHER, _BOTH = "claude-md-or-agents-md", "claude-md-and-agents-md"
_CLAUDE_ONLY, _MANAGED_ONLY = "claude-md", "managed-only"
_EARLIER_MODES = {"": _EITHER, "agents-fallback": _EITHER, "both": _BOTH, "none": _MANAGED_ONLY}


def load(loading: Loading) -> None:
    _ClaudeSession(loading).load()


class _ClaudeSession:
    def __init__(self, loading: Loading) -> None:
        self._loading, self._start = loading, loading.start
        self._folders = ClaudeFolders(self._start.environment, loading.settings)
        self._settings = self._folders.settings(self._start.project, self._start.folder)
        excludes = (strings(scope.get("claudeMdExcludes")) for scope in self._settings)
        self._excludes = Globs(pattern for each in excludes for pattern in each)
        self._switched_off = self._folders.is_set(NO_INSTRUCTIONS)
        self._later: list[InstructionFile] = []  # Rules that wait for a matching file.
        self._listed: set[Path] = set()

    def load(self) -> None:
        config, walk = (
            self._folders.config,
            self._start.folders_from(Path(self._start.folder.anchor)),
        )
        self._managed()
        self._file(config / "CLAUDE.md", FileScope.USER, "Yours, for every project")
        self._rules(config / "rules", FileScope.USER, self._start.folder)
        rival = next((file for each in reversed(walk) for file in self._claude_files(each)), None)
        for folder in walk:
            self._folder(folder, rival)
        add_auto_memory(self._loading, self._folders)
        for rule in self._later:
            self._give(rule)
        for folder in self._start.folders_below({*CLAUDE_NAMES, *AGENTS_NAMES, ".claude"}):
            self._folder(folder, rival or next(self._claude_files(folder), None))
        self._drop_hidden_but_imported()

    @cached_property
    def _mode(self) -> str:
        """A project's own settings are not read for this."""
        scopes = [*self._folders.managed_settings(), self._folders.user_settings()]
        options = [
            setting([scope], "pluginConfigs", name, "options", default=dict[str, object]())
            for scope in scopes
            for name in _PLUGIN_NAMES
        ]
        mode = setting(options, "instructionFiles", default=_EITHER)
        if mode in (_BOTH, _CLAUDE_ONLY, _MANAGED_ONLY):
            return mode
        earlier = setting(options, "projectInstructions", default="")
        return _EARLIER_MODES.get(earlier, _CLAUDE_ONLY)

    def _managed(self) -> None:
        reason = "Your organization's, for every project"
        self._file(self._folders.managed / "CLAUDE.md", FileScope.MANAGED, reason)
        if text := setting(self._folders.managed_settings(), "claudeMd", default=""):
            path = self._folders.managed / "managed-settings.json"
            file = self._loading.unread(path, FileScope.MANAGED, "Your organization's `claudeMd`")
            file = file._replace(text=text).giving(text)
            self._loading.add(file._replace(size_bytes=file.given_bytes))

    def _claude_files(self, folder: Path) -> Iterator[Path]:
        """Those that switch `AGENTS.md` off, which the person's own file does not."""
        paths = (folder / name for name in CLAUDE_NAMES)
        own = real_path(self._folders.config)
        return (path for path in paths if os.path.isfile(path) and real_path(path.parent) != own)

    def _folder(self, folder: Path, rival: Path | None) -> None:
        below = self._start.folder in folder.parents
        if below:
            reason = f"Loads once a file under {self._start.name(folder)}/ is read"
        elif folder.is_relative_to(self._start.project):
            reason = "Part of the project"
        else:
            reason = "In a folder above the project"
        *shared, local = (folder / name for name in CLAUDE_NAMES)
        for path in shared:
            self._file(path, FileScope.PROJECT, reason, later=below)
        self._rules(
            folder / ".claude" / "rules", FileScope.PROJECT, folder, reason if below else ""
        )
        self._file(local, FileScope.PROJECT, reason if below else "Yours, for here", later=below)
        for name in AGENTS_NAMES:
            if file := self._read(folder / name, FileScope.PROJECT, reason, later=below):
                self._agents_file(file, rival)

    def _read(
        self, path: Path, scope: FileScope, reason: str, later: bool
    ) -> InstructionFile | None:
        if path in self._listed or not is_there(path) or self._loading.has_given(path):
            return None
        self._listed.add(path)
        file = self._loading.read(path, scope, reason)
        if file.state is LoadState.MISSING:
            self._loading.add(file)
            return None
        return file._replace(state=LoadState.ON_DEMAND) if later else file

    def _file(self, path: Path, scope: FileScope, reason: str, *, later: bool = False) -> None:
        if file := self._read(path, scope, reason, later):
            self._give(file)

    def _agents_file(self, file: InstructionFile, rival: Path | None) -> None:
        same = (f for f in self._loading.files if f.given and f.text.strip() == file.text.strip())
        if self._mode in (_CLAUDE_ONLY, _MANAGED_ONLY):
            reason = f"Not read, because `instructionFiles` is {self._mode}"
            self._loading.add(file.not_given(LoadState.EXCLUDED, reason, "Change it in /config."))
        elif twin := next(same, None):
            reason = f"Not read, but {self._start.name(twin.path)} has the same text"
            self._loading.add(file.not_given(LoadState.HIDDEN, reason))
        elif rival and self._mode == _EITHER and not self._exclusion(file):
            beside = self._start.name(file.path.with_name("CLAUDE.md"))
            hidden = file.not_given(
                LoadState.HIDDEN,
                f"Not read, because {self._start.name(rival)} exists and does not import it",
                f"Add the line @AGENTS.md to {beside}, or choose {_BOTH} in /config.",
            )
            self._loading.add(reported(hidden, HIDDEN) if file.text.strip() else hidden)
        else:
            self._give(file)

    def _drop_hidden_but_imported(self) -> None:
        """A file that comes later in the order can import one that was passed over."""
        files, passed_over = self._loading.files, (LoadState.HIDDEN, LoadState.EXCLUDED)
        at_start = {file.real_path for file in files if file.loaded_bytes}
        files[:] = (
            file
            for file in files
            if file.imported or file.state not in passed_over or file.real_path not in at_start
        )

    # Rules

    def _rules(self, rules: Path, scope: FileScope, base: Path, when: str = "") -> None:
        """`when` says when a subfolder's rules load, and is empty for those met at the start."""
        reason = when or (
            "Your rule for all files" if scope is FileScope.USER else "A rule for all files"
        )
        for path in rule_files(rules, self._loading.settings.problems):
            if not (file := self._read(path, scope, reason, later=bool(when))):
                continue
            meant = scope_of(file.text)
            if meant.misread:
                reason_why = f"{file.reason}, because {meant.misread}"
                file = file._replace(reason=reason_why, remedy=meant.remedy)
                file = reported(file, ALWAYS_LOADED, meant.line)
            if meant.patterns and not any(map(is_valid, meant.patterns)):
                cause = "Never loads, because a pattern with an unclosed [ matches nothing"
                file = file.not_given(LoadState.HIDDEN, cause, "Write a plain bracket as \\[.")
                self._loading.add(reported(file, HIDDEN, meant.line))
            elif meant.patterns and not when:
                self._later.append(self._for_some_files(file, meant.patterns, base))
            else:
                self._give(
                    self._for_some_files(file, meant.patterns, base) if meant.patterns else file
                )

    def _for_some_files(
        self, file: InstructionFile, patterns: tuple[str, ...], base: Path
    ) -> InstructionFile:
        which = "its `paths`" if file.outside else shorten(", ".join(patterns), 120)
        reason = f"Loads once a file that matches {which} is read"
        if base.is_relative_to(self._start.project) and not self._any_match(patterns, base):
            reason += "; the project has none"
        return file._replace(state=LoadState.ON_DEMAND, reason=reason)

    def _any_match(self, patterns: tuple[str, ...], base: Path) -> bool:
        globs = Globs((*patterns, *(f"{each.rstrip('/')}/**" for each in patterns)))
        prefix = "" if base == self._start.project else f"{self._start.name(base)}/"
        below = (file[len(prefix) :] for file in self._start.files if file.startswith(prefix))
        return any(map(globs.match, below)) or bool(self._start.unlisted)

    # One file, and what it imports

    def _exclusion(self, file: InstructionFile) -> str:
        if self._switched_off:
            return f"{NO_INSTRUCTIONS} is set"
        if file.scope is FileScope.MANAGED:
            return ""
        if self._mode == _MANAGED_ONLY and file.state is LoadState.LOADED:
            return f"`instructionFiles` is {_MANAGED_ONLY}"
        paths = (file.path.as_posix(), file.real_path.as_posix())
        return "`claudeMdExcludes` matches it" if any(map(self._excludes.match, paths)) else ""

    def _give(self, file: InstructionFile, importers: tuple[Path, ...] = ()) -> None:
        if self._loading.has_given(file.path):
            return
        if cause := self._exclusion(file):
            reason, remedy = f"Not read, because {cause}", "Change that setting to load it."
            excluded = file.not_given(LoadState.EXCLUDED, reason, remedy)
            self._loading.add(excluded._replace(findings=()))
        elif file.size_bytes > LARGEST_BYTES:
            reason = f"Skipped whole, because it is over {LARGEST_BYTES // MIB} MiB"
            skipped = file.not_given(LoadState.CUT, reason, "Divide it into smaller files.")
            self._loading.add(reported(skipped._replace(text=""), CUT))
        else:
            file = _stripped(file)
            position = self._loading.add(_within_the_limit(file))
            for line, named, spelled in dict.fromkeys(imports(Document(file.text))):
                if named and line not in file.stripped_lines:
                    source = Import(file.path, line, spelled)
                    self._follow(position, source, named, (*importers, file.real_path))

    def _follow(self, importer: int, source: Import, named: str, way: tuple[Path, ...]) -> None:
        loading = self._loading
        target = target_of(way[-1] if os.path.islink(source.importer) else source.importer, named)
        if os.path.isdir(target) and "/" in named.lstrip("/"):  # `@docs` alone may be a person.
            loading.fail_import(importer, source, target, "it is a folder", "Name each file.")
        elif not os.path.isfile(target):
            if looks_like_a_file(named):
                remedy = self._remedy_for_missing(source, named)
                loading.fail_import(importer, source, target, "the file does not exist", remedy)
        elif target.suffix.lower() not in TEXT_TYPES:
            cause = "Claude Code imports no file of this type"
            loading.fail_import(importer, source, target, cause, "Name it without the @.")
        elif real_path(target) in way:
            loading.report_cycle(importer, source)
        elif loading.has_given(target):
            return
        elif len(way) > MOST_HOPS:
            cause = f"Claude Code follows imports for only {MOST_HOPS} hops"
            loading.fail_import(importer, source, target, cause, "Import it from an earlier file.")
        else:
            self._import(importer, source, target, way)

    def _remedy_for_missing(self, source: Import, named: str) -> str:
        if os.path.isfile(target_of(source.importer, named.rstrip(PUNCTUATION))):
            return "Take the punctuation off its end, since Claude Code reads that as the name."
        if os.path.isfile(target_of(self._start.project / "CLAUDE.md", named)):
            return f"Write the path from the folder of {source.importer.name}, not from the root."
        return "Correct the path, or put it in backticks if it is no import."

    def _import(self, importer: int, source: Import, target: Path, way: tuple[Path, ...]) -> None:
        file = self._loading.read_import(importer, source, target)
        is_outside = (
            file.scope is FileScope.PROJECT and self._start.folder not in file.real_path.parents
        )
        if is_outside and not self._approved:
            cause = "you have not approved imports from outside the starting folder"
            remedy = "Approve them when Claude Code asks, or move the file inside."
            self._loading.fail_import(importer, source, target, cause, remedy)
        elif file.state is LoadState.MISSING:
            self._loading.add(file)
        else:
            self._give(file, way)

    @cached_property
    def _approved(self) -> bool:
        records, key = self._folders.project_records(), "hasClaudeMdExternalIncludesApproved"
        places = (self._start.folder, self._start.project)
        return any(value_at(records, place.as_posix(), key) is True for place in places)


def _stripped(file: InstructionFile) -> InstructionFile:
    lines = stripped(file.text, has_bom=file.has_bom)
    file = file._replace(stripped_lines=missing_from(lines, file.text))
    return file.giving("".join(lines.values()))


def _within_the_limit(file: InstructionFile) -> InstructionFile:
    if file.state is not LoadState.ON_DEMAND or len(file.given) <= ON_DEMAND_CHARACTERS:
        return file
    file = file._replace(
        uncertain=(
            f"a model with a small context gets only its first {ON_DEMAND_CHARACTERS:,} characters"
        ),
        remedy="Divide it into several rules.",
    )
    return reported(file, CUT, file.line_at(ON_DEMAND_CHARACTERS))
