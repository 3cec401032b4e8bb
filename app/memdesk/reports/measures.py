"""The audit's figures for each store and each project."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memdesk.model.findings import Severity
from memdesk.model.progress import Progress
from memdesk.model.trends import Trend, combined, direction, without_idle_end
from memdesk.model.verification import Status, Trust, Verification
from memdesk.records.recalls import Recall
from memdesk.reports.data import Json
from memdesk.review.purge import HELD_A_SECRET
from memdesk.review.result import ScanResult
from memdesk.rules.secrets import SECRET
from memdesk.service.stores import Stores
from memdesk.worklist.health import Health, lines_cut, owners, worst_first


class _Kept(NamedTuple):
    """What is known of a store besides its scan."""

    trend: Trend
    recalls: Sequence[Recall]


class Measures:
    def __init__(self, scans: Sequence[ScanResult], stores: Stores) -> None:
        self._scans, self._kept = scans, dict[str, _Kept]()
        for scan in scans:
            reader = stores.reader(scan.store)
            self._kept[scan.store.key] = _Kept(reader.trend(scan, Progress()), reader.recalls())

    def projects(self) -> list[Json]:
        """The worst first. `stores` has each one's positions in the audit's list, likewise."""
        positions = {id(scan): at for at, scan in enumerate(self._scans)}
        return [
            {"name": name, "path": folder and str(folder), "owner": owners(members)}
            | self.of(members)
            | {"stores": [positions[id(scan)] for scan in members]}
            for name, folder, members in worst_first(self._scans)
        ]

    def of(self, scans: Sequence[ScanResult]) -> Json:
        kept, health = [self._kept[scan.store.key] for scan in scans], Health.of(scans)
        trend = combined([each.trend for each in kept])
        # One recall searches several stores, and counts once.
        found = {recall.id: recall.found for each in kept for recall in each.recalls}
        counts = Counter[str]()
        for scan in scans:
            counts.update(_counts(scan))
        return {
            "health": {"label": health.label, "tone": health.tone, "reasons": health.reasons},
            "measures": {
                **counts,
                **_reads(scans),
                "recalls": len(found),
                "recalls_empty": list(found.values()).count(0),
                "out_of_date_recalled": sum(r.out_of_date for each in kept for r in each.recalls),
            },
            "direction": direction(trend)._asdict(),
            "charted": len(without_idle_end(trend.samples)),  # The later points repeat the last.
            "trend": [
                {
                    "day": str(sample.day),
                    "budget": round(sample.budget_share, 3),
                    "verified": round(sample.verified_share, 3),
                    "entries": sample.entries,
                    "out_of_date": sample.out_of_date_share and round(sample.out_of_date_share, 3),
                }
                for sample in trend.samples
            ],
        }


def _reads(scans: Sequence[ScanResult]) -> dict[str, int | None]:
    """Each file counts once, whatever number of entries it holds."""
    counts: Counter[str] = Counter()
    known = [scan for scan in scans if scan.checked.usage and scan.checked.usage.conversations]
    tests: dict[str, Callable[[Verification], bool]] = {
        "reads": lambda trust: True,
        "wrong_reads": lambda trust: trust.status is Status.WRONG,
        "out_of_date_reads": lambda trust: trust.in_doubt,
    }
    for scan in known:
        for name, counted in tests.items():
            files = {e.file: e.id for e in scan.snapshot.active if counted(scan.trust[e.id])}
            counts[name] += sum(scan.reads_of(entry) or 0 for entry in files.values())
    return {name: counts[name] if known else None for name in tests}


def _counts(scan: ScanResult) -> dict[str, int]:
    rules = Counter(finding.rule.id for finding in scan.findings)
    purges = (each for each in scan.history if each.op == "purge")
    return {
        "lines_cut": lines_cut(scan),
        "broken_references": rules["broken-link"] + rules["broken-wikilink"],
        "errors": scan.severities[Severity.ERROR],
        "out_of_date": scan.in_doubt,
        "needing_a_look": scan.stale_count,
        "unverified": len(scan.trust) - scan.states[Trust.VERIFIED],
        "waiting": len(scan.items),
        "unassessed": scan.severities[Severity.UNASSESSED],
        "entries": len(scan.trust),
        "secrets_found": rules[SECRET.id],
        "secrets_purged": sum(each.reason == HELD_A_SECRET for each in purges),
    }
