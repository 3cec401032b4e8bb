"""Tells new findings from known ones. A known one's lines may move; its text may not."""

from __future__ import annotations

import math
from collections.abc import Iterable

from memdesk.model.findings import Severity
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import Fingerprints

Known = dict[str, list[float]]  # For each fingerprint, how bad each such finding was.


def only_new(scans: Iterable[ScanResult], known: Known) -> tuple[list[ScanResult], bool]:
    """The scans without what is known, and whether a known finding lacked its figure.

    What is unassessed is never excused, and neither is a budget that has got worse.
    """
    left = {fingerprint: sorted(amounts) for fingerprint, amounts in known.items()}
    remaining, unmeasured = [], False
    for scan in scans:
        fingerprints, fresh = Fingerprints(scan.snapshot), []
        for finding in scan.findings:
            amounts = left.get(fingerprints.identity(finding), [])
            allowed = next((each for each in amounts if each >= (finding.amount or 0)), None)
            if allowed is None or finding.severity is Severity.UNASSESSED:
                fresh.append(finding)
            else:
                amounts.remove(allowed)
                unmeasured |= finding.amount is not None and allowed == math.inf
        remaining.append(scan._replace(findings=tuple(fresh)))
    return remaining, unmeasured
