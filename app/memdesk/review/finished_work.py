"""Finds entries that only record work which is over. It suggests, and a person decides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from memdesk.editing.common import Archive
from memdesk.facts.doubt import open_matters
from memdesk.markdown import frontmatter
from memdesk.markdown.document import parse
from memdesk.markdown.inline import plain, without_marker
from memdesk.markdown.links import path_of
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.findings import Rule, Severity
from memdesk.model.verification import Status
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import judged
from memdesk.review.store_state import Judged
from memdesk.text.names import shorten

FINISHED = Rule(
    "finished-work",
    Severity.NOTE,
    "Finished work",
    "These say that their work is over. The agent still reads them, and may take them as news.",
)
_OVER = "done|shipped|merged|completed?|finished|resolved|closed|landed|delivered|historical"
# In ordinary prose these words mean little. They count where a status stands, or early in capitals.
_SAID = re.compile(
    rf"^.{{0,40}}(?:\b(?:{_OVER.upper()})(?=[ :;,.]|$)|✅)"
    rf"|(?i:(?:\bstatus\W{{1,4}}|[(\[]|[—–] )(?:{_OVER})(?: ?[).\]]|$| \d{{4}}-\d\d))"
    r"|完了$|対応済み?$|已完成|완료$"
)
_STATUS = re.compile(rf"(?:{_OVER})$", re.IGNORECASE)
_NAMED = re.compile(rf"[-_](?:{_OVER})\.md$|^(?:{_OVER}|archived?)/", re.IGNORECASE)
_SECTION = re.compile(rf"\W*(?:recently )?(?:{_OVER}|archived?)\b", re.IGNORECASE)
_GOES_ON = re.compile(r"\b(?:not|but|except|remains?|open|only|next|phase|kept)\b", re.IGNORECASE)
_LASTING_PART = re.compile(
    r"^(?:#+ |\*\*)[^\n*]{0,60}\b(?:gotchas?|lessons?|rules?|open|remaining|follow-ups?|todo)\b",
    re.IGNORECASE | re.MULTILINE,
)
_LASTING_TYPES = ("user", "feedback", "reference", "preference", "lesson")


def finished_findings(scan: ScanResult) -> Judged:
    """Those that stand, and those set aside. No rule gives them, since they are no fault."""

    def archive(entry: Entry) -> Archive:
        return Archive(entry=entry.id, revision=entry.revision, reason=FINISHED.title)

    found = (
        FINISHED.at(entry.file, entry.line, sign, entry=name, subject=name, fix=archive(entry))
        for name, sign in scan.snapshot.derived(finished_work).items()
        if (entry := scan.snapshot.by_id[name]) and scan.trust[name].status is not Status.CONFIRMED
    )
    return judged(found, scan.snapshot)


def finished_work(snapshot: Snapshot) -> dict[str, str]:
    """For each such entry, what says so."""
    listed = {
        k: v for each in snapshot.loaded_texts for k, v in _listed(each.file, each.text).items()
    }
    entries = (each for each in snapshot.active if each.type not in _LASTING_TYPES)
    signs = {entry.id: _sign(entry, *listed.get(entry.id, ("", ""))) for entry in entries}
    return {entry: sign for entry, sign in signs.items() if sign}


@lru_cache(maxsize=20_000)  # Every scan asks about every entry.
def _sign(entry: Entry, line: str, section: str) -> str:
    summaries = (entry.title, entry.description, line)
    sign = next(_signs(entry, summaries, section), "")
    goes_on = sign and any(open_matters(each) or _GOES_ON.search(each) for each in summaries)
    return "" if goes_on or (sign and _LASTING_PART.search(entry.text)) else sign


def _signs(entry: Entry, summaries: tuple[str, ...], section: str) -> Iterator[str]:
    for summary in filter(_SAID.search, summaries):
        yield f"It says “{shorten(summary, 120)}”"
    if _STATUS.match(status := frontmatter.parse(entry.text).values().get("status", "")):
        yield f"Its status is “{status}”"
    if _SECTION.match(section):
        yield f"The hub lists it under “{shorten(section, 60)}”"
    if entry.end_line is None and _NAMED.search(entry.file):
        yield "Its file is named as finished"


@lru_cache(maxsize=16)
def _listed(file: str, hub: str) -> dict[str, tuple[str, str]]:
    """Each entry that has a line of the hub to itself, with that line and its section."""
    document, found = parse(hub), {}
    for link in document.links:
        line = document.lines[document.line_of(link.start)]
        if line.count(".md") == 1 and (target := path_of(file, link)):
            over = [h for h in document.headings_over(link.start) if h is not document.title]
            section = without_marker(document.source(over[-1])) if over else ""
            found[target] = (_words_of(line), section)
    return found


@lru_cache(maxsize=2000)
def _words_of(line: str) -> str:
    return plain(without_marker(line[:600]))
