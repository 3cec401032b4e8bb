"""What git adds to Inbox items: one item for all that a commit brought, and teammates' reviews."""

from __future__ import annotations

from collections.abc import Sequence

from memdesk.model.commits import Commit
from memdesk.model.inbox import Change, Item, Review
from memdesk.model.notes import Note, Tone
from memdesk.text.lines import digest

_DECIDED = {
    "promote": "promoted it",
    "reject": "rejected a change",
    "verify": "verified it",
    "archive": "archived it",
}


def commit_group(commit: Commit, members: Sequence[Item]) -> Item:
    reviews = [review for item in members for review in item.reviews]
    return Item(
        digest(*(item.id for item in members), length=12),
        Change.CHANGED,
        "",
        commit.subject,
        "",
        commit.id,
        patches=tuple(patch for item in members for patch in item.patches),
        warnings=tuple(dict.fromkeys(rule for item in members for rule in item.warnings)),
        commit=commit,
        reviews=tuple(dict.fromkeys(reviews)) if all(item.reviews for item in members) else (),
        members=tuple(members),
    )


def review_notes(row: Item) -> list[Note]:
    items = row.members or (row,)
    reviews = dict.fromkeys(review for item in items for review in item.reviews)
    notes = [Note(f"Reviewed by {each.by[:40]}", _told(each), Tone.GOOD) for each in reviews]
    if notes and (others := [item.title for item in items if not item.reviews]):
        notes.append(Note("No receipt", "; ".join(others), Tone.WARNING))
    return notes


def _told(review: Review) -> str:
    decided = _DECIDED.get(review.decision, f"chose “{review.decision}”")
    return f"{review.at:%Y-%m-%d}, {decided}" + (f": {review.reason}" if review.reason else "")
