"""Runs the rules on a store, and applies the policy's severities and dismissals to the findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from memdesk.editing.action import Action
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Kind
from memdesk.kinds.registry import rules_of
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.findings import Finding, Severity
from memdesk.model.store import Dismissal
from memdesk.rules.checks import Context, Passage
from memdesk.rules.unassessed import UNASSESSED
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest

_ORDER = {severity: rank for rank, severity in enumerate(Severity)}


def run_rules(kind: Kind, context: Context, cache: ParseCache) -> Iterator[Finding]:
    rules, snapshot = rules_of(kind), context.snapshot

    def has_faults(entry: Entry) -> bool:
        return bool(
            rules.check_file(entry.file, snapshot.files[entry.file])
            or rules.check_text(Passage.of(entry))
            or rules.check_entry(entry)
        )

    fine = cache.faultless(snapshot.entries, rules.name, has_faults)
    files = [(file, data) for file, data in snapshot.raw_files() if file not in fine]
    passages = [(each,) for each in kind.passages(snapshot) if each.file not in fine]
    entries = [(each,) for each in snapshot.entries if each.file not in fine]
    of_files = chain.from_iterable(cache.each(rules.check_file, files))
    found = chain(
        (each._replace(entry=snapshot.whole_file_entries.get(each.file)) for each in of_files),
        *cache.each(rules.check_text, passages),
        *cache.each(rules.check_entry, entries),
        *(check.run(context) for check in rules.store_checks),
    )
    for finding in (each for each in found if each.rule.id not in kind.skipped_rules):
        entry = snapshot.by_id.get(finding.entry or "")
        edits_text = finding.fix and finding.fix.place.file
        frozen = kind.read_only or (edits_text and entry and not kind.editable(entry))
        yield _with_fix(finding, None if frozen else finding.fix, context.actions)


def _with_fix(finding: Finding, fix: Action | None, actions: Sequence[type[Action]]) -> Finding:
    """A shared rule asks for an action in general. This kind may have its own, or none."""
    if fix and type(fix) not in actions:
        fix = fix.among(actions)
    return (
        finding
        if fix is finding.fix
        else finding._replace(fix=fix, automatic=finding.automatic and bool(fix))
    )


def findings_in(kind: Kind, passage: Passage, entry: Entry | None = None) -> list[Finding]:
    """For text that is not in the store yet."""
    rules = rules_of(kind)
    found = [*(rules.check_entry(entry) if entry else ()), *rules.check_text(passage)]
    return [each for each in found if each.rule.id not in kind.skipped_rules]


class Fingerprints:
    """Names a finding by what it is about and not by where, so that lines may move."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._lines: dict[str, list[str]] = {}

    def _line(self, finding: Finding) -> str:
        if finding.file not in self._lines:
            self._lines[finding.file] = text_of(self._snapshot.files.get(finding.file)).split("\n")
        return "".join(
            self._lines[finding.file][(finding.line or 0) - 1 : finding.line or 0]
        ).strip()

    def identity(self, finding: Finding, renamed: Mapping[str, str] = {}) -> str:
        """With `renamed`, as it would be once those files and entries have their new names."""
        about = finding.subject or (self._line(finding) if finding.line else "")
        names = (name and renamed.get(name, name) for name in (finding.file, finding.entry, about))
        return digest(finding.rule.id, *names, length=16)

    def excuse(self, finding: Finding) -> str:
        """Also covers the text at fault, so that a dismissal ends when that text changes."""
        entry = self._snapshot.by_id.get(finding.entry or "")
        whole_entry = entry and (not finding.line or finding.subject == entry.id)
        body = entry.body.split() if entry and whole_entry else []
        line = (finding.line and self._line(finding)) or ""
        return digest(
            self.identity(finding), line, *body, *filter(None, [finding.answer]), length=16
        )

    def dismissal(self, finding: Finding) -> Dismissal | None:
        """Those that 1.1.0 wrote do not name the project's answer, and hold for any."""
        known = self._snapshot.derived(_dismissals).get((finding.rule.id, finding.file))
        if not known or finding.rule == UNASSESSED:
            return None
        return known.get(self.excuse(finding)) or known.get(
            self.excuse(finding._replace(answer=""))
        )


def _dismissals(snapshot: Snapshot) -> dict[tuple[str, str], dict[str, Dismissal]]:
    by_place: dict[tuple[str, str], dict[str, Dismissal]] = {}
    for each in snapshot.policy.dismissed:
        by_place.setdefault((each.rule, each.file), {})[each.fingerprint] = each
    return by_place


def judged(
    findings: Iterable[Finding], snapshot: Snapshot
) -> tuple[tuple[Finding, ...], tuple[tuple[Finding, str], ...]]:
    """The findings that stand, worst first, and those dismissed, each with its reason."""
    policy, fingerprints = snapshot.policy, Fingerprints(snapshot)
    standing, dismissed = [], []
    for finding in findings:
        if level := policy.severities.get(finding.rule.id):
            if level == "off":
                continue
            finding = finding._replace(severity=Severity(level))
        if dismissal := fingerprints.dismissal(finding):
            dismissed.append((finding, dismissal.reason))
        else:
            standing.append(finding)
    standing.sort(key=lambda f: (_ORDER[f.severity], f.rule.id, f.file, f.line or 0))
    return tuple(standing), tuple(dismissed)
