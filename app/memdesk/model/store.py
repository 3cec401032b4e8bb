"""A store, its policy, and the raw material that is read from it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

KIND_NAMES = ("hoangsa", "nodes", "beads", "notes", "hub")  # In the order of detection.
HOST_NAMES = ("claude-code", "codex", "gemini", "openclaw", "openhands")
POLICY_FILE = ".memdesk.toml"
AGENT_FOLDERS = {"agent-memory": "project", "agent-memory-local": "local"}  # And their scopes.
STAMPS_FILE = ".memdesk-verified.toml"
OWN_FILES = {POLICY_FILE: "The store's policy", STAMPS_FILE: "Verification stamps"}
# In git, each stamp and each receipt has a file of its own, so that two people's never conflict.
STAMPS_FOLDER, RECEIPTS_FOLDER = ".memdesk/verified", ".memdesk/reviews"
HOST_UNITS = ("utf-16", "code-points", "bytes")
LOCK_FILE = ".memdesk.lock"

_PLAIN_FOLDER_NAMES = {"memory", "memories", ".claude", ".hoangsa", ".memory", ".serena"}


def holds_stamps(file: str) -> bool:
    return file == STAMPS_FILE or (file.startswith(f"{STAMPS_FOLDER}/") and file.endswith(".toml"))


def own_file_title(file: str) -> str:
    """What a file of Memdesk's own in the store is called; empty for any other file."""
    return OWN_FILES.get(file) or "A verification stamp" * holds_stamps(file)


class Worktree(NamedTuple):
    folder: Path
    original: Store  # The authorized store that this is a copy of.
    id: str


class Store(NamedTuple):
    root: Path
    kind: str
    project: Path | None = None
    authorized: bool = False
    qualifier: str = ""  # Tells it from another authorized store of the same name.
    links: tuple[Path, ...] = ()  # Files elsewhere that a person lets its symbolic links lead to.
    trusted_ref: str = ""  # Text on this git ref counts as reviewed.
    shares_reviews: bool = False
    worktree: Worktree | None = None
    host: str = ""  # Whose limits apply to a hub; if empty, `hosts.registry.host_of` decides.
    reads_transcripts: bool = False  # The person's choice for its whole project.

    @property
    def key(self) -> str:
        """One repository can hold stores of several kinds, so the root alone is not enough."""
        return f"{self.kind}:{self.root}"

    @property
    def project_key(self) -> str:
        """A store with no project stands by itself."""
        return str(self.project or self.key)

    @property
    def original(self) -> Store:
        return self.worktree.original if self.worktree else self

    @property
    def name(self) -> str:
        if self.worktree:
            return f"{self.worktree.original.name}, worktree {self.worktree.folder.name}"
        return f"{self.full_name} ({self.qualifier})" if self.qualifier else self.full_name

    @property
    def full_name(self) -> str:
        """With its project's name, unless that is its own."""
        project, own = self.project and self.project.name, self.plain_name
        return f"{project} · {self.name_in_project}" if project and project != own else own

    @property
    @lru_cache(maxsize=1000)  # noqa: B019  A list asks whenever it draws a row.
    def name_in_project(self) -> str:
        """An agent's name, with the subfolder in which it ran; or else the store's place."""
        if self.worktree:
            return f"{self.worktree.original.name_in_project} in {self.worktree.folder.name}"
        if not self.project:
            return self.plain_name
        if self.root == self.project or not self.root.is_relative_to(self.project):
            is_main = self.root.name in _PLAIN_FOLDER_NAMES or self.root == self.project
            if self.host not in ("", HOST_NAMES[0]):
                return self.host
            return self.kind if self.kind != "hub" else "main" if is_main else self.root.name
        parts = self.root.relative_to(self.project).parts
        if self.is_an_agents and len(parts) >= 3:
            where = [*parts[-4:-3], *(["local"] if parts[-2].endswith("local") else [])]
            return f"{parts[-1]} ({', '.join(where)})" if where else parts[-1]
        return "/".join(parts)

    @property
    def is_an_agents(self) -> bool:
        """Whether it is a Claude Code subagent's."""
        return self.root.parent.name in AGENT_FOLDERS

    @property
    def plain_name(self) -> str:
        if self.root.name not in _PLAIN_FOLDER_NAMES:
            return self.root.name
        if self.project:
            return self.project.name
        named = (part for part in reversed(self.root.parts) if part not in _PLAIN_FOLDER_NAMES)
        name = next(named, self.root.name)
        # The host's slug is a whole path, of which only the end tells stores apart.
        return "…" + "-".join(name.split("-")[-3:]) if name.startswith("-") else name


