"""The stamp that says that an entry was verified: making it, and reading it back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from urllib.parse import quote, unquote

from memdesk.config.policy import TomlMistake, read_toml
from memdesk.model.claims import Claim
from memdesk.model.entries import Entry, Snapshot, Stamp
from memdesk.model.store import holds_stamps
from memdesk.text.dates import date_or_none
from memdesk.text.lines import digest
from memdesk.text.names import one_line

VERSION = 1
_HASH_PREFIX = f"v{VERSION}:"


def claim_hash(entry: Entry, day: date) -> str:
    """Covers what the entry says and nothing of how its frontmatter or lines are laid out."""
    body = "\n".join(line.rstrip() for line in entry.body.strip().split("\n"))
    return _HASH_PREFIX + digest(one_line(entry.description), body, day.isoformat(), length=16)


def mark_of(claim: Claim) -> str:
    """Names a claim with its present answer, so that accepting it ends when that changes."""
    return digest(claim.text, claim.state, claim.now, length=8)


def stamp_fields(
    entry: Entry, day: date, actor: str, evidence: str, commit: str, sources: Mapping[str, str]
) -> dict[str, str]:
    return {
        "last_verified": day.isoformat(),
        "verified_by": one_line(actor),
        "verified_against": one_line(evidence),
        "verified_commit": commit,
        "verified_hash": claim_hash(entry, day),
        "verified_sources": " ".join(f"{quote(file)}={known}" for file, known in sources.items()),
    }


def stamped_sources(stamp: Stamp | None) -> dict[str, str]:
    listed = stamp.sources.split() if stamp and stamp.hash else []
    pairs = (source.rpartition("=") for source in listed)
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
