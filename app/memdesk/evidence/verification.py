"""Works out how far each entry can be trusted, and makes the stamp that says it was checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from urllib.parse import quote, unquote

from memdesk.config.policy import TomlMistake, read_toml
from memdesk.evidence.cited_files import Project
from memdesk.kinds import rules
from memdesk.markdown.conflict_markers import conflict_lines
from memdesk.model.entries import Entry, Reach, Snapshot, Stamp
from memdesk.model.findings import Finding
from memdesk.model.intents import Act
from memdesk.model.review import Trust, Verification
from memdesk.model.store import STAMPS_FILE
from memdesk.storage.git import ProjectUnreadable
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
_RULES = {
    Trust.SOURCE_CHANGED: rules.SOURCE_CHANGED,
    Trust.EDITED_SINCE: rules.EDITED_SINCE,
    Trust.OVERDUE: rules.OVERDUE,
    Trust.UNASSESSED: rules.UNASSESSED,
}


def claim_hash(entry: Entry, day: date) -> str:
    """Covers what the entry says and nothing of how its frontmatter or lines are laid out."""
    body = "\n".join(line.rstrip() for line in entry.body.strip().split("\n"))
    return _HASH_PREFIX + digest(one_line(entry.description), body, day.isoformat(), length=16)


def stamp_fields(
    entry: Entry, project: Project, day: date, actor: str, evidence: str
) -> dict[str, str]:
    sources = project.digests(entry)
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


def read_stamps(data: bytes | None) -> dict[str, Stamp]:
    """The stamps of entries whose own format has no room for one."""
    document = read_toml(STAMPS_FILE, data or b"")
    if document.get("version", VERSION) != VERSION:
        raise TomlMistake(STAMPS_FILE, 1, "this is from a newer Memdesk")
    try:
        return {
            entry: Stamp.read(str(table["last_verified"]), table)
            for entry, table in document.get("entries", {}).items()
        }
    except (KeyError, TypeError, AttributeError):
        raise TomlMistake(STAMPS_FILE, None, "a stamp has no last_verified") from None


def write_stamp(text: str, entry: str, fields: Mapping[str, str]) -> str:
    import tomlkit

    document = tomlkit.parse(text or f"version = {VERSION}\n")
    document.setdefault("entries", tomlkit.table(is_super_table=True))[entry] = dict(fields)
    return document.as_string()


def verify_all(
    snapshot: Snapshot, project: Project, today: date
) -> tuple[dict[str, Verification], list[Finding]]:
    """Every active entry's state, those that most need a look first, and the findings."""
    findings: list[Finding] = []
    try:
        stamps = read_stamps(snapshot.files[STAMPS_FILE]) if STAMPS_FILE in snapshot.files else {}
    except TomlMistake as error:
        stamps = {}
        findings.append(rules.UNASSESSED.at(STAMPS_FILE, error.line, error.mistake.capitalize()))
    trust = {}
    for entry in snapshot.active:
        stamp, day = stamps.get(entry.id, entry.stamp), None
        line = (stamp and stamp.line) or (entry.line if entry.end_line else None)
        if stamp:
            try:
                day = _past_date(stamp.day, today)
            except ValueError as error:
                findings.append(
                    rules.BAD_DATE.at(
                        entry.file,
                        line,
                        f"last_verified {error}",
                        entry=entry.id,
                        fix=Act("verify", entry.id),
                    )
                )
        try:
            state = _state(entry, stamp, day, snapshot, project, today)
        except ProjectUnreadable as error:
            state = _unassessed(error.cause, day, stamp)
        trust[entry.id] = state
        if rule := _RULES.get(state.state):
            fix = Act("verify", entry.id)
            findings.append(
                rule.at(entry.file, line, state.why, entry=entry.id, fix=fix, subject=entry.id)
            )
        if entry.citations:
            with project.checking("Cited paths"):
                findings += list(_missing_paths(entry, project))
    ordered = sorted(
        trust.items(), key=lambda pair: (-_ORDER[pair[1].state], pair[1].urgency), reverse=True
    )
    return dict(ordered), findings


