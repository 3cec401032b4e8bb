"""Replaces an entry's changed claims by what the project has now, in its hub line too."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from memdesk.editing.common import UpdateClaims
from memdesk.editing.draft import Draft
from memdesk.editing.replacements import Splice, lines_that_list, rewrites
from memdesk.errors import Refused
from memdesk.markdown import edits
from memdesk.markdown.document import Document, replaced
from memdesk.model.claims import ClaimKind
from memdesk.model.notes import Tone
from memdesk.review.transaction import transaction_of

ByLine = Mapping[int, Mapping[str, str]]  # For each line's index, old texts with their new ones.


class UpdateEntryClaims(UpdateClaims):
    def plan(self, draft: Draft) -> None:
        transaction, entry = transaction_of(draft), draft.entry(self)
        if not transaction.kind.editable(entry):
            raise Refused(f"{entry.id} is never edited in place.", "Correct it instead.")
        facts = transaction.state.facts_of(entry)
        changed = [c for c in facts.claims if c.update and self.claim in ("", c.text)]
        if not changed:
            raise Refused(
                f"{entry.id} has no claim that the project gives a new value or place for.",
                f"{facts.why}. `memdesk claims` lists them.",
            )
        updates = {claim.text: claim.update for claim in changed}
        by_line: dict[int, dict[str, str]] = {}
        for claim in changed:
            by_line.setdefault(entry.line - 1 + claim.line, {})[claim.text] = claim.update
        listed = lines_that_list(draft.snapshot, entry)
        _update(draft, entry.file, by_line)
        # A summary can give a value in other words. It stays true when a file moves.
        only_moved = all(claim.kind in (ClaimKind.PATH, ClaimKind.LINE) for claim in changed)
        for file, line in listed:
            if not _update(draft, file, {line: updates}) and not only_moved:
                text = draft.document(file).lines[line].strip()
                draft.note("Still true?", f"{file}:{line + 1} stays as it is: {text}", Tone.WARNING)
        for claim in {claim.text: claim for claim in changed}.values():
            draft.note("Evidence", f"{claim.sentence}.")


def _whole(updates: Mapping[str, str]) -> re.Pattern[str]:
    """Matches none of them inside a longer path, name or number."""
    choices = "|".join(map(re.escape, sorted(updates, key=len, reverse=True)))
    return re.compile(rf"(?<![\w/.-])(?:{choices})(?![\w/]|[.-]\w)", re.ASCII)


def _update(draft: Draft, file: str, by_line: ByLine) -> bool:
    document = draft.document(file)
    changes = rewrites(document, list(_in_body(document, by_line)))
    in_frontmatter = [each for at, each in by_line.items() if at < document.frontmatter.lines]
    for updates in in_frontmatter[:1]:
        old = document.frontmatter.values()["description"]
        new = replaced(old, ((*m.span(), updates[m[0]]) for m in _whole(updates).finditer(old)))
        changes.insert(0, edits.set_keys(document, {"description": new}))
    if changes:
        draft.edit(file, changes)
    return bool(changes)


def _in_body(document: Document, by_line: ByLine) -> Iterator[Splice]:
    for line, updates in sorted(by_line.items()):
        if line >= document.frontmatter.lines and document.leaf_on(line):
            span = document.span_of(range(line, line + 1))
            for match in _whole(updates).finditer(document.text, *span):
                yield Splice(*match.span(), updates[match[0]])