class Dismissal(NamedTuple):
    rule: str
    file: str
    fingerprint: str
    reason: str


class Policy(NamedTuple):
    hub_bytes: int = 24_000
    host_size: int = 25_000
    host_lines: int = 200
    host_unit: str = "utf-16"
    bullet_codepoints: int = 250
    near_percent: int = 80
    review_days: int = 90
    review_days_by_type: Mapping[str, int] = {}
    durable: tuple[str, ...] = (
        *("mission", "quality standards", "architecture", "preferences", "technical debt"),
        *("references", "conventions", "rules", "feedback", "lessons"),
    )
    perishable: tuple[str, ...] = (
        *("upcoming", "todo", "to do", "recent", "current work", "current task", "current status"),
        *("active work", "in progress", "next steps", "open tasks", "tasks", "journal"),
        *("session log", "session notes", "work log", "changelog"),
    )
    severities: Mapping[str, str] = {}
    owner: str = ""
    readers: str = ""
    retention_days: int = 0
    dismissed: tuple[Dismissal, ...] = ()

    def days_for(self, entry_type: str) -> int:
        return self.review_days_by_type.get(entry_type, self.review_days)


class Spelling(NamedTuple):
    """What a file system ignores when it compares names."""

    case: bool = False
    composition: bool = False  # Whether an accent is one code point or two.

    def key(self, name: str) -> str:
        name = unicodedata.normalize("NFC", name) if self.composition else name
        return name.casefold() if self.case else name


LOOSEST_SPELLING = Spelling(case=True, composition=True)


class Sources(NamedTuple):
    """Everything that one pass over a store read, and what it could not."""

    files: Mapping[str, bytes] = {}
    unread: Mapping[str, str] = {}  # File, and the reason.
    names: frozenset[str] = frozenset()  # Every file and folder seen, read or not.
    modified: Mapping[str, float] = {}
    modes: Mapping[str, int] = {}
    undecoded: Mapping[str, bytes] = {}  # The bytes of unread files, where they could be had.
    folders: Mapping[str, bool] = {}  # To watch; True with subfolders.
    read_only: str = ""  # Why this reading cannot be written to.
    polled: tuple[str, ...] = ()  # Files that hint at a change in a database.
    exported_to: Mapping[str, str] = {}  # For a database's records, by the prefix of their names.
    spelling: Spelling = Spelling()

    def is_unread(self, file: str) -> bool:
        return any(name in (file, ".") or file.startswith(f"{name}/") for name in self.unread)

    def disk_file(self, file: str) -> str:
        """The file on disk to which a report should point."""
        return next((f for prefix, f in self.exported_to.items() if file.startswith(prefix)), file)


class Reader(Protocol):
    """How a kind asks for files. Whatever it takes ends up in `Sources`."""

    root: Path

    def children(self, folder: str = "") -> tuple[list[str], list[str]]:
        """The files and the folders directly in `folder`, as paths from the root."""

    def list_only(self, folder: str = "") -> tuple[list[str], list[str]]:
        """Like `children`, for a folder that is probably no part of the store."""

    def peek(self, file: str) -> bytes:
        """A file that is probably no part of the store; empty if it cannot be read."""

    def take(self, file: str) -> bytes | None:
        """Read one file; None if it is absent or cannot be assessed."""

    def take_tree(
        self, folder: str = "", suffix: str = "", leave: Callable[[str], object] | None = None
    ) -> None:
        """Read every file with that suffix, at any depth."""

    def give_up_on(self, file: str, reason: str) -> None:
        """Record a file as unassessed."""
