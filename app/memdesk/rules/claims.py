"""Entries with a strong lead, and entries that have expired."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from memdesk.editing.common import Archive, UpdateClaims, Verify
from memdesk.model.claims import Claim, ClaimKind
from memdesk.model.entries import Entry
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.rules.unassessed import UNASSESSED
from memdesk.text.credentials import mask_settings
from memdesk.text.names import counted
from memdesk.text.secrets import redact

OUT_OF_DATE = Rule(
    "out-of-date",
    Severity.WARNING,
    "Mentions changed code",
    "The project has changed or removed this since the entry was written, so it may mislead now.",
    when="An entry states a name, value, quotation, command or version as current, and the project "
    "has changed or removed it since. This is a strong lead.",
    remedy="Read the entry. Correct it, or verify it if it is still true.",
)
MISSING_PATH = Rule(
    "missing-path",
    Severity.WARNING,
    "Mentions a path that has gone",
    "The project has moved or removed this path since the entry was written.",
    when="An entry states a path as current, and the project has moved or removed it since. This "
    "is a strong lead.",
    remedy="Read the entry. Correct the path, or verify the entry if it is still true.",
)
EXPIRED = Rule(
    "expired",
    Severity.WARNING,
    "Expired",
    "Its own date of expiry has passed, and the agent still reads it.",
    when="The date in the frontmatter's `expires_at` or `expires` has passed.",
    remedy="Archive the entry.",
)


def rule_for(claim: Claim) -> Rule:
    is_path = claim.kind is ClaimKind.PATH or (claim.kind is ClaimKind.LINE and not claim.file_line)
    return MISSING_PATH if is_path else OUT_OF_DATE


def claim_message(claim: Claim) -> str:
    """Findings go into reports that must hold no memory text."""
    what = "a quotation" if claim.kind is ClaimKind.QUOTE else claim.text
    return f"Mentions {mask_settings(what)}: {redact(claim.detail)}"


def lead_finding(entry: Entry, claim: Claim) -> Finding:
    rule, name = rule_for(claim), entry.id
    return rule.at(
        entry.file,
        entry.line + claim.line,
        claim_message(claim),
        entry=name,
        fix=UpdateClaims(entry=name, claim=claim.text) if claim.update else Verify(entry=name),
        subject=claim.text.partition(":")[0] if rule is MISSING_PATH else claim.text,
    )._replace(answer=f"{claim.state} {claim.now}")


@StoreCheck
def claims(context: Context) -> Iterator[Finding]:
    gaps = Counter[str]()
    for name, trust in context.trust.items():
        entry, facts = context.snapshot.by_id[name], trust.facts
        if trust.expired:
            message = f"It expired on {trust.expired}"
            yield EXPIRED.at(entry.file, entry.line, message, entry=name, fix=Archive(entry=name))
        yield from (lead_finding(entry, claim) for claim in trust.carried)
        if facts and not facts.not_compared:
            leads = {c.text: c for c in reversed(facts.claims) if c.strong and not c.accepted}
            yield from (lead_finding(entry, claim) for claim in leads.values())
            gaps.update(filter(None, [facts.unassessed]))
    for why, count in gaps.items():
        message = f"{counted(count, 'entry', 'entries')} could not be fully checked: {why}"
        yield UNASSESSED.at(".", None, message, subject=why)
