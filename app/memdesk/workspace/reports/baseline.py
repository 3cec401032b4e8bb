"""Known findings, so that a team can fail on new faults only. Lines may move; text may not."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.model.findings import Severity
from memdesk.model.review import Review
from memdesk.text.encoding import text_of
from memdesk.workspace.findings import Fingerprints

VERSION = 1


def render(reviews: Iterable[Review]) -> str:
    rows = []
    for review in reviews:
        fingerprints = Fingerprints(review.snapshot)
        rows += [
            {"rule": f.rule.id, "file": f.file, "fingerprint": fingerprints.identity(f)}
            for f in review.findings
            if f.severity is not Severity.UNASSESSED
        ]
    rows.sort(key=lambda row: tuple(row.values()))
    return json.dumps({"version": VERSION, "findings": rows}, indent=2) + "\n"


def only_new(reviews: Iterable[Review], path: Path) -> list[Review]:
    """The reviews without what the baseline knows. What is unassessed is never excused."""
    try:
        baseline = json.loads(text_of(path.read_bytes()))
        if baseline["version"] != VERSION:
            raise ValueError("it is from a newer Memdesk")
        known = Counter(row["fingerprint"] for row in baseline["findings"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        problem = f"The baseline {path} cannot be read: {getattr(error, 'strerror', error)}."
        raise MemdeskError(problem, "Make one with --write-baseline.") from None
    remaining = []
    for review in reviews:
        fingerprints, fresh = Fingerprints(review.snapshot), []
        for finding in review.findings:
            identity = fingerprints.identity(finding)
            known[identity] -= 1
            if known[identity] < 0 or finding.severity is Severity.UNASSESSED:
                fresh.append(finding)
        remaining.append(review._replace(findings=tuple(fresh)))
    return remaining
