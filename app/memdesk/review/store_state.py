"""One reading of a store and its records. Each part is worked out when it is first needed."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from memdesk.config.policy import TomlMistake, parse_policy
from memdesk.editing.action import Action
from memdesk.editing.common import Purge, Unlock, UpdateClaims, Verify
from memdesk.errors import Refused
from memdesk.facts import verification
from memdesk.facts.project import Project
from memdesk.facts.project_check import ProjectCheck
from memdesk.facts.stamps import stamps_of
from memdesk.facts.store_facts import StoreFacts
from memdesk.hosts.claude_code.memory_loading import LoadStatus, loading_of
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Kind
from memdesk.kinds.registry import all_rules, rules_of
from memdesk.model.claims import Claim, Facts
from memdesk.model.entries import Entry, Outcomes, Snapshot, Stamp
from memdesk.model.findings import Finding
from memdesk.model.inbox import Item
from memdesk.model.plans import Area, Basis, Operation
from memdesk.model.progress import Progress
from memdesk.model.store import POLICY_FILE, Policy, Sources, Store
from memdesk.model.verification import Verification
from memdesk.records.archive import Archived, archived
from memdesk.records.database import Database
from memdesk.records.working_copy import Records
from memdesk.review.echoes import without_echoes
from memdesk.review.run_rules import Fingerprints, judged, run_rules
from memdesk.rules.checks import Context
from memdesk.rules.claims import lead_finding
from memdesk.rules.unassessed import UNASSESSED
from memdesk.text.merge import same_lines

if TYPE_CHECKING:  # Most stores have no answers, and their `check` imports none of these.
    from memdesk.agent_check.answers import Answer
    from memdesk.agent_check.evidence import AnswerEvidence
    from memdesk.agent_check.standing import Standing
    from memdesk.review.related_entries import Comparisons

Judged = tuple[tuple[Finding, ...], tuple[tuple[Finding, str], ...]]
_SCANS_OWN = (Area.TREND, Area.EVENT, Area.MODE, Area.TIME)  # No plan depends on them.
_PLANNED_FROM = [area for area in Area if area.is_record and area not in _SCANS_OWN]


def policy_from(data: bytes | None) -> Policy:
    return parse_policy(data, lambda: frozenset(all_rules()))


def actions_of(kind: Kind) -> tuple[type[Action], ...]:
    """The kind's own actions, and the fixes of its rules and of the shared ones."""
    return tuple(dict.fromkeys([*kind.actions, *rules_of(kind).fixes]))


