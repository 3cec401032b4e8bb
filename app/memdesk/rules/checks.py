"""What a rule's module uses to declare its checks. The scan finds and runs them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from memdesk.editing.action import Action
from memdesk.errors import MemdeskError
from memdesk.model.entries import Entry, Link, Snapshot
from memdesk.model.findings import Finding, Rule
from memdesk.model.store import Store
from memdesk.model.verification import Verification

FileLinks = Collection[tuple[str, Link]]


class Passage(NamedTuple):
    """A piece of memory text: a whole file, or one entry of it."""

    file: str
    text: str
    first_line: int = 1
    entry: str | None = None
    body: str = ""

    @classmethod
    def of(cls, entry: Entry) -> Passage:
        return cls(entry.file, entry.text, entry.line or 1, entry.id, entry.body)

    def line_at(self, offset: int) -> int:
        return self.first_line + self.text.count("\n", 0, offset)


class Context(NamedTuple):
    """The store as a whole, and what lies around it."""

    store: Store
    snapshot: Snapshot
    today: date
    actions: Sequence[type[Action]]
    # Takes links whose targets are not in the store. Returns those whose target is in the project
    # or is a skill, and those whose target git ignores.
    explained: Callable[[FileLinks], tuple[FileLinks, FileLinks]]
    # Which of some files git ignores, if it tracks the first one named.
    left_out_of_git: Callable[[str, Collection[str]], Collection[str]]
    trust: Mapping[str, Verification] = {}
    archived: Sequence[tuple[Entry, date]] = ()
    previewing: bool = False  # The snapshot is a plan's result, so slow checks may be skipped.


class TextCheck(NamedTuple):
    """A decorator. The result is kept until the text changes."""

    run: Callable[[Passage], Iterable[Finding]]


class FileCheck(NamedTuple):
    """A decorator. It gets a file's name and bytes, and the result is kept until they change."""

    run: Callable[[str, bytes], Iterable[Finding]]


class EntryCheck(NamedTuple):
    """A decorator. The result is kept until the entry changes."""

    run: Callable[[Entry], Iterable[Finding]]


class StoreCheck(NamedTuple):
    """A decorator, for a check that needs more than one text."""

    run: Callable[[Context], Iterable[Finding]]


class RuleSet:
    """All that the modules of these packages declare."""

    def __init__(self, *packages: ModuleType) -> None:
        values = [value for package in packages for value in _declared_in(package)]

        def of(kind: type) -> list[Any]:
            return list(dict.fromkeys(value for value in values if isinstance(value, kind)))

        self.rules: list[Rule] = of(Rule)
        if not self.rules:  # Or every store would look fine.
            raise MemdeskError("Memdesk's rules are missing.", "Install Memdesk again.")
        self.text_checks: list[TextCheck] = of(TextCheck)
        self.file_checks: list[FileCheck] = of(FileCheck)
        self.entry_checks: list[EntryCheck] = of(EntryCheck)
        self.store_checks: list[StoreCheck] = of(StoreCheck)
        checks = [*of(TextCheck), *of(FileCheck), *of(EntryCheck)]
        self.name = " ".join(f"{each.run.__module__}.{each.run.__name__}" for each in checks)
        self.fixes: list[type[Action]] = [each for each in of(type) if issubclass(each, Action)]

    def check_text(self, passage: Passage) -> tuple[Finding, ...]:
        return tuple(finding for check in self.text_checks for finding in check.run(passage))

    def check_file(self, file: str, data: bytes) -> tuple[Finding, ...]:
        return tuple(finding for check in self.file_checks for finding in check.run(file, data))

    def check_entry(self, entry: Entry) -> tuple[Finding, ...]:
        return tuple(finding for check in self.entry_checks for finding in check.run(entry))


@cache
def _declared_in(package: ModuleType) -> list[object]:
    # Not with pkgutil, which imports `inspect` and would add a twentieth to a command's start.
    files = sorted(file for folder in package.__path__ for file in Path(folder).iterdir())
    names = (file.stem for file in files if file.suffix == ".py" and file.stem[0].isalpha())
    modules = (import_module(f"{package.__name__}.{name}") for name in names)
    return [
        value
        for module in modules
        for value in vars(module).values()
        if not isinstance(value, type) or value.__module__ == module.__name__
    ]
