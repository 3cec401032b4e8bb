"""Puts Inbox items under a row that stands for them all: those of one commit, or like answers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from memdesk.agent_check.answers import Verdict
from memdesk.model.commits import Commit
from memdesk.model.inbox import Change, Item, Review
from memdesk.model.notes import Note, Tone
from memdesk.text.lines import digest

_DECIDED = {
    "promote": "accepted it",
    "reject": "rejected a change",
    "verify": "verified it",
    "archive": "archived it",
}
_LIKE_ANSWERS = {Verdict.HOLDS: "All that holds", Verdict.FINISHED: "Finished work"}


def with_groups(items: Iterable[Item], unfolded: Collection[str] = ()) -> list[Item]:
    """Like answers come last, and are listed only under the rows whose titles are `unfolded`."""
    groups: dict[Commit | str, list[Item]] = {}
    alike: dict[str, list[Item]] = {title: [] for title in _LIKE_ANSWERS.values()}
    for item in items:
        if title := next(
            (t for verdict, t in _LIKE_ANSWERS.items() if item.only_says(verdict)), ""
        ):
            alike[title].append(item)
        else:
            groups.setdefault(item.commit or item.id, []).append(item)
    rows = []
    for commit, members in groups.items():
        if isinstance(commit, Commit) and len(members) > 1:
            rows.append(_group(commit, members))
        rows += members
    for title, members in alike.items():
        if len(members) > 1:
            name = digest(*(item.id for item in members), length=12)
            rows.append(Item(name, Change.CHECKED, "", title, "", members=tuple(members)))
        rows += members if len(members) == 1 or title in unfolded else ()
    return rows


def _group(commit: Commit, members: Sequence[Item]) -> Item:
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


def decided_by(rows: Iterable[Item]) -> list[Item]:
    """The items that these rows stand for, each once."""
    return list({item.id: item for row in rows for item in row.members or (row,)}.values())


def review_notes(row: Item) -> list[Note]:
    items = decided_by([row])
    reviews = dict.fromkeys(review for item in items for review in item.reviews)
    notes = [Note(f"Reviewed by {each.by[:40]}", _told(each), Tone.GOOD) for each in reviews]
    if notes and (others := [item.title for item in items if not item.reviews]):
        notes.append(Note("No receipt", "; ".join(others), Tone.WARNING))
    return notes


def _told(review: Review) -> str:
    decided = _DECIDED.get(review.decision, f"chose “{review.decision}”")
    return f"{review.at:%Y-%m-%d}, {decided}" + (f": {review.reason}" if review.reason else "")
