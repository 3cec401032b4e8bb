"""Actions that work alike on every kind of store, since they need the project or our records."""

from __future__ import annotations

from collections.abc import Callable

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.evidence import verification
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.kinds.protocol import Action, Scope
from memdesk.kinds.repairs import REASON
from memdesk.model.intents import Act, Field
from memdesk.model.notes import Tone
from memdesk.model.plans import Area, Step
from memdesk.model.store import STAMPS_FILE, Dismissal
from memdesk.operations import settings, undo
from memdesk.operations.proposals import proposal_key
from memdesk.operations.transaction import Transaction
from memdesk.records import formats as stored
from memdesk.records.archive import Archived
from memdesk.text.collisions import merge_preferring
from memdesk.text.secrets import find_secrets, redact

_EVIDENCE = Field(
    "evidence",
    "What did you check?",
    required=True,
    hint="The file, command or person that confirms it",
)


def _verify(transaction: Transaction, act: Act) -> None:
    entry, project = transaction.entry(act), transaction.state.project
    if find_secrets(act.values["evidence"]):
        raise MemdeskError("The evidence holds a likely secret.", "Describe the check without it.")
    if verification.has_conflict(entry, transaction.snapshot):
        raise Refused(f"{entry.id} holds an unfinished merge.", "Resolve that first.")
    fields = verification.stamp_fields(
        entry, project, transaction.today, transaction.actor, act.values["evidence"]
    )
    if not transaction.kind.stamp(transaction, entry, fields):
        verification.read_stamps(
            transaction.files.get(STAMPS_FILE)
        )  # Never build on a broken file.
        transaction.write(
            STAMPS_FILE, verification.write_stamp(transaction.text(STAMPS_FILE), entry.id, fields)
        )
    if entry.citations and project.absence:
        transaction.note(
            "Not followed", f"Its cited files are not followed: {project.absence}.", Tone.WARNING
        )


def _restore(transaction: Transaction, act: Act) -> None:
    found = next((each for each in transaction.state.archive if each.entry.id == act.entry), None)
    if found is None:
        raise Stale(f"{act.entry} is not archived or rejected.", "`memdesk list` shows what is.")
    record, before = found.record, dict(transaction.files)
    for edit in _what_took_it_out(transaction, found, Area.TAKEN_FROM_FILE):
        try:
            undo.reverse(transaction, edit)
        except Stale:
            if edit.key == record.file:
                raise
            if edit.before and edit.after and (live := transaction.files.get(edit.key)):
                transaction.put(edit.key, merge_preferring(edit.after, live, edit.before))
            text = f"A line of {edit.key} that led here has changed since, and stays as it is."
            transaction.note("Not relinked", text, Tone.WARNING)
    transaction.keeps_reviewed_itself = True
    for edit in _what_took_it_out(transaction, found, Area.TAKEN_FROM_REVIEWED):
        undo.reverse_reviewed(transaction, edit, before.get(edit.key))
    if record.proposal:
        proposal = stored.load_proposal(record.proposal.encode())
        transaction.records.put(Area.PROPOSAL, proposal_key(proposal), record.proposal.encode())
        transaction.note("Inbox", "It goes back to the Inbox.")
    transaction.records.put(Area.ARCHIVE, found.key, None)


def _what_took_it_out(transaction: Transaction, found: Archived, area: Area) -> list[Step]:
    inline = found.record.edits if area is Area.TAKEN_FROM_FILE else found.record.reviewed_edits
    journalled = (
        transaction.state.database.steps_under(area, found.key)
        if transaction.state.database
        else []
    )
    return journalled or [Step(area, *edit) for edit in inline]


def _dismiss(transaction: Transaction, act: Act) -> None:
    values = act.values
    if values.get("rule") == "unassessed":
        raise Refused("What could not be read cannot be dismissed.", "Fix it or move it away.")
    if not all(values.get(name) for name in ("rule", "file", "fingerprint")):
        raise MemdeskError("Name a finding.", "Give its rule, file and fingerprint from `check`.")
    dismissal = Dismissal(
        values["rule"], values["file"], values["fingerprint"], redact(values["reason"])
    )
    settings.change_policy(transaction, {}, dismiss=dismissal)


def _recall(transaction: Transaction, act: Act) -> None:
    settings.change_policy(transaction, {}, recall=act.values.get("fingerprint", ""))


def _seated(plan: Callable[[Transaction, Act], None]) -> Callable[[Draft, Act], None]:
    def planned(draft: Draft, act: Act) -> None:
        assert isinstance(draft, Transaction)
        plan(draft, act)

    return planned


ACTIONS = (
    Action("verify", "Verify", Scope.ENTRY, _seated(_verify), lambda snapshot, act: [_EVIDENCE]),
    Action("restore", "Restore", Scope.ARCHIVE, _seated(_restore), listed=False),
    Action(
        "dismiss",
        "Dismiss a finding",
        Scope.STORE,
        _seated(_dismiss),
        lambda snapshot, act: [REASON],
        listed=False,
        other_values=("rule", "file", "fingerprint"),
    ),
    Action(
        "recall",
        "Bring a finding back",
        Scope.STORE,
        _seated(_recall),
        listed=False,
        other_values=("rule", "file", "fingerprint"),
    ),
    Action(
        "repair-connections",
        "Repair the hook and the server",
        Scope.STORE,
        _seated(lambda transaction, act: host_settings.connect(transaction, {})),
        listed=False,
    ),
    Action(
        "settings",
        "Settings",
        Scope.STORE,
        _seated(settings.configure),
        settings.form,
        listed=False,
        other_values=settings.OTHER_VALUES,
    ),
    Action(
        "init",
        "Create the store",
        Scope.STORE,
        _seated(settings.create),
        settings.form,
        listed=False,
        other_values=settings.OTHER_VALUES,
    ),
    Action(
        "adopt",
        "Copy a stranded store here",
        Scope.STORE,
        _seated(settings.adopt),
        settings.form,
        listed=False,
        other_values=settings.OTHER_VALUES,
    ),
)
