"""Writes a proposal or a pending entry into a hub store."""

from __future__ import annotations

import posixpath
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, Values
from memdesk.errors import MemdeskError
from memdesk.hosts.memory import HUB
from memdesk.hosts.registry import memory_of
from memdesk.kinds.hub import hub_lines, summaries
from memdesk.kinds.hub.fit.shorten import shorten_bullets, too_long
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.outline import PENDING_HUB, PENDING_SUFFIX, outline, outline_of
from memdesk.kinds.hub.topics import is_topic, read_topic, topic_text
from memdesk.markdown import edits, frontmatter
from memdesk.markdown.bullets import dedented, indent_of
from memdesk.markdown.excerpt import Excerpts
from memdesk.markdown.inline import first_sentence
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Proposal
from memdesk.text.names import one_line, shorten, slug, unused_file
from memdesk.text.secrets import redact


def candidate(snapshot: Snapshot, proposal: Proposal, folder: str) -> Entry:
    replaced = snapshot.by_id.get(proposal.replaces)
    if replaced and not is_topic(replaced.file):
        raise MemdeskError("Only a topic file can be replaced.", "Propose a new entry instead.")
    file = replaced.file if replaced else free_name(snapshot, proposal.title, folder)
    return _as_topic(proposal, file, folder, replaced.name if replaced else "")


@lru_cache(maxsize=500)  # Every scan and every write asks about every proposal.
def _as_topic(proposal: Proposal, file: str, folder: str, replaced_name: str) -> Entry:
    block = frontmatter.parse(proposal.body)
    description = one_line(proposal.description or block.values().get("description", ""))
    if block.lines:  # The proposer wrote a whole topic file.
        wanted = {
            "name": file[:-3].removeprefix(f"{folder}/"),
            "description": description or proposal.title,
            "type": proposal.type,
        }
        given = block.values()
        text = frontmatter.set_values(
            proposal.body, {k: v for k, v in wanted.items() if not given.get(k)}
        )
    else:
        text = topic_text(
            file,
            description or redact(first_sentence(proposal.body)) or proposal.title,
            proposal.type,
            proposal.body,
        )
    if replaced_name:
        text = frontmatter.set_values(text, {"name": replaced_name})  # Wikilinks depend on it.
    entry = read_topic(file, text.encode(), proposal.title)
    return entry._replace(state=State.PENDING, line=0, title=shorten(proposal.title, 120))


def free_name(snapshot: Snapshot, title: str, folder: str) -> str:
    """A name that no file has, that no pending file is waiting for, and that no topic goes by."""
    stem, names = posixpath.join(folder, slug(redact(title))), snapshot.names_in_use
    alike = names[bisect(names, stem) : bisect(names, f"{stem}/")]  # “-” and “.” sort before “/”.
    return unused_file(stem, (name.replace(PENDING_SUFFIX, ".md") for name in alike))


def _destination(entry: Entry) -> str:
    return entry.file[: -len(PENDING_SUFFIX)] + ".md" if entry.line else entry.file


def choices(snapshot: Snapshot, entry: Entry) -> Iterator[Field]:
    file = _destination(entry)
    if entry.file != PENDING_HUB and entry.line and file in snapshot.files:
        options = (("replace", f"Replace {file}"), ("both", "Keep both"))
        yield Field("existing", "This topic exists", Input.CHOICE, "replace", options)
    if entry.file == PENDING_HUB or not hub_lines.is_listed(
        outline_of(snapshot).document.text, file
    ):
        yield hub_lines.section_field(snapshot, entry.type)


def promote(draft: Draft, entry: Entry, text: str, values: Values) -> None:
    section = values.get("section") or hub_lines.section_field(draft.snapshot, entry.type).default
    if entry.file == PENDING_HUB:
        _promote_bullet(draft, entry, text, section)
    else:
        _promote_topic(draft, entry, text, section, beside=values.get("existing") == "both")
    if entry.line:
        reject(draft, entry)


def _promote_topic(draft: Draft, entry: Entry, text: str, section: str, *, beside: bool) -> None:
    snapshot, file = draft.snapshot, _destination(entry)
    if beside or not is_topic(file):
        file = free_name(snapshot, entry.title, memory_of(draft.store).topic_folder)
    replaced = snapshot.by_id.get(file)
    if replaced and replaced.name and read_topic(file, text.encode()).name != replaced.name:
        text = frontmatter.set_values(text, {"name": replaced.name})  # Wikilinks depend on it.
    if entry.line and text == entry.text:
        draft.put(file, draft.files[entry.file])
    else:
        draft.write(file, text)
    topic = read_topic(file, draft.files[file])._replace(title=entry.title)
    if replaced:
        correction = summaries.Correction(file, replaced.body, topic.body)
        described = topic.description != replaced.description
        summaries.follow(
            draft,
            targets_in(snapshot),
            file,
            correction,
            title="" if entry.line else redact(entry.title),
            hint=hub_lines.summary_of(topic) if described else "",
        )
    if not any(hub_lines.is_listed(draft.text(index), file) for index in (HUB, PENDING_HUB)):
        hub_lines.list_topics(draft, [(topic, section)])


def _promote_bullet(draft: Draft, entry: Entry, text: str, section: str) -> None:
    """It goes into the hub as written, unless it would break a bullet rule there."""
    pending = draft.document(PENDING_HUB)
    excerpts = Excerpts(pending, PENDING_HUB, HUB, draft.document(HUB))
    if text == entry.text:
        text = excerpts.take(pending.span_of(range(entry.line - 1, entry.end_line or 0)))
    known = {bullet.text for bullet in too_long(draft, outline(draft.text(HUB)))}
    hub_lines.add_to_section(draft, dedented(text, indent_of(text)), section)
    if notes := excerpts.footnotes():
        draft.edit(HUB, edits.append(draft.document(HUB), notes))
    hub = outline(draft.text(HUB))
    shorten_bullets(draft, hub, [b for b in too_long(draft, hub) if b.text not in known])


def reject(draft: Draft, entry: Entry) -> None:
    if entry.end_line is None:
        draft.put(entry.file, None)
    else:
        lines = range(entry.line - 1, entry.end_line)
        draft.edit(entry.file, edits.remove(draft.document(entry.file), [lines]))
