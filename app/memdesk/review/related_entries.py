"""Sets an Inbox item beside what is known already: entries, instructions and past rejections."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from memdesk.facts.project import Project
from memdesk.markdown import frontmatter
from memdesk.markdown.document import parse
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.findings import Finding
from memdesk.model.inbox import Change, Item
from memdesk.model.notes import Note, Tone
from memdesk.records.archive import Archived
from memdesk.review.written_text import written_text
from memdesk.rules.duplicates import DUPLICATE
from memdesk.text.similarity import NEARLY_SAME, in_common, phrases_of, sketch, vocabulary


class Comparisons:
    def __init__(self, snapshot: Snapshot, project: Project, archive: Sequence[Archived]) -> None:
        self._snapshot, self._project, self._archive = snapshot, project, archive
        # Entries that share a stock phrase are each compared with many items.
        self._phrases = cache(phrases_of)

    def copies(self, item: Item) -> Iterator[Entry]:
        claim = _claim(item)
        hashes = (item.candidate.sketch if item.candidate else ()) or sketch(claim)
        sharers = set[int]().union(*(self._sharers.get(each, ()) for each in hashes))
        for position in sorted(sharers):
            entry = self._snapshot.active[position]
            share = in_common(self._phrases(claim), self._phrases(entry.body))
            if share >= NEARLY_SAME and not self._is_own(item, entry):
                yield entry

    def _is_own(self, item: Item, entry: Entry) -> bool:
        """Live text is in the store already, and may reach over several entries of its file."""
        patches = (patch for patch in item.patches if patch.file == entry.file)
        data = self._snapshot.files.get(entry.file, b"")
        lines = ((data.count(b"\n", 0, p.start), data.count(b"\n", 0, p.end - 1)) for p in patches)
        return entry.id == item.entry or any(
            entry.line <= last + 1 and first < (entry.end_line or first + 1)
            for first, last in lines
        )

    @cached_property
    def _sharers(self) -> dict[int, list[int]]:
        """For each phrase, the positions of the active entries that have it."""
        sharers: dict[int, list[int]] = {}
        for position, entry in enumerate(self._snapshot.active):
            for phrase in entry.sketch:
                sharers.setdefault(phrase, []).append(position)
        return sharers

    @cached_property
    def _passages(self) -> list[tuple[str, str, set[bytes]]]:
        return [
            (file, passage.strip(), words)
            for file, text in self._project.instructions.items()
            for passage in map(parse(text).source, parse(text).leaves)
            if len(words := vocabulary(passage)) > 3
        ]

    def restated(self, item: Item) -> Iterator[tuple[str, str]]:
        is_edit = item.change is Change.CHANGED
        text = written_text(item, self._snapshot) if is_edit else _claim(item)
        words = vocabulary(text) if self._passages else set()
        for file, passage, theirs in self._passages:
            shared = len(words & theirs)
            if (
                shared > 3
                and shared >= 0.7 * min(len(words), len(theirs))
                and shared * 4 >= len(theirs)
            ):
                yield file, passage
                return

    def notes(self, item: Item, findings: Sequence[Finding]) -> Iterator[Note]:
        by_id = self._snapshot.by_id
        close = {entry.id: entry for entry in self.copies(item)}
        pointing = [f for f in findings if f.related in by_id and f.related != item.entry]
        for finding in sorted(pointing, key=lambda each: each.rule != DUPLICATE):
            other = by_id[finding.related or ""]
            if finding.rule == DUPLICATE:
                close[other.id] = other
            else:
                close.pop(other.id, None)  # That finding shows it, and the two may disagree.
        for entry in list(close.values())[:3]:
            yield Note(
                "Duplicate", f"“{entry.title}” says nearly the same.", Tone.WARNING, entry.text
            )
        for file, passage in self.restated(item):
            text = f"{file} already says this, and it outranks a memory. A pointer to it would do."
            yield Note("In the instructions", text, Tone.WARNING, passage)
        for file, reason in self._project.unread_instructions.items():
            yield Note("Not compared", f"{file} could not be read: {reason}.", Tone.QUIET)
        for archived in self._archive:
            if archived.entry.state is State.REJECTED and archived.record.text == item.text:
                yield Note(
                    "Rejected before",
                    f"On {archived.record.at[:10]}: {archived.record.reason}",
                    Tone.WARNING,
                )
                break


def _claim(item: Item) -> str:
    return (
        item.candidate.body
        if item.candidate
        else item.text[frontmatter.parse(item.text).body_offset :]
    )
