"""Looks up names, quotations, values, tasks and versions by the lines that hold them.

Absence alone says nothing, since sound entries name libraries and examples. A lead needs a change
that took the thing out of the project.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from memdesk.facts import source
from memdesk.facts.mentions import Mention, is_plain_word
from memdesk.facts.search import Hit, HitChange, Search
from memdesk.facts.sighting import (
    NOT_THERE,
    Asker,
    Sighting,
    gone,
    not_searched,
    not_there,
    place,
    there,
    unclear,
)
from memdesk.facts.source import Purpose, purpose_of
from memdesk.facts.tree import ON_DISK, WorkingTree
from memdesk.model.claims import ClaimKind, ClaimState
from memdesk.storage.git.history import FileChange
from memdesk.text.credentials import is_credential
from memdesk.text.secrets import REDACTED

Counts = Callable[[str, Hit], bool]  # Whether a line of a file is evidence.

_RARE_FILES = 12  # A change to a name that more files have says little about one entry.
_MOST_LEXED = 3
_AROUND = 3  # Lines from a declaration, which must stay the same for it to count as renamed.
_ANOTHER = "another value, which may be a secret"
_UNNAMED = "the entry does not name the file that had it"
_WORDS = re.compile(r"[^\W\d]\w{2,}")


class _Traces(NamedTuple):
    """All that the search knows of one key, as far as it concerns one entry."""

    now: Mapping[str, Sequence[Hit]]
    changes: Sequence[HitChange]  # The newest first.

    def within(self, wanted: Callable[[str], bool]) -> _Traces:
        """Only those of the wanted files, if there are any."""
        now = {file: hits for file, hits in self.now.items() if wanted(file)}
        changes = [each for each in self.changes if wanted(each.change.file)]
        return _Traces(now, changes) if now or changes else self

    def present(self, counts: Counts) -> Iterator[tuple[str, Hit]]:
        return ((file, hit) for file, hits in self.now.items() for hit in hits if counts(file, hit))

    def first(self, counts: Counts) -> tuple[str, Hit] | None:
        return next(self.present(counts), None)

    def loss(self, counts: Counts) -> tuple[HitChange, Hit] | None:
        """The last change after which a file no longer had such a line. A merge only repeats it."""
        for each in sorted(self.changes, key=lambda each: each.change.commit.is_merge):
            file = each.change.file
            hit = next((hit for hit in each.before if counts(file, hit)), None)
            if hit and not any(counts(file, other) for other in each.after):
                return each, hit
        return None

    def found(self, file: str, hit: Hit) -> Sighting:
        changes = [each.change for each in self.changes if len(self.now) <= _RARE_FILES]
        return there(file, hit.number, changes)


def _in(purpose: Purpose) -> Counts:
    return lambda file, hit: purpose_of(file) is purpose and not source.is_comment(hit.text)


def _anywhere(file: str, hit: Hit) -> bool:
    return True


_in_code, _in_tests = _in(Purpose.CODE), _in(Purpose.TEST)


class TextLookUp:
    def __init__(self, tree: WorkingTree, search: Search) -> None:
        self._tree, self._search, self._landed = tree, search, tree.repository.history.landed
        # Programs, since one large file of data must not leave every library's name in doubt.
        self.out_of_reach = [c for c in search.out_of_reach if source.is_program(c.file)]
        self._unread = {
            change.commit.id: change.file for change in search.too_large if change.after
        }
        absent = (own for key, own in search.changes.items() if len(search.now.get(key, ())) < 3)
        losses = (each.change for own in absent for each in own[:3] if not each.after)
        tree.fetch(blob for change in losses if change.after for blob in change[2:4])

    def _traces(self, key: str, asker: Asker) -> _Traces:
        now, changes = self._search.now.get(key, {}), self._search.changes.get(key, ())
        traces = _Traces(
            {file: hits for file, hits in now.items() if file not in asker.memory},
            [c for c in changes if self._landed.get(c.change.commit.id, inf) > asker.since],
        )
        # One project of a repository does not vouch for another.
        return traces.within(lambda file: file.startswith(asker.project))

    def _gone(self, change: FileChange, hit: Hit, weakness: str) -> Sighting:
        """What may have gone into a file that could not be searched has not gone."""
        file = change.other_name or change.file
        ignored = file not in self._tree.files and self._tree.is_on_disk(file)
        if ignored or file in self._search.unread:
            return not_searched(f"{file} could not be searched", file)
        other = self._unread.get(change.commit.id, "")
        if other in self._search.unread and source.is_program(other):
            return not_searched(f"{other} could not be searched", other)
        return gone(change, hit.number, weakness)

    def locked_home(self, mention: Mention) -> str:
        """A file that may have it, and cannot be read just now."""
        return self._search.in_locked.get(mention.key, "")

    def _absent(self, asker: Asker, why: str = NOT_THERE) -> Sighting:
        for file in sorted(filter(source.is_program, self._search.unread)):
            if asker.names(file):
                return not_searched(f"{file} could not be searched", file)
        return not_there(why)

    def name(self, mention: Mention, asker: Asker) -> Sighting | None:
        """None for an everyday word."""
        name, traces = mention.key, self._traces(mention.key, asker)
        if len(traces.now) > _RARE_FILES and is_plain_word(name):
            return None

        def declares(file: str, hit: Hit) -> bool:
            return not source.is_comment(hit.text) and source.declares(name, file, hit.text)

        if use := traces.first(_in_code):
            files = [file for file in traces.now if purpose_of(file) is Purpose.CODE]
            # Only where its declaration has gone is it worth telling a use from a long comment.
            undeclared = len(files) <= _MOST_LEXED and not traces.first(declares)
            if not (undeclared and traces.loss(declares) and self._only_in_comments(name, files)):
                return traces.found(*use)
        left_code, in_tests = traces.loss(_in_code), list(traces.present(_in_tests))
        if in_tests and (not left_code or any(source.defines(name, h.text) for _, h in in_tests)):
            return traces.found(*in_tests[0])
        if not (loss := traces.loss(declares) or left_code or traces.loss(_in_tests)):
            why = "only documents or comments have it" if traces.now else NOT_THERE
            return self._absent(asker, why)
        change, hit = loss[0].change, loss[1]
        if not declares(change.file, hit):
            return self._gone(change, hit, "the project only used this name")
        if new := self._renamed(name, change, hit):
            said = f"renamed to {new} in {change.file}"
            return Sighting(
                ClaimState.CHANGED, said, change.file, hit.number, change.commit, new, new
            )
        if name in self._stems:
            return self._gone(change, hit, "a file still has this name")
        # A whole file takes with it many names that libraries and sketches also have.
        if asker.discursive and not change.after and not asker.names(change.file):
            return self._gone(change, hit, _UNNAMED)
        return self._gone(change, hit, "")

    @cached_property
    def _stems(self) -> set[str]:
        return {file.rpartition("/")[2].partition(".")[0] for file in self._tree.files}

    def _only_in_comments(self, name: str, files: Sequence[str]) -> bool:
        texts = ((file, self._tree.text(ON_DISK + file) or name) for file in files)
        return not any(source.uses_in_code(name, *each) for each in texts)

    def _renamed(self, name: str, change: FileChange, hit: Hit) -> str:
        """The new name, if nothing else changed in its declaration and the lines after it."""
        if not change.after:
            return ""
        blobs = (change.before, change.after, ON_DISK + change.file)
        before, after, now = (self._tree.text(blob) or "" for blob in blobs)
        head, _, tail = hit.text.strip().partition(name)
        was, is_ = ([*filter(None, map(str.strip, text.split("\n")))] for text in (before, after))
        form = head, tail.replace(name, "")
        old, new = _declarations(*form, was, set(is_)), _declarations(*form, is_, set(was))
        # Two that read alike but for their names cannot be told apart.
        alike = [
            [word for word, own in side.items() if own == old.get(name)] for side in (old, new)
        ]
        if len(alike[0]) != 1 or len(alike[1]) != 1 or source.uses(word := alike[1][0], before):
            return ""
        return word if source.uses(word, now) else ""

    def quote(self, mention: Mention, asker: Asker) -> Sighting:
        traces = self._traces(mention.key, asker)
        in_code = traces.first(lambda file, _: purpose_of(file) is not Purpose.DOCUMENT)
        if present := in_code or (not traces.changes and traces.first(_anywhere)):
            return traces.found(*present)
        if not (loss := traces.within(asker.names).loss(_anywhere)):
            return self._absent(asker)
        change, hit = loss[0].change, loss[1]
        file = change.other_name or change.file
        text = self._tree.text(ON_DISK + file) or ""
        words = set(_WORDS.findall(mention.key))
        has_them = all(word in text for word in words)  # Quick, and seldom so.
        if has_them and "".join(mention.key.split()) in "".join(text.split()):
            return there(file)
        if traces.now:
            weakness = "a document still has it"
        elif not asker.names(change.file):
            weakness = _UNNAMED
        elif not text:
            weakness = "it went with its file, which is a lead of its own"
        elif has_them and words <= set(_WORDS.findall(text)):
            weakness = "its words are all still in that file"
        else:
            weakness = ""
        return self._gone(change, hit, weakness)

    def task(self, mention: Mention, asker: Asker) -> Sighting | None:
        """None for what may be a program's own command, as `pnpm install` is."""
        traces = self._traces(mention.key, asker)
        if present := traces.first(_anywhere):
            return there(present[0], present[1].number)
        if loss := traces.loss(_anywhere):
            return self._gone(loss[0].change, loss[1], "")
        is_task = " run" in mention.text or mention.value in ("make", "just", "task")
        return not_there() if is_task else None

    def value(self, mention: Mention, asker: Asker) -> Sighting | None:
        """Also a version. None for one of those that is only a word before a number."""
        key, is_version = mention.key, mention.kind is ClaimKind.VERSION
        traces = self._traces(key, asker)

        def given(file: str, hit: Hit) -> tuple[str, str]:
            """The value, and what tells this assignment from another."""
            if is_version:
                return ".".join(hit.value.split(".")[: mention.value.count(".") + 1]), ""
            return source.assigned(key, hit.text) if _in_code(file, hit) else ("", "")

        def is_said(file: str, hit: Hit) -> bool:
            return bool(value := given(file, hit)[0]) and _same(value, mention.value, is_version)

        if not is_version:
            traces = traces.within(
                lambda file: asker.names(file) and purpose_of(file) is Purpose.CODE
            )
        if same := traces.first(is_said):
            return there(same[0], same[1].number)
        others = list(traces.present(lambda file, hit: bool(given(file, hit)[0])))
        loss = None if key in self._search.common else traces.loss(is_said)
        if loss:
            change, form = loss[0].change, given(loss[0].change.file, loss[1])[1]
            in_place = [
                (file, hit)
                for file, hit in others
                if file == (change.other_name or change.file) and given(file, hit)[1] == form
            ]
            values = {given(*each)[0] for each in in_place or others}
            if len(values) == 1 and (in_place or len(others) == 1):
                found = _changed(mention, values.pop(), *(in_place or others)[0])
                found = found._replace(said=f"{found.said}, changed", commit=change.commit)
                weakness = "another assignment gives that value"
                return found if in_place else found._replace(update="", weakness=weakness)
            if is_version and not others:
                return self._gone(change, loss[1], "")
            if traces.first(_in_code):
                said = f"no longer given this value in {change.file}"
                weakness = "it has no one plain value now"
                return gone(change, loss[1].number, weakness)._replace(said=said)
            declared = source.declares(key, change.file, loss[1].text)
            return self._gone(
                change, loss[1], "" if declared else "the project only used this name"
            )
        own = len(others) == 1 and source.declares(key, others[0][0], others[0][1].text)
        if own and not is_version and (key.isupper() or not is_plain_word(key)):
            return _changed(mention, given(*others[0])[0], *others[0])._replace(update="")
        if is_version and len({given(*each)[0] for each in others}) == 1:
            return _changed(mention, given(*others[0])[0], *others[0])._replace(update="")
        if is_version:
            return not_there(f"the project has {given(*others[0])[0]}") if others else None
        return unclear("it has no one plain value") if traces.now else self._absent(asker)


