"""Which actions a store, an entry or a line allows. Pure, so the window may ask at any time."""

from __future__ import annotations

from memdesk.kinds.protocol import Kind, Scope
from memdesk.kinds.registry import all_rules
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.findings import Finding
from memdesk.model.intents import Act, AvailableAction, Field
from memdesk.operations import common_actions
from memdesk.operations.planner import action_for
from memdesk.scan.run_rules import Fingerprints

_UNPLANNED = {"unlock": "Remove the lock", "purge": "Purge from Memdesk's records"}


def rule_titles() -> dict[str, str]:
    return {rule.id: rule.title for rule in all_rules().values()}


class AvailableActions:
    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._actions = (*common_actions.ACTIONS, *kind.actions)

    def _in(self, scope: Scope, entry: Entry | None = None) -> list[AvailableAction]:
        fitting = (
            a
            for a in self._actions
            if a.listed and a.scope is scope and (not entry or a.applies(entry))
        )
        return [AvailableAction(action.id, action.label) for action in fitting]

    def dismissal(self, snapshot: Snapshot, finding: Finding, *, recall: bool = False) -> Act:
        fingerprint = Fingerprints(snapshot).excuse(finding)
        values = {"rule": finding.rule.id, "file": finding.file, "fingerprint": fingerprint}
        return Act("recall" if recall else "dismiss", values=values)

    def everything(self) -> list[AvailableAction]:
        return [AvailableAction(action.id, action.label) for action in self._actions]

    def for_store(self) -> list[AvailableAction]:
        return self._in(Scope.STORE)

    def for_line(self) -> list[AvailableAction]:
        return self._in(Scope.LINE)

    def for_entry(self, entry: Entry) -> list[AvailableAction]:
        return (
            self._in(Scope.ENTRY, entry) if entry.line else [AvailableAction("restore", "Restore")]
        )

    def editable(self, snapshot: Snapshot, file: str) -> bool:
        """Whether a file may be opened in the text editor."""
        generated = any(
            loaded_text.generated and loaded_text.file == file
            for loaded_text in snapshot.loaded_texts
        )
        entries = (entry for entry in snapshot.entries if entry.file == file)
        return file in snapshot.files and not generated and all(map(self._kind.editable, entries))

    def copyable(self, entry: Entry) -> bool:
        return entry.state is State.ACTIVE

    def label(self, action: str) -> str:
        labels = {each.id: each.label for each in self._actions} | _UNPLANNED
        return labels.get(action, action)

    def form(self, snapshot: Snapshot, act: Act) -> tuple[Field, ...]:
        return tuple(action_for(self._kind.actions, snapshot, act).form(snapshot, act))

    def field_names(self, snapshot: Snapshot, act: Act) -> list[str]:
        action = action_for(self._kind.actions, snapshot, act)
        return [*(field.name for field in action.form(snapshot, act)), *action.other_values]

    def takes_a_line(self, action: str) -> bool:
        return any(each.id == action and each.scope is Scope.LINE for each in self._actions)