def _unassessed(cause: str, day: date | None, stamp: Stamp | None) -> Verification:
    return Verification(Trust.UNASSESSED, f"Its sources cannot be compared: {cause}", day, stamp)


def has_conflict(entry: Entry, snapshot: Snapshot) -> bool:
    """A conflict can span entries, so one anywhere in the file counts."""
    return bool(conflict_lines(snapshot.files.get(entry.file, b"")))


def _past_date(text: str, today: date) -> date:
    day = parse_date(text)
    if day > today:
        raise ValueError("is in the future")
    return day


def _state(
    entry: Entry,
    stamp: Stamp | None,
    day: date | None,
    snapshot: Snapshot,
    project: Project,
    today: date,
) -> Verification:
    if stamp and stamp.hash:
        stamped = date_or_none(stamp.day)
        if stamped is None or stamp.hash != claim_hash(entry, stamped):
            why = "Its text or date changed after it was verified"
            return Verification(Trust.EDITED_SINCE, why, day, stamp)
        if has_conflict(entry, snapshot):
            return Verification(Trust.EDITED_SINCE, "Its file has an unfinished merge", day, stamp)
    if stamp is None or day is None:
        return _never(entry, snapshot.reach.get(entry.id), project, today)

    sources = stamped_sources(stamp) if stamp.hash else {}
    # A stamp made with no repository at hand says as little about sources as a bare date.
    bare = not sources and not (stamp.hash and stamp.commit)
    since = day - timedelta(1) if stamp.hash else day  # Its own day's changes may be later ones.
    changed = project.changed_after(entry, since) if bare else project.differing(sources)
    age, interval = (today - day).days, snapshot.policy.days_for(entry.type)
    remark = (
        project.remark(stamp.commit if sources else "", day) if sources or entry.citations else ""
    )
    if changed:
        others = f" and {counted(len(changed) - 1, 'other')}" if len(changed) > 1 else ""
        why = f"{changed[0]}{others} changed after {day}"
        return Verification(Trust.SOURCE_CHANGED, why, day, stamp, changed, (len(changed),))
    if age > interval:
        why = f"Checked {age} days ago, and due after {interval}"
        return Verification(Trust.OVERDUE, why, day, stamp, urgency=(age - interval,))
    if sources and project.absence:
        return _unassessed(f"{project.absence}; name it with --project", day, stamp)
    if bare and (hidden := project.hidden_since(entry, day)):
        return _unassessed(hidden, day, stamp)
    if stamp.hash and stamp.against.strip():
        why = "Unchanged since it was verified" + remark
        return Verification(Trust.VERIFIED, why, day, stamp, urgency=(age,))
    return Verification(
        Trust.DATE_ONLY, "A date with no evidence" + remark, day, stamp, urgency=(age,)
    )


def _never(entry: Entry, reach: Reach | None, project: Project, today: date) -> Verification:
    churn = 0
    if entry.citations:
        with project.checking("Cited paths"):
            churn = project.churn(entry)
    reasons = [_WITHIN_REACH[reach]] if reach in _WITHIN_REACH else []
    age = (today - entry.written).days if entry.written else 0
    urgency = (len(reasons), churn, age)
    if churn:
        reasons.append(f"the code that it cites has had {counted(churn, 'commit')}")
    why = f"Never checked; {' and '.join(reasons)}" if reasons else "Never checked"
    return Verification(Trust.NEVER, why, urgency=urgency)


def _missing_paths(entry: Entry, project: Project) -> Iterator[Finding]:
    for cited, now in project.gone(entry):
        line = entry.line + entry.text.count("\n", 0, max(entry.text.find(cited), 0))
        message = f"{cited} is now {now}" if now else f"{cited} is no longer in the project"
        yield rules.MISSING_PATH.at(entry.file, line, message, entry=entry.id, subject=cited)
