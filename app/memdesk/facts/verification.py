"""Works out how far each entry can be trusted, and makes the stamp that says it was checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from urllib.parse import quote, unquote

from memdesk.config.policy import TomlMistake, read_toml
from memdesk.facts.cited_files import Project
from memdesk.facts.doubt import doubt_of
from memdesk.markdown import frontmatter
from memdesk.markdown.conflict_markers import conflict_lines
from memdesk.model.claims import Facts
from memdesk.model.entries import Entry, Reach, Snapshot, Stamp
from memdesk.model.store import holds_stamps
from memdesk.model.verification import SourceCheck, Trust, Verification
from memdesk.text.dates import date_or_none, parse_date
from memdesk.text.lines import digest
from memdesk.text.names import counted, one_line

VERSION = 1
_HASH_PREFIX = f"v{VERSION}:"
_ORDER = {state: rank for rank, state in enumerate(Trust)}
_WITHIN_REACH: dict[Reach | None, str] = {
    Reach.LOADED: "the agent loads it",
    Reach.LINKED: "the hub links it",
}


def claim_hash(entry: Entry, day: date) -> str:
    """Covers what the entry says and nothing of how its frontmatter or lines are laid out."""
    body = "\n".join(line.rstrip() for line in entry.body.strip().split("\n"))
    return _HASH_PREFIX + digest(one_line(entry.description), body, day.isoformat(), length=16)


def stamp_fields(
    entry: Entry, project: Project, day: date, actor: str, evidence: str, more: Iterable[str]
) -> dict[str, str]:
    sources = project.digests(entry, more)
    return {
        "last_verified": day.isoformat(),
        "verified_by": one_line(actor),
        "verified_against": one_line(evidence),
        "verified_commit": project.head,
        "verified_hash": claim_hash(entry, day),
        "verified_sources": " ".join(f"{quote(file)}={known}" for file, known in sources.items()),
    }


def stamped_sources(stamp: Stamp) -> dict[str, str]:
    pairs = (source.rpartition("=") for source in stamp.sources.split())
    return {unquote(file): known for file, _, known in pairs}


def read_stamps(file: str, data: bytes | None) -> dict[str, Stamp]:
    """The stamps of entries whose own format has no room for one."""
    document = read_toml(file, data or b"")
    if document.get("version", VERSION) != VERSION:
        raise TomlMistake(file, 1, "this is from a newer Memdesk")
    try:
        return {
            entry: Stamp.read(str(table["last_verified"]), table)
            for entry, table in document.get("entries", {}).items()
        }
    except (KeyError, TypeError, AttributeError):
        raise TomlMistake(file, None, "a stamp has no last_verified") from None


def write_stamp(text: str, entry: str, fields: Mapping[str, str]) -> str:
    import tomlkit

    document = tomlkit.parse(text or f"version = {VERSION}\n")
    document.setdefault("entries", tomlkit.table(is_super_table=True))[entry] = dict(fields)
    return document.as_string()


def stamps_of(snapshot: Snapshot) -> tuple[dict[str, Stamp | None], TomlMistake | None]:
    """Each active entry's stamp, and what is wrong with the stamps file."""
    apart: dict[str, list[Stamp]] = {}
    mistake = None
    for file in filter(holds_stamps, snapshot.files):
        try:
            for name, stamp in read_stamps(file, snapshot.files[file]).items():
                apart.setdefault(name, []).append(stamp)
        except TomlMistake as error:
            mistake = error
    return {e.id: _best(e, apart.get(e.id, ())) or e.stamp for e in snapshot.active}, mistake


def _best(entry: Entry, stamps: Sequence[Stamp]) -> Stamp | None:
    """Of several people's, one that is of the present text, and then the latest."""

    def rank(stamp: Stamp) -> tuple[bool, date]:
        day = date_or_none(stamp.day)
        return bool(day and stamp.hash == claim_hash(entry, day)), day or date.min

    return max(reversed(stamps), key=rank, default=None)


def holding_stamp(entry: Entry, snapshot: Snapshot) -> Stamp | None:
    """The entry's stamp, unless its text has changed since."""
    stamp = snapshot.derived(stamps_of)[0].get(entry.id)
    day = date_or_none(stamp.day) if stamp else None
    return stamp if stamp and day and stamp.hash in ("", claim_hash(entry, day)) else None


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
    snapshot: Snapshot, sources: Callable[[Entry, Stamp | None], SourceCheck | None], today: date
) -> dict[str, Verification]:
    """Every active entry's state, those that most need a look first."""
    stamps, trust = snapshot.derived(stamps_of)[0], {}
    for entry in snapshot.active:
        stamp = stamps[entry.id]
        (day, fault), checked = verified_on(stamp, today), sources(entry, stamp)
        state, why, urgency = _state(entry, stamp, day, checked or SourceCheck(), snapshot, today)
        facts = checked.facts if checked else None
        since = day or (facts.written if facts else None)
        age = max((today - since).days, 0) if since else None
        expired = expired_on(entry, today)
        doubt = doubt_of(facts.signs if facts else 0, state, age or 0, expired=bool(expired))
        trust[entry.id] = Verification(
            state, why, day, stamp, fault, checked, urgency, age, doubt, expired
        )
    ordered = sorted(
        trust.items(), key=lambda pair: (-_ORDER[pair[1].state], pair[1].urgency), reverse=True
    )
    return dict(ordered)


def _state(
    entry: Entry,
    stamp: Stamp | None,
    day: date | None,
    sources: SourceCheck,
    snapshot: Snapshot,
    today: date,
) -> tuple[Trust, str, tuple[float, ...]]:
    if stamp and stamp.hash:
        stamped = date_or_none(stamp.day)
        if stamped is None or stamp.hash != claim_hash(entry, stamped):
            return Trust.EDITED_SINCE, "Its text or date changed after it was verified", ()
        if has_conflict(entry, snapshot):
            return Trust.EDITED_SINCE, "Its file has an unfinished merge", ()
    if stamp is None or day is None:
        return _never(entry, snapshot.reach.get(entry.id), sources.facts)
    age, interval = (today - day).days, snapshot.policy.days_for(entry.type)
    if changed := sources.changed:
        others = f" and {counted(len(changed) - 1, 'other')}" if len(changed) > 1 else ""
        return Trust.SOURCE_CHANGED, f"{changed[0]}{others} changed after {day}", (len(changed),)
    if age > interval:
        return Trust.OVERDUE, f"Checked {age} days ago, and due after {interval}", (age - interval,)
    if sources.unassessed:
        return Trust.UNASSESSED, f"Its sources cannot be compared: {sources.unassessed}", ()
    if stamp.hash and stamp.against.strip():
        return Trust.VERIFIED, "Unchanged since it was verified" + sources.remark, (age,)
    return Trust.DATE_ONLY, "A date with no evidence" + sources.remark, (age,)


def _never(
    entry: Entry, reach: Reach | None, facts: Facts | None
) -> tuple[Trust, str, tuple[float, ...]]:
    within_reach = _WITHIN_REACH.get(reach, "")
    written = facts.written if facts else entry.written
    urgency = (bool(within_reach), facts.signs if facts else 0, -(written or date.max).toordinal())
    return Trust.NEVER, "; ".join(filter(None, ("Never checked", within_reach))), urgency
