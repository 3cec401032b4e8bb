"""Known findings, so that a team can fail on new faults only. Lines may move; text may not."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.model.findings import Severity
from memdesk.review.known_findings import Known
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import Fingerprints
from memdesk.storage.disk import MIB, read_at_most
from memdesk.text.encoding import text_of

VERSION = 1
_MOST_BYTES = 64 * MIB


def render(scans: Iterable[ScanResult]) -> str:
    rows = []
    for scan in scans:
        fingerprints = Fingerprints(scan.snapshot)
        rows += [
            {"rule": f.rule.id, "file": f.file, "fingerprint": fingerprints.identity(f)}
            | ({} if f.amount is None else {"amount": f.amount})
            for f in scan.findings
            if f.severity is not Severity.UNASSESSED
        ]
    rows.sort(key=lambda row: tuple(row.values()))
    return json.dumps({"version": VERSION, "findings": rows}, indent=2) + "\n"


def is_baseline(path: Path) -> bool:
    """Whether writing a baseline here would replace nothing else."""
    if not os.path.isfile(path) or not path.stat().st_size:
        return True
    try:
        read(path)
    except MemdeskError:
        return b'"fingerprint"' in _start_of(path)  # One that a merge has broken.
    return True


def _start_of(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4096)
    return b""


def read(path: Path) -> Known:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > _MOST_BYTES:
                raise ValueError(f"it is larger than the limit of {_MOST_BYTES // MIB} MiB")
            return parse(text_of(read_at_most(file, _MOST_BYTES)))
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        problem = f"The baseline {path} cannot be read: {getattr(error, 'strerror', error)}."
        raise MemdeskError(problem, "Make one with --write-baseline.") from None


def parse(text: str) -> Known:
    baseline, known = json.loads(text), Known()
    if baseline["version"] != VERSION:
        raise ValueError("it is from a newer Memdesk")
    for row in baseline["findings"]:
        known.setdefault(row["fingerprint"], []).append(float(row.get("amount", math.inf)))
    return known
