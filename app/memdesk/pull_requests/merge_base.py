"""Scans a store as it is and as it was at the merge base, both by the standards of that commit.

Only the files count. What this person has reviewed or authorized does not, so that a laptop and
a CI job give the same answer.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.facts.judge import Base
from memdesk.facts.project_check import LEFT_OUT, check_project
from memdesk.facts.stamps import stamps_of
from memdesk.facts.store_facts import StoreFacts
from memdesk.hosts.registry import host_of
from memdesk.model.entries import Entry
from memdesk.model.progress import Progress
from memdesk.model.store import POLICY_FILE, Policy, Sources, Store
from memdesk.pull_requests.comparison import Comparison, new_names
from memdesk.pull_requests.stamps import accepting_as_before, hidden_source_changes
from memdesk.review import result
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import judged
from memdesk.review.store_state import StoreState, policy_from
from memdesk.service.store_reader import StoreReader
from memdesk.service.stores import Stores
from memdesk.storage import git
from memdesk.storage.git import base
from memdesk.storage.git.base import Checkout
from memdesk.storage.git.repository import Repository
from memdesk.text.merge import same_lines
from memdesk.text.names import counted

_MEMORY_SUFFIXES = (".md", ".toml", ".jsonl")


class _Side(StoreReader):
    def read(self) -> StoreState:
        return self._read_state(None if self.store.root.is_dir() else Sources())

    def check(self, state: StoreState, entries: Iterable[Entry], base: Base | None = None) -> None:
        facts = StoreFacts(state.snapshot._replace(entries=tuple(entries)), state.project, base)
        state.checked = check_project(facts, facts.snapshot.active, (), Progress())


class MergeBase(ExitStack):
    """A context manager, since it keeps one scratch checkout for each repository."""

    def __init__(self, stores: Stores, ref: str) -> None:
        super().__init__()
        self._stores, self._ref = stores, ref
        self._checkouts: dict[Path, Checkout] = {}

    def checkout_for(self, folder: Path, project: Path | None) -> Checkout:
        """Of the repository that tracks the folder, or else of the project that it describes."""
        root = git.repository_around(folder)
        if project and not (root and git.tracks(root, str(folder))):
            root = git.repository_around(project.resolve()) or root
        if root is None:
            raise MemdeskError(
                f"{folder} is not in a git repository, so it has no {self._ref} to compare with.",
                "If the memory is kept apart from the code, name the code with --project.",
            )
        if root not in self._checkouts:
            if isinstance(repository := Repository.open(root), str):
                raise MemdeskError(f"There is nothing to compare with: {repository}.")
            commit = base.merge_base(repository, self._ref)
            self._checkouts[root] = self.enter_context(base.checked_out(repository, commit))
        return self._checkouts[root]

    def is_shared(self, store: Store, project: Path) -> bool:
        """Whether it travels with the project. A private one must not end up in a comment."""
        checkout = self.checkout_for(project, None)
        root = checkout.repository.root
        if not store.root.is_relative_to(root) or git.repository_around(store.root) != root:
            return False
        name = store.root.relative_to(root).as_posix()
        return not git.ignored(root, [f"{name}/MEMORY.md"]) or git.tracks(root, name)

    def compare(self, store: Store, with_facts: bool) -> Comparison:
        store = store._replace(host=host_of(store).id)  # The earlier copy is in another place.
        checkout = self.checkout_for(store.root, store.project)
        then = checkout.place_of(store.root)
        _require_received(checkout, then)
        project = store.project and checkout.place_of(store.project)
        old, new = self._side(store._replace(root=then, project=project)), self._side(store)
        after = new.read()
        if then != store.root:
            _match_local_files(checkout, store.root, after.snapshot.sources)
        before = old.read()
        if then != store.root:  # No later check comes back to a scratch checkout.
            self.callback(self._stores.folders.cache_of(then).clear)
        after.judge_by(before.policy)
        if with_facts:
            said = "\n".join(entry.text for entry in before.snapshot.active)
            new.check(after, after.snapshot.active, Base(checkout.commit, said))
            old.check(before, _in_question(before, after))
        else:
            after.checked = LEFT_OUT
        return Comparison(checkout.commit, new.kind, *_verdicts(before, after, checkout.commit))

    def _side(self, store: Store) -> _Side:
        stores, store = self._stores, store._replace(authorized=False)
        return _Side(store, stores.folders, stores.actor, stores.today)


def _in_question(before: StoreState, after: StoreState) -> list[Entry]:
    """The earlier entries whose check can bear on what is new. Checking is the slow part."""
    checks = after.checked.facts.items()
    led = {key[0] for key, facts in checks if any(claim.is_lead for claim in facts.claims)}
    renamed, stamps = new_names(before.snapshot, after.snapshot), stamps_of(before.snapshot)[0]
    return [e for e in before.snapshot.active if stamps[e.id] or renamed.get(e.id, e.id) in led]


def _verdicts(
    before: StoreState, after: StoreState, commit: str
) -> tuple[ScanResult, ScanResult, tuple[str, ...]]:
    renamed = new_names(before.snapshot, after.snapshot)
    kept = {entry.id: entry.body.split() for entry in after.snapshot.active}
    earlier = {renamed.get(name, name): trust for name, trust in before.trust.items()}
    # Correcting an entry and verifying it again is the way to settle a changed source.
    same_words = {
        now: earlier[now]
        for entry in before.snapshot.active
        if kept.get(now := renamed.get(entry.id, entry.id)) == entry.body.split()
        and not after.checked.left_out
    }
    after.checked = accepting_as_before(after.checked, earlier)
    scan = result.assessment(after)
    findings = judged([*scan.findings, *hidden_source_changes(after, same_words)], after.snapshot)[
        0
    ]
    notices = tuple(_notices(before, after, commit[:7]))
    return result.assessment(before), scan._replace(findings=findings), notices


def _require_received(checkout: Checkout, folder: Path) -> None:
    for file in sorted(checkout.lacking):
        if file.endswith(_MEMORY_SUFFIXES) and (checkout.root / file).is_relative_to(folder):
            raise MemdeskError(
                f"This partial clone lacks {file} as it was in {checkout.commit[:7]}.",
                "Clone without --filter; Memdesk never fetches.",
            )


def _match_local_files(checkout: Checkout, root: Path, sources: Sources) -> None:
    """Ignored files, and the CRLF that git gives a Windows checkout, are not the branch's doing."""
    repository, then = checkout.repository, checkout.place_of(root)
    names = {f: (root / f).relative_to(repository.root).as_posix() for f in sources.modes}
    untracked = [file for file, name in names.items() if name not in repository.tracked]
    for file in git.ignored(root, untracked) if untracked else ():
        copy = then / file
        if copy.resolve() == copy and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root / file, copy)
    for file, data in sources.files.items():
        plain, copy = data.replace(b"\r\n", b"\n"), then / file
        converted = plain != data and repository.id_of(plain) == repository.tracked.get(
            names.get(file, "")
        )
        if converted and copy.resolve() == copy and copy.is_file():
            copy.write_bytes(copy.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))


def _notices(before: StoreState, after: StoreState, commit: str) -> Iterator[str]:
    old, new = (state.snapshot.files.get(POLICY_FILE) for state in (before, after))
    if not after.store.root.is_dir():
        yield "The branch removes this store."
    elif not same_lines(old, new):
        proposed = before.policy if after.policy_mistake else policy_from(new)
        keys = [k for k in Policy._fields if getattr(before.policy, k) != getattr(proposed, k)]
        which = f" ({', '.join(keys)})" if keys else ""
        yield f"The policy changed{which}. The branch is judged by the policy of {commit}."
    if before.policy_mistake:
        yield f"The policy of {commit} has a mistake, so the default policy applies."
    stamps = {name: trust.stamp for name, trust in before.trust.items()}
    if count := sum(t.stamp != stamps.get(name, t.stamp) for name, t in after.trust.items()):
        yield (
            f"The verification of {counted(count, 'entry', 'entries')} changed. "
            "It excuses no change to the code until the branch is merged."
        )
