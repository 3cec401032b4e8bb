"""Instruction files that are meant to say the same to each host, and have come apart."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from memdesk.hosts.findings import HIDDEN
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.model.instructions import FileScope, HostContext, InstructionFile, LoadState
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of
from memdesk.text.names import counted

LINK_AS_TEXT = Rule(
    "link-as-text",
    Severity.WARNING,
    "A link was checked out as text",
    "An agent that reads this file gets a file's name in place of its instructions.",
    when="An instruction file holds only the path of another, as git writes a symbolic link where "
    "`core.symlinks` is off.",
    remedy="Switch `core.symlinks` on and check it out again, or use an import or a copy.",
)
DRIFTED = Rule(
    "copy-drifted",
    Severity.WARNING,
    "A copy has drifted",
    "Agents of different hosts follow different rules in one project.",
    when="Two of `CLAUDE.md`, `AGENTS.md` and `GEMINI.md` in a folder are mostly the same, and "
    "this host gets some lines of the other one from nowhere.",
    remedy="Copy those lines, or keep one file and import it from the other.",
)
_NAMES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")
_HOST_WORDS = re.compile(r"claude(?: code|\.ai/code)?|codex|gemini(?: cli)?|agents?|\W")
_LINK = re.compile(r"[\w./ -]{1,300}\.md")
_FEWEST_SHARED = 4


def with_mirrors(context: HostContext) -> HostContext:
    given = {line for file in context.at_start for line in _lines(file.given)}

    def checked(file: InstructionFile) -> InstructionFile:
        if file.scope is FileScope.MEMORY:
            return file
        if _LINK.fullmatch(file.text) and os.path.isfile(file.path.parent / file.text):
            message = f"It holds only the name of another file. {LINK_AS_TEXT.remedy}"
            link = LINK_AS_TEXT.at(str(file.path), 1, message)
            return file._replace(remedy=LINK_AS_TEXT.remedy, findings=(link,))
        if file.path.name not in _NAMES:
            return file
        if file.state is LoadState.HIDDEN and any(_copies_in_effect(file, context)):
            others = tuple(found for found in file.findings if found.rule != HIDDEN)
            reason = "Not read, but a file beside it is a copy of it"
            return file._replace(reason=reason, remedy="", findings=others) if file.remedy else file
        return file.with_findings(*_drift(file, given)) if file.loaded_bytes else file

    return context._replace(files=tuple(map(checked, context.files)))


def _lines(text: str) -> dict[str, int]:
    """Each with its number, and without what names a host. A title is no instruction."""
    numbered = enumerate(text.lower().split("\n"), 1)
    kept = ((_HOST_WORDS.sub("", line), n) for n, line in numbered if not line.startswith("# "))
    return {line: number for line, number in kept if line}


def _are_copies(one: str, other: str) -> bool:
    ours, theirs = _lines(one).keys(), _lines(other).keys()
    return len(ours & theirs) >= max(_FEWEST_SHARED, len(ours | theirs) / 2)


def _copies_in_effect(file: InstructionFile, context: HostContext) -> Iterator[bool]:
    beside = (f for f in context.at_start if f.path.parent == file.path.parent)
    return (f.path.name in _NAMES and _are_copies(f.text, file.text) for f in beside)


def _drift(file: InstructionFile, given: set[str]) -> Iterator[Finding]:
    own = given.union(_lines(file.text))  # What a limit cuts off has its own finding.
    for name in _NAMES:
        with suppress(OSError):
            text = text_of(read_small(file.path.with_name(name)))
            lacking = [number for line, number in _lines(text).items() if line not in own]
            if lacking and _are_copies(file.text, text):
                count = counted(len(lacking), "line")
                message = f"It lacks {count} of {name}, the first at {name}:{min(lacking)}"
                yield DRIFTED.at(str(file.path), None, f"{message}. {DRIFTED.remedy}", subject=name)
