"""Memories made with `bd remember`: a key and a text, which `bd prime` hands to every session."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from itertools import count
from urllib.parse import quote, unquote

from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.entries import Entry
from memdesk.text.encoding import text_of, well_formed
from memdesk.text.lines import digest
from memdesk.text.names import shorten, slug
from memdesk.text.secrets import redact
from memdesk.text.similarity import sketch

TYPE = "remembered"
PREFIX = f"{TYPE}:"  # Each is handled as a file named `remembered:<key>`, which is also its id.
PRIME = "bd prime"
_LIMIT = 10_000
_CAVEAT = (
    "Past it, the agent gets a short preview and a file's name. bd's own instructions count too, "
    "and are not included here."
)


def is_one(file: str) -> bool:
    return file.startswith(PREFIX)


def file_of(key: str) -> str:
    """A key can be any text, so all but its letters, digits and hyphens are escaped."""
    return PREFIX + re.sub(r"[^\w-]", lambda match: quote(match[0], safe=""), well_formed(key))


def key_of(file: str) -> str:
    return unquote(file.removeprefix(PREFIX))


def free_file(title: str, taken: Collection[str]) -> str:
    """bd would overwrite a memory whose key is used again."""
    file = file_of(slug(redact(title)))
    names = (file if number == 1 else f"{file}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def render(value: str) -> bytes:
    return (well_formed(value).replace("\0", "\ufffd") + "\n").encode()


def value_of(data: bytes) -> str:
    return data.decode(errors="replace").removesuffix("\n")


def read_entry(file: str, data: bytes) -> Entry:
    text = text_of(data)
    return Entry(
        id=file,
        file=file,
        title=shorten(text.strip().partition("\n")[0], 120),
        text=text,
        body=text,
        revision=digest(data),
        type=TYPE,
        name=key_of(file),
        sketch=sketch(text),
        facts=(("Key", key_of(file)),),
    )


def loaded_text(entries: Iterable[Entry]) -> LoadedText:
    by_key = sorted(entries, key=lambda entry: entry.name)
    text = "\n".join(f"### {entry.name}\n{entry.text}" for entry in by_key)
    used = len(text.encode("utf-16-le", errors="replace")) // 2
    label = "Claude Code's limit on a hook's output"
    budget = Budget("remembered-size", label, PRIME, "UTF-16 units", used, _LIMIT, caveat=_CAVEAT)
    status = "the remembered texts"
    if budget.over:
        status = "the remembered texts, which are too long for Claude Code to hand over"
    return LoadedText(PRIME, text, text, (budget,), status=status, generated=True)
