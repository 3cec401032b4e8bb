"""Keeps the reviewed text in step when git changes a store's files.

A line is known by its words and its place. It may come or go without review only because:

- it leaves with a branch or a stash, or it returns from one;
- it is on the ref that the person trusts;
- the person decided it in another worktree, and a commit has brought that here.

Everything else, such as an agent writing old text back, is left for the Inbox. So is a line that
left, and that fails to return when its branch is merged or deleted, or its stash is dropped.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from memdesk.branches.decisions import Decided, Decisions
from memdesk.branches.departures import Departure, Departures
from memdesk.branches.line_keys import (
    NO_CHANGE,
    NO_KEYS,
    ChangedKeys,
    Keys,
    are_old,
    in_part,
    keys_of,
    renewed,
    same_order,
    text_key,
    without_lines,
    without_strays,
)
from memdesk.branches.position import Position, PutAside
from memdesk.model.inbox import FileEdit
from memdesk.model.plans import Area, Step
from memdesk.text.merge import same_lines


def following(
    edits: Sequence[FileEdit],
    stored: Mapping[str, Departures],
    git: Position,
    decisions: Decisions,
) -> Iterator[Step]:
    """The steps for Memdesk's records. Each edit leads from a reviewed text to a live one."""
    for edit in edits:
        before = stored.get(edit.file, Departures())
        if not _has_a_reason(before, git, decisions):
            continue
        current = before._replace(away=tuple(_renewed(each, edit, git) for each in before.away))
        reviewed, after = _File(edit, current, git, decisions).followed()
        if reviewed != edit.before:
            yield Step(Area.REVIEWED, edit.file, edit.before, reviewed)
        if after != before:
            yield Step(Area.LEFT, edit.file, None, after.dump())


def _has_a_reason(stored: Departures, git: Position, decisions: Decisions) -> bool:
    """Whether any line could come or go. Usually none can, and then no file need be parsed."""
    return bool(
        stored.away
        or git.stashes(besides=stored.spent)
        or (git.checkout not in stored.spent and git.branches)
        or git.trusted
        or decisions.others
    )


def _renewed(departure: Departure, edit: FileEdit, git: Position) -> Departure:
    """A line with an old key gets its place from the text that left, or else cannot return."""
    source, text, went, came = departure
    if are_old(went):
        is_back = text == text_key(edit.file, edit.after)
        former = edit.after if is_back else git.former_text(source, edit.file)
        went = renewed(went, edit.file, former)
    return Departure(source, text, went, renewed(came, edit.file, edit.before))


