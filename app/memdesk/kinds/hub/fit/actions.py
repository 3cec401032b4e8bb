"""Brings a hub within its budgets by moving text out, the most perishable first."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from datetime import date

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.hub.checks import is_log_line
from memdesk.kinds.hub.fit import proof
from memdesk.kinds.hub.fit.divide import divided
from memdesk.kinds.hub.fit.layout import Layout
from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.kinds.hub.listing import TOP
from memdesk.kinds.hub.outline import GENERATED, HUB, Lifetime, lifetime, loaded_hub, outline
from memdesk.kinds.hub.shorten import USUAL_WIDTH
from memdesk.kinds.protocol import Action, Scope
from memdesk.markdown.roles import Role
from memdesk.model.entries import Snapshot
from memdesk.model.intents import Act, Field, Input
from memdesk.model.notes import Tone
from memdesk.text.dates import first_date
from memdesk.text.names import counted

_POINTER = re.compile(r"- \[[^\]]*\]\((?:[^)]*\) — [\d,]+ entr(?:y|ies):|index-more-topics)")
_DATE_CELL = re.compile(r"\| *[\d/-]{10} *(?:\||$)")
_SHORT_OPENING = 12  # Blocks. A longer one is an index or a log, not an introduction.
_RECENT_KEPT = 3  # Journal lines that stay when the rest is moved out.
_MOST_RETURNS = 40
_ROOMY, _FULL = 0.7, 0.9  # Shares of the target.


def _fit(draft: Draft, act: Act, *, may_divide: bool = True) -> None:
    keep = set(act.values.get("keep", "").split("\n"))
    layout = _layout(draft)
    queue = [b for b in _leaving_order(layout) if (layout.section_of[b].title or TOP) not in keep]
    target = draft.policy.near_percent

    def shares(moved: list[Piece], more: str = "") -> float:
        loaded_text = loaded_hub(layout.estimate(moved, more), draft.policy)
        return max(budget.used * 100 / budget.limit for budget in loaded_text.budgets)

    if shares([]) <= _ROOMY * target:
        layout = _layout(draft, draft.policy.bullet_codepoints)  # There is room to say more.
    if shares(queue) > target:
        raise Refused(
            f"The hub would still be at {shares(queue):.0f}% with everything movable moved out.",
            "Keep fewer sections in the hub." if any(keep) else "Raise the limits in the policy.",
        )
    moved = _fewest(queue, lambda pieces: shares(pieces) <= target, lambda b: shares(b) / target)
    if may_divide and moved and shares(moved) <= _ROOMY * target:  # One huge block emptied it.
        text = divided(layout.hub, moved[-1], lambda head: shares(moved, head) <= _FULL * target)
        if text:
            draft.write(HUB, text)
            _fit(draft, act, may_divide=False)
            return
    _carry_out(draft, layout, moved)
    proof.require_fit(draft)


def _fewest(
    queue: list[Piece],
    fits: Callable[[list[Piece]], bool],
    fullness: Callable[[list[Piece]], float],
) -> list[Piece]:
    """The shortest run of the queue that is enough, less whatever then fits back in."""
    if fits([]):
        return []
    count = bisect_left(range(len(queue) + 1), True, key=lambda n: fits(queue[:n]))
    moved = queue[:count]
    if fullness(moved) < _FULL:  # One large block went, and small ones before it need not.
        last, earlier = moved[-1:], moved[:-1]
        needed = bisect_left(range(len(earlier) + 1), True, key=lambda n: fits(earlier[:n] + last))
        moved = earlier[:needed] + last
        for piece in reversed(moved[:-1][-_MOST_RETURNS:]):
            if fits(fewer := [other for other in moved if other != piece]):
                moved = fewer
    return moved


def _layout(draft: Draft, width: int = USUAL_WIDTH) -> Layout:
    if reason := draft.original.sources.unread.get(HUB):
        raise MemdeskError(f"{HUB} is unassessed: {reason.lower()}.", "Fix that first.")
    if HUB not in draft.files:
        raise Refused(f"There is no {HUB} to rearrange.", "Create it from Findings first.")
    if GENERATED.search(draft.text(HUB)):
        raise Refused("This hub is generated from memory nodes.", "Edit the nodes instead.")
    return Layout(draft, width)


def _logged(layout: Layout, piece: Piece) -> date | None:
    line = layout.hub.lines[piece.start].lstrip("-*+| \t")
    above = (first_date(layout.hub.lines[index]) for index in reversed(piece.context))
    own = None
    if piece.role in (Role.BULLET, Role.TABLE) and is_log_line(line):
        own = first_date(line)
    elif piece.role is Role.TABLE and (cell := _DATE_CELL.search(line)):
        own = first_date(cell[0])
    return own or next(filter(None, above), None) or first_date(layout.section_of[piece].title)


def _leaving_order(layout: Layout) -> list[Piece]:
    """Old log lines first; then each lifetime in turn, from the end of the file."""
    policy = layout.draft.policy
    opening = sum(not section.level for section in layout.section_of.values())
    introduces = len(layout.hub.sections) > 1 and opening <= _SHORT_OPENING
    lives = {s: lifetime(s.title, policy) for s in layout.hub.sections}

    def rank(piece: Piece) -> tuple[int, date, int]:
        section, day = layout.section_of[piece], _logged(layout, piece)
        life = lives[section]
        if not section.level and not day and (introduces or piece.role is Role.TEXT):
            life = Lifetime.DURABLE  # The opening says what the project is.
        if _POINTER.match(layout.hub.lines[piece.start]):
            return (
                Lifetime.DURABLE + 1,
                date.max,
                0,
            )  # Moving it would bury what an earlier fit moved.
        if day and life is not Lifetime.DURABLE:
            life = Lifetime.PERISHABLE
        return life, day or date.max, -piece.start

    return sorted(layout.section_of, key=rank)


def _carry_out(draft: Draft, layout: Layout, moved: list[Piece], *, shorten: bool = True) -> None:
    before = set(draft.files)
    shortened = layout.write(moved, shorten=shorten)
    if draft.files[HUB] == draft.original.files.get(HUB):
        return
    proof.require_nothing_lost(draft)
    new_files = len(draft.files.keys() - before)
    done = {
        f"{counted(shortened, 'bullet')} shortened": shortened,
        f"{counted(len(moved), 'entry', 'entries')} moved out": moved,
        counted(new_files, "new file"): new_files,
        "durable sections put first": layout.reorders,
    }
    draft.note("Changes", ", ".join(filter(done.get, done)).capitalize() + ".")
    draft.note("Checked", "Every word is in the hub or at most two links from it.", Tone.GOOD)


def _keep_field(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    hub = outline(snapshot.loaded_texts[0].text if snapshot.loaded_texts else "")
    titles = dict.fromkeys(section.title for section in hub.sections if section.title)
    if titles:
        yield Field("keep", "Keep in the hub", Input.CHOICES, options=tuple((t, t) for t in titles))


def _reorder(draft: Draft, act: Act) -> None:
    _carry_out(draft, _layout(draft), [], shorten=False)


def _move_journal(draft: Draft, act: Act) -> None:
    layout = _layout(draft)
    dated = [piece for piece in _leaving_order(layout) if _logged(layout, piece)]
    _carry_out(draft, layout, dated[:-_RECENT_KEPT], shorten=False)


def _move_section_out(draft: Draft, act: Act) -> None:
    layout = _layout(draft)
    section = layout.hub.section_at(draft.locate(act)[1])
    inside = [piece for piece, stores in layout.section_of.items() if stores == section]
    _carry_out(draft, layout, inside, shorten=False)


ACTIONS = (
    Action("fit", "Fit to budget", Scope.STORE, _fit, _keep_field),
    Action("reorder", "Put durable sections first", Scope.STORE, _reorder, listed=False),
    Action("move-journal", "Move the journal out", Scope.STORE, _move_journal, listed=False),
    Action("extract-section", "Move the section to a topic file", Scope.LINE, _move_section_out),
)
