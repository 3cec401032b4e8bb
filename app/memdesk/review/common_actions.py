"""Actions that work alike on every kind of store, since they need the project or our records."""

from __future__ import annotations

from collections.abc import Iterable

from memdesk.editing.action import Action
from memdesk.editing.common import REASON, Restore, Verify
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field
from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.facts import stamps
from memdesk.facts.project import Project
from memdesk.facts.verification import has_conflict
from memdesk.model.entries import Snapshot
from memdesk.model.notes import Tone
from memdesk.model.plans import Area, Step
from memdesk.model.store import STAMPS_FILE, STAMPS_FOLDER, Dismissal
from memdesk.records import formats
from memdesk.records.archive import Archived
from memdesk.review import settings, undo
from memdesk.review.proposals import proposal_key
from memdesk.review.transaction import Transaction, transaction_of
from memdesk.review.update_claims import UpdateEntryClaims
from memdesk.storage.git import repository_around
from memdesk.text.collisions import merge_preferring
from memdesk.text.lines import digest
from memdesk.text.names import counted
from memdesk.text.secrets import find_secrets, redact

NOT_A_PROBLEM = "Not a problem"
_MOST_SOURCES = 50


class VerifyEntry(Verify):
    def plan(self, draft: Draft) -> None:
        transaction = transaction_of(draft)
        entry, project, kind = draft.entry(self), transaction.state.project, transaction.kind
        if find_secrets(self.evidence):
            raise MemdeskError(
                "The evidence holds a likely secret.", "Describe the check without it."
            )
        if has_conflict(entry, draft.snapshot):
            raise Refused(f"{entry.id} holds an unfinished merge.", "Resolve that first.")
        facts = transaction.state.facts_of(entry)
        leads = [claim for claim in facts.claims if claim.is_lead or claim.is_gap]
        stamped = draft.snapshot.derived(stamps.stamps_of)[0].get(entry.id)
        kind.redate(draft, entry)
        entry = draft.snapshot.by_id[entry.id]
        signer = project.signer(draft.actor)
        head = project.repository.head if project.repository else ""
        sources = _digests(project, [*facts.cited[:_MOST_SOURCES], *self.sources])
        fields = stamps.stamp_fields(entry, draft.today, signer, self.evidence, head, sources)
        if leads or (stamped and stamped.claims):
            fields["verified_claims"] = " ".join(dict.fromkeys(map(stamps.mark_of, leads)))
        for claim in {claim.text: claim for claim in leads}.values():
            draft.note("Accepted", f"{claim.sentence}.", Tone.WARNING)
        if not kind.stamp(draft, entry, fields):
            file = _stamps_file(draft, entry.id, signer)
            stamps.read_stamps(file, draft.files.get(file))  # Never build on a broken file.
            draft.write(file, stamps.write_stamp(draft.text(file), entry.id, fields))
        if facts.not_compared and "`" in entry.text:
            text = f"Files that it cites are not followed: {facts.not_compared}."
            draft.note("Not followed", text, Tone.WARNING)


def _digests(project: Project, files: Iterable[str]) -> dict[str, str]:
    known = {file: project.tree.content_digest(file) for file in files if project.repository}
    return {file: value for file, value in known.items() if value}


def _stamps_file(draft: Draft, entry: str, signer: str) -> str:
    shared = repository_around(draft.store.root)
    return f"{STAMPS_FOLDER}/{digest(entry, signer, length=16)}.toml" if shared else STAMPS_FILE


class RestoreFromArchive(Restore):
    listed = False
    reverses = True

    def plan(self, draft: Draft) -> None:
        transaction = transaction_of(draft)
        found = next(
            (each for each in transaction.state.archive if each.entry.id == self.entry), None
        )
        if found is None:
            raise Stale(
                f"{self.entry} is not archived or rejected.", "`memdesk list` shows what is."
            )
        record, before = found.record, dict(draft.files)
        for step in _what_took_it_out(transaction, found, Area.TAKEN_FROM_FILE):
            try:
                undo.reverse(transaction, step)
            except Stale:
                if step.key == record.file:
                    raise
                if step.before and step.after and (live := draft.files.get(step.key)):
                    draft.put(step.key, merge_preferring(step.after, live, step.before))
                text = f"A line of {step.key} that led here has changed since, and stays as it is."
                draft.note("Not relinked", text, Tone.WARNING)
        for step in _what_took_it_out(transaction, found, Area.TAKEN_FROM_REVIEWED):
            undo.reverse_reviewed(transaction, step, before.get(step.key))
        if proposal := record.proposal.encode():
            transaction.records.put(
                Area.PROPOSAL, proposal_key(formats.load_proposal(proposal)), proposal
            )
            draft.note("Inbox", "It goes back to the Inbox.")
        transaction.records.put(Area.ARCHIVE, found.key, None)


def _what_took_it_out(transaction: Transaction, found: Archived, area: Area) -> list[Step]:
    inline = found.record.edits if area is Area.TAKEN_FROM_FILE else found.record.reviewed_edits
    database = transaction.state.database
    journalled = database.steps_under(area, found.key) if database else []
    return journalled or [Step(area, *edit) for edit in inline]


class _OnFindings(Action):
    listed = False
    rule: str = ""
    file: str = ""
    fingerprint: str = ""
    others: tuple[Dismissal, ...] = ()  # Many are written in one edit of the policy.

    @property
    def named(self) -> list[Dismissal]:
        return [Dismissal(self.rule, self.file, self.fingerprint, ""), *self.others]

    @property
    def subject(self) -> str:
        one = self.rule if self.file == "." else f"{self.rule} in {self.file}"
        return counted(len(self.named), "finding") if self.others else one


class Dismiss(_OnFindings):
    id = "dismiss"
    label = NOT_A_PROBLEM
    reason: str = ""

    def form(self, snapshot: Snapshot) -> Iterable[Field]:
        return [REASON]

    def plan(self, draft: Draft) -> None:
        if any(each.rule == "unassessed" for each in self.named):
            raise Refused("What could not be read cannot be dismissed.", "Fix it or move it away.")
        if not (self.rule and self.file and self.fingerprint):
            raise MemdeskError(
                "Name a finding.", "Give its rule, file and fingerprint from `check`."
            )
        dismissals = [each._replace(reason=redact(self.reason)) for each in self.named]
        settings.change_policy(transaction_of(draft), {}, dismiss=dismissals)


class Undismiss(_OnFindings):
    id = "recall"
    label = "Bring back"
    done = "Brought back"

    def plan(self, draft: Draft) -> None:
        fingerprints = {each.fingerprint for each in self.named}
        settings.change_policy(transaction_of(draft), {}, undismiss=fingerprints)


ACTIONS: tuple[type[Action], ...] = (
    *(VerifyEntry, UpdateEntryClaims, RestoreFromArchive, Dismiss, Undismiss),
    *(settings.Configure, settings.Create, settings.Adopt, settings.Disconnect),
)
