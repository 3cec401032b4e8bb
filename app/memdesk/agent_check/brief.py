"""Writes the request that asks a person's own agent to check one entry."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from jinja2 import Environment, Template

from memdesk.agent_check.answers import Brief
from memdesk.agent_check.stored_answers import MOST_PARTS, MOST_SUMMARY_CHARACTERS, version_of
from memdesk.agent_check.withheld import is_denied, told_of
from memdesk.assets import asset
from memdesk.facts.doubt import changes_since
from memdesk.facts.project import Project
from memdesk.facts.source_changes import evidence_for
from memdesk.hosts.denied import Denied
from memdesk.markdown.links import lines_linking
from memdesk.model.claims import Claim, ClaimKind
from memdesk.model.entries import Entry
from memdesk.text.as_data import as_data
from memdesk.text.diff import diff_rows
from memdesk.text.names import shorten
from memdesk.text.secrets import mask

if TYPE_CHECKING:
    from memdesk.review.result import ScanResult

_ENTRY_CHARACTERS, _CLAIM_CHARACTERS, _DIFF_CHARACTERS, _LIST_CHARACTERS = 14_000, 3500, 1400, 1400
_MOST_DIFFS = 2


@cache
def _template() -> Template:
    source = asset("templates/brief.txt.jinja").read_text("utf-8")
    return Environment(trim_blocks=True).from_string(source)


def _within(lines: Iterable[str], characters: int) -> list[str]:
    """As many as fit, each safe to show as one line of data."""
    safe = [line for text in lines for line in as_data(mask(text))]
    sizes = accumulate(len(line) + 1 for line in safe)
    return [line for line, size in zip(safe, sizes, strict=True) if size <= characters]


def brief_for(
    entry: Entry, related: Sequence[Entry], scan: ScanResult, project: Project, denied: Denied
) -> Brief:
    trust = scan.trust[entry.id]
    found = trust.facts.claims if trust.facts else ()
    distinct = {claim.text: told_of(claim, denied) for claim in found}
    claims = sorted(distinct.values(), key=lambda c: (not c.is_lead, not c.touched, not c.lacking))
    listed = (
        loaded.text.split("\n")[line]
        for loaded in scan.snapshot.loaded_texts
        if loaded.file != entry.file and not is_denied(loaded.file, scan, denied)
        for line in lines_linking(loaded.file, loaded.text, entry.file)
    )
    others = (
        f"{each.id}: {shorten(mask(each.description or each.title), 200)}"
        for each in related
        if not is_denied(each.file, scan, denied)
    )
    sections = [
        ("ITS LINE IN THE HUB", _within(listed, _LIST_CHARACTERS)),
        ("WHAT MEMDESK FOUND OF ITS CLAIMS", _within(map(_told, claims), _CLAIM_CHARACTERS)),
        (
            "COMMITS TO THAT CODE SINCE EACH CLAIM WAS WRITTEN",
            _within(_commits(claims, project), _LIST_CHARACTERS),
        ),
        ("SOME OF THOSE CHANGES", list(_diffs(entry, claims, scan, project, denied))),
        ("RELATED ENTRIES, WHICH ARE NO EVIDENCE", _within(others, _LIST_CHARACTERS)),
    ]
    shown = _within([mask(entry.text)[: _ENTRY_CHARACTERS - 1000]], _ENTRY_CHARACTERS)
    names = {"entry": entry.id, "version": version_of(entry)}
    text = _template().render(
        root=as_data(str(denied.root)),
        names=as_data(json.dumps(names).replace("@", r"\u0040"))[0],
        written=trust.facts and trust.facts.written,
        entry=shown,
        cut=len(entry.text) > _ENTRY_CHARACTERS - 1000 or len(shown) < len(entry.text.splitlines()),
        path=as_data(str(scan.store.root / scan.disk_file(entry.file))),
        sections=sections,
        most_parts=MOST_PARTS,
        most_summary=MOST_SUMMARY_CHARACTERS,
    )
    return Brief(entry.id, version_of(entry), text)


def _told(claim: Claim) -> str:
    answer = "; ".join(filter(None, (claim.detail, changes_since(claim))))
    return f"{claim.state}: {shorten(claim.text, 100)} ({answer})"


def _commits(claims: Sequence[Claim], project: Project) -> Iterator[str]:
    if ids := {commit for claim in claims for commit in (claim.commit, *claim.touched) if commit}:
        for commit in (each for each in project.tree.repository.history.commits if each.id in ids):
            yield f"{commit.id[:7]} {commit.day} {shorten(mask(commit.subject), 110)}"


def _diffs(
    entry: Entry, claims: Sequence[Claim], scan: ScanResult, project: Project, denied: Denied
) -> Iterator[str]:
    changed = [claim for claim in claims if claim.is_lead or claim.touched]
    changed.sort(key=lambda claim: claim.kind is ClaimKind.PATH)  # A changed path tells least.
    by_commit = {claim.commit or claim.touched[:1]: claim for claim in reversed(changed)}
    for claim in sorted(by_commit.values(), key=changed.index)[:_MOST_DIFFS]:
        source = evidence_for(claim, scan.trust[entry.id], project)
        edit = source.edit
        # Under an earlier or a later name, it is the same text.
        names = {source.file, *source.file.split(" → ")}
        names |= {project.tree.repository.history.last_renamed_to(name) or name for name in names}
        if any(name in denied for name in names):
            continue
        rows = [f"{r.sign}{r.text[:160]}" for r in diff_rows(edit, shown=mask)] if edit else []
        at = next((at for at, row in enumerate(rows) if claim.text in row), 0)
        heading = f"== {source.file} ({source.summary})"
        yield from _within([heading, *rows[max(at - 6, 0) : at + 40]], _DIFF_CHARACTERS)
