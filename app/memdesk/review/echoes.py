"""Leaves out each finding that only follows from another, so that one fault is reported once."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from memdesk.model.entries import Snapshot
from memdesk.model.findings import MOST_PER_FILE, Finding, Severity
from memdesk.text.invisible import strip_hidden
from memdesk.text.names import counted

# What several rules can say about one name on one line. The first that applies stays.
_OF_A_TARGET = ("broken-link", "missing-path", "not-in-git", "unchecked-link")
_OF_A_LINE = ("broken-link", "broken-wikilink", "superseded-in-hub")
_A_MISSPELLING = 80
_RANK = {severity: rank for rank, severity in enumerate(Severity)}

# A finding, the one that follows from it, and words to add to the first one's message.
_Echo = tuple[Finding, Finding, str]


def without_echoes(
    findings: Sequence[Finding], dismissed: Iterable[Finding], snapshot: Snapshot
) -> tuple[Finding, ...]:
    """One that the policy rates as worse than its cause stays."""
    by_rule = _ByRule()
    # An orphan is dismissed with the topics behind it, since its finding spoke for them.
    if excused := {each.file: each for each in dismissed if each.rule.id == "orphan"}:
        orphans = excused | {each.file: each for each in findings if each.rule.id == "orphan"}
        behind = {id(echo) for by, echo, _ in _behind_one(orphans, snapshot) if by.file in excused}
        findings = [each for each in findings if id(each) not in behind]
    for finding in findings:
        by_rule.setdefault(finding.rule.id, []).append(finding)
    shown = {id(finding): finding for finding in findings}
    for find in (_of_orphans, _of_links, _of_files, _of_repeated_lines):
        for cause, echo, words in find(by_rule, snapshot):
            both = id(cause) in shown and id(echo) in shown
            if both and _RANK[cause.severity] <= _RANK[echo.severity]:
                kept = shown[id(cause)]
                fix = echo.fix if echo.rule.id == "not-utf8" else kept.fix
                shown[id(cause)] = kept._replace(message=kept.message + words, fix=fix)
                del shown[id(echo)]
    return tuple(shown.values())


class _ByRule(dict[str, list[Finding]]):
    def of(self, *rules: str) -> list[Finding]:
        return [finding for rule in rules for finding in self.get(rule, ())]


def _of_files(found: _ByRule, snapshot: Snapshot) -> Iterator[_Echo]:
    unread = {f.file: f for f in found.of("unassessed") if f.file in snapshot.sources.unread}
    for echo in found.of("not-utf8"):
        if cause := unread.get(echo.file):
            yield cause, echo, ". If it is text, convert it (`fix --rule not-utf8`)"
    copies = {(f.entry, f.related): f for f in found.of("duplicate")}
    for echo in found.of("duplicate-name"):
        if cause := copies.get((echo.entry, echo.related)):
            yield cause, echo, ", whose name it has too"


def _of_links(found: _ByRule, snapshot: Snapshot) -> Iterator[_Echo]:
    first: dict[object, Finding] = {}
    for each in found.of(*_OF_A_TARGET):
        cause = first.setdefault((each.file, each.line, posixpath.basename(each.subject)), each)
        if cause.rule != each.rule:
            yield cause, each, f" ({each.message})" if each.rule.id == "missing-path" else ""
    hidden = {(f.file, f.line): f for f in found.of("hidden-text")}
    hubs = {f.file: f for f in found.of("hub-missing")}
    for link in found.of("broken-link", "broken-wikilink"):
        if strip_hidden(link.subject) != link.subject and (link.file, link.line) in hidden:
            yield hidden[link.file, link.line], link, ", in a link's target"
        elif link.subject in hubs:
            yield hubs[link.subject], link, ""


def _of_repeated_lines(found: _ByRule, snapshot: Snapshot) -> Iterator[_Echo]:
    repeats, first = {(f.file, f.line) for f in found.of("repeated-line")}, dict[object, Finding]()
    for each in found.of(*_OF_A_LINE) if repeats else ():
        cause = first.setdefault((each.rule.id, each.file, each.message), each)
        if cause is not each and (each.file, each.line) in repeats:
            yield cause, each, ""


def _of_orphans(found: _ByRule, snapshot: Snapshot) -> Iterator[_Echo]:
    if not (orphans := {finding.file: finding for finding in found.of("orphan")}):
        return
    yield from _behind_one(orphans, snapshot)
    for copy in found.of("duplicate"):
        if copy.file in orphans:
            yield copy, orphans[copy.file], ", and nothing links to it"
    yield from _misspelt(found.of("broken-link")[:MOST_PER_FILE], orphans)
    linked = {link.target for entry in snapshot.entries for link in entry.links}
    hub = snapshot.files.get("MEMORY.md", b"")
    for cause in found.of("unassessed"):  # The links that lead to them may be in this file.
        is_linked = cause.file in linked or cause.file.encode(errors="replace") in hub
        if is_linked and cause.file in snapshot.sources.unread and cause.file.endswith(".md"):
            words = ". No topic can be called an orphan until it is read"
            yield from ((cause, each, words * (not n)) for n, each in enumerate(orphans.values()))
            return


def _behind_one(orphans: dict[str, Finding], snapshot: Snapshot) -> Iterator[_Echo]:
    """Linking one orphan also leads to those that it links to."""
    led_to = {target for file in orphans for target in snapshot.links_out.get(file, ())}
    left = dict(orphans)
    for file in sorted(orphans, key=lambda file: (file in led_to, file)):
        if cause := left.pop(file, None):
            behind, waiting = list[Finding](), [file]
            while waiting:
                reached = [t for t in snapshot.links_out.get(waiting.pop(), ()) if t in left]
                behind += map(left.pop, reached)
                waiting += reached
            words = f", or to the {counted(len(behind), 'topic')} behind it"
            yield from ((cause, each, words * (not n)) for n, each in enumerate(behind))


def _misspelt(links: list[Finding], orphans: dict[str, Finding]) -> Iterator[_Echo]:
    def stem(file: str) -> str:
        return strip_hidden(posixpath.basename(file)).casefold().removesuffix(".md")

    stems = {file: stem(file) for file in orphans}
    for link in links:
        from rapidfuzz import fuzz, process

        wanted = stem(link.subject)
        near = process.extractOne(wanted, stems, scorer=fuzz.ratio, score_cutoff=_A_MISSPELLING)
        # log-01 is not a misspelling of log-02.
        if near and re.findall(r"\d+", near[0]) == re.findall(r"\d+", wanted):
            yield link, orphans[near[2]], f". It may mean {near[2]}, to which nothing links"
