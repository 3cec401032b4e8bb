"""Gives a claim its state, with the answer in words."""

from __future__ import annotations

from memdesk.facts.mentions import Mention
from memdesk.model.claims import NOT_THERE, Claim, ClaimState
from memdesk.storage.git.history import Commit

NO_CLAIM = "another memory, or an ordinary word"


def found(mention: Mention, file: str, line: int = 0, detail: str = "") -> Claim:
    detail = detail or _place(file, line)
    return mention.claim._replace(state=ClaimState.FOUND, detail=detail, file=file, file_line=line)


def lacking(mention: Mention, why: str = NOT_THERE) -> Claim:
    return mention.claim._replace(detail=why, lacking=True)


def unknown(mention: Mention, why: str) -> Claim:
    return mention.claim._replace(detail=why)


def no_claim(mention: Mention) -> Claim:
    return unknown(mention, NO_CLAIM)


def gone(mention: Mention, commit: Commit, file: str, line: int) -> Claim:
    where = f" from {file}" if line and not file.endswith(mention.key) else ""
    return mention.claim._replace(
        state=ClaimState.GONE,
        detail=f"removed{where} {_when(commit)}",
        file=file,
        file_line=line,
        commit=commit.id,
    )


def changed(
    mention: Mention,
    commit: Commit,
    file: str,
    line: int,
    now: str,
    *,
    update: str = "",
    said: str = "",
) -> Claim:
    where = f" at {_place(file, line)}" if line else ""
    return mention.claim._replace(
        state=ClaimState.CHANGED,
        detail=f"{said or f'now {now}'}{where}, changed {_when(commit)}",
        now=now,
        update=update,
        file=file,
        file_line=line,
        commit=commit.id,
    )


def _place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file


def _when(commit: Commit) -> str:
    return f"in {commit.id[:7]}" if commit.id else "by an uncommitted edit"
