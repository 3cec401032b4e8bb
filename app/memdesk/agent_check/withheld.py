"""What an agent is not told, because it comes from a file that the project denies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memdesk.model.claims import Claim, ClaimKind

if TYPE_CHECKING:
    from memdesk.hosts.denied import Denied
    from memdesk.review.result import ScanResult

WITHHELD = "the answer may lie in a file that agents are denied"


def is_denied(file: str, scan: ScanResult, denied: Denied) -> bool:
    """For a file of the store."""
    return scan.store.root / scan.disk_file(file) in denied


def told_of(claim: Claim, denied: Denied) -> Claim:
    # Such a claim can give the project's value without naming the file that has it.
    unplaced = claim.kind in (ClaimKind.VALUE, ClaimKind.VERSION) and not claim.file
    files = filter(None, (claim.file, claim.touched_file))
    if any(file in denied for file in files) or (unplaced and denied.files):
        return Claim(claim.kind, claim.text, claim.start, claim.line, detail=WITHHELD)
    return claim
