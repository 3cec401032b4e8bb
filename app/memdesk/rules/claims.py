"""Entries that their project contradicts, and entries that have expired."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.common import Archive, UpdateClaims, Verify
from memdesk.model.claims import Claim, ClaimKind
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.credentials import mask_settings
from memdesk.text.secrets import redact

OUT_OF_DATE = Rule(
    "out-of-date",
    Severity.WARNING,
    "Out of date",
    "The project had this when the entry was written, and has changed it since.",
    when="Since the entry was written, the project has changed or removed a name, value, "
    "quotation, command or version that it cites.",
    remedy="Update the claim, or verify the entry if it is still true.",
)
MISSING_PATH = Rule(
    "missing-path",
    Severity.WARNING,
    "Cited path is gone",
    "The project had this path when the entry was written, and has moved or removed it since.",
    when="Since the entry was written, the project has moved or removed a path that it cites.",
    remedy="Update the path, or verify the entry if it is still true.",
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
    what = "A quotation" if claim.kind is ClaimKind.QUOTE else claim.text
    return f"{mask_settings(what)}: {redact(claim.detail)}"


@StoreCheck
def claims(context: Context) -> Iterator[Finding]:
    for name, trust in context.trust.items():
        entry = context.snapshot.by_id[name]
        if trust.expired:
            message = f"It expired on {trust.expired}"
            yield EXPIRED.at(entry.file, entry.line, message, entry=name, fix=Archive(entry=name))
        stale = [claim for claim in trust.facts.claims if claim.out_of_date] if trust.facts else []
        for claim in {claim.text: claim for claim in reversed(stale)}.values():
            rule = rule_for(claim)
            fix = UpdateClaims(entry=name, claim=claim.text) if claim.update else Verify(entry=name)
            yield rule.at(
                entry.file,
                entry.line + claim.line,
                claim_message(claim),
                entry=name,
                fix=fix,
                subject=claim.text.partition(":")[0] if rule is MISSING_PATH else claim.text,
            )
