"""Writes the line that lists a topic, and adds lines to a section of the hub."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.outline import (
    GENERATED,
    Lifetime,
    Outline,
    Section,
    hub_links,
    lifetime,
    outline,
    outline_of,
)
from memdesk.markdown import edits
from memdesk.markdown.edits import Effect
from memdesk.markdown.inline import first_sentence, inert
from memdesk.markdown.links import href, link_text
from memdesk.model.entries import Entry, Snapshot
from memdesk.text.names import shorten
from memdesk.text.secrets import redact

DEFAULT_SECTION = "Detailed References"
TOP = "(top)"
_USUAL_CODEPOINTS = 200  # What the host itself suggests for an index line.
_SECTION_WORDS = {
    "user": ("preference", "user"),
    "feedback": ("feedback", "lesson"),
    "project": ("project",),
}


def hub_line(title: str, file: str, hint: str, limit: int = _USUAL_CODEPOINTS) -> str:
    """A bullet that links one topic. Neither the title nor the hint can add a link or a line."""
    target = href(HUB, file)
    room = max(min(80, limit - len(target) - 4), 8)
    label = shorten(inert(title), room).replace("\\", "/")
    label = label.replace("`", "") if label.count("`") % 2 else label
    link = link_text(label or "Note", HUB, file)
    hint = shorten(inert(hint), limit - len(link) - 3) if limit - len(link) > 15 else ""
    return f"- {link} — {hint}" if hint and hint != label else f"- {link}"


def line_limit(snapshot: Snapshot) -> int:
    return min(_USUAL_CODEPOINTS, snapshot.policy.bullet_codepoints)


def summary_of(topic: Entry) -> str:
    return redact(topic.description or first_sentence(topic.text))


def line_for(snapshot: Snapshot, topic: Entry) -> str:
    return hub_line(redact(topic.title), topic.file, summary_of(topic), line_limit(snapshot))


def is_listed(text: str, file: str) -> bool:
    return any(link.target == file for link in hub_links(text) if link.form == "link")


def section_field(snapshot: Snapshot, entry_type: str) -> Field:
    return snapshot.derived(_section_field, entry_type)


def _section_field(snapshot: Snapshot, entry_type: str) -> Field:
    hub, best = outline_of(snapshot), _best_section(snapshot, entry_type)
    titles = dict.fromkeys([*(section.title or TOP for section in hub.sections), best])
    options = tuple(
        (
            title,
            ("The hub" if len(hub.sections) == 1 else "Before the sections")
            if title == TOP
            else title,
        )
        for title in titles
    )
    return Field("section", "Hub section", Input.CHOICE, best, options)


def _best_section(snapshot: Snapshot, entry_type: str) -> str:
    """Where topics of this type are listed already, and never among perishable work."""
    hub, policy = outline_of(snapshot), snapshot.policy
    lasting = [s for s in hub.sections if lifetime(s.title, policy) is not Lifetime.PERISHABLE]
    perishable = [s.start for s in hub.sections if s not in lasting]
    early = [section for section in lasting if not perishable or section.start < perishable[0]]
    votes: Counter[Section] = Counter()
    for link in hub_links(hub.document.text):
        if entry := snapshot.by_id.get(link.target):
            votes[hub.section_at(link.line - 1)] += 1000 if entry.type == entry_type else 1
    for section in early:
        if any(word in section.title.lower() for word in _SECTION_WORDS.get(entry_type, ())):
            votes[section] += 1_000_000
        elif section.title.lower() in (
            "references",
            "reference",
            "topics",
            "index",
            DEFAULT_SECTION.lower(),
        ):
            votes[section] += 1_000_000 if entry_type == "reference" else 500
    best = max(early, key=lambda section: votes[section])
    return (best.title or TOP) if votes[best] or len(hub.sections) == 1 else DEFAULT_SECTION


def list_topics(draft: Draft, topics: Iterable[tuple[Entry, str]]) -> None:
    """Give each topic a line in the section named beside it, or else in the best one."""
    by_section: dict[str, list[str]] = {}
    for topic, section in topics:
        section = section or section_field(draft.original, topic.type).default
        by_section.setdefault(section, []).append(line_for(draft.original, topic))
    for section, lines in by_section.items():
        add_to_section(draft, "\n".join(lines), section)


def add_to_section(draft: Draft, text: str, title: str, effect: Effect = Effect.ADD) -> None:
    """Put blocks at the end of a section, making the section if the hub lacks it."""
    if HUB not in draft.files:
        draft.create(HUB, "# Memory\n")
    hub = outline(draft.text(HUB))
    section = next((s for s in hub.sections if (s.title or TOP) == title), None)
    if section is None:
        passing = (
            s for s in hub.sections if lifetime(s.title, draft.policy) is Lifetime.PERISHABLE
        )
        following = next(passing, None)
        at = following.start if following else len(hub.lines)
        text = f"{'#' * ((following or hub.sections[-1]).level or 2)} {title}\n{text}"
    else:
        at = _own_end(hub, section)
    draft.edit(HUB, edits.insert(hub.document, _outside_generated(hub, at), text, effect))


def _own_end(hub: Outline, section: Section) -> int:
    """Before its first subheading, whose subject the new line does not share."""
    document = hub.document
    below = (h.lines.start for h in document.headings if h.lines.start >= section.body)
    own = (start for start in below if not document.title or start != document.title.lines.start)
    return hub.filled_end(section._replace(end=min(next(own, section.end), section.end)))


def _outside_generated(hub: Outline, at: int) -> int:
    text = hub.document.text
    if region := GENERATED.search(text):
        first, last = (text.count("\n", 0, offset) for offset in region.span())
        return min(last + 1, len(hub.lines)) if first < at <= last else at
    return at
