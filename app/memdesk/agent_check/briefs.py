"""Writes what an agent is told about each entry."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from memdesk.agent_check.answers import version_of
from memdesk.agent_check.neighbours import Neighbours
from memdesk.agent_check.requests import Brief
from memdesk.agent_check.withheld import is_denied, told_of
from memdesk.editing.replacements import lines_that_list
from memdesk.facts.project import Project
from memdesk.model.claims import Claim, Facts
from memdesk.model.entries import Entry
from memdesk.text.as_data import as_data
from memdesk.text.credentials import mask_settings
from memdesk.text.names import shorten
from memdesk.text.secrets import mask

if TYPE_CHECKING:
    from memdesk.hosts.denied import Denied
    from memdesk.review.result import ScanResult

MOST_LEADS = 10
_ENTRY_CHARACTERS, _LINE_CHARACTERS = 100_000, 200
_MOST_WEAK, _MOST_COMMITS, _MOST_NEIGHBOURS = 3, 2, 3


def _said_by(entry: Entry) -> str:
    """Without its bookkeeping."""
    return "\n\n".join(filter(None, (entry.description, entry.body.strip())))


class BriefWriter:
    def __init__(self, scan: ScanResult, project: Project, denied: Denied) -> None:
        self._scan, self._project, self._denied = scan, project, denied

    @cached_property
    def _neighbours(self) -> Neighbours:
        scan, project, denied = self._scan, self._project, self._denied
        entries = (e for e in scan.snapshot.active if not is_denied(e.file, scan, denied))
        texts = [(entry.id, _said_by(entry)) for entry in entries]
        folder = project.folder or denied.root
        texts += (each for each in project.instructions.items() if folder / each[0] not in denied)
        return Neighbours((name, mask(text[:_ENTRY_CHARACTERS])) for name, text in texts)

    def brief(self, entry: Entry, facts: Facts | None, doubt: float, *, ahead: bool) -> Brief:
        scan, denied, version = self._scan, self._denied, version_of(entry)
        claims = [told_of(claim, denied) for claim in (facts.claims if facts else ())]
        strong = [told_of(claim, denied) for claim in (facts.leads if facts else ())]
        weak = {c.text: c for c in claims if c.is_lead and not (c.strong or c.is_settled)}
        whole = mask(_said_by(entry))
        listing = lines_that_list(scan.snapshot, entry).items()
        hub = (line for at, line in listing if not is_denied(at.file, scan, denied))
        cut = [str(scan.store.root / scan.disk_file(entry.file))] * (len(whole) > _ENTRY_CHARACTERS)
        sections: dict[str, Iterable[str]] = {
            "Cut short. Read the rest in": cut,
            "Its hub line": (line.replace(f"({entry.file})", "") for line in hub),
            "Strong leads": map(_told, strong[:MOST_LEADS]),
            "Weak leads": map(_told, islice(weak.values(), _MOST_WEAK)),
            "Later commits to what it mentions": self._commits(claims),
            "The closest statements elsewhere": self._closest(entry, whole[:_ENTRY_CHARACTERS]),
        }
        when = "proposed" if ahead else f"written {facts.written}" if facts else "undated"
        names = json.dumps({"entry": entry.id, "version": version}).replace("@", r"\u0040")
        title = [mask(entry.title)] if entry.end_line and entry.title not in whole else []
        lines = [f"ENTRY, {when}", *as_data("\n".join([names, *title, whole[:_ENTRY_CHARACTERS]]))]
        for heading, texts in sections.items():
            if own := [line for text in texts for line in as_data(shorten(mask(text), 400))]:
                lines += (heading, *own)
        files = frozenset(claim.file for claim in claims if claim.file)
        return Brief(entry.id, version, "\n".join(map(str.rstrip, lines)), doubt, files)

    def _commits(self, claims: Sequence[Claim]) -> Iterator[str]:
        """Those that gave it a strong lead, and then the newest."""
        telling = {claim.commit for claim in claims if claim.needs_look}
        ids = {commit for claim in claims for commit in (claim.commit, *claim.touched) if commit}
        if ids:
            history = self._project.tree.repository.history
            order = sorted(ids, key=lambda each: (each not in telling, history.order[each]))
            for commit in map(history.__getitem__, order[:_MOST_COMMITS]):
                yield f"{commit.id[:7]} {commit.day} {shorten(mask(commit.subject), 80)}"

    def _closest(self, entry: Entry, text: str) -> Iterator[str]:
        closest, instructions = self._neighbours.closest(entry.id, text), self._project.instructions
        rule = [each for each in closest if each.entry in instructions][:1]
        for each in dict.fromkeys([*closest[:_MOST_NEIGHBOURS], *rule]):
            yield f"{each.entry}: {shorten(each.text, _LINE_CHARACTERS)}"


def _told(claim: Claim) -> str:
    return f"{shorten(mask_settings(claim.text), 100)}: {claim.detail}"
