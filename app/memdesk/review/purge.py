"""Erases one entry's text from Memdesk's own records, for when it held a secret."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from memdesk.errors import MemdeskError
from memdesk.markdown import frontmatter
from memdesk.markdown.document import parse
from memdesk.markdown.links import path_of
from memdesk.model.plans import Area, Plan
from memdesk.records import formats as stored
from memdesk.records.database import Database, Phase
from memdesk.records.working_copy import TOMBSTONE, tombstone
from memdesk.review.store_state import StoreState
from memdesk.text.encoding import text_of
from memdesk.text.merge import byte_lines
from memdesk.text.secrets import find_secrets

_AS_JSON = (Area.PROPOSAL, Area.ARCHIVE, Area.CONFLICT, Area.CARRIED, Area.EVENT, Area.ANSWER)
_TAKEN = (Area.TAKEN_FROM_FILE, Area.TAKEN_FROM_REVIEWED)
_AS_FILE = (Area.FILE, Area.LOG, Area.REVIEWED, *_TAKEN)
_TELLING = 16  # A shorter line says nothing about where it came from.
HELD_A_SECRET = "It held a likely secret"
_ERASED = tombstone(b"")


def _listings(file: str, text: str, topic: str) -> Iterator[str]:
    """The lines whose first link leads to the topic."""
    document = parse(text)
    first = {document.line_of(link.start): link for link in reversed(document.links)}
    return (
        document.lines[at].rstrip() for at, link in first.items() if path_of(file, link) == topic
    )


class Erasure:
    """Erases the entry's own records whole, and elsewhere only the lines that repeat it."""

    def __init__(self, state: StoreState, database: Database, name: str) -> None:
        self._database, self.name = database, name
        items = [item for item in state.items if name in (item.id, item.entry)]
        archive = [each for each in state.archive if name in (each.entry.id, each.record.entry)]
        self._file = next(
            (i.file for i in items if i.id == name and i.entry == i.file), name.partition("@")[0]
        )
        self._records = {item.record for item in items} | {each.key for each in archive}
        names = {name, *(item.entry for item in items)}
        self._records.update(a.key for a in state.answers if names & {a.entry, *a.pair})
        live = state.snapshot.by_id.get(name)
        self._titles = {item.title for item in items} | {each.entry.title for each in archive}
        texts = [*(item.text for item in items), *(each.record.text for each in archive)]
        if live:
            texts.append(live.text)
            self._titles.add(live.title)
        self._secrets: set[str] = set()
        self._evidence = {o.reason for o in state.history if o.op == "verify" and name in o.entries}
        listings: set[str] = set()
        for area, key, value in database.everything():
            if key == self._file and area in _AS_FILE:
                texts.append(text_of(value))
            elif area in _AS_FILE and f"{self._file})".encode() in value:
                listings.update(_listings(key, text_of(value), self._file))
            elif area is Area.ARCHIVE and not TOMBSTONE.match(value):
                with suppress(KeyError):
                    record = json.loads(value)
                    if record["entry"] == self._file:
                        texts.append(record["text"])
        if not texts:
            raise MemdeskError(
                f"Memdesk has no record of {name}.", "Give an entry's id or an item's."
            )
        needles = {needle for text in {*texts, *listings} for needle in self._needles(text)}
        others = [
            e.text
            for e in state.snapshot.entries
            if e.id != name and e.id not in {i.entry for i in items}
        ]
        others += [each.record.text for each in state.archive if each not in archive]
        elsewhere = "\n".join(others)
        # A line that another entry has too is that entry's own, and its history must stay whole.
        self._lines = {needle for needle in needles if needle not in elsewhere}
        self._secret = re.compile("|".join(map(re.escape, self._secrets)) or "(?!)")
        self.still_live = [
            file
            for file, data in state.snapshot.files.items()
            if self._secret.search(text_of(data))
        ]

    def _needles(self, text: str) -> Iterator[str]:
        for secret in find_secrets(text):
            self._secrets.update(
                part for part in text[secret.start : secret.end].split() if len(part) >= 8
            )
        block = frontmatter.parse(text)
        lines = [block.values().get("description", ""), *text[block.body_offset :].split("\n")]
        for line in (each.strip("-*#> \t\r") for each in lines):
            if len(line) >= _TELLING and not line.startswith("[purged "):
                yield line[:40]  # A hub line repeats only the start of a description.

    def _repeats(self, text: str) -> bool:
        return bool(self._secret.search(text)) or any(line in text for line in self._lines)

    def _with_tombstones(self, data: bytes, *, whole: bool) -> bytes:
        if not whole and not self._repeats(text_of(data)):
            return data
        return b"".join(
            tombstone(line)
            if line.strip()
            and not TOMBSTONE.match(line)
            and (whole or self._repeats(text_of(line)))
            else line
            for line in byte_lines(data)
        )

    def _walk(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._walk(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._walk(each) for each in value]
        if isinstance(value, str) and value.startswith('{"version"'):
            return json.dumps(self._walk(json.loads(value)))
        if isinstance(value, str):
            return stored.as_text(self._with_tombstones(stored.as_bytes(value) or b"", whole=False))
        return value

    def _clean(self, area: Area, key: str, value: bytes) -> bytes:
        if area in _AS_FILE:
            return self._with_tombstones(
                value, whole=(key.partition(":")[2] if area in _TAKEN else key) == self._file
            )
        if area not in _AS_JSON or value == _ERASED:
            return value
        return (
            _ERASED if key in self._records else json.dumps(self._walk(json.loads(value))).encode()
        )

    def _clean_words(self, words: str) -> str:
        for title in self._titles:
            words = words.replace(f"“{title}”", "a purged entry")
        return "(purged)" if words in self._evidence or self._repeats(words) else words

    def run(self, actor: str) -> None:
        database = self._database
        database.put(Area.META, {"purged": b"yes"})
        for area in _AS_JSON:
            database.put(area, dict.fromkeys(self._records))
        database.scrub(self._clean, self._clean_words)
        record = Plan(
            "purge",
            f"Purged {self._secret.sub('…', self.name)}",
            (),
            HELD_A_SECRET if self._secrets else "",
        )
        database.advance(database.begin(record, actor, ""), Phase.DONE)
