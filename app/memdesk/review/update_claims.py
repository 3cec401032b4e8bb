"""Gives a strong lead the value, name or path that the project has now, and edits no more."""

from __future__ import annotations

from collections.abc import Sequence

from memdesk.editing.common import UpdateClaims
from memdesk.editing.draft import Draft
from memdesk.editing.replacements import Splice, lines_that_list, rewrites
from memdesk.errors import Refused
from memdesk.facts.doubt import summary_of
from memdesk.markdown import edits
from memdesk.markdown.document import Document, replaced
from memdesk.model.claims import Claim, ClaimKind
from memdesk.model.entries import Entry
from memdesk.model.notes import Tone
from memdesk.review.transaction import transaction_of


class UpdateEntryClaims(UpdateClaims):
    def plan(self, draft: Draft) -> None:
        transaction, entry = transaction_of(draft), draft.entry(self)
        if not transaction.kind.editable(entry):
            raise Refused(f"{entry.id} is never edited in place.", "Correct it instead.")
        facts = transaction.state.facts_of(entry)
        changed = [c for c in facts.claims if c.update and self.claim in ("", c.text)]
        if not changed:
            raise Refused(
                f"{entry.id} has no claim that the project gives a safe replacement for.",
                f"{summary_of(facts)}. `memdesk claims` lists them.",
            )
        listed = lines_that_list(draft.snapshot, entry)
        draft.edit(entry.file, _edits(draft.document(entry.file), entry, changed))
        # A summary can give a value in other words. It stays true when a file moves.
        only_moved = all(claim.kind is ClaimKind.PATH for claim in changed)
        for (file, line), text in listed.items():
            if not only_moved or any(claim.text in text for claim in changed):
                said = f"{file}:{line + 1} stays as it is: {text.strip()}"
                draft.note("Still true?", said, Tone.WARNING)
        for claim in {claim.text: claim for claim in changed}.values():
            draft.note("Evidence", f"{claim.sentence}.")


def _edits(document: Document, entry: Entry, claims: Sequence[Claim]) -> list[edits.TextEdit]:
    start = document.text.find(entry.text, document.offset_of(entry.line - 1))
    if start < 0:
        raise Refused(f"The text of {entry.id} cannot be replaced in place.", "Correct it by hand.")
    splices = [Splice(start + claim.start, start + claim.end, claim.update) for claim in claims]
    body = document.frontmatter.body_offset
    changes = rewrites(document, [splice for splice in splices if splice.start >= body])
    if in_description := [splice for splice in splices if splice.start < body]:
        values = Document(replaced(document.text, in_description)).frontmatter.values()
        changes.insert(0, edits.set_keys(document, {"description": values["description"]}))
    return changes