def _declarations(head: str, tail: str, lines: list[str], kept: set[str]) -> dict[str, list[str]]:
    """For each name between `head` and `tail` on a changed line, what follows without that name."""
    found = (
        (at, _WORDS.match(line, len(head)))
        for at, line in enumerate(lines)
        if line not in kept and line.startswith(head)
    )
    return {
        word[0]: [line.replace(word[0], "") for line in lines[at : at + _AROUND]]
        for at, word in reversed(list(found))
        if word and lines[at][word.end() :].replace(word[0], "") == tail
    }


def _same(one: str, other: str, is_version: bool) -> bool:
    if is_version:  # `3` and `3.0` are one version, and `3.1` and `3.10` are two.
        return re.sub(r"(?:\.0)+$", "", one) == re.sub(r"(?:\.0)+$", "", other)
    texts = [each.strip("\"'").lower() for each in (one, other)]
    try:
        return len({float(each.replace(",", "")) for each in texts}) == 1
    except ValueError:
        return texts[0] == texts[1]


def _changed(mention: Mention, now: str, file: str, hit: Hit) -> Sighting:
    where = place(file, hit.number)
    if mention.kind is ClaimKind.VALUE and is_credential(mention.key, now):
        return Sighting(
            ClaimState.CHANGED, f"now {_ANOTHER} at {where}", file, hit.number, now=REDACTED
        )
    update = mention.text.removesuffix(mention.value) + now
    return Sighting(
        ClaimState.CHANGED, f"now {now} at {where}", file, hit.number, None, now, update
    )
