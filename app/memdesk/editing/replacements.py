"""Makes the replacements of an agent's answer. Each changes one span, and nothing else."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from memdesk.editing.common import Correct
from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.markdown import edits
from memdesk.markdown.document import Document, replaced
from memdesk.markdown.links import lines_linking
from memdesk.markdown.nodes import Span
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.notes import Tone
from memdesk.text.names import one_line, shorten

if TYPE_CHECKING:
    from memdesk.agent_check.answers import Replacement

Key = TypeVar("Key")
_ADVICE = 'Each "old" is exact text that occurs once.'


class ListingLine(NamedTuple):
    file: str
    at: int  # Counted from 0.


class Splice(NamedTuple):
    start: int
    end: int
    new: str


def lines_that_list(snapshot: Snapshot, entry: Entry) -> dict[ListingLine, str]:
    return {
        ListingLine(loaded.file, index): loaded.text.split("\n")[index].rstrip("\r")
        for loaded in snapshot.loaded_texts
        if not loaded.generated and loaded.file != entry.file and loaded.file in snapshot.files
        for index in lines_linking(loaded.file, loaded.text, entry.file)
    }


def texts_of(snapshot: Snapshot, entry: Entry) -> dict[str | ListingLine, str]:
    """Where a replacement is looked for, in this order."""
    texts: dict[str | ListingLine, str] = {"body": entry.body, "description": entry.description}
    texts.update(lines_that_list(snapshot, entry).items())
    return texts


def located(
    texts: Mapping[Key, str], replacements: Sequence[Replacement]
) -> dict[Key, list[Splice]]:
    """Each takes the first text that has it, apart from spans that earlier ones have taken."""
    found: dict[Key, list[Splice]] = {}
    for old, new, _ in replacements:
        quoted = f"“{shorten(one_line(old), 80)}”"
        for key, text in texts.items():
            taken = found.get(key, [])
            places = list(_places(text, old, new))
            if len(places) > 1:
                raise Refused(f"{quoted} occurs {len(places)} times in the entry.", _ADVICE)
            if places and all(places[0].end <= s.start or s.end <= places[0].start for s in taken):
                found[key] = sorted([*taken, *places])
                break
        else:
            raise Refused(f"{quoted} is not in the entry, or is replaced twice.", _ADVICE)
    return found


def _places(text: str, old: str, new: str) -> Iterator[Splice]:
    """Never a part of a number or of a word, as the 3 of 4312 is."""
    newline = "\r\n" if "\r\n" in text else "\n"
    old, new = (each.replace("\r\n", "\n").replace("\n", newline) for each in (old, new))
    start = -1
    while old and (start := text.find(old, start + 1)) >= 0:
        if not _is_inside_a_word(text, start) and not _is_inside_a_word(text, start + len(old)):
            yield Splice(start, start + len(old), new)


def _is_inside_a_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1] if 0 < at < len(text) else ""
    around = (text[max(at - 2, 0) : at + 1], text[max(at - 1, 0) : at + 2])
    in_fraction = any(len(t) == 3 and t[1] == "." and t[::2].isdecimal() for t in around)
    return in_fraction or (pair.isascii() and (pair.isdecimal() or pair.isalpha()))


class ReplaceSpans(Correct):
    spans: tuple[Replacement, ...] = ()

    def plan(self, draft: Draft) -> None:
        _replace_in_place(draft, draft.entry(self), self.spans)


def _replace_in_place(draft: Draft, entry: Entry, replacements: Sequence[Replacement]) -> None:
    texts = texts_of(draft.snapshot, entry)
    by_file: dict[str, list[Splice]] = {}
    found = located(texts, replacements)
    for key, splices in found.items():
        if isinstance(key, ListingLine):
            file, at = key.file, draft.document(key.file).offset_of(key.at)
        elif key == "body":
            file, at = entry.file, _start_of_body(draft.document(entry.file), entry)
        else:
            continue
        by_file.setdefault(file, []).extend(Splice(at + s, at + e, new) for s, e, new in splices)
    for file, splices in by_file.items():
        draft.edit(file, rewrites(draft.document(file), sorted(splices)))
    if splices := found.get("description", []):
        described = {"description": one_line(replaced(entry.description, splices))}
        draft.edit(entry.file, [edits.set_keys(draft.document(entry.file), described)])
    for key, text in texts.items():
        untouched = key != "body" and key not in found
        if untouched and any(next(_places(text, *each[:2]), None) for each in replacements):
            what = f"{key.file}:{key.at + 1}" if isinstance(key, ListingLine) else "The description"
            draft.note("Still true?", f"{what} stays as it is: {text.strip()}", Tone.WARNING)


def _start_of_body(document: Document, entry: Entry) -> int:
    least = document.offset_of(entry.line - 1) + max(entry.text.rfind(entry.body), 0)
    if (start := document.text.find(entry.body, least)) < 0:
        raise Refused(f"The text of {entry.id} cannot be replaced in place.", "Correct it by hand.")
    return start


def rewrites(document: Document, splices: Sequence[Splice]) -> list[edits.TextEdit]:
    """The planner lets code change only as a whole, so each edit covers the blocks it touches."""
    groups: list[tuple[Span, list[Splice]]] = []
    for splice in splices:
        own = Span(splice.start, splice.end)
        touched = [own, *(Span(leaf.start, leaf.end) for leaf in document.leaves_in(own))]
        span = Span(min(each.start for each in touched), max(each.end for each in touched))
        if groups and span.start < groups[-1][0].end:
            earlier, others = groups.pop()
            groups.append((Span(earlier.start, max(earlier.end, span.end)), [*others, splice]))
        else:
            groups.append((span, [splice]))
    return [edits.rewrite(span, replaced(document.text, inside, *span)) for span, inside in groups]