class _File:
    """The rules work on `_expected`, the lines that the file should have. The text comes last."""

    def __init__(
        self,
        edit: FileEdit,
        departures: Departures,
        git: Position,
        decisions: Decisions,
    ) -> None:
        self._edit, self._name, self._stored = edit, edit.file, departures
        self._git, self._decisions = git, decisions
        self._reviewed, self._live = (keys_of(edit.file, data) for data in edit[1:])
        self._expected = self._reviewed
        self._away = list(departures.away)
        # Lines that only change places are followed if git had the whole text in that order.
        self._order_is_known = any(each.text == self._live_text for each in self._away)

    def followed(self) -> tuple[bytes | None, Departures]:
        self._end_departures()
        self._leave_with_stashes()
        if self._git.checkout not in self._stored.spent:
            self._leave_with_branches()
        self._return_early()
        self._allow(self._on_trusted_ref())
        self._allow(self._decided_elsewhere())
        reviewed, away = self._text(), tuple(self._away)
        if (reviewed, away) == (self._edit.before, self._stored.away):
            return reviewed, self._stored
        return reviewed, self._git.noted(away)

    def _expect(self, lines: Keys, *, without: Keys) -> None:
        self._expected = (self._expected - without) | lines

    # Leaving and returning

    def _end_departures(self) -> None:
        """Once a source is merged or gone, its lines are expected here, so that a loss shows."""
        for each in reversed(self._stored.away):
            if each.source not in self._git.still_away:
                self._take_back(each)
            elif not self._git.is_stash(each.source):
                # These came by another way, such as a squash, and then a commit took them out.
                lost = (each.went & self._removed_since(each.source)) - self._committed
                self._return(ChangedKeys(lost, NO_KEYS))

    def _leave_with_stashes(self) -> None:
        for stash in self._git.stashes(besides=self._stored.spent):
            went, came = self._own_lines(stash)
            # If none of its lines is gone, it may have been applied again.
            self._leave(stash, went, came if went else came & self._live)

    def _leave_with_branches(self) -> None:
        """What a branch takes with it depends on the present one, so all are worked out anew."""
        still_here = self._reviewed & self._expected  # If this branch lacks one, that must show.
        for each in self._away[::-1]:
            if not self._git.is_stash(each.source):
                self._take_back(each)
        for branch in self._git.branches:
            went, came = self._own_lines(branch)
            if went or came:
                # What this branch has itself lost or gained, as by a reset, is its own doing.
                visited = self._git.since_checkout(self._name)
                went = went.difference(self._removed_since(branch.id), *visited)
                always_here = came.intersection(*visited) - self._ever_removed
                came = always_here | (came & still_here)
                lost, returned = self._git.moved_back(self._name)
                if went & lost:  # Once the person has accepted that loss, it is no news.
                    went -= lost - self._decided.ever_out
                came -= returned
            self._leave(branch, went, came)

    def _own_lines(self, source: PutAside) -> tuple[Keys, Keys]:
        """The lines that it added and that are gone here, and the reviewed ones that it removed."""
        added, removed = source.change(self._name)
        went = (added & self._expected) - self._live - self._committed
        return went, self._taken_out(removed - self._expected)

    def _leave(self, source: PutAside, went: Keys, came: Keys) -> None:
        _, reviewed, live = self._edit
        committed = self._git.text(self._git.head, self._name)
        whole = same_lines(source.texts.get(self._name), reviewed) and same_lines(committed, live)
        only_moves = whole and self._reviewed == self._live and not same_lines(reviewed, live)
        if went or came or only_moves:
            self._order_is_known |= whole
            known = (each.text for each in self._stored.away if each.source == source.id)
            text = next(known, text_key(self._name, reviewed))
            self._away.append(Departure(source.id, text, went, came))
            self._expect(came, without=went)

    def _take_back(self, departure: Departure) -> None:
        self._away = [each for each in self._away if each.source != departure.source]
        self._expect(departure.went, without=departure.came)

    def _return_early(self) -> None:
        """Lines whose source is still away, as after a cherry-pick or `git stash apply`."""
        for _, _, went, came in self._away.copy():
            added, removed = self._change.within(ChangedKeys(went, came))
            if not (added or removed):
                continue
            if not (went <= self._live and came.isdisjoint(self._live)):  # Only a part is back.
                added, removed = added & self._committed, removed - self._committed
            if went and went.isdisjoint(self._live):  # Nothing has taken their place.
                removed = NO_KEYS
            self._return(ChangedKeys(added - self._taken_out(added & self._ever_removed), removed))

    def _return(self, lines: ChangedKeys) -> None:
        """A line is let back only once."""
        self._expect(lines.added, without=lines.removed)
        rest = (each.without(lines) for each in self._away)
        self._away = [each for each in rest if each]

    # The other two reasons

    def _allow(self, lines: ChangedKeys) -> None:
        """A change that the person has rejected waits, however it comes again."""
        added, removed = self._change.within(lines)
        if added or removed:
            refused = self._decided.refused
            self._expect(added - refused.added, without=removed - refused.removed)

    def _on_trusted_ref(self) -> ChangedKeys:
        """A line that the person has taken out still waits if it is written again."""
        if not (trusted := self._git.trusted):
            return NO_CHANGE
        text = self._git.text(trusted.common, self._name)
        self._order_is_known |= same_lines(text, self._edit.after)
        common, latest = (self._git.keys(commit, self._name) for commit in trusted)
        added, removed = self._change.added & (common | latest), self._change.removed - common
        if removed:
            removed &= self._git.removed_between(self._stored.trusted, trusted.common, self._name)
        if removed != self._change.removed:
            added &= latest  # The ref's older lines must not replace newer ones, as after a reset.
        return ChangedKeys(added - self._taken_out(added), removed)

    def _decided_elsewhere(self) -> ChangedKeys:
        """Once a commit has reversed such a decision, making it again is a new change."""
        added, removed = self._decided.elsewhere if self._decisions.others else NO_CHANGE
        if not (added or removed):
            return NO_CHANGE
        return ChangedKeys(
            (added & self._committed) - self._ever_removed,
            (removed & self._ever_removed) - self._committed,
        )

    # From lines to text

    def _text(self) -> bytes | None:
        _, reviewed, live = self._edit
        absent = self._expected - self._live - self._reviewed
        lost = absent - self._taken_out(absent)  # An old branch's old lines are not wanted back.
        if self._expected - absent == self._live and not lost:
            if same_lines(reviewed, live):
                return reviewed
            if self._order_is_known or (self._live != self._reviewed and same_order(self._edit)):
                return live
        change = ChangedKeys(self._expected - self._reviewed, self._reviewed - self._expected)
        text = self._with_lost(in_part(self._edit, change), lost)
        text = without_lines(self._name, text, change.removed)
        return without_strays(FileEdit(self._name, text, live), self._expected | self._reviewed)

    def _with_lost(self, text: bytes | None, lost: Keys) -> bytes | None:
        """Only digests of these lines are stored, so their words come from git."""
        sources = (each.source for each in self._stored.away if each.went & lost)
        for source in sources:
            if former := self._git.former_text(source, self._name):
                text = in_part(FileEdit(self._name, text, former), ChangedKeys(lost, NO_KEYS))
        return text

    # What is known of the file

    @property
    def _change(self) -> ChangedKeys:
        """What no rule has accounted for yet."""
        return ChangedKeys(self._live - self._expected, self._expected - self._live)

    @cached_property
    def _live_text(self) -> str:
        return text_key(self._name, self._edit.after)

    def _taken_out(self, lines: Keys) -> Keys:
        """Those that were reviewed text until the person removed them."""
        return lines and lines & self._decided.anywhere.removed

    def _removed_since(self, source: str) -> Keys:
        """By this branch, after it parted from the source."""
        return self._git.removed_between(source, self._git.head, self._name)

    @cached_property
    def _committed(self) -> Keys:
        return self._git.keys(self._git.head, self._name)

    @cached_property
    def _ever_removed(self) -> Keys:
        return self._git.ever_removed(self._git.head, self._name)

    @cached_property
    def _decided(self) -> Decided:
        return self._decisions.on(self._name)
