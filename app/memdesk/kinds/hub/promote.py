"""Writes a proposal or a pending entry into a hub store."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError
from memdesk.kinds.hub import listing
from memdesk.kinds.hub.outline import HUB, PENDING_HUB, PENDING_SUFFIX, outline
from memdesk.kinds.hub.shorten import shorten_bullets
from memdesk.kinds.hub.topics import is_topic, read_topic, topic_text
from memdesk.markdown import frontmatter
from memdesk.markdown.links import plain
from memdesk.markdown.roles import MARKER
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Proposal
from memdesk.model.intents import Field, Input, Values
from memdesk.text.lines import split_lines
from memdesk.text.names import one_line, shorten, slug, unused_file
from memdesk.text.secrets import redact


def candidate(snapshot: Snapshot, proposal: Proposal) -> Entry:
    replaced = snapshot.by_id.get(proposal.replaces)
    if replaced and not is_topic(replaced.file):
        raise MemdeskError("Only a topic file can be replaced.", "Propose a new entry instead.")
    file = replaced.file if replaced else free_name(snapshot, proposal.title)
    block = frontmatter.parse(proposal.body)
    description = one_line(proposal.description or block.values().get("description", ""))
    if block.lines:  # The proposer wrote a whole topic file.
        wanted = {
            "name": file[:-3],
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
            description or first_sentence(proposal.body) or proposal.title,
            proposal.type,
            proposal.body,
        )
    if replaced and replaced.name:
        text = frontmatter.set_values(text, {"name": replaced.name})  # Wikilinks depend on it.
    entry = read_topic(file, text.encode(), proposal.title)
    return entry._replace(state=State.PENDING, line=0, title=shorten(proposal.title, 120))


def free_name(snapshot: Snapshot, title: str) -> str:
    """A name that no file has, that no pending file is waiting for, and that no topic goes by."""
    stem, names = slug(redact(title)), snapshot.names_in_use
    alike = names[bisect(names, stem) : bisect(names, f"{stem}/")]  # “-” and “.” sort before “/”.
    return unused_file(stem, (name.replace(PENDING_SUFFIX, ".md") for name in alike))


def first_sentence(body: str) -> str:
    lines = (line.strip() for line in body[:4000].split("\n"))
    line = next(
        (each for each in lines if each and not each.startswith(("#", "```", "<!--", "---"))), ""
    )
    marker = MARKER.match(line)
    return shorten(redact(plain(line[marker.end() :] if marker else line)).partition(". ")[0], 150)


def _destination(entry: Entry) -> str:
    return entry.file[: -len(PENDING_SUFFIX)] + ".md" if entry.line else entry.file


def choices(snapshot: Snapshot, entry: Entry) -> Iterator[Field]:
    file = _destination(entry)
    if entry.file != PENDING_HUB and entry.line and file in snapshot.files:
        options = (("replace", f"Replace {file}"), ("both", "Keep both"))
        yield Field("existing", "This topic exists", Input.CHOICE, "replace", options)
    hub_text = snapshot.loaded_texts[0].text if snapshot.loaded_texts else ""
    if entry.file == PENDING_HUB or not listing.is_listed(hub_text, file):
        yield listing.section_field(snapshot, entry.type)


def promote(draft: Draft, entry: Entry, text: str, values: Values) -> None:
    snapshot = draft.snapshot
    section = values.get("section") or listing.best_section(snapshot, entry.type)
    if entry.file == PENDING_HUB:
        _promote_bullet(draft, text, section)
    else:
        file = _destination(entry)
        if values.get("existing") == "both" or not is_topic(file):
            file = free_name(snapshot, entry.title)
        if entry.line and text == entry.text:
            draft.put(file, draft.files[entry.file])
        else:
            draft.write(file, text)
        if not any(
            listing.is_listed(draft.text(loaded_text), file) for loaded_text in (HUB, PENDING_HUB)
        ):
            topic = read_topic(file, draft.files[file])
            hint = redact(topic.description) or first_sentence(topic.body)
            line = listing.hub_line(redact(entry.title), file, hint, listing.line_limit(snapshot))
            listing.add_lines(draft, [line], section)
    if entry.line:
        reject(draft, entry)


def _promote_bullet(draft: Draft, text: str, section: str) -> None:
    """It goes into the hub as written, unless it would break a bullet rule there."""
    lines = split_lines(text)
    depth = len(text) - len(text.lstrip(" \t"))
    lines = [line[depth:] if line[:depth].isspace() else line for line in lines]
    block = outline("".join(lines))
    listing.add_lines(draft, shorten_bullets(draft, block, 0, len(lines)), section)


def reject(draft: Draft, entry: Entry) -> None:
    if entry.end_line is None:
        draft.put(entry.file, None)
    else:
        draft.splice(entry.file, entry.line - 1, entry.end_line, [])
