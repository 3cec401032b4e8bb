"""Writes what an agent is told about each entry."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from memdesk.agent_check.answers import Statement, version_of
from memdesk.agent_check.neighbours import Neighbours
from memdesk.agent_check.requests import Brief
from memdesk.agent_check.withheld import is_denied, told_of
from memdesk.editing.replacements import lines_that_list
from memdesk.facts.project import Project
from memdesk.model.claims import Claim, Facts
from memdesk.model.entries import Entry
from memdesk.text.as_data import as_data
from memdesk.text.credentials import mask_settings
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import mask

if TYPE_CHECKING:
    from memdesk.hosts.denied import Denied
    from memdesk.review.result import ScanResult

MOST_LEADS = 10
_ENTRY_CHARACTERS, _LINE_CHARACTERS = 100_000, 160
_MOST_WEAK, _MOST_COMMITS, _MOST_NEIGHBOURS = 2, 2, 3


def _said_by(entry: Entry) -> str:
    """Without its bookkeeping."""
    return "\n\n".join(filter(None, (entry.description, entry.body.strip())))


def _safe(text: str) -> str:
    return mask_settings(text[: 2 * _ENTRY_CHARACTERS], in_program=True)


class BriefWriter:
    def __init__(self, scan: ScanResult, project: Project, denied: Denied) -> None:
        self._scan, self._project, self._denied = scan, project, denied

    @cached_property
    def _entries(self) -> Neighbours:
        scan = self._scan
        allowed = (e for e in scan.snapshot.active if not is_denied(e.file, scan, self._denied))
        return Neighbours(Statement(e.id, _safe(_said_by(e))) for e in allowed)

    @cached_property
    def _instructions(self) -> dict[str, str]:
        folder, files = self._project.folder or self._denied.root, self._project.instructions
        return {file: text for file, text in files.items() if folder / file not in self._denied}

    @cached_property
    def _rules(self) -> Neighbours:
        texts = ((file, _safe(text)) for file, text in self._instructions.items())
        return Neighbours(Statement(f, part) for f, text in texts for part in text.split("\n\n"))

    @cached_property
    def places(self) -> tuple[str, ...]:
        """What the agent may read beside the code. Its tools do not reach outside the project."""
        root, prefix = self._denied.root, self._project.prefix
        files = [prefix + file for file in self._instructions if not file.endswith("/SKILL.md")]
        store = self._scan.store.root
        return (
            *files,
            *([f"{store.relative_to(root).as_posix()}/"] if root in store.parents else []),
        )

    def brief(self, entry: Entry, facts: Facts | None, doubt: float, *, ahead: bool) -> Brief:
        scan, denied, version = self._scan, self._denied, version_of(entry)
        claims = [told_of(claim, denied) for claim in (facts.claims if facts else ())]
        strong = [told_of(claim, denied) for claim in (facts.leads if facts else ())]
        weak = {c.text: c for c in claims if c.is_lead and not (c.strong or c.is_settled)}
        whole = _safe(_said_by(entry))
        listing = lines_that_list(scan.snapshot, entry).items()
        hub = (line for at, line in listing if not is_denied(at.file, scan, denied))
        cut = [str(scan.store.root / scan.disk_file(entry.file))] * (len(whole) > _ENTRY_CHARACTERS)
        sections: dict[str, Iterable[str]] = {
            "Cut short. Read the rest in": cut,
            "Its hub line": (line.replace(f"({entry.file})", "") for line in hub),
            "Strong leads": map(_told, strong[:MOST_LEADS]),
            "Weak leads": map(_told, islice(weak.values(), _MOST_WEAK)),
            "Later commits to what it mentions": self._commits(claims),
        }
        when = "proposed" if ahead else f"written {facts.written}" if facts else "undated"
        names = json.dumps({"entry": entry.id, "version": version}).replace("@", r"\u0040")
        title = [mask(entry.title)] if entry.end_line and entry.title not in whole else []
        lines = [f"ENTRY, {when}", *as_data("\n".join([names, *title, whole[:_ENTRY_CHARACTERS]]))]
        for heading, texts in sections.items():
            if own := [line for text in texts for line in as_data(shorten(mask(text), 400))]:
                lines += (heading, *own)
        files = frozenset(claim.file for claim in claims if claim.file)
        text, closest = "\n".join(map(str.rstrip, lines)), self._closest(entry, whole)
        return Brief(entry.id, version, text, doubt, files, closest)

    def _commits(self, claims: Sequence[Claim]) -> Iterator[str]:
        """Those that gave it a strong lead, and then the newest."""
        telling = {claim.commit for claim in claims if claim.needs_look}
        ids = {commit for claim in claims for commit in (claim.commit, *claim.touched) if commit}
        if ids:
            history = self._project.tree.repository.history
            order = sorted(ids, key=lambda each: (each not in telling, history.order[each]))
            for commit in map(history.__getitem__, order[:_MOST_COMMITS]):
                yield f"{commit.id[:7]} {commit.day} {shorten(mask(commit.subject), 80)}"

    def _closest(self, entry: Entry, text: str) -> tuple[Statement, ...]:
        text = text[:_ENTRY_CHARACTERS]
        found = [*self._entries.closest(entry.id, text, _MOST_NEIGHBOURS)]
        found += self._rules.closest(entry.id, text, 1)
        return tuple(s._replace(text=shorten(one_line(s.text), _LINE_CHARACTERS)) for s in found)


def _told(claim: Claim) -> str:
    return f"{shorten(mask_settings(claim.text), 100)}: {claim.detail}"
