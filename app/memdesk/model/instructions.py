"""What a host gives its agent at the start of a session, file by file."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from memdesk.model.claims import Claim
from memdesk.model.findings import Finding
from memdesk.model.notes import Tone

BYTES_PER_TOKEN = 4  # A rule of thumb, since each model counts in its own way.


class LoadState(StrEnum):
    LOADED = "loaded"
    CUT = "cut"
    ON_DEMAND = "on-demand"
    HIDDEN = "hidden"
    EXCLUDED = "excluded"
    MISSING = "missing"

    @property
    def label(self) -> str:
        return "Partly loaded" if self is LoadState.CUT else self.replace("-", " ").capitalize()

    @property
    def tone(self) -> Tone:
        tones = {"loaded": Tone.GOOD, "cut": Tone.BAD, "missing": Tone.BAD, "hidden": Tone.WARNING}
        return tones.get(self, Tone.QUIET)


class FileScope(StrEnum):
    """Whose a file is. An imported file has the scope of the one that imports it."""

    MANAGED = "managed"
    USER = "user"
    PROJECT = "project"
    MEMORY = "memory"


class Import(NamedTuple):
    importer: Path
    line: int
    spelled: str  # As it stands in the text, with its `@`.


class Repeat(NamedTuple):
    """A passage of memory that says what a passage of an instruction file says."""

    lines: range  # Of the instruction file, from 1.
    memory: Path
    memory_line: int
    text: str
    at_start: bool  # The memory's passage is loaded at every start too.


class InstructionFile(NamedTuple):
    path: Path  # As the host names it, which may be a link.
    real_path: Path
    scope: FileScope
    state: LoadState
    reason: str
    outside: bool  # Its text is not the project's, so exports leave it out.
    size_bytes: int = 0
    text: str = ""
    has_bom: bool = False
    given: str = ""  # The part of the text that the agent gets, at the start or on demand.
    given_bytes: int = 0
    remedy: str = ""
    uncertain: str = ""  # A clause that says what is not confirmed about how it loads.
    stripped_lines: frozenset[int] = frozenset()
    lost: range = range(0)  # The offsets in `text` that a limit cuts off.
    depth: int = 0  # How many imports lead to it.
    imported: Import | None = None
    findings: tuple[Finding, ...] = ()
    claims: tuple[Claim, ...] = ()
    repeats: tuple[Repeat, ...] = ()

    @property
    def loaded_bytes(self) -> int:
        """What it costs at every start."""
        return 0 if self.state is LoadState.ON_DEMAND else self.given_bytes

    @property
    def tokens(self) -> int:
        """An estimate of what it costs when it loads."""
        return -(-self.given_bytes // BYTES_PER_TOKEN)

    @property
    def explanation(self) -> str:
        return f"{self.reason}. Uncertain: {self.uncertain}" if self.uncertain else self.reason

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def not_given(self, state: LoadState, reason: str, remedy: str = "") -> InstructionFile:
        return self._replace(state=state, reason=reason, remedy=remedy, given="", given_bytes=0)

    def giving(self, text: str) -> InstructionFile:
        return self._replace(given=text, given_bytes=len(text.encode(errors="replace")))

    def with_findings(self, *findings: Finding) -> InstructionFile:
        return self._replace(findings=(*self.findings, *findings))


class HostContext(NamedTuple):
    host: str
    label: str
    files: tuple[InstructionFile, ...]  # In the order in which they load.
    notices: tuple[str, ...] = ()
    unassessed: tuple[str, ...] = ()  # What could not be read, so that the list may be wrong.

    @property
    def at_start(self) -> list[InstructionFile]:
        return [file for file in self.files if file.loaded_bytes]

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.at_start)

    @property
    def findings(self) -> list[Finding]:
        """A file that is loaded twice has each finding once."""
        return list(dict.fromkeys(each for file in self.files for each in file.findings))
