"""The rows of what Memdesk has found: secrets, text that is not loaded, leads and form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from memdesk.facts.doubt import reason_for
from memdesk.model.findings import Finding, Severity
from memdesk.model.harm import Harm, harm_of
from memdesk.model.store import Store
from memdesk.model.verification import Status
from memdesk.review.common_actions import NOT_A_PROBLEM
from memdesk.review.finished_work import finished_findings
from memdesk.review.folding import folded
from memdesk.review.hub_leads import hub_leads
from memdesk.review.never_read import never_read_findings
from memdesk.review.result import ScanResult
from memdesk.rules.budgets import HALF_LOADED, NOT_LOADED, OVER_BUDGET
from memdesk.rules.never_loaded import NEVER_LOADED
from memdesk.text.names import counted
from memdesk.worklist.rows import InboxRow, Matter, bundle

_WHOLE_STORE = "."
_HUB_FIRST = 100  # Above any entry's doubt, since every session gets the hub.
_MENDED_HERE = (Harm.LEAD, Harm.FORM)  # In a store that is only read, they would wait for ever.


def finding_rows(scan: ScanResult) -> Iterator[InboxRow]:
    """Nothing is listed twice: what an item shows has no row until that item is decided."""
    store, alike = scan.store, dict[tuple[str, ...], list[Finding]]()
    live = [item for item in scan.items if item.live]
    shown = {
        (rule, name)
        for item in live
        for rule in item.warnings
        for name in (item.file, *(patch.file for patch in item.patches))
    }
    changed = {item.entry for item in scan.items if not (item.answer or item.is_request)}
    cut = {loaded.file: loaded.lost_lines for loaded in scan.snapshot.loaded_texts}
    for finding in folded(scan.findings).findings:
        harm, rule = harm_of(finding), finding.rule
        if rule in (NOT_LOADED, HALF_LOADED, OVER_BUDGET) and cut.get(finding.file):
            alike.setdefault((NOT_LOADED.id, finding.file), []).append(finding)
        elif (rule.id, finding.file) in shown or (scan.read_only and harm in _MENDED_HERE):
            continue
        elif harm is Harm.LEAD:
            if finding.entry not in changed:
                alike.setdefault((harm, finding.entry or ""), []).append(finding)
        else:
            alike.setdefault((rule.id, finding.file * (harm is Harm.SECRET)), []).append(finding)
    for (sort, name), findings in alike.items():
        if sort == NOT_LOADED.id and name:
            yield _cut_row(store, cut[name], findings)
        elif sort != Harm.LEAD:
            yield rule_row(store, findings, name)
        elif scan.trust[name].status is Status.CHECK:
            yield entry_row(scan, name, findings)
    if not scan.read_only and (in_the_hub := scan.derived(hub_leads)[0]):
        yield rule_row(store, in_the_hub)._replace(weight=_HUB_FIRST)
    waiting = {item.entry for item in scan.items}
    if over := [each for each in _finished(scan)[0] if each.entry not in waiting]:
        for rule in dict.fromkeys(each.rule for each in over):
            yield bundle(Harm.FINISHED, _matters(store, (f for f in over if f.rule == rule)))


def style_rows(scan: ScanResult) -> Iterator[InboxRow]:
    """Matters of taste need no decision, so they are listed only on request."""
    return _by_rule(scan.store, folded(scan.findings).style_notes)


def dismissed_rows(scan: ScanResult) -> Iterator[InboxRow]:
    dismissed = (*scan.dismissed, *_finished(scan)[1], *scan.derived(hub_leads)[1])
    explained = (f._replace(message=f"{f.message} ({reason})") for f, reason in dismissed)
    for row in _by_rule(scan.store, explained):
        yield row._replace(key=f"dismissed {row.key}", harm=Harm.FORM, badge=NOT_A_PROBLEM)


def _finished(scan: ScanResult) -> tuple[Sequence[Finding], Sequence[tuple[Finding, str]]]:
    """Records of finished work, and other topics that are never read."""
    if scan.read_only:
        return (), ()
    (over, kept), (unread, spared) = map(scan.derived, (finished_findings, never_read_findings))
    named = {each.entry for each in over}
    return (*over, *(each for each in unread if each.entry not in named)), (*kept, *spared)


def _by_rule(store: Store, findings: Iterable[Finding]) -> Iterator[InboxRow]:
    alike: dict[str, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(finding.rule.id, []).append(finding)
    return (rule_row(store, each) for each in alike.values())


def _matters(store: Store, findings: Iterable[Finding]) -> tuple[Matter, ...]:
    return tuple(Matter(store, finding=each, entry=each.entry or "") for each in findings)


def place_of(finding: Finding) -> str:
    return "The whole store" if finding.file == _WHOLE_STORE else finding.place


def rule_row(store: Store, findings: Sequence[Finding], file: str = "") -> InboxRow:
    first, harm = findings[0], harm_of(findings[0])
    unread = first.severity is Severity.UNASSESSED
    if len(findings) > 1:
        title = f"{first.rule.title} ({len(findings):,})"
        files = {finding.file for finding in findings}
        detail = f"in {first.file if len(files) == 1 else counted(len(files), 'file')}"
    else:
        title = first.rule.title
        detail = f"{first.place}: " * (first.file != _WHOLE_STORE) + first.plain_message
    if unread:
        is_one = all(each.file == first.file != _WHOLE_STORE for each in findings)
        title = first.file if is_one else "Part of the store"
        title, detail = f"{title} is unassessed", first.plain_message
    badge = Status.UNASSESSED.badge[0] if unread else harm.label
    # What could not be read may hide anything, and no link helps a store that is not loaded.
    weight = float("inf") if unread or first.rule == NEVER_LOADED else len(findings)
    key = f"{store.key} {first.rule.id} {file}"
    return InboxRow(key, harm, badge, title, detail, _matters(store, findings), weight=weight)


def _cut_row(store: Store, lost: range, findings: list[Finding]) -> InboxRow:
    """However many findings the cut gives, there is one thing to do about it."""
    first = min(findings, key=lambda finding: (not finding.fix, finding.rule != NOT_LOADED))
    message = f"The agent does not get lines {lost[0]:,} to {lost[-1]:,}"
    whole = first._replace(rule=NOT_LOADED, line=lost[0], message=message, lines=tuple(lost))
    title = f"{counted(len(lost), 'line is', 'lines are')} past the limit"
    row = rule_row(store, [whole], first.file)
    return row._replace(title=title, detail=f"in {first.file}", weight=len(lost))


def entry_row(scan: ScanResult, name: str, findings: Iterable[Finding] = ()) -> InboxRow:
    reads = scan.reads_of(name) or 0
    return InboxRow(
        f"{scan.store.key} {Harm.LEAD} {name}",
        Harm.LEAD,
        Harm.LEAD.label,
        scan.snapshot.by_id[name].title,
        f"read {counted(reads, 'time')} · " * bool(reads) + reason_for(scan.trust[name]),
        _matters(scan.store, findings) or (Matter(scan.store, entry=name),),
        weight=scan.doubts[name],
    )
