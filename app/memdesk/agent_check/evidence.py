"""Checks an agent's evidence against the project, and refuses what it cannot confirm."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from pathlib import Path

from memdesk.agent_check.answers import Absence, Answer, Excerpt, Quote
from memdesk.errors import Refused
from memdesk.facts.search import Search, TextFinder
from memdesk.facts.source import Purpose, purpose_of, shown_text
from memdesk.facts.tree import WorkingTree
from memdesk.model.progress import Progress
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import redact

_AROUND = 3  # Lines.
_MEMORY_FOLDERS = re.compile(r"(?:^|/)(?:agent-memory(?:-local)?|\.beads|\.hoangsa)/")


class AnswerEvidence:
    def __init__(self, tree: WorkingTree, prefix: str, memory: Collection[str]) -> None:
        from memdesk.hosts.denied import Denied  # Its patterns are slow to import.

        self._tree, self._prefix, self._memory = tree, prefix, memory
        self._denied = Denied(tree.repository.root)

    def repeated(self, answer: Answer) -> tuple[Answer, tuple[Excerpt, ...]]:
        """The answer with each quotation at its real place, and their surroundings."""
        excerpts = tuple(map(self._place, answer.quotes))
        for absence in answer.absent:
            self._require_absent(absence)
        placed = (
            quote._replace(file=excerpt.file, line=excerpt.quoted.start)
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
        file = self._path(given)
        if self._is_memory(file):
            raise Refused(
                f"{file} is memory, which does not count as evidence.", "Quote the project's code."
            )
        # Before it is read, since a refusal would tell the agent whether it had guessed the text.
        if file in self._denied:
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
        words = quote.text.split()
        if sum(character.isalnum() for character in quote.text) < 3:
            raise Refused(
                f"“{one_line(quote.text)}” is too short to show anything.", "Quote a line."
            )
        # A part of a number or a name could say the opposite of the whole.
        pattern = r"\s+".join(map(re.escape, words))
        start = r"(?<!\w)" if re.match(r"\w", words[0], re.ASCII) else ""
        end = r"(?!\w|\.\d)" if re.match(r"\w", words[-1][-1], re.ASCII) else ""
        places, number, counted = [], 1, 0
        for match in re.finditer(start + pattern + end, text, re.ASCII):
            number, counted = number + text.count("\n", counted, match.start()), match.start()
            places.append(range(number, number + match[0].count("\n") + 1))
        if not places:
            raise Refused(
                f"{file} does not have “{shorten(redact(one_line(quote.text)), 120)}”.",
                "Copy the line exactly from the file as it is now.",
            )
        quoted = min(places, key=lambda each: abs(each.start - quote.line))
        first = max(quoted.start - _AROUND, 1)
        lines = text.removesuffix("\n").split("\n")[first - 1 : quoted.stop - 1 + _AROUND]
        return Excerpt(file, first, tuple(line.rstrip() for line in lines), quoted)

    def _require_absent(self, absence: Absence) -> None:
        advice = 'Leave it out of "absent", or limit it to one file with "file".'
        if absence.path:
            path = self._path(absence.path)
            there = (f for f in self._tree.files if f"/{path}/" in f"/{f}/")
            if (self._tree.repository.root / path).exists() or (path := next(there, "")):
                raise Refused(f"{absence.path} is not absent: {path} exists.", advice)
        elif absence.file:
            file, text = self._read(absence.file)
            if one_line(absence.text) in one_line(text):
                raise Refused(f"“{absence.text}” is not absent from {file}.", advice)
        else:
            found = Search(self._tree, TextFinder([absence.text]), Progress()).now[absence.text]
            for file, lines in found.items():
                if purpose_of(file) is Purpose.DOCUMENT:
                    continue
                place = "the project" if file in self._denied else f"{file}:{lines[0].number}"
                raise Refused(f"“{absence.text}” is not absent: {place} has it.", advice)
