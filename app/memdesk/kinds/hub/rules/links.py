"""Links that lead nowhere."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Self

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.outline import CATALOGUE, HUB, hub_links, outline_of
from memdesk.kinds.hub.references import relink
from memdesk.kinds.hub.topics import is_topic, stem_of
from memdesk.markdown.links import is_outside
from memdesk.model.entries import Snapshot
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.model.intents import Field, Input, Place
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.names import fold, shorten
from memdesk.text.secrets import redact

BROKEN_LINK = Rule(
    "broken-link",
    Severity.ERROR,
    "Broken link",
    "The agent is promised a memory that it cannot open.",
)
BROKEN_WIKILINK = Rule(
    "broken-wikilink",
    Severity.WARNING,
    "Broken wikilink",
    "No topic has this file name or name, so the reference leads nowhere.",
)
UNCHECKED_LINK = Rule(
    "unchecked-link",
    Severity.NOTE,
    "Unchecked link",
    "The target is outside the store, ignored by git or only mentioned. It may well be fine.",
)
_DROP = "(drop)"
_SURELY_THE_SAME = 88


@StoreCheck
def broken_links(context: Context) -> Iterator[Finding]:
    snapshot = context.snapshot
    broken = [(file, link) for file, link in snapshot.broken_links if file != CATALOGUE]
    inside = {k.target for _, k in broken if k.form == "link" and not is_outside(k.target)}
    explained = context.explained(inside) if inside else ()
    unread = tuple(f"{name}/" for name in snapshot.sources.unread)
    for file, link in broken:
        entry, name = None if file == HUB else file, shorten(redact(link.target), 100)
        fix: Relink | None = Relink(place=Place(file), target=link.target)
        if link.form == "wiki":
            rule, message = BROKEN_WIKILINK, f"No topic is called {name}"
        elif is_outside(link.target) or link.target in explained or link.target.startswith(unread):
            rule, message, fix = (
                UNCHECKED_LINK,
                f"{name} is outside the store or ignored by git",
                None,
            )
        else:
            rule, message = BROKEN_LINK, f"{name} does not exist"
        yield rule.at(file, link.line, message, entry=entry, fix=fix, subject=name)


@StoreCheck
def mentions_in_the_hub(context: Context) -> Iterator[Finding]:
    """Topics mention the project's files all the time, so only the hub's mentions are followed."""
    links = hub_links(outline_of(context.snapshot).document.text)
    missing = targets_in(context.snapshot).resolve(HUB, links).missing
    linked = {(k.line, k.target.rpartition("/")[2]) for k in missing if k.form == "link"}
    for link in missing:
        if link.form == "mention" and (link.line, link.target.rpartition("/")[2]) not in linked:
            name = shorten(redact(link.target), 100)
            message = f"Mentions {name}, which is not in the store"
            yield UNCHECKED_LINK.at(HUB, link.line, message, subject=name)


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
