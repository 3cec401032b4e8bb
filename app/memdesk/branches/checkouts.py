"""Reads from git's log of HEAD which commits were left for another branch."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

_CHECKOUT = re.compile(r"checkout: moving from (\S+) to (.+)")
_RENAME = re.compile(r"[Bb]ranch: renamed refs/heads/(\S+) to refs/heads/(.+)")
_REBASE_START = re.compile(r"[^:]*\(start\): checkout ")
_REBASE_END = re.compile(r"[^:]*\((finish|abort)\): returning to (?:refs/heads/)?(.+)")


class Checkouts(NamedTuple):
    """Commits, the latest first."""

    left: list[str]
    since: list[str]  # Where HEAD has been since it last left one.
    latest: str  # Names the last move to another commit.
    earlier: list[str]  # Where the present branch stood when it was checked out before.


def checkouts(moves: Iterable[tuple[str, str]]) -> Checkouts:
    """`moves` has each commit that HEAD went to, with git's reason, the oldest first.

    A reset or an amend leaves no branch. A rebase leaves its branch only while it is under way.
    """
    visits: list[list[str]] = [[]]
    branch, rebasing = "", False
    stood: dict[str, list[str]] = {}
    moved_meanwhile: set[int] = set()  # The visits to a branch that was not where it was left.
    for commit, reason in moves:
        if moved := _CHECKOUT.match(reason):
            branch = moved[2]
            if moved[1] != branch:
                stood.setdefault(moved[1], []).extend(visits[-1])
                visits.append([])
                if stood.get(branch, [])[-1:] not in ([], [commit]):
                    moved_meanwhile.add(id(visits[-1]))
        elif renamed := _RENAME.match(reason):
            stood.setdefault(renamed[1], []).extend(visits[-1])
            branch = renamed[2]
        elif _REBASE_START.match(reason):
            rebasing = True
            visits.append([])
        elif rebasing and (ended := _REBASE_END.match(reason)):
            how, name = ended.groups()
            if branch in ("", name):  # Else it was given another branch to check out.
                before, during = visits[-2:]
                visits[-2:] = [before + during] if how == "finish" else [during[:1], before]
            branch, rebasing = name, False
        visits[-1].append(commit)
    visits = [visit for visit in visits if visit] or [[]]
    steps = list(pairwise(visits))[::-1]
    moves_away = (
        f"{left[-1]}..{came[0]}"
        for left, came in steps
        if left[-1] != came[0] or id(came) in moved_meanwhile
    )
    return Checkouts(
        left=list(dict.fromkeys(left[-1] for left, _ in steps)),
        since=list(dict.fromkeys(reversed(visits[-1]))),
        latest=next(moves_away, "none"),
        earlier=[] if rebasing else list(dict.fromkeys(reversed(stood.get(branch, [])))),
    )
