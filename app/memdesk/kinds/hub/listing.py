"""Adds and removes the hub lines that list topics."""

from __future__ import annotations

import re
from collections import Counter

from memdesk.editing.draft import Draft
from memdesk.kinds.hub.outline import (
    GENERATED,
    HUB,
    Lifetime,
    Outline,
    Section,
    hub_links,
    lifetime,
    outline,
)
from memdesk.markdown.links import find_links, href, link_spans, plain, resolve, retarget
from memdesk.markdown.references import inlined, spelled_out
from memdesk.markdown.roles import MARKER, Role, open_fence
from memdesk.model.entries import Snapshot
from memdesk.model.intents import Field, Input
from memdesk.text.lines import splice
from memdesk.text.names import shorten

DEFAULT_SECTION = "Detailed References"
TOP = "(top)"
_USUAL_CODEPOINTS = 200  # What the host itself suggests for an index line.
_SECTION_WORDS = {
    "user": ("preference", "user"),
    "feedback": ("feedback", "lesson"),
    "project": ("project",),
}
_LEADS_ON = re.compile(r"[\s*_`]*")


def hub_line(title: str, file: str, hint: str, limit: int = _USUAL_CODEPOINTS) -> str:
    """A bullet that links one topic. Neither the title nor the hint can add a link or a line."""

    def inert(text: str) -> str:
        return plain(text[:2000]).replace("[", "(").replace("]", ")").replace("<!--", "<! --")

    target = href(HUB, file)
    room = max(min(80, limit - len(target) - 4), 8)
    label = shorten(inert(title), room).replace("\\", "/")
    label = label.replace("`", "") if label.count("`") % 2 else label
    link = f"[{label or 'Note'}]({target})"
    hint = shorten(inert(hint), limit - len(link) - 3) if limit - len(link) > 15 else ""
    return f"- {link} — {hint}" if hint and hint != label else f"- {link}"


def line_limit(snapshot: Snapshot) -> int:
    return min(_USUAL_CODEPOINTS, snapshot.policy.bullet_codepoints)


def is_listed(text: str, file: str) -> bool:
    return any(link.target == file for link in hub_links(text) if link.form == "link")


def section_field(snapshot: Snapshot, entry_type: str) -> Field:
    hub = outline(snapshot.loaded_texts[0].text if snapshot.loaded_texts else "")
    best = best_section(snapshot, entry_type)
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


def best_section(snapshot: Snapshot, entry_type: str) -> str:
    """Where topics of this type are listed already, and never among perishable work."""
    text = snapshot.loaded_texts[0].text if snapshot.loaded_texts else ""
    hub, policy = outline(text), snapshot.policy
    lasting = [s for s in hub.sections if lifetime(s.title, policy) is not Lifetime.PERISHABLE]
    perishable = [s.start for s in hub.sections if s not in lasting]
    early = [section for section in lasting if not perishable or section.start < perishable[0]]
    votes: Counter[Section] = Counter()
    for link in hub_links(text):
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


def add_lines(draft: Draft, lines: list[str], section_title: str) -> None:
    """Put lines at the end of a section, making the section if the hub lacks it."""
    if HUB not in draft.files:
        draft.write(HUB, "# Memory\n")
    hub = outline(draft.text(HUB))
    section = next((s for s in hub.sections if (s.title or TOP) == section_title), None)
    if section is None:
        lives = ((s.start, lifetime(s.title, draft.policy)) for s in hub.sections)
        at = next((start for start, life in lives if life is Lifetime.PERISHABLE), len(hub.lines))
        lines = [f"{'#' * (hub.sections[-1].level or 2)} {section_title}", *lines]
    else:
        own = next((part for part in hub.parts if part.start == section.start), section)
        at = hub.filled_end(own if section.level else section)
    at = _outside_generated(hub, at)
    if fence := open_fence("".join(hub.lines[:at])):
        lines = [fence, "", *lines]
    joins = (Role.BLANK, Role.BULLET, Role.HEADING, Role.TEXT) if section else (Role.BLANK,)
    if at and hub.roles[at - 1] not in joins:
        lines = ["", *lines]
    if at < len(hub.lines) and hub.lines[at].strip():
        lines = [*lines, ""]
    draft.splice(HUB, at, at, lines)


def _outside_generated(hub: Outline, at: int) -> int:
    text = "".join(hub.lines)
    if region := GENERATED.search(text):
        first, last = (text.count("\n", 0, offset) for offset in region.span())
        return min(last + 1, len(hub.lines)) if first < at <= last else at
    return at


def unlist(draft: Draft, file: str, target: str) -> None:
    """Drop the lines that only list `target`; elsewhere keep the line and drop just the link."""
    drop_listings(draft, file, target)
    if (text := drop_link(file, draft.text(file), target)) != draft.text(file):
        draft.write(file, text)


def drop_listings(draft: Draft, file: str, target: str) -> list[str]:
    """Drop the lines that only list `target`, and return them."""
    loaded_text = outline(text := _inlined(file, draft.text(file), target))
    linking = {k.line - 1 for k in find_links(file, text) if (k.target, k.form) == (target, "link")}
    dropped = {index for index in linking if _only_lists(loaded_text, index, file, target)}
    for index in sorted(dropped, reverse=True):
        text = splice(text, index, index + 1, [])
    if dropped:
        draft.write(file, text)
    return [loaded_text.lines[index] for index in sorted(dropped)]


def _only_lists(loaded_text: Outline, index: int, file: str, target: str) -> bool:
    line = spelled_out(loaded_text.lines[index], loaded_text.definitions)
    spans, marker = link_spans(line), MARKER.match(line)
    alone = all(resolve(file, span.target) in (target, None) for span in spans)
    leads = marker and spans and _LEADS_ON.fullmatch(line, marker.end(), spans[0].start)
    listed = bool(leads) or loaded_text.roles[index] is Role.TABLE
    return alone and listed and loaded_text.item_end(index) == index + 1


def drop_link(file: str, text: str, target: str) -> str:
    text = _inlined(file, text, target)
    return retarget(text, lambda span: span.text if resolve(file, span.target) == target else None)


def _inlined(file: str, text: str, target: str) -> str:
    return inlined(text, lambda each: resolve(file, each) == target)
