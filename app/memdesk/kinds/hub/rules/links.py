"""Links that lead nowhere."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Self

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, Place
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.outline import CATALOGUE, hub_links, outline_of
from memdesk.kinds.hub.references import relink
from memdesk.kinds.hub.topics import TYPES, is_topic, stem_of
from memdesk.markdown.links import is_outside
from memdesk.model.entries import Link, Snapshot
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.names import fold, shorten
from memdesk.text.secrets import redact

BROKEN_LINK = Rule(
    "broken-link",
    Severity.ERROR,
    "Broken link",
    "The agent is sent to a file that it cannot open.",
    when="A Markdown link points to a file that the store does not have.",
    remedy="Point it to another file, or remove it.",
)
BROKEN_WIKILINK = Rule(
    "broken-wikilink",
    Severity.WARNING,
    "Broken wikilink",
    "No topic has this file name or name, so the reference leads nowhere.",
    when="A `[[wikilink]]` matches neither a file nor a topic's `name`.",
    remedy="Point it to another topic, or remove it.",
)
LINK_SPELLING = Rule(
    "link-spelling",
    Severity.NOTE,
    "Link that breaks on Linux",
    "It opens here, but not for a teammate or a server whose file system tells the names apart.",
    when="A link differs from its file's name in case, or in how an accent is composed, and this "
    "file system ignores that.",
    remedy="Point it at the file's own name.",
)
UNCHECKED_LINK = Rule(
    "unchecked-link",
    Severity.NOTE,
    "Unchecked link",
    "The target is outside the store, ignored by git or only mentioned. It may well be fine.",
    when="A link's target is outside the store or is ignored by git, or the hub mentions a "
    "missing file without linking to it.",
    remedy="Edit the link if it is wrong.",
    style=True,
)
_DROP = "(drop)"
_SURELY_THE_SAME = 88
_NEVER_TOPICS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "SKILL.md")
# The end of a glob or a placeholder, or the form of a link shown as code.
_BEFORE_A_PATTERN = ("*", ">", "}", "](")


@StoreCheck
def broken_links(context: Context) -> Iterator[Finding]:
    snapshot = context.snapshot
    missing = [
        (file, link)
        for file, link in (*snapshot.broken_links, *_mentions_in_the_hub(snapshot))
        if file != CATALOGUE and not _lacks_only_its_type(snapshot, link)
    ]
    found, ignored = context.explained(missing) if missing else ((), ())
    unread = tuple(f"{name}/" for name in snapshot.sources.unread)
    for file, link in (each for each in missing if each not in found):
        entry, name = None if file == HUB else file, shorten(redact(link.target), 100)
        rule, fix = UNCHECKED_LINK, Relink(place=Place(file), target=link.target)
        if link.form == "wiki":
            rule, message = BROKEN_WIKILINK, f"No topic is called {name}"
        elif (file, link) in ignored:
            message = f"{name} is ignored by git"
        elif link.form == "mention":
            message = f"Mentions {name}, which is not in the store or the project"
        elif is_outside(link.target):
            message = f"{name} is outside the store, and was not found in the project"
        elif link.target.startswith(unread):
            message = f"{name} is in a folder that could not be read"
        else:
            rule, message = BROKEN_LINK, f"{name} does not exist"
        offered = None if rule is UNCHECKED_LINK else fix
        yield rule.at(file, link.line, message, entry=entry, fix=offered, subject=name)


@StoreCheck
def misspelt_links(context: Context) -> Iterator[Finding]:
    snapshot = context.snapshot
    if not any(snapshot.sources.spelling):
        return
    linking = {entry.file: entry.links for entry in snapshot.entries if is_topic(entry.file)}
    for file, links in (linking | {HUB: hub_links(outline_of(snapshot).document.text)}).items():
        for link in (each for each in links if each.form == "link"):
            if (real := targets_in(snapshot).of(file, link)) and real != link.target:
                fix = Relink(place=Place(file), target=link.target, to=real)
                message = f"The file is named {real}, so this link breaks on Linux"
                entry = None if file == HUB else file
                yield LINK_SPELLING.at(file, link.line, message, entry=entry, fix=fix, subject=real)


def _mentions_in_the_hub(snapshot: Snapshot) -> Iterator[tuple[str, Link]]:
    """Topics mention the project's files all the time, so only the hub's mentions are followed."""
    hub = outline_of(snapshot)
    missing = targets_in(snapshot).resolve(HUB, hub_links(hub.document.text)).missing
    linked = {(k.line, k.target.rpartition("/")[2]) for k in missing if k.form == "link"}
    for link in (each for each in missing if each.form == "mention"):
        name, line = link.target.rpartition("/")[2], hub.lines[link.line - 1]
        a_pattern = any(f"{mark}{link.target}" in line for mark in _BEFORE_A_PATTERN)
        a_pattern &= f"**{link.target}" not in line and f"*{link.target}*" not in line
        if (link.line, name) not in linked and name not in _NEVER_TOPICS and not a_pattern:
            yield HUB, link


def _lacks_only_its_type(snapshot: Snapshot, link: Link) -> bool:
    """Agents write `[[retries]]` for `feedback_retries.md`, and find it by that name."""
    return link.form == "wiki" and snapshot.derived(_untyped_names)[fold(link.target)] == 1


def _untyped_names(snapshot: Snapshot) -> Counter[str]:
    parts = (name.partition("-") for name in snapshot.derived(_topic_names).values())
    return Counter(rest for first, _, rest in parts if first in TYPES)


def _topic_names(snapshot: Snapshot) -> dict[str, str]:
    return {e.file: fold(stem_of(e.file)) for e in snapshot.entries if is_topic(e.file)}


class Relink(Action):
    id = "relink"
    label = "Repoint or drop the link"
    scope = Scope.LINE
    listed = False
    target: str = ""
    to: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        from rapidfuzz import fuzz, process

        wanted = fold(self.target.rpartition("/")[2])
        near = process.extract(wanted, snapshot.derived(_topic_names), scorer=fuzz.ratio, limit=30)
        digits = re.findall(r"\d+", wanted)  # log-01 is not a misspelling of log-02.
        sure = [
            file
            for name, score, file in near[:1]
            if score >= _SURELY_THE_SAME and re.findall(r"\d+", name) == digits
        ]
        options = (
            (_DROP, "Nothing: drop the link and keep its words"),
            *((f, f) for _, _, f in near),
        )
        yield Field("to", "Point it at", Input.CHOICE, sure[0] if sure else _DROP, options)

    def plan(self, draft: Draft) -> None:
        self.plan_all(draft, [self])

    @classmethod
    def plan_all(cls, draft: Draft, actions: Sequence[Self]) -> None:
        by_file: dict[str, dict[str, str | None]] = {}
        for each in actions:
            new = None if each.to == _DROP else each.to
            by_file.setdefault(draft.file(each.place), {})[each.target] = new
        for file, new_targets in by_file.items():
            relink(draft, file, new_targets)
