"""Strong leads in the hub's lines that list topics. Those lines belong to no entry."""

from __future__ import annotations

from memdesk.facts.store_facts import hub_as_entry
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import judged
from memdesk.review.store_state import Judged
from memdesk.rules.claims import claim_message

HUB_LINE = Rule(
    "hub-line-out-of-date",
    Severity.WARNING,
    "The hub mentions changed code",
    "The agent gets this line at every start, whatever its topic says now.",
)


def hub_leads(scan: ScanResult) -> Judged:
    """A lead that an entry still has is left to that entry's row."""
    hub = hub_as_entry(scan.snapshot)
    if not hub or not (facts := scan.checked.waiting.get(hub.text)):
        return (), ()
    claims = (trust.facts.claims if trust.facts else trust.carried for trust in scan.trust.values())
    elsewhere = {claim.text for each in claims for claim in each if claim.strong}
    found: list[Finding] = [
        HUB_LINE.at(hub.file, claim.line + 1, claim_message(claim), subject=claim.text)
        for claim in facts.leads
        if claim.text not in elsewhere and not claim.text.endswith(".md")
    ]
    return judged(found, scan.snapshot)
