"""The places that a row asks a person to look at, each with its line and its evidence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memdesk.agent_check.answers import Answer
from memdesk.facts.doubt import changes_since
from memdesk.model.claims import AgeSource, Claim, ClaimKind, ClaimState
from memdesk.model.entries import Entry
from memdesk.model.harm import Harm, harm_of
from memdesk.model.notes import Tone
from memdesk.review.common_actions import NOT_A_PROBLEM
from memdesk.review.result import ScanResult
from memdesk.rules.claims import MISSING_PATH, OUT_OF_DATE, lead_finding
from memdesk.transcripts.wording import use_of
from memdesk.worklist.findings import place_of
from memdesk.worklist.rows import ONE_A_PROJECT, InboxRow, Matter

STILL_PREFERRED = "Still my preference"
_PREFERENCE_TYPES = ("user", "feedback", "preference")
_AGE_SOURCES = {
    AgeSource.GIT: "going by git",
    AgeSource.HISTORY: "going by Memdesk's history",
    AgeSource.FILE: "going by its file's date",
}


class Spot(NamedTuple):
    matter: Matter
    file: str
    line: int | None
    name: str
    words: str
    badge: str = ""
    tone: Tone = Tone.QUIET
    claim: Claim | None = None  # Its evidence is in the project.
    is_open: bool = True  # Whether it waits for a decision.

    @property
    def key(self) -> tuple[object, ...]:
        return self.matter.store.key, self.file, self.line, self.name, self.words

    @property
    def is_weak_lead(self) -> bool:
        return bool(self.claim and self.claim.is_lead and self.claim.weakness)


def spots_of(row: InboxRow, scans: Mapping[str, ScanResult]) -> list[Spot]:
    if row.entry:
        return sorted(_of_entry(scans[row.store.key], row.entry), key=lambda s: not s.is_open)
    titled = row.harm in ONE_A_PROJECT
    return [_of_matter(each, scans[each.store.key], titled=titled) for each in row.matters]


def _of_matter(matter: Matter, scan: ScanResult, *, titled: bool) -> Spot:
    entry = scan.entry(matter.entry)
    if found := matter.finding:
        name = entry.title if entry and titled else place_of(found)
        return Spot(matter, found.file, found.line, name, found.plain_message)
    answer = matter.item and matter.item.answer
    assert entry and answer
    quoted = next(_quotations(answer), None)
    return Spot(matter, entry.file, None, entry.title, answer.summary, claim=quoted)


def _of_entry(scan: ScanResult, name: str) -> Iterator[Spot]:
    entry, trust = scan.snapshot.by_id[name], scan.trust[name]
    matter, first_line = Matter(scan.store, entry=name), entry.line if entry.end_line else None
    claims = trust.facts.claims if trust.facts else trust.carried
    distinct = {claim.text: claim for claim in sorted(claims, key=_urgency, reverse=True)}
    for claim in sorted(distinct.values(), key=_urgency):
        found = lead_finding(entry, claim) if claim.strong and not claim.accepted else None
        settled = "Verified" if claim.accepted else NOT_A_PROBLEM * claim.dismissed
        detail = "" if claim.detail.endswith(claim.text) else claim.detail
        words = "; ".join(filter(None, (changes_since(claim), detail, claim.weakness)))
        place = matter._replace(finding=found), entry.file, entry.line + claim.line
        badge = settled or claim.state.capitalize()
        yield Spot(*place, claim.text, words, badge, claim.tone, claim, claim.needs_look)
    changed = trust.facts.changed_sources if trust.facts else ()
    source = Claim(ClaimKind.PATH, "", 0, 0, ClaimState.FOUND, file=changed[0]) if changed else None
    for found in scan.state.findings_by_file.get(entry.file, ()) if scan.state else ():
        is_other = found.entry == name and found.rule not in (OUT_OF_DATE, MISSING_PATH)
        if is_other and harm_of(found) is Harm.LEAD:
            own = matter._replace(finding=found)
            yield Spot(
                own,
                entry.file,
                first_line,
                "",
                found.message,
                found.rule.title,
                Tone.WARNING,
                source,
            )
    if answer := trust.answer:
        for quoted in _quotations(answer):
            badge, tone = answer.verdict.badge
            said = f"{answer.agent or 'Your agent'}: {answer.summary}"
            yield Spot(
                matter, entry.file, first_line, quoted.file, said, badge, tone, quoted, False
            )
    if not distinct:
        waits = "It has not been compared with the project yet"
        words = "It says nothing that the project can answer" if trust.facts else waits
        yield Spot(matter, entry.file, first_line, "", words, is_open=False)


def _quotations(answer: Answer) -> Iterator[Claim]:
    for quote in answer.quotes:
        yield Claim(
            ClaimKind.LINE, "", 0, 0, ClaimState.FOUND, file=quote.file, file_line=quote.line
        )


def _urgency(claim: Claim) -> tuple[bool, int, bool, int]:
    state = 0 if claim.needs_look else 1 + list(ClaimState).index(claim.state)
    return not claim.needs_look, state, not claim.touched, claim.start


def story_of(scan: ScanResult, name: str) -> str:
    entry, trust = scan.snapshot.by_id[name], scan.trust[name]
    facts, stamp = trust.facts, trust.stamp
    written = f"written {facts.written}, {_AGE_SOURCES[facts.written_from]}" if facts else ""
    verified = f"last_verified {trust.day}" if trust.day else "never verified"
    if stamp and stamp.hash:
        verified += f" by {stamp.by}: “{stamp.against}”"
    return " · ".join(
        filter(None, (entry.id, written, verified, use_of(scan.checked.usage, entry.file)))
    )


def is_preference(scan: ScanResult, entry: Entry) -> bool:
    """Whether a person's word is all the evidence that it needs."""
    trust = scan.trust.get(entry.id)
    is_clear = trust and trust.facts and not (trust.in_doubt or trust.facts.unassessed)
    return bool(is_clear and entry.type in _PREFERENCE_TYPES)
