"""Works out what has become of each entry's stamp, and how old the entry is."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date

from memdesk.facts.stamps import holding_stamp, stamps_of
from memdesk.markdown import frontmatter
from memdesk.markdown.conflict_markers import conflict_lines
from memdesk.model.claims import Facts
from memdesk.model.entries import Entry, Reach, Snapshot, Stamp
from memdesk.model.verification import Trust, Verification
from memdesk.text.dates import date_or_none, parse_date
from memdesk.text.names import counted

_NEVER: dict[Reach | None, str] = {
    Reach.LOADED: "Never checked; the agent loads it",
    Reach.LINKED: "Never checked; the hub links it",
}


def expiry_of(entry: Entry) -> tuple[str, str]:
    """The key of its frontmatter that says when it expires, and the value."""
    values = frontmatter.parse(entry.text).values()
    return next(((k, values[k]) for k in ("expires_at", "expires") if values.get(k)), ("", ""))


def expired_on(entry: Entry, today: date) -> date | None:
    day = date_or_none(expiry_of(entry)[1]) if "expires" in entry.text else None
    return day if day and day < today else None


def has_conflict(entry: Entry, snapshot: Snapshot) -> bool:
    """A conflict can span entries, so one anywhere in the file counts."""
    return bool(conflict_lines(snapshot.files.get(entry.file, b"")))


def verified_on(stamp: Stamp | None, today: date) -> tuple[date | None, str]:
    """The stamp's day, or else why it cannot be used."""
    try:
        day = parse_date(stamp.day) if stamp else None
    except ValueError as error:
        return None, str(error)
    return (None, "is in the future") if day and day > today else (day, "")


def verify_all(
    snapshot: Snapshot,
    facts_of: Callable[[Entry, Stamp | None], Facts | None],
    today: date,
) -> dict[str, Verification]:
    stamps, trust = snapshot.derived(stamps_of)[0], {}
    for entry in snapshot.active:
        stamp = stamps[entry.id]
        (day, fault), facts = verified_on(stamp, today), facts_of(entry, stamp)
        since = day or (facts.written if facts else None)
        state, why = _state(entry, stamp, day, facts, snapshot, today)
        age, expired = max((today - since).days, 0) if since else None, expired_on(entry, today)
        trust[entry.id] = Verification(state, why, day, stamp, fault, facts, age, expired)
    return trust


def _state(
    entry: Entry,
    stamp: Stamp | None,
    day: date | None,
    facts: Facts | None,
    snapshot: Snapshot,
    today: date,
) -> tuple[Trust, str]:
    if stamp and stamp.hash and not holding_stamp(entry, snapshot):
        return Trust.EDITED_SINCE, "Its text or date changed after it was verified"
    if stamp and stamp.hash and has_conflict(entry, snapshot):
        return Trust.EDITED_SINCE, "Its file has an unfinished merge"
    if stamp is None or day is None:
        return Trust.NEVER, _NEVER.get(snapshot.reach.get(entry.id), "Never checked")
    age, interval = (today - day).days, snapshot.policy.days_for(entry.type)
    if facts and (changed := facts.changed_sources):
        others = f" and {counted(len(changed) - 1, 'other')}" if len(changed) > 1 else ""
        return Trust.SOURCE_CHANGED, f"{changed[0]}{others} changed after {day}"
    if age > interval:
        return Trust.OVERDUE, f"Checked {age} days ago, and due after {interval}"
    if facts and facts.sources_gap:
        return Trust.UNASSESSED, f"Its sources cannot be compared: {facts.sources_gap}"
    remark = facts.sources_remark if facts else ""
    if stamp.hash and stamp.against.strip():
        return Trust.VERIFIED, f"Unchanged since it was verified{remark}"
    return Trust.DATE_ONLY, f"A date with no evidence{remark}"
