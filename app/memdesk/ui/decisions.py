"""The decisions of this window, so that one which spans several stores is undone as one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from memdesk.editing.action import Intent
from memdesk.editing.intents import Undo
from memdesk.model.notes import Tone
from memdesk.review.result import ScanResult
from memdesk.service.store_service import Applied
from memdesk.text.names import counted

Decision = dict[str, Applied]  # By store.
ByStore = Mapping[str, list[Intent]]


def by_store(intents: Iterable[tuple[str, Intent]]) -> ByStore:
    gathered: dict[str, list[Intent]] = {}
    for key, intent in intents:
        gathered.setdefault(key, []).append(intent)
    return gathered


def reversal(decision: Decision) -> ByStore:
    return by_store((key, Undo(a.operation)) for key, a in decision.items() if a.operation)


def to_undo(made: list[Decision], scans: Mapping[str, ScanResult], among: Iterable[str]) -> ByStore:
    """The latest that is still in effect; or else the latest in the history of those stores."""
    standing = {(key, o.id): o for key, scan in scans.items() for o in scan.history if o.undoable}
    for decision in reversed(made):
        if left := {key: a for key, a in decision.items() if (key, a.operation) in standing}:
            return reversal(left)
    keys = set(among)
    earlier = [(o.at, o.id, key) for (key, _), o in standing.items() if key in keys]
    return by_store((key, Undo(number)) for _, number, key in sorted(earlier)[-1:])


def outcome_of(decision: Decision) -> str:
    """With the files that it changed, and a warning that no preview has shown."""
    plans = [applied.plan for applied in decision.values() if applied.operation]
    notes = (n for applied in decision.values() if not applied.was_seen for n in applied.plan.notes)
    warnings = [note.text for note in notes if note.tone in (Tone.WARNING, Tone.BAD)][:1]
    if not plans:
        return "; ".join(["Nothing was changed", *warnings])
    more = f", and more in {counted(len(plans) - 1, 'other store')}" * (len(plans) > 1)
    edited = dict.fromkeys(edit.file for plan in plans for edit in plan.edits)
    files = [file for file in edited if file not in plans[0].label]
    named = " and ".join(files) if len(files) < 3 else counted(len(files), "file")
    return "; ".join([plans[0].label + more + f" · changed {named}" * bool(files), *warnings])
