"""Who is responsible for a store: the policy's owner, or else whoever CODEOWNERS names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memdesk.model.entries import Snapshot
from memdesk.model.store import Store
from memdesk.storage import git
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of
from memdesk.text.globs import names_match

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_MOST_BYTES = 3 * 1024 * 1024  # GitHub ignores a larger file.
_SECTION = re.compile(r"\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)")
_WORD = re.compile(r"(?:\\.|\S)+")
_OWNER = re.compile(r"@@?[\w.-]++(?:/[\w.-]++)*+|[^\s@,;]++@[\w-]++(?:\.[\w-]++)++")


class Owner(NamedTuple):
    name: str = ""
    source: str = ""  # "policy", "CODEOWNERS", or "unassessed" if that file cannot be read.

    def __str__(self) -> str:
        return self.name or ("CODEOWNERS cannot be read" if self.source else "no owner")


def owner_of(store: Store, snapshot: Snapshot) -> Owner:
    if snapshot.policy.owner:
        return Owner(snapshot.policy.owner, "policy")
    repository = git.repository_around(store.project or store.root)
    if repository is None:
        return Owner()
    files = (snapshot.sources.disk_file(text.file) for text in snapshot.loaded_texts)
    places = (store.root / next(files, "MEMORY.md"), (store.project or repository) / "MEMORY.md")
    inside = next(place for place in places if place.is_relative_to(repository))
    try:
        names = " ".join(_owners_in(repository, inside.relative_to(repository).as_posix()))
    except OSError:
        return Owner("", "unassessed")
    return Owner(names, "CODEOWNERS" if names else "")


def _owners_in(repository: Path, file: str) -> list[str]:
    """Raises OSError if the first CODEOWNERS file that exists cannot be read."""
    for place in _PLACES:
        try:
            return owners_of(text_of(read_small(repository / place, _MOST_BYTES)), file)
        except (FileNotFoundError, NotADirectoryError):
            continue
    return []


def owners_of(text: str, file: str) -> list[str]:
    """The last matching line of each section counts.

    GitHub skips a line with an invalid owner. GitLab, which alone has sections, skips that owner.
    """
    by_section: dict[str, list[str]] = {}
    section, defaults = "", list[str]()
    for line in map(str.strip, text.splitlines()):
        line = re.split(r"(?:^|\s)#", line, maxsplit=1)[0]
        if heading := _SECTION.match(line):
            section, defaults = heading[0].casefold(), _names(line[heading.end() :].split())
        elif (words := _WORD.findall(line)) and _covers(words[0], file):
            names = _names(words[1:])
            if section or names == words[1:]:
                by_section[section] = names or defaults
    return list(dict.fromkeys(name for names in by_section.values() for name in names))


def _names(words: Sequence[str]) -> list[str]:
    return [word for word in words if _OWNER.fullmatch(word)]


def _covers(pattern: str, file: str) -> bool:
    wanted = re.sub(r"\\(.)", r"\1", pattern).replace("[", "[[]").strip("/").split("/")
    if "/" not in pattern.rstrip("/"):
        wanted.insert(0, "**")
    if pattern.endswith("/"):
        wanted += ["*", "**"]
    elif wanted[-1] != "*":  # A folder's name covers all below it, but `docs/*` only one level.
        wanted.append("**")
    return names_match(wanted, file.split("/"))
