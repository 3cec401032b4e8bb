"""Works out what there is to say about a store's entries, by checking them against the project."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from memdesk.advice.notes import LONGEST_NOTE, Remark
from memdesk.agent_check.withheld import is_denied, told_of
from memdesk.editing.replacements import lines_that_list
from memdesk.facts.tree import WorkingTree
from memdesk.hosts.claude_code.memory_loading import loading_of
from memdesk.hosts.denied import Denied
from memdesk.hosts.registry import USUAL, host_of
from memdesk.model.claims import Claim
from memdesk.model.entries import Entry
from memdesk.model.store import Store
from memdesk.model.verification import Status
from memdesk.service.stores import Stores
from memdesk.storage.git import repository_around
from memdesk.text.as_data import as_data
from memdesk.text.credentials import mask_settings
from memdesk.text.lines import digest
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import redact


class Remarks:
    def __init__(
        self, store: Store, wanted: Callable[[Entry], bool], tree: WorkingTree | None = None
    ) -> None:
        """Only the `wanted` entries are checked."""
        self.store, self.began = store, time.time()
        scan = Stores.default().reader(store).assess_some(wanted, tree)
        assert scan.state
        self.scan, self.project = scan, scan.state.project
        self.entries = [e for e in scan.snapshot.active if scan.trust[e.id].facts]

    @property
    def is_loaded(self) -> bool:
        """Whether Claude Code gives this store's hub to its agent."""
        return host_of(self.store) is USUAL and not loading_of(self.store).is_never

    @cached_property
    def _denied(self) -> Denied:
        folder = self.project.folder or self.store.root
        return Denied(repository_around(folder) or folder)

    def claims_of(self, entry: Entry) -> Collection[Claim]:
        return facts.claims if (facts := self.scan.trust[entry.id].facts) else ()

    def on(self, entry: Entry) -> Iterator[Remark]:
        """If it is wrong, or has a strong lead."""
        trust = self.scan.trust[entry.id]
        if not trust.in_doubt or is_denied(entry.file, self.scan, self._denied):
            return
        if trust.status is Status.WRONG:
            answer = trust.answer if trust.answer and trust.answer.says_wrong else None
            if found := answer or trust.disagreement:
                cited = [*(quote.file for quote in found.quotes), *found.pair]
                why = "" if any(file in self._denied for file in cited) else f": {found.summary}"
                words = f"{'was found wrong' if answer else 'contradicts another memory'}{why}"
                yield self._remark(entry, found.key, entry.file, entry.line, words)
        yield from self.on_claims(entry, [c for c in self.claims_of(entry) if c.needs_look])

    def on_claims(self, entry: Entry, leads: Collection[Claim]) -> Iterator[Remark]:
        """One for each thing, with every line that mentions it."""
        alike: dict[str, list[Claim]] = {}
        for claim in (each for each in leads if told_of(each, self._denied) is each):
            alike.setdefault(claim.text, []).append(claim)
        for claims in alike.values():
            lines = sorted({entry.line + claim.line for claim in claims})
            yield self._on_claim(entry, claims[0], entry.file, *lines)

    def _on_claim(self, entry: Entry, claim: Claim, file: str, line: int, *more: int) -> Remark:
        also = f" (also on line {', '.join(map(str, more[:10]))})" * bool(more)
        named = shorten(mask_settings(redact(claim.text)), 120)
        words = f"mentions `{named}`{also}: {claim.detail}"
        return self._remark(entry, f"{claim.text} {claim.now}", file, line, words)

    def uncommitted_sources(self) -> set[str]:
        """The files in which claims were found, where a commit does not have them so."""
        if self.project.broken or not self.project.repository:
            return set()
        cited = {claim.file for entry in self.entries for claim in self.claims_of(entry)}
        return set(filter(self.project.tree.is_edited, cited))

    def on_the_hub(self) -> Iterator[Remark]:
        """Its own lines, and those that list a wrong entry or repeat a lead."""
        snapshot = self.scan.snapshot
        for loaded in snapshot.loaded_texts:
            for entry in self.entries:
                if not (own := list(self.on(entry))):
                    continue
                if entry.file == loaded.file:
                    yield from (r for r in own if loaded.loads(int(r.place.rpartition(":")[2])))
                for (file, at), line in lines_that_list(snapshot, entry).items():
                    if file == loaded.file and loaded.loads(at + 1):
                        yield from self._on_listing(entry, own[0], file, at + 1, line)

    def _on_listing(
        self, entry: Entry, first: Remark, file: str, number: int, line: str
    ) -> Iterator[Remark]:
        trust = self.scan.trust[entry.id]
        if trust.status is Status.WRONG:
            yield self._remark(entry, "", file, number, f"lists {entry.id}, which {first.words}")
        for claim in trust.leads:
            if claim.text in line and told_of(claim, self._denied) is claim:
                yield self._on_claim(entry, claim, file, number)

    def _remark(self, entry: Entry, about: str, file: str, line: int, words: str) -> Remark:
        def safe(text: str) -> str:
            return as_data(one_line(text))[0].removeprefix("| ")

        path = self.store.root / self.scan.disk_file(file)
        name = digest(str(path), entry.id if file == entry.file else "", about or entry.id)
        return Remark(name, safe(f"{path}:{line}"), shorten(safe(redact(words)), LONGEST_NOTE))
