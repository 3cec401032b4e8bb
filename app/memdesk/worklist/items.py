"""The rows of what agents and teammates have written: changes, proposals and answers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from memdesk.agent_check.answers import Verdict
from memdesk.model.commits import Commit
from memdesk.model.harm import Harm
from memdesk.model.inbox import DISPUTED, GRAVE_RULES, LAPSED, RESTATES, Change, Item
from memdesk.model.store import Store
from memdesk.review.available_actions import rule_titles
from memdesk.review.item_groups import commit_group
from memdesk.review.result import ScanResult
from memdesk.text.names import counted
from memdesk.worklist.rows import ONE_A_PROJECT, InboxRow, Matter, bundle

_STANDING = {Change.PROPOSED: "not yet seen by the agent", Change.REMOVED: "can be restored"}


def item_rows(scan: ScanResult) -> Iterator[InboxRow]:
    alike: dict[Harm | Commit | str, list[Item]] = {}
    for item in scan.items:
        harm = _harm(item)
        folds = harm is Harm.CHANGE and item.commit
        alike.setdefault(harm if harm in ONE_A_PROJECT else folds or item.id, []).append(item)
    for shared, items in alike.items():
        if isinstance(shared, Harm):
            yield bundle(shared, [Matter(scan.store, i, entry=i.entry or "") for i in items])
        elif isinstance(shared, Commit) and len(items) > 1:
            yield item_row(scan.store, commit_group(shared, items))
        else:
            yield item_row(scan.store, items[0])


def item_row(store: Store, item: Item) -> InboxRow:
    # A commit's change is decided once, for every worktree that has it.
    key = f"{(store.original if item.commit else store).key} {item.id}"
    matters = tuple(Matter(store, each, entry=each.entry or "") for each in item.members or [item])
    urgent = item.change in (Change.CONFLICT, Change.OVERWRITTEN)
    return InboxRow(key, _harm(item), _badge(item), item.title, _why(item), matters, item, urgent)


def _harm(item: Item) -> Harm:
    answer = item.answer or (item.opinion if item.live else None)
    if item.is_grave:
        return Harm.SECRET
    if answer and (answer.says_wrong or answer.other) and LAPSED not in item.warnings:
        return Harm.WRONG
    if item.only_says(Verdict.HOLDS):
        return Harm.CONFIRMED
    if item.only_says(Verdict.FINISHED):
        return Harm.FINISHED
    return Harm.CHANGE if item.live else Harm.PROPOSAL


def _badge(item: Item) -> str:
    if item.commit and item.members:
        return item.commit.label
    if item.answer and _harm(item) is Harm.WRONG:
        return item.answer.verdict.badge[0]
    return Harm.PROPOSAL.label if item.answer else item.change.capitalize()


def _why(item: Item) -> str:
    grave = [rule for rule in item.warnings if rule in GRAVE_RULES]
    said = [warning_words(rule) for rule in (grave or item.warnings)[:1]]
    if item.answer:
        return " · ".join([*said, item.answer.summary or item.answer.verdict.badge[0]])
    if item.opinion:
        said.insert(0, f"{item.opinion.agent}: {item.opinion.verdict.badge[0].lower()}")
    if commit := item.commit:
        reviewed = [f"reviewed by {item.reviewed_by}"] if item.reviews and not grave else []
        count = [counted(len(item.members), "change")] if item.members else []
        return " · ".join([*count, *(reviewed or said), commit.author, str(commit.day)])
    return " · ".join(filter(None, (*said, _STANDING.get(item.change, "in effect"), item.summary)))


def warning_words(warning: str) -> str:
    return _warnings().get(warning, warning)


@cache
def _warnings() -> dict[str, str]:
    titles = {rule: title[0].lower() + title[1:] for rule, title in rule_titles().items()}
    return titles | {
        RESTATES: "already in the instructions",
        LAPSED: "the project has changed since",
        DISPUTED: "another memory disagrees",
    }


def provenance(item: Item) -> str:
    if commit := item.commit:
        what = counted(len(item.members), "change") if item.members else f"“{commit.subject}”"
        if commit.discarded:
            return f"lost with discarded commits, up to {commit} · {what}"
        return f"committed by {commit.author} on {commit.day} in {commit.id[:7]} · {what}"
    who = {
        Change.PROPOSED: f"pending in {item.file}",
        Change.CONFLICT: f"two texts of {item.file}",
        Change.OVERWRITTEN: f"a stale copy of {item.file} undid this decision",
    }.get(item.change, f"{item.change} outside Memdesk")
    who = f"{'checked' if item.answer else 'proposed'} by {item.actor}" if item.actor else who
    when = f", {item.at.astimezone():%Y-%m-%d %H:%M}" if item.at else ""
    return who + when + (f" · {item.type}" if item.type else "")
