"""A hub whose durable sections would be cut off, because of their order or a growing log."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.hosts.memory import HUB
from memdesk.hosts.registry import host_of
from memdesk.kinds.hub.fit.actions import MoveJournal, Reorder
from memdesk.kinds.hub.fit.order import is_log_line
from memdesk.kinds.hub.outline import Lifetime, lifetime, outline_of, safe_direction
from memdesk.markdown.inline import without_marker
from memdesk.markdown.nodes import BlockType
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

SECTION_ORDER = Rule(
    "section-order",
    Severity.WARNING,
    "Durable section would be cut first",
    "In this order, the load limit would drop lasting guidance before notes on current work.",
    when="The host would cut a durable section before a perishable one.",
    remedy="Reorder the sections.",
)
JOURNAL_HUB = Rule(
    "journal-hub",
    Severity.WARNING,
    "The hub is a journal",
    "A log of finished work keeps growing, and tells a new session little that it can use.",
    when="Most of the hub's entries, and at least five, open with a date.",
    remedy="Move the journal out of the hub.",
)
_FEWEST_JOURNAL_LINES = 5


@StoreCheck
def section_order(context: Context) -> Iterator[Finding]:
    snapshot, host = context.snapshot, host_of(context.store)
    step, perishable = safe_direction(snapshot, host.memory.cut), None
    relation = "Follows" if step > 0 else f"{host.label} drops the top, and this precedes"
    for section in outline_of(snapshot).sections[::step] if step else ():
        life = lifetime(section.title, snapshot.policy)
        if life is Lifetime.PERISHABLE:
            perishable = perishable or section
        elif life is Lifetime.DURABLE and perishable:
            message = f"{relation} the perishable section at line {perishable.start + 1}"
            yield SECTION_ORDER.at(HUB, section.start + 1, message, fix=Reorder())


@StoreCheck
def journal(context: Context) -> Iterator[Finding]:
    hub = outline_of(context.snapshot)
    entries = [bullet.text for bullet in hub.bullets if not bullet.prefix[0].isspace()]
    rows = (leaf for leaf in hub.document.leaves if leaf.type is BlockType.ROW)
    entries += [without_marker(hub.document.source(row)) for row in rows]
    dated = sum(map(is_log_line, entries))
    if dated >= _FEWEST_JOURNAL_LINES and dated * 2 > len(entries):
        message = f"{dated} of {len(entries)} entries are dated log lines"
        yield JOURNAL_HUB.at(HUB, None, message, fix=MoveJournal())