class StoreState:
    def __init__(
        self,
        store: Store,
        kind: Kind,
        sources: Sources,
        database: Database | None,
        cache: ParseCache,
        today: date,
        project: Project,
        checked: ProjectCheck,
    ) -> None:
        self._sources = sources
        self.store, self.kind, self.database, self.today = store, kind, database, today
        self.project, self.checked, self._cache = project, checked, cache
        self.records = Records(database, sources.files)
        # An agent must not be able to loosen the rules by editing the policy.
        in_force = (self.records[Area.REVIEWED] if database else sources.files).get(POLICY_FILE)
        self.policy_waits = not same_lines(in_force, sources.files.get(POLICY_FILE))
        self.policy, self.policy_mistake = Policy(), None
        try:
            self.policy = cache(policy_from, in_force)
        except TomlMistake as mistake:
            self.policy_mistake = mistake

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.reread(self._sources)

    def with_check(self, checked: ProjectCheck) -> StoreState:
        """The same reading, to be judged by a newer check of the project."""
        twin = copy(self)
        twin.checked = checked
        for verdict in ("trust", "judged", "findings_by_file", "standing", "evidence"):
            vars(twin).pop(verdict, None)
        return twin

    @property
    def basis(self) -> Basis:
        records = {area: self.records[area] for area in _PLANNED_FROM}
        return Basis(self.snapshot, records, self.history, self.today)

    def stands_on(self, basis: Basis) -> bool:
        """Whether nothing has changed since. It parses nothing."""
        return (
            (self._sources, self.history, self.today)
            == (basis.snapshot.sources, basis.history, basis.today)
        ) and all(self.records[area] == texts for area, texts in basis.records.items())

    def judge_by(self, policy: Policy) -> None:
        """In place of the store's own policy. Call it before asking for any verdict."""
        self.policy = policy
        self.snapshot = self.reread(self.snapshot.sources)

    def reread(self, sources: Sources) -> Snapshot:
        snapshot = self.kind.read(sources, self.policy, self._cache)
        if not (reported := self.records[Area.OUTCOME]):
            return snapshot
        entries = list(snapshot.entries)
        for position, entry in enumerate(entries):
            if entry.id in reported:
                counts, own = json.loads(reported[entry.id]), entry.outcomes or Outcomes()
                total = Outcomes(own.success + counts["success"], own.failure + counts["failure"])
                entries[position] = entry._replace(outcomes=total)
        return snapshot._replace(entries=tuple(entries))

    @cached_property
    def loading(self) -> LoadStatus:
        return loading_of(self.store)

    @cached_property
    def history(self) -> tuple[Operation, ...]:
        return self.database.operations() if self.database else ()

    @cached_property
    def items(self) -> tuple[Item, ...]:
        from memdesk.review.inbox import build_inbox  # `check` has no use for it.

        return build_inbox(
            self.kind, self.snapshot, self.records, self.database, self.history, self.answers
        )

    @cached_property
    def answers(self) -> tuple[Answer, ...]:
        from memdesk.agent_check.stored_answers import load

        return tuple(filter(None, map(load, self.records[Area.ANSWER].values())))

    @cached_property
    def comparisons(self) -> Comparisons:
        from memdesk.review.related_entries import Comparisons

        return Comparisons(self.snapshot, self.project, self.archive)

    @cached_property
    def archive(self) -> tuple[Archived, ...]:
        return tuple(archived(self.records, self.snapshot))

    @cached_property
    def trust(self) -> dict[str, Verification]:
        trust = verification.verify_all(self.snapshot, self._checked_facts, self.today)
        for name, each in trust.items():
            if not each.facts and self.checked.facts:
                entry = self.snapshot.by_id[name]
                claims = self._marked(entry, self.checked.leads_still_in(entry, each.stamp))
                trust[name] = each._replace(carried=tuple(c for c in claims if c.needs_look))
        return dict(self.standing.with_answers(trust)) if self.records[Area.ANSWER] else trust

    @cached_property
    def standing(self) -> Standing:
        from memdesk.agent_check.standing import Standing

        return Standing(self.answers, self.snapshot, self.project, self.today)

    @cached_property
    def evidence(self) -> AnswerEvidence:
        from memdesk.agent_check.evidence import AnswerEvidence

        if not (project := self.project).repository:
            raise Refused(f"Evidence cannot be checked: {project.absence}.", "Use --project.")
        return AnswerEvidence(project.tree, project.prefix, self.facts.memory)

    def _checked_facts(self, entry: Entry, stamp: Stamp | None) -> Facts | None:
        facts = self.checked.of(entry, stamp)
        return facts and self.with_dismissals(entry, facts)

    def with_dismissals(self, entry: Entry, facts: Facts) -> Facts:
        if not self.snapshot.policy.dismissed:
            return facts
        return facts._replace(claims=self._marked(entry, facts.claims))

    def _marked(self, entry: Entry, claims: Sequence[Claim]) -> tuple[Claim, ...]:
        """With each lead whose finding is dismissed marked as such."""
        names, first = (
            Fingerprints(self.snapshot),
            {c.text: c for c in claims[::-1] if c.needs_look},
        )
        texts = {text for text, c in first.items() if names.dismissal(lead_finding(entry, c))}
        return tuple(claim._replace(dismissed=claim.text in texts) for claim in claims)

    @cached_property
    def facts(self) -> StoreFacts:
        return StoreFacts(self.snapshot, self.project)

    def facts_of(self, entry: Entry) -> Facts:
        """Against the project as it is now, and not as the last check found it."""
        return self.with_dismissals(entry, self.facts.of([entry], Progress())[0])

    @cached_property
    def judged(self) -> Judged:
        kept = [(each.entry, date.fromisoformat(each.record.at[:10])) for each in self.archive]
        context = self._context(self.snapshot)._replace(trust=self.trust, archived=kept)
        found = list(run_rules(self.kind, context, self._cache))
        standing, dismissed = judged([*found, *self._unassessed()], self.snapshot)
        return without_echoes(standing, (f for f, _ in dismissed), self.snapshot), dismissed

    @cached_property
    def findings_by_file(self) -> dict[str, list[Finding]]:
        by_file: dict[str, list[Finding]] = {}
        for finding in self.judged[0]:
            by_file.setdefault(finding.file, []).append(finding)
        return by_file

    def findings_of(self, snapshot: Snapshot, *, previewing: bool) -> Sequence[Finding]:
        """Of what a plan would make of this store, leaving the project aside."""
        context = self._context(snapshot)._replace(previewing=previewing)
        return judged(run_rules(self.kind, context, self._cache), snapshot)[0]

    def _context(self, snapshot: Snapshot) -> Context:
        actions = (*actions_of(self.kind), Verify, UpdateClaims, Unlock, Purge)
        project = (self.project.explained, self.project.left_out_of_git)
        return Context(self.store, snapshot, self.today, actions, *project)

    def _unassessed(self) -> Iterator[Finding]:
        for why in dict.fromkeys([*self.checked.failures, *self.project.failures]):
            yield UNASSESSED.at(".", None, why, subject=why)
        if mistake := self.snapshot.derived(stamps_of)[1]:
            yield UNASSESSED.at(mistake.file, mistake.line, mistake.mistake.capitalize())
        if mistake := self.policy_mistake:
            message = (f"Line {mistake.line}: " if mistake.line else "") + mistake.mistake
            message += ". Until it is fixed, the verdicts use the default limits"
            yield UNASSESSED.at(POLICY_FILE, mistake.line, message)
