"""Turns a hoangsa root into a snapshot."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from memdesk.hosts.claude_code.load import first_line_past
from memdesk.kinds.hoangsa import grammar
from memdesk.kinds.hoangsa.config import CONFIG, read_config
from memdesk.kinds.hoangsa.grammar import (
    FACTS,
    LESSONS,
    PENDING,
    PREFERENCES,
    QUARANTINE,
    TYPES,
    EntryLines,
)
from memdesk.kinds.hoangsa.log import LOG, arrivals, read_log
from memdesk.kinds.parse_cache import ParseCache
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.entries import Entry, Reach, Snapshot, State
from memdesk.model.store import Policy, Sources
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.names import shorten, slug
from memdesk.text.secrets import redact
from memdesk.text.similarity import sketch

SKILL_DRAFT = re.compile(r"skills/([^/]+)\.draft/SKILL\.md")
# In the order in which the session-start hook hands them over.
_CAPS = {
    PREFERENCES: ("user", "Preferences"),
    FACTS: ("memory", "Facts"),
    LESSONS: ("lessons", "Lessons"),
}


def read(sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
    files, config = sources.files, read_config(sources.files.get(CONFIG))
    entries = [entry for file in TYPES for entry in cache(read_file, file, files.get(file, b""))]
    entries += [_read_draft(file, files) for file in files if SKILL_DRAFT.fullmatch(file)]
    events = cache(read_log, files.get(LOG, b""))
    arrived = arrivals(entries, events)
    entries = [
        e._replace(written=arrived[e.id].astimezone().date()) if e.id in arrived else e
        for e in entries
    ]
    loaded_texts = []
    for file, (name, label) in _CAPS.items():
        data, limit = files.get(file, b""), config.values[f"cap_{name}_bytes"]
        cap = Budget(
            f"cap-{name}",
            f"{label} cap",
            file,
            "bytes",
            len(data),
            limit,
            first_line_past(data, limit),
        )
        if file not in sources.unread:
            text = text_of(data)
            loaded_texts.append(LoadedText(file, text, text, (cap,)))
    return Snapshot(
        sources,
        policy,
        tuple(entries),
        tuple(loaded_texts),
        tuple(file for file in _CAPS if file in sources.unread),
        reach={entry.id: Reach.LOADED for entry in entries if entry.state is State.ACTIVE},
        events=events,
        arrived=arrived,
        mode=f"{config.mode} mode",
        failing_ratio=config.values["quarantine_failure_ratio"],
        failing_attempts=config.values["quarantine_min_attempts"],
    )


def read_file(file: str, data: bytes) -> list[Entry]:
    entries, seen = [], Counter[str]()
    for block in grammar.blocks(text_of(data)):
        if block.is_entry:
            seen[name := slug(redact(block.heading))] += 1
            entry_id = f"{file}#{name}" + (f"-{seen[name]}" if seen[name] > 1 else "")
            entries.append(read_entry(file, entry_id, block))
    return entries


def read_entry(file: str, entry_id: str, block: EntryLines) -> Entry:
    entry_type, line, text = TYPES[file], block.start + 1, "".join(block.lines)
    fields = grammar.fields(block, entry_type)
    state = (
        State.PENDING
        if file in PENDING
        else State.QUARANTINED
        if file == QUARANTINE
        else State.ACTIVE
    )
    return Entry(
        id=entry_id,
        file=file,
        title=shorten(fields.heading, 120) or "(no heading)",
        text=text,
        body=fields.text,
        revision=digest(text.strip()),
        type=entry_type,
        name=fields.heading,
        state=state,
        line=line,
        end_line=block.end,
        sketch=sketch(fields.text),
        facts=tuple(
            (key.replace("_", " ").capitalize(), value) for key, value in fields.extras.items()
        ),
        outcomes=fields.outcomes if entry_type == "lesson" else None,
    )


def _read_draft(file: str, files: Mapping[str, bytes]) -> Entry:
    """The whole folder is installed, so the revision covers every file in it."""
    folder = file.removesuffix("SKILL.md")
    parts = (digest(name, data) for name, data in sorted(files.items()) if name.startswith(folder))
    return read_skill(file, text_of(files[file]))._replace(revision=digest(*parts))


def read_skill(file: str, text: str) -> Entry:
    header = text[4:].partition("\n---")[0] if text.startswith("---\n") else ""
    given = dict(re.findall(r"(?m)^(name|description):(.*)", header))
    name = given.get("name", "").strip() or file.split("/")[1].removesuffix(".draft")
    return Entry(
        id=file,
        file=file,
        title=f"Skill: {shorten(name, 100)}",
        text=text,
        body=text,
        revision=digest(text),
        description=given.get("description", "").strip(),
        type="skill",
        name=name,
        state=State.PENDING,
    )


def same_trigger(snapshot: Snapshot, entry: Entry) -> Entry | None:
    """The first live lesson, other than this one, that has its trigger."""
    trigger = grammar.case_blind(entry.name)
    lessons = (e for e in snapshot.active if e.type == entry.type == "lesson" and e is not entry)
    return next((other for other in lessons if grammar.case_blind(other.name) == trigger), None)
