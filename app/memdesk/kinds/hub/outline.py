"""The structure of a hub: its sections, bullets and links, and the text that the host loads."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memdesk.hosts.claude_code.load import first_line_past
from memdesk.hosts.memory import HUB, Cut, Memory
from memdesk.markdown.bullets import Bullet, bullets
from memdesk.markdown.document import Document, parse
from memdesk.markdown.links import find_links
from memdesk.markdown.nodes import Block
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.entries import Link, Snapshot
from memdesk.model.store import Policy
from memdesk.text.encoding import text_of

PENDING_SUFFIX = ".pending.md"
PENDING_HUB = "MEMORY.pending.md"
CATALOGUE = "index_all_topics.md"
GENERATED = re.compile(r"<!-- folio:memory:begin -->.*?(?:<!-- folio:memory:end -->|\Z)", re.DOTALL)


class Section(NamedTuple):
    title: str  # Empty for whatever precedes the first heading.
    level: int
    start: int  # Line indexes. `start` is the heading's, and `end` is excluded.
    body: int
    end: int


class Outline(NamedTuple):
    document: Document
    bullets: list[Bullet]
    parts: list[Section]  # Cut at every heading.
    sections: list[Section]  # Cut at the main headings, after an opening that may hold the title.

    @property
    def lines(self) -> list[str]:
        return self.document.lines

    def section_at(self, index: int) -> Section:
        return self.sections[bisect_right(self.sections, index, key=lambda each: each.start) - 1]

    def filled_end(self, section: Section) -> int:
        """Past the last line of the section that is not blank."""
        filled = (
            i + 1 for i in range(section.end - 1, section.start - 1, -1) if self.lines[i].strip()
        )
        return next(filled, section.start)


class Lifetime(IntEnum):
    """How long a section's content lasts, in the order in which it leaves a full hub."""

    PERISHABLE = 0
    UNKNOWN = 1
    DURABLE = 2


def lifetime(title: str, policy: Policy) -> Lifetime:
    words = " ".join(re.findall(r"[^\W_]+", title.lower()))
    # “Background tasks” is not perishable, so the word only counts at the start of a title.
    if re.match(r"20\d\d \d\d", words) or any(_opens(words, name) for name in policy.perishable):
        return Lifetime.PERISHABLE
    return Lifetime.DURABLE if any(name in words for name in policy.durable) else Lifetime.UNKNOWN


def safe_direction(snapshot: Snapshot, cut: Cut) -> int:
    """1 if durable sections belong first, -1 if last, and 0 if their place does not matter."""
    if cut is Cut.START:  # Rules read best on top, so they stay there until the hub is nearly full.
        return -any(budget.above(snapshot.policy.near_percent) for budget in snapshot.budgets)
    return int(cut is Cut.END)


def would_nest(order: Iterable[Section]) -> bool:
    """Whether, in this order, a section would fall under one with a higher heading."""
    return any(0 < above.level < below.level for above, below in pairwise(order))


def is_listing(document: Document, heading: Block) -> bool:
    """A heading that links a topic lists it, as a bullet would, and opens no section."""
    first = next(iter(document.links_in(heading)), None)
    return bool(first and not document.text[heading.start : first.start].strip("# "))


def _opens(words: str, name: str) -> bool:
    return f"{words} ".startswith((f"{name} ", f"{name}s "))


@lru_cache(maxsize=4)
def hub_links(text: str) -> tuple[Link, ...]:
    return find_links(HUB, outline(text).document)


@lru_cache(maxsize=8)
def outline(text: str) -> Outline:
    document = parse(text)
    headings = [
        Section(document.heading_text(each), each.level, each.lines.start, each.lines.stop, 0)
        for each in document.headings
        if not is_listing(document, each)
    ]
    below, length = headings[1:], len(document.lines)
    titled = bool(headings) and headings[0].level == 1 and all(each.level > 1 for each in below)
    main: list[Section] = []
    for heading in below if titled else headings:
        if not main or heading.level <= main[-1].level:
            main.append(heading)
    parts = [part for part in _spans(headings, length) if part.end > part.start]
    return Outline(document, bullets(document), parts, _spans(main, length))


def outline_of(snapshot: Snapshot) -> Outline:
    return snapshot.derived(_outline_of)


def _outline_of(snapshot: Snapshot) -> Outline:
    return outline(text_of(snapshot.files.get(HUB)))


def _spans(headings: list[Section], length: int) -> list[Section]:
    starts = [Section("", 0, 0, 0, 0), *headings]
    ends = [*(heading.start for heading in headings), length]
    return [section._replace(end=end) for section, end in zip(starts, ends, strict=True)]


def loaded_hub(
    files: Mapping[str, bytes], policy: Policy, memory: Memory
) -> tuple[LoadedText, ...]:
    """What the host loads, under its own limits and Memdesk's budget for the hub."""
    (main, *others), data = memory.load(files, policy), files.get(HUB, b"")
    # The usual budget is a margin under Claude Code's limit, and means nothing to another host.
    if main.file != HUB or (memory.cut is not Cut.END and policy.hub_bytes == Policy().hub_bytes):
        return (main, *others)
    hub = outline(main.text)
    parts = tuple(
        (section.title or "Opening", len("".join(hub.lines[section.start : section.end]).encode()))
        for section in hub.sections
        if section.end > section.start
    )
    over = first_line_past(data, policy.hub_bytes)
    house = Budget(
        "hub-bytes", "Hub budget", HUB, "bytes", len(data), policy.hub_bytes, over, parts
    )
    return (main._replace(budgets=(house, *main.budgets)), *others)
