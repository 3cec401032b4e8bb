"""Checks an agent's evidence against the project, and refuses what it cannot confirm."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable
from itertools import chain
from pathlib import Path

from memdesk.agent_check.answers import Absence, Answer, Excerpt, FileCount, Quote
from memdesk.agent_check.quoting import excerpt_of, is_there, mark_of_lines
from memdesk.errors import Refused
from memdesk.facts.search import Search, TextFinder
from memdesk.facts.source import Purpose, is_binary, is_program, purpose_of, shown_text
from memdesk.facts.tree import WorkingTree
from memdesk.model.progress import Progress
from memdesk.text.encoding import text_of
from memdesk.text.globs import Globs
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import redact

_MEMORY_FOLDERS = re.compile(r"(?:^|/)(?:agent-memory(?:-local)?|\.beads|\.hoangsa)/")


def _mark(excerpt: Excerpt) -> str:
    return mark_of_lines(" ".join(excerpt.lines[n - excerpt.first_line] for n in excerpt.quoted))


class _EverywhereFinder(TextFinder):
    """The fact check leaves out data and lock files, but an absence cannot."""

    def reads(self, file: str) -> bool:
        is_text = file.lower().endswith(".md") or purpose_of(file) is Purpose.DOCUMENT
        return not (is_text or is_binary(file) or _MEMORY_FOLDERS.search(file))


class AnswerEvidence:
    def __init__(self, tree: WorkingTree, prefix: str, memory: Collection[str]) -> None:
        from memdesk.hosts.denied import Denied  # Its patterns are slow to import.

        self._tree, self._prefix, self._memory = tree, prefix, memory
        self.denied = Denied(tree.repository.root)
        self._searches: dict[str, Search] = {}  # By the text that each looked for.
        self._texts: dict[str, tuple[str, str]] = {}

    def prepare(self, answers: Iterable[Answer]) -> None:
        """Searches the project once for all that these call absent."""
        texts = {each.text for answer in answers for each in answer.absent if not each.file}
        if new := texts - {"", *self._searches}:
            search = Search(self._tree, _EverywhereFinder(new), Progress())
            self._searches |= dict.fromkeys(new, search)

    def repeated(self, answer: Answer) -> tuple[Answer, tuple[Excerpt, ...]]:
        """The answer with each quotation at its real place, and their surroundings."""
        excerpts = tuple(map(self._place, answer.quotes))
        self.prepare([answer])
        for absence in answer.absent:
            self._require_absent(absence)
        for count in answer.counts:
            self._require_count(count)
        placed = (
            quote._replace(file=excerpt.file, line=excerpt.quoted.start, whole=_mark(excerpt))
            for quote, excerpt in zip(answer.quotes, excerpts, strict=True)
        )
        return answer._replace(quotes=tuple(placed)), excerpts

    def _path(self, given: str) -> str:
        root = self._tree.repository.root
        path = posixpath.normpath(given.replace("\\", "/"))
        if Path(path).is_relative_to(root):
            return Path(path).relative_to(root).as_posix()
        if Path(path).anchor or ".." in path.split("/"):
            raise Refused(f"{given} is outside the project.", f"Give paths from {root}.")
        return self._prefix + path if self._prefix + path in self._tree.files else path

    def _is_memory(self, file: str) -> bool:
        """Of this store or of another, which is no more to be trusted."""
        folder = posixpath.dirname(file)
        beside_a_hub = file.endswith(".md") and f"{folder}/MEMORY.md" in self._tree.files
        elsewhere = beside_a_hub or file == "MEMORY.md" or _MEMORY_FOLDERS.search(file)
        return file in self._memory or bool(elsewhere)

    def _read(self, given: str) -> tuple[str, str]:
        if given not in self._texts:
            self._texts[given] = self._read_once(given)
        return self._texts[given]

    def _read_once(self, given: str) -> tuple[str, str]:
        file = self._path(given)
        if self._is_memory(file):
            raise Refused(
                f"{file} is memory, which does not count as evidence.", "Quote the project's code."
            )
        # Before it is read, since a refusal would tell the agent whether it had guessed the text.
        if file in self.denied:
            raise Refused(f"The project denies agents {file}.", "Quote another file.")
        if file not in self._tree.files:
            raise Refused(
                f"The project has no file {file}, or git ignores it.",
                'Give the path from the project\'s root; or list it under "absent".',
            )
        if (data := self._tree.read(file)) is None:
            raise Refused(f"{file} is a link, or is over 4 MiB.", "Quote another file.")
        return file, shown_text(file, data)

    def _place(self, quote: Quote) -> Excerpt:
        file, text = self._read(quote.file)
        if sum(character.isalnum() for character in quote.text) < 3:
            raise Refused(
                f"“{one_line(quote.text)}” is too short to show anything.", "Quote a line."
            )
        excerpt = excerpt_of(quote.text, file, text, quote.line)
        if not excerpt or not is_there(quote, text):
            raise Refused(
                f"{file} does not have “{shorten(redact(one_line(quote.text)), 120)}”.",
                "Copy the line exactly from the file as it is now.",
            )
        return excerpt

    def _require_count(self, count: FileCount) -> None:
        pattern = Globs([self._path(count.files), self._prefix + count.files])
        files = filter(pattern.match, self._tree.files)
        found = sum(not (self._is_memory(file) or file in self.denied) for file in files)
        if found != count.number:
            raise Refused(
                f"The project has {found} files that match {count.files}.",
                "Memory and denied files do not count.",
            )

    def _require_absent(self, absence: Absence) -> None:
        advice = 'Leave it out of "absent", or limit it to one file with "file".'
        if absence.path:
            path = self._path(absence.path)
            there = (f for f in self._tree.files if f"/{path}/" in f"/{f}/")
            if (self._tree.repository.root / path).exists() or (path := next(there, "")):
                raise Refused(f"{absence.path} is not absent: {path} exists.", advice)
            if self._path(absence.path).startswith(self._tree.repository.submodules):
                raise Refused(f"{absence.path} is in a submodule, which is not searched.", advice)
        elif absence.file:
            file, text = self._read(absence.file)
            if one_line(absence.text) in one_line(text):
                raise Refused(f"“{absence.text}” is not absent from {file}.", advice)
        else:
            search = self._searches[absence.text]
            for file, lines in search.now[absence.text].items():
                if file not in self._memory:
                    place = "the project" if file in self.denied else f"{file}:{lines[0].number}"
                    raise Refused(f"“{absence.text}” is not absent: {place} has it.", advice)
            unread = (file for file in sorted(search.unread) if self._may_hold_text(file))
            for place in chain(self._tree.repository.submodules, unread):
                place = "a file" if place in self.denied else place
                raise Refused(f"“{absence.text}” may be in {place}, which is not searched.", advice)

    def _may_hold_text(self, file: str) -> bool:
        """A link has none of its own, and neither has a picture or a model of any size."""
        path = self._tree.repository.root / file
        try:
            if path.is_symlink():
                return False
            if not path.is_file() or is_program(file):
                return True
            with path.open("rb") as opened:
                return "\0" not in text_of(opened.read(8000))
        except OSError:
            return True
