"""Which actions a store, an entry or a line allows. No I/O, so the UI thread may ask."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import Restore
from memdesk.editing.intents import Field
from memdesk.errors import MemdeskError, Stale
from memdesk.kinds.protocol import Kind
from memdesk.kinds.registry import all_rules
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.findings import Finding
from memdesk.model.store import Dismissal
from memdesk.review import common_actions
from memdesk.review.common_actions import NOT_A_PROBLEM, Dismiss, RestoreFromArchive, Undismiss
from memdesk.review.run_rules import Fingerprints
from memdesk.review.store_state import actions_of


def rule_titles() -> dict[str, str]:
    return {rule.id: rule.title for rule in all_rules().values()}


class AvailableActions:
    def __init__(self, kind: Kind) -> None:
        self._kind, self._own = kind, actions_of(kind)
        self.everything = tuple(
            {each.id: each for each in (*common_actions.ACTIONS, *self._own)}.values()
        )

    def named(self, name: str) -> type[Action]:
        """For the command line."""
        if found := next((each for each in self.everything if each.id == name), None):
            return found
        names = ", ".join(each.id for each in self.everything)
        raise MemdeskError(f"This store has no action {name!r}.", f"It has: {names}.")

    def resolve(self, snapshot: Snapshot, request: Action) -> Action:
        """The action that carries out a request in this store."""
        if isinstance(request, Restore) and request.entry not in snapshot.by_id and request.entry:
            return RestoreFromArchive(entry=request.entry)
        action = request if type(request) in self.everything else request.among(self.everything)
        if action is None:
            raise MemdeskError(
                f"This store has no action {request.id!r}.", "`memdesk do DIR` lists them."
            )
        if action.scope is Scope.LINE and not action.place.file:
            raise MemdeskError(f"“{action.label}” needs a line, as FILE:LINE.")
        if action.scope is Scope.ENTRY and not action.entry:
            raise MemdeskError(f"“{action.label}” needs an entry.")
        if action.scope is Scope.ENTRY and action.entry not in snapshot.by_id:
            raise Stale(f"There is no entry {action.entry}.", "`memdesk list` shows their ids.")
        return action

    def own_form_of(self, request: Action) -> Action:
        return request.among(self.everything) or request

    def form(self, snapshot: Snapshot, request: Action) -> tuple[Field, ...]:
        return tuple(self.resolve(snapshot, request).form(snapshot))

    def _in(self, scope: Scope) -> list[type[Action]]:
        offered = () if self._kind.read_only else self.everything
        return [each for each in offered if each.listed and each.scope is scope]

    def for_store(self) -> list[type[Action]]:
        return self._in(Scope.STORE)

    def for_line(self) -> list[type[Action]]:
        return self._in(Scope.LINE)

    def for_entry(self, entry: Entry) -> list[type[Action]]:
        if not entry.line:
            return [RestoreFromArchive]
        return [each for each in self._in(Scope.ENTRY) if each.applies_to(entry)]

    def dismissal(self, snapshot: Snapshot, findings: Iterable[Finding]) -> Action:
        """Sets them aside; or brings them back, if they have been set aside."""
        names, found = Fingerprints(snapshot), list(findings)
        standing = list(filter(None, map(names.dismissal, found)))
        new = (Dismissal(f.rule.id, f.file, names.excuse(f), "") for f in found)
        (rule, file, fingerprint, _), *others = dict.fromkeys(standing or new)
        action = Undismiss if standing else partial(Dismiss, reason=NOT_A_PROBLEM)
        return action(rule=rule, file=file, fingerprint=fingerprint, others=tuple(others))

    def editable(self, snapshot: Snapshot, file: str) -> bool:
        """Whether a file may be opened in the text editor."""
        generated = any(each.generated and each.file == file for each in snapshot.loaded_texts)
        entries = (entry for entry in snapshot.entries if entry.file == file)
        frozen = generated or self._kind.read_only
        return file in snapshot.files and not frozen and all(map(self._kind.editable, entries))

    def copyable(self, entry: Entry) -> bool:
        return entry.state is State.ACTIVE
