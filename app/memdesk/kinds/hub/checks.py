"""Checks on a hub store as a whole: its budgets, bullets, order and links."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.kinds import rules as shared
from memdesk.kinds.checks import budget_findings, duplicate_findings
from memdesk.kinds.hub import catalogue, rules
from memdesk.kinds.hub.graph import targets_of
from memdesk.kinds.hub.outline import (
    CATALOGUE,
    HUB,
    Lifetime,
    Outline,
    hub_links,
    lifetime,
    outline,
)
from memdesk.kinds.hub.topics import is_topic
from memdesk.kinds.protocol import Context
from memdesk.markdown.links import is_outside
from memdesk.markdown.roles import Role
from memdesk.model.budgets import LoadedText
from memdesk.model.entries import Entry, Reach, Snapshot, State
from memdesk.model.findings import Finding
from memdesk.model.intents import Act, Place
from memdesk.model.store import Policy
from memdesk.text.dates import first_date
from memdesk.text.lines import line_digest
from memdesk.text.names import fold, shorten
from memdesk.text.secrets import redact

_FIT = Act("fit")
_FEWEST_JOURNAL_LINES = 5
_OPENS_WITH_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")


def check(snapshot: Snapshot, context: Context) -> Iterator[Finding]:
    topics = [entry for entry in snapshot.entries if is_topic(entry.file)]
    if HUB in snapshot.files:
        loaded_text = snapshot.loaded_texts[0]
        hub = outline(loaded_text.text)
        yield from budget_findings(loaded_text.budgets, snapshot.policy, _FIT)
        yield from bullet_findings(hub, snapshot.policy)
        yield from _cut(hub, loaded_text)
        yield from _shape(hub, snapshot.policy)
        yield from _superseded(snapshot, hub)
        for topic in topics:
            if snapshot.reach[topic.id] is Reach.ORPHAN and topic.state is State.ACTIVE:
                message = "No link or mention leads here from the hub"
                yield rules.ORPHAN.at(
                    topic.file, None, message, entry=topic.id, fix=Act("link", topic.id)
                )
    elif topics and HUB not in snapshot.sources.unread:
        message = f"{len(topics):,} topic files, but no {HUB}"
        yield rules.HUB_MISSING.at(HUB, None, message, fix=Act("create-hub"))
    yield from link_findings(snapshot, topics, context)
    yield from duplicate_findings(snapshot.active, fix_action="merge")
    yield from _shared_names(topics)
    if catalogue.is_ours(snapshot) and not catalogue.is_current(snapshot):
        yield rules.CATALOGUE_STALE.at(
            CATALOGUE,
            None,
            "It differs from the topics",
            fix=Act("index"),
            needs_judgement=catalogue.has_other_text(snapshot),
        )


def _at(hub: Outline, index: int) -> Place:
    return Place(HUB, index + 1, line_digest(hub.lines[index]))


def bullet_findings(hub: Outline, policy: Policy) -> Iterator[Finding]:
    limit = policy.bullet_codepoints
    for bullet in hub.bullets:
        too_long = len(bullet.text) > limit
        fix = (
            Act("shorten", place=_at(hub, bullet.start))
            if too_long or bullet.continued_at
            else None
        )
        if too_long:
            message = f"{len(bullet.text)} of {limit} code points"
            yield rules.BULLET_TOO_LONG.at(HUB, bullet.start + 1, message, fix=fix)
        if bullet.continued_at:
            message = f"Continues line {bullet.start + 1}"
            yield rules.BULLET_CONTINUATION.at(HUB, bullet.continued_at + 1, message, fix=fix)


def _cut(hub: Outline, loaded_text: LoadedText) -> Iterator[Finding]:
    if loaded_text.first_lost_line is None:
        return
    cut = loaded_text.first_lost_line - 1
    lost = {bullet.start + 1 for bullet in hub.bullets}
    lost |= {link.line for link in hub_links(loaded_text.text) if link.form != "mention"}
    for line in sorted(lost - loaded_text.stripped_lines):
        if line > cut:
            yield shared.NOT_LOADED.at(HUB, line, f"The agent stops after line {cut}", fix=_FIT)
    for part in hub.parts:
        if part.level and part.start < cut < hub.filled_end(part):
            message = f"The section at line {part.start + 1} is cut after line {cut}"
            yield shared.HALF_LOADED.at(HUB, cut + 1, message, fix=_FIT, subject="cut")
            return
    if any(bullet.start < cut < bullet.end for bullet in hub.bullets):
        message = f"A bullet is cut after line {cut}"
        yield shared.HALF_LOADED.at(HUB, cut + 1, message, fix=_FIT, subject="cut")


def is_log_line(text: str) -> bool:
    """Whether a date opens the entry or names it, as opposed to being one of its facts."""
    opening = _OPENS_WITH_LINK.match(text)
    return first_date(text[: opening.end() + 16] if opening else text[:40]) is not None


def _shape(hub: Outline, policy: Policy) -> Iterator[Finding]:
    perishable = None
    for section in hub.sections:
        life = lifetime(section.title, policy)
        if life is Lifetime.PERISHABLE:
            perishable = perishable or section
        elif life is Lifetime.DURABLE and perishable:
            message = f"Follows the perishable section at line {perishable.start + 1}"
            yield rules.SECTION_ORDER.at(HUB, section.start + 1, message, fix=Act("reorder"))
    entries = [bullet.text for bullet in hub.bullets if not bullet.prefix[0].isspace()]
    entries += [
        line[1:].lstrip()
        for line, role in zip(hub.lines, hub.roles, strict=True)
        if role is Role.TABLE
    ]
    dated = sum(map(is_log_line, entries))
    if dated >= _FEWEST_JOURNAL_LINES and dated * 2 > len(entries):
        message = f"{dated} of {len(entries)} entries are dated log lines"
        yield rules.JOURNAL_HUB.at(HUB, None, message, fix=Act("move-journal"))


def _superseded(snapshot: Snapshot, hub: Outline) -> Iterator[Finding]:
    for link in hub_links(snapshot.loaded_texts[0].text):
        entry = snapshot.by_id.get(link.target) if link.form == "link" else None
        if entry and (entry.state is State.SUPERSEDED or "SUPERSEDED" in hub.lines[link.line - 1]):
            fix = Act("unlist", entry.id)
            yield rules.SUPERSEDED_IN_HUB.at(
                HUB, link.line, f"Lists {entry.id}", entry=entry.id, fix=fix
            )


def link_findings(snapshot: Snapshot, topics: list[Entry], context: Context) -> Iterator[Finding]:
    targets = targets_of(topics, snapshot.sources.names)
    hub_text = snapshot.loaded_texts[0].text if snapshot.loaded_texts else ""
    sources = [(HUB, hub_links(hub_text)), *((t.file, t.links) for t in topics if t.links)]
    # Topics mention the project's files all the time, so only the hub's mentions are followed.
    missing = [
        (file, link)
        for file, links in sources
        for link in targets.resolve(file, links).missing
        if link.form != "mention" or file == HUB
    ]
    linked = {
        (file, k.line, k.target.rpartition("/")[2]) for file, k in missing if k.form == "link"
    }
    inside = {k.target for _, k in missing if k.form == "link" and not is_outside(k.target)}
    explained = context.explained(inside) if inside else ()
    unread = tuple(f"{name}/" for name in snapshot.sources.unread)
    for file, link in missing:
        entry, name = None if file == HUB else file, shorten(redact(link.target), 100)
        fix = Act("relink", place=Place(file), values={"target": link.target})
        if link.form == "wiki":
            rule, message = rules.BROKEN_WIKILINK, f"No topic is called {name}"
        elif link.form == "mention":
            if (file, link.line, link.target.rpartition("/")[2]) in linked:
                continue
            rule, message = rules.UNCHECKED_LINK, f"Mentions {name}, which is not in the store"
        elif is_outside(link.target) or link.target in explained or link.target.startswith(unread):
            rule, message = rules.UNCHECKED_LINK, f"{name} is outside the store or ignored by git"
        else:
            rule, message = rules.BROKEN_LINK, f"{name} does not exist"
        fixable = rule is not rules.UNCHECKED_LINK
        yield rule.at(
            file, link.line, message, entry=entry, fix=fix if fixable else None, subject=name
        )


def _shared_names(topics: list[Entry]) -> Iterator[Finding]:
    first: dict[str, Entry] = {}
    for topic in topics:
        if topic.name and (other := first.setdefault(fold(topic.name), topic)) is not topic:
            yield rules.DUPLICATE_NAME.at(
                topic.file,
                None,
                f"Has the same name as {other.id}",
                entry=topic.id,
                fix=Act("describe", topic.id),
                related=other.id,
            )
