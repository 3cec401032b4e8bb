"""One reading of a store and its records. Each part is worked out when it is first needed."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import date
from functools import cached_property

from memdesk.config.policy import TomlMistake, parse_policy
from memdesk.evidence import verification
from memdesk.evidence.cited_files import Project
from memdesk.kinds import rules
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Context, Kind
from memdesk.kinds.registry import all_rules
from memdesk.model.entries import Outcomes, Snapshot
from memdesk.model.findings import Finding
from memdesk.model.inbox import Item
from memdesk.model.plans import Area, Operation
from memdesk.model.review import Verification
from memdesk.model.store import POLICY_FILE, Policy, Sources, Store
from memdesk.records.archive import Archived, archived
from memdesk.records.database import Database
from memdesk.records.working_copy import Records
from memdesk.scan import run_rules
from memdesk.text.merge import same_lines

Judged = tuple[tuple[Finding, ...], tuple[tuple[Finding, str], ...]]


def policy_from(data: bytes | None) -> Policy:
    return parse_policy(
        data, frozenset(all_rules()) if data and b"severities" in data.lower() else None
    )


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
    ) -> None:
        self.store = store
        self.kind = kind
        self.database = database
        self.today = today
        self._cache = cache
        self.records = Records(database, sources.files)
        self.project = project
        # An agent must not be able to loosen the rules by editing the policy.
        in_force = (self.records[Area.REVIEWED] if database else sources.files).get(POLICY_FILE)
        self.policy_waits = not same_lines(in_force, sources.files.get(POLICY_FILE))
        self.policy, self.policy_mistake = Policy(), None
        try:
            self.policy = cache(policy_from, in_force)
        except TomlMistake as mistake:
            self.policy_mistake = mistake
        self.snapshot = self.reread(sources)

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
    def history(self) -> tuple[Operation, ...]:
        return self.database.operations() if self.database else ()

    @cached_property
    def items(self) -> tuple[Item, ...]:
        from memdesk.scan.inbox import build_inbox  # `check` has no use for it.

        return build_inbox(self.kind, self.snapshot, self.records, self.database, self.history)

    @cached_property
    def archive(self) -> tuple[Archived, ...]:
        return tuple(archived(self.records, self.snapshot))

    @cached_property
    def verified(self) -> tuple[dict[str, Verification], list[Finding]]:
        return verification.verify_all(self.snapshot, self.project, self.today)

    @cached_property
    def judged(self) -> Judged:
        archive = ((each.entry, each.record) for each in self.archive)
        beyond_text = [
            *self.verified[1],
            *run_rules.lock_findings(self.store.root),
            *run_rules.due_for_purging(archive, self.policy.retention_days, self.today),
            *self._policy_findings(),
            *self._connection_findings(),
        ]
        return self.findings_of(self.snapshot, beyond_text)

    def findings_of(self, snapshot: Snapshot, more: list[Finding] | None = None) -> Judged:
        """The findings of this store, or of what a plan would make of it."""
        everything = [
            *run_rules.carried_by(snapshot),
            *self.kind.check(snapshot, Context(self.today, self.project.explained)),
            *(rules.UNASSESSED.at(".", None, why, subject=why) for why in self.project.failures),
            *run_rules.failing_lessons(snapshot, self.kind),
            *(more or ()),
        ]
        return run_rules.judged(everything, snapshot)

    def _connection_findings(self) -> Iterator[Finding]:
        if self.store.authorized and self.store.project:
            from memdesk.hosts.claude_code import settings as host_settings

            yield from host_settings.findings(self.store)

    def _policy_findings(self) -> Iterator[Finding]:
        if mistake := self.policy_mistake:
            message = (f"Line {mistake.line}: " if mistake.line else "") + mistake.mistake
            message += ". Until it is fixed, the verdicts use the default limits"
            yield rules.UNASSESSED.at(POLICY_FILE, mistake.line, message)
