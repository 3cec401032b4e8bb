"""Actions that rules and front ends ask for without knowing the kind of store.

A kind, or `operations`, supplies the subclass that carries each one out.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy

from memdesk.editing.action import Action, Scope
from memdesk.editing.intents import Field
from memdesk.model.entries import Snapshot
from memdesk.model.fitting import FitChoice

REASON = Field("reason", "Reason", required=True)


class New(Action):
    id = "new"
    label = "New entry"
    done = "Added"
    title: str = ""


class Correct(Action):
    id = "correct"
    label = "Correct"
    done = "Corrected"
    scope = Scope.ENTRY
    reason: str = ""


class Archive(Action):
    id = "archive"
    label = "Archive"
    done = "Archived"
    batches = False
    scope = Scope.ENTRY
    reason: str = ""
    restore_when: str = ""

    def form(self, snapshot: Snapshot) -> Iterable[Field]:
        hint = "What would make it true again"
        return REASON, Field("restore_when", "Bring it back if", hint=hint)


class Restore(Action):
    id = "restore"
    label = "Restore"
    done = "Restored"
    scope = Scope.ENTRY


class Merge(Action):
    id = "merge"
    label = "Merge"
    done = "Merged"
    batches = False
    scope = Scope.ENTRY
    into: str = ""


class Quarantine(Action):
    id = "quarantine"
    label = "Quarantine"
    done = "Quarantined"
    scope = Scope.ENTRY


class MakeRoom(Action):
    """The kind's way of getting within its budgets."""


class FitHub(MakeRoom):
    """Its plan says what becomes of each part of the hub, and `choices` overrule that."""

    id = "fit"
    label = "Fit to budget"
    done = "Fitted the hub to its budget"
    choices: tuple[FitChoice, ...] = ()
    never_read: Mapping[str, int] = {}  # Topics whose lines go first, with the conversations since.

    def knowing(self, never_read: Mapping[str, int]) -> FitHub:
        changed = copy(self)
        changed.never_read = never_read
        return changed

    def overruled(self, choices: Iterable[FitChoice]) -> FitHub:
        changed = copy(self)
        changed.choices = tuple(choices)
        return changed


class Verify(Action):
    id = "verify"
    label = "Verify"
    done = "Verified"
    scope = Scope.ENTRY
    in_bulk = False
    evidence: str = ""
    sources: tuple[str, ...] = ()  # Files to watch, besides those that the entry cites.

    def form(self, snapshot: Snapshot) -> Iterable[Field]:
        hint = "The file, command or person that confirms it"
        return [Field("evidence", "What did you check?", required=True, hint=hint)]


class UpdateClaims(Action):
    id = "update-claim"
    label = "Use what the project has"
    done = "Updated"
    scope = Scope.ENTRY
    listed = False  # Few entries have anything to update. Their findings offer it.
    claim: str = ""  # The text of one claim; by default, all that have changed.


class Unlock(Action):
    """It cannot be undone, so it is no plan: a front end asks, and calls the service."""

    id = "unlock"
    label = "Remove the lock"
    in_bulk = False


class Purge(Action):
    """Like `Unlock`."""

    id = "purge"
    label = "Purge from Memdesk's records"
    in_bulk = False
