"""The structure of a hub: its sections, bullets and links, and the page that the host loads."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from memdesk.hosts.claude_code import load
from memdesk.markdown import frontmatter
from memdesk.markdown.links import find_links
from memdesk.markdown.references import definitions
from memdesk.markdown.roles import Bullet, Role, bullets, classify, heading_level, heading_title
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.entries import Link
from memdesk.model.store import Policy
from memdesk.text.encoding import text_of
from memdesk.text.lines import split_lines

HUB = "MEMORY.md"
PENDING_SUFFIX = ".pending.md"
PENDING_HUB = "MEMORY.pending.md"
CATALOGUE = "index_all_topics.md"
GENERATED = re.compile(r"<!-- folio:memory:begin -->.*?(?:<!-- folio:memory:end -->|\Z)", re.DOTALL)


class Section(NamedTuple):
    title: str  # Empty for whatever precedes the first heading.
    level: int
    start: int  # Line indexes; `start` is the heading and `end` is excluded.
    end: int


class Outline(NamedTuple):
    lines: list[str]
    roles: list[Role]
    bullets: list[Bullet]
    parts: list[Section]  # Cut at every heading.
    sections: list[Section]  # Cut at the main headings, after an opening that may hold the title.
    definitions: Mapping[str, str]  # Of reference links.

    def section_at(self, index: int) -> Section:
        return next(section for section in reversed(self.sections) if section.start <= index)

    def filled_end(self, section: Section) -> int:
        """Past the last line of the section that is not blank."""
        filled = (
            i + 1 for i in range(section.end - 1, section.start - 1, -1) if self.lines[i].strip()
        )
        return next(filled, section.start)

    def item_end(self, index: int) -> int:
        """Past a bullet with everything that is indented under it."""
        depth, end = len(self.lines[index]) - len(self.lines[index].lstrip()), index + 1
        for later in range(index + 1, len(self.lines)):
            line = self.lines[later]
            if line.strip():
                if len(line) - len(line.lstrip()) <= depth:
                    break
                end = later + 1
        return end


class Lifetime(IntEnum):
    """How long a section's content lasts, in the order in which it leaves a full hub."""

    PERISHABLE = 0
    UNKNOWN = 1
    DURABLE = 2


def lifetime(title: str, policy: Policy) -> Lifetime:
    words = " ".join(re.findall(r"[^\W_]+", title.lower()))
    # “Session handling” and “Background tasks” last, so a perishable name must open the title.
    if re.match(r"20\d\d \d\d", words) or any(_opens(words, name) for name in policy.perishable):
        return Lifetime.PERISHABLE
    return Lifetime.DURABLE if any(name in words for name in policy.durable) else Lifetime.UNKNOWN


def is_listing(heading: str) -> bool:
    """A heading that links a topic lists it, as a bullet would, and opens no section."""
    return heading.lstrip("# ").startswith("[") and "](" in heading


def _opens(words: str, name: str) -> bool:
    return f"{words} ".startswith((f"{name} ", f"{name}s "))


@lru_cache(maxsize=4)
def hub_links(text: str) -> tuple[Link, ...]:
    return find_links(HUB, text)


@lru_cache(maxsize=8)
def outline(text: str) -> Outline:
    lines = split_lines(text)
    roles = classify(lines, frontmatter.parse(text).lines)
    headings = [
        Section(heading_title(line), heading_level(line), index, 0)
        for index, line in enumerate(lines)
        if roles[index] is Role.HEADING and not is_listing(line)
    ]
    below = headings[1:]
    titled = bool(headings) and headings[0].level == 1 and all(each.level > 1 for each in below)
    main: list[Section] = []
    for heading in below if titled else headings:
        if not main or heading.level <= main[-1].level:
            main.append(heading)
    parts = [part for part in _spans(headings, len(lines)) if part.end > part.start]
    sections = _spans(main, len(lines))
    return Outline(lines, roles, bullets(lines, roles), parts, sections, definitions(text))


def _spans(headings: list[Section], length: int) -> list[Section]:
    starts = [Section("", 0, 0, 0), *headings]
    ends = [*(heading.start for heading in headings), length]
    return [section._replace(end=end) for section, end in zip(starts, ends, strict=True)]


def loaded_hub(data: bytes, policy: Policy) -> LoadedText:
    text = text_of(data)
    loaded_text, hub = load.load(HUB, text, policy), outline(text)
    parts = tuple(
        (section.title or "Opening", len("".join(hub.lines[section.start : section.end]).encode()))
        for section in hub.sections
        if section.end > section.start
    )
    over = load.first_line_past(data, policy.hub_bytes)
    house = Budget(
        "hub-bytes", "Hub budget", HUB, "bytes", len(data), policy.hub_bytes, over, parts
    )
    return loaded_text._replace(budgets=(house, *loaded_text.budgets))
