"""When each part of a text was written: by git, by Memdesk's own record, or by its file.

Merges, rebases and copies all make text look newer than it is, so the earliest sign counts.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from memdesk.model.claims import AgeSource
from memdesk.model.commits import Commit
from memdesk.model.entries import Stamp
from memdesk.storage.git.repository import Repository
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest

DAY = 86_400
_MARKER = re.compile(r"(?:(?:[-*+]|\d{1,9}[.)])\s+)?")
_WRAP = re.compile(r"(?<=.)\n(?![-*+]\s|\d{1,9}[.)]\s|\n)")
_FOLDERS = re.compile(r"(?<=\]\()(?:[^()\s/]*+/)++(?=[^()\s/]*\.md\b)")
_LINK_MARKS = re.compile(r"\]\([^()]*+\)|\]\[[^\[\]]*+\]|[\[\]`]")
_TOPIC_NAME = re.compile(
    r"\[[^\[\]]*+\]\((?=[^()]*\.md\b)[^()]*+\)|\[\[[^\[\]]*+\]\]|mem:[\w/-]++"
    r"|(?<![\w./-])[\w./-]+\.md\b"
)
# Memdesk writes such lines around the text that it moves: headings, fences and pointers.
_FRAME = re.compile(
    r"#{1,6} |\W*+$|\*\*Merged in:\*\* |- \[.*\.md\) — .* \([\d,]+ entr(?:y|ies)\)$"
)


class Subject(NamedTuple):
    """An entry, a text that waits to become one, or an instruction file."""

    id: str
    file: str  # Within its store.
    text: str
    body: str
    saved: float  # When its file was.
    stamp: Stamp | None = None


class Age(NamedTuple):
    time: float
    source: AgeSource
    commit: str = ""  # That first held it.


@lru_cache(maxsize=1 << 16)  # Most lines come again in each version of their file.
def _forms(line: str) -> tuple[str, ...]:
    """The line as written, and as it would still read after each thing that Memdesk does to it.

    Those are moving it to another file, taking a link out of it, and renaming what it links.
    """
    moved = _MARKER.sub("", line, count=1)
    if "[" not in moved and ".md" not in moved and "mem:" not in moved:
        return line, moved, moved.replace("`", "")
    moved = _FOLDERS.sub("", moved)
    return line, moved, _LINK_MARKS.sub("", moved), _TOPIC_NAME.sub("[]", moved)


def _lines_held(text: str) -> set[str]:
    """A wrapped bullet is also held as the one line that it may be joined into."""
    lines = [line.strip() for line in text.split("\n")]
    return {*lines, *_WRAP.sub(" ", "\n".join(lines)).split("\n")} - {""}


def _line_keys(line: str) -> list[str]:
    """A line is known in any file, so that it keeps its age wherever it is moved."""
    return [digest(form, length=12) for form in dict.fromkeys(_forms(line))]


def _claim_key(subject: Subject, claim: str) -> str:
    return digest(subject.id, claim, length=12)


def keys_of(subject: Subject, claims: Iterable[str]) -> Iterator[list[str]]:
    """For Memdesk's record of when it first saw each line and each claim."""
    yield from map(_line_keys, _lines_held(subject.body))
    yield from ([_claim_key(subject, claim)] for claim in claims)


class Ages:
    def __init__(
        self,
        subjects: Sequence[Subject],
        repository: Repository | None,
        folder: str | None,
        first_seen: Mapping[str, float],
    ) -> None:
        """`repository` holds the subjects' store in `folder`. With none, each file stands alone."""
        self._first_seen, self._folder = first_seen, folder or ""
        self._lines: dict[str, dict[str, Age]] = defaultdict(dict)  # All that each file has held.
        self._forms: dict[str, Age] = {}
        if repository:
            self._read(repository, {self._folder + each.file for each in subjects}, folder)

    def _read(self, repository: Repository, files: set[str], folder: str | None) -> None:
        history = repository.history
        if folder is not None:  # A line may come from any file of the store, even a deleted one.
            files |= {f for f in history.changes if f.startswith(folder) and f.endswith(".md")}
        holders: dict[str, set[str]] = defaultdict(set)
        for file in files:
            for version in history.versions(file):
                holders[version.after].add(file)

        def order(commit: Commit) -> tuple[int, int]:
            return commit.time, -history.position(commit)

        oldest_first = sorted(holders, key=lambda blob: order(history.first_with[blob]))
        for blob, data in repository.contents(oldest_first):
            commit, lines = history.first_with[blob], _lines_held(text_of(data))
            age = Age(commit.time, AgeSource.GIT, commit.id)
            for file in holders[blob]:
                new = dict.fromkeys(lines - self._lines[file].keys(), age)
                self._lines[file] |= new
                for form in (form for line in new for form in _forms(line)):
                    self._forms.setdefault(form, age)

    def _earliest(self, subject: Subject, in_git: Iterable[Age | None], keys: Iterable[str]) -> Age:
        seen = min((self._first_seen.get(key, inf) for key in keys), default=inf)
        other = Age(seen, AgeSource.HISTORY) if seen < subject.saved else None
        other = other or Age(subject.saved, AgeSource.FILE)
        committed = min(filter(None, in_git), key=lambda age: age.time, default=None)
        # A note is often saved a little before the commit that holds both it and its news.
        if committed and other.time > committed.time - DAY:
            return committed
        return other._replace(commit=committed.commit) if committed else other

    def of_line(self, subject: Subject, line: str) -> Age:
        keys = _line_keys(line) if self._first_seen else ()
        return self._earliest(subject, map(self._forms.get, _forms(line)), keys)

    def of_claim(self, subject: Subject, line: str, claim: str) -> Age:
        """A claim keeps its age when the rest of its line is edited."""
        held = self._lines.get(self._folder + subject.file, {})
        first = next((age for earlier, age in held.items() if claim in earlier), None)
        forms = [form for form in _forms(line) if claim in form]
        keys = [_claim_key(subject, claim), *(digest(form, length=12) for form in forms)]
        return self._earliest(subject, [first, *map(self._forms.get, forms)], keys)

    def span(self, subject: Subject, claims: Iterable[str] = ()) -> tuple[float, Age]:
        """The earliest time at which it can have said any of this, and its newest line's age."""
        if not (self._forms or self._first_seen):
            return subject.saved, Age(subject.saved, AgeSource.FILE)
        lines = sorted({line.strip() for line in subject.body.split("\n")} - {""})
        ages = {line: self.of_line(subject, line) for line in lines}
        said = [age for line, age in ages.items() if not _FRAME.match(line)] or ages.values()
        created = next(iter(self._lines.get(self._folder + subject.file, {}).values()), None)
        start = self._earliest(subject, [created], (_claim_key(subject, each) for each in claims))
        oldest = min(age.time for age in (start, *ages.values()))
        return oldest, max(said, key=lambda age: age.time, default=start)
