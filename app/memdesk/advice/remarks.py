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
        yield from self.on_claims(entry, trust.leads)

    def on_claims(self, entry: Entry, leads: Collection[Claim]) -> Iterator[Remark]:
        for claim in leads:
            if told_of(claim, self._denied) is claim:
                yield self._on_claim(entry, claim, entry.file, entry.line + claim.line)

    def _on_claim(self, entry: Entry, claim: Claim, file: str, line: int) -> Remark:
        words = f"mentions `{shorten(mask_settings(redact(claim.text)), 120)}`: {claim.detail}"
        return self._remark(entry, claim.text, file, line, words)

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
