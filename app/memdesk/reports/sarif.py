"""Findings as SARIF 2.1.0, for code-scanning services."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from memdesk.model.findings import Finding, Severity
from memdesk.reports.data import Json, without_headings
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import Fingerprints
from memdesk.storage import git
from memdesk.text.invisible import reveal
from memdesk.version import __version__


def sarif(scans: Sequence[ScanResult], base: Path) -> Json:
    """Locations are relative to the repository, as such services expect, or else to `base`."""
    rules = {finding.rule.id: finding.rule for scan in scans for finding in scan.findings}
    described = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.title},
            "fullDescription": {"text": f"{rule.when} {rule.why}".strip()},
            "help": {"text": f"{rule.why} {rule.remedy}".strip()},
        }
        for rule in rules.values()
    ]
    results = []
    seen: Counter[str] = Counter()
    for scan in scans:
        fingerprints = Fingerprints(scan.snapshot)
        for finding in scan.findings:
            identity, unread = (
                fingerprints.identity(finding),
                finding.severity is Severity.UNASSESSED,
            )
            seen[identity] += 1
            results.append(
                {
                    "ruleId": finding.rule.id,
                    "level": "error" if unread else finding.severity,
                    "message": {"text": _plain(finding.message)},
                    "locations": [{"physicalLocation": _location(scan, finding, base)}],
                    "partialFingerprints": {
                        "memdesk/v1": identity,
                        # The only key that GitHub reads.
                        "primaryLocationLineHash": f"{identity}:{seen[identity]}",
                    },
                }
            )
    driver = {"name": "memdesk", "version": __version__, "rules": described}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _plain(message: str) -> str:
    """In a SARIF message, square brackets make a link and braces a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", reveal(without_headings(message)))
    return escaped.replace("{", "{{").replace("}", "}}")


def _location(scan: ScanResult, finding: Finding, base: Path) -> Json:
    path = scan.store.root / scan.disk_file(finding.file)
    around = (git.repository_around(base), git.repository_around(scan.store.root))
    base = next((each for each in around if each and path.is_relative_to(each)), base)
    uri = quote(path.relative_to(base).as_posix()) if path.is_relative_to(base) else path.as_uri()
    located = finding.line and scan.disk_file(finding.file) == finding.file
    line = finding.line if located else 1  # GitHub requires one.
    return {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}
