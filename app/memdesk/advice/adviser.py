"""What to say at each moment of one conversation. Each answer is empty if there is no news."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdesk.advice import notes, reading
from memdesk.advice.notes import Remark
from memdesk.advice.session import Session
from memdesk.model.store import Store
from memdesk.records.app_dirs import AppDirs
from memdesk.storage.git import repository_around

if TYPE_CHECKING:
    from memdesk.advice.checkpoint import Checkpoint

_AT_THE_END = "stop "  # Having read of a lead, an agent has not yet been asked to correct it.


class Adviser:
    def __init__(self, stores: Sequence[Store], session: str, agent: str = "") -> None:
        """A subagent has a context of its own, so it has not been told what the session has."""
        self._stores, self._name = stores, session
        self._session = Session(AppDirs.default().state / "sessions", session, agent)

    @property
    def _checkout(self) -> Path | None:
        return next((repository_around(s.project or s.root) for s in self._stores), None)

    def _checkpoint(self, checkout: Path) -> Checkpoint:
        from memdesk.advice.checkpoint import Checkpoint

        return Checkpoint(checkout, self._name)

    def at_the_start(self, subagent: str = "", *, has_forgotten: bool = False) -> str:
        """It checks every entry, which also makes the reads that follow quick."""
        from memdesk.advice.remarks import Remarks

        if has_forgotten:
            self._session.forget()
        found, edited = list[Remark](), list[str]()
        for store in self._stores:
            if not store.is_an_agents or store.root.name == subagent:
                reading.keep(remarks := Remarks(store, lambda entry: True))
                found += remarks.on_the_hub() if remarks.is_loaded else ()
                edited += remarks.uncommitted_sources()
        if self._session.turn_began is None and not subagent and (checkout := self._checkout):
            self._checkpoint(checkout).renew(edited)
        return self._said(notes.AT_THE_START, found)

    def begin_turn(self) -> None:
        """A turn that was interrupted, or went on after advice, counts with the next."""
        if self._session.is_settled:
            self._session.mark(settled=False)
            if checkout := self._checkout:
                self._checkpoint(checkout).renew()

    def with_a_read(self, path: Path) -> str:
        if not (around := [store for store in self._stores if path.is_relative_to(store.root)]):
            return ""
        store = max(around, key=lambda each: len(each.root.parts))
        file = path.relative_to(store.root).as_posix()
        return self._said(notes.WITH_A_READ, reading.remarks_on(store, file))

    def after_a_turn(self) -> str:
        new = self._left_behind()
        self._session.tell(each.id for each in new[: notes.MOST_NOTES])
        return notes.worded(notes.AFTER_A_TURN, new)

    def for_the_person(self) -> str:
        """Where the agent is not advised: how many lines, and their places."""
        from memdesk.text.names import counted

        if not (places := list(dict.fromkeys(each.place for each in self._left_behind()))):
            return ""
        named = ", ".join(Path(place).name for place in places[: notes.MOST_NOTES])
        named += ", …" * (len(places) > notes.MOST_NOTES)
        count = counted(len(places), "line of memory mentions", "lines of memory mention")
        return f"Memdesk: {count} what has just changed ({named}). Open Memdesk to repair that."

    def _said(self, frame: tuple[str, str], remarks: Sequence[Remark]) -> str:
        """They count as told before they are, since a failure to note that would repeat them."""
        new = list({r.id: r for r in remarks if r.id not in self._session.told}.values())
        self._session.tell(each.id for each in new[: notes.MOST_NOTES])
        return notes.worded(frame, new)

    def _left_behind(self) -> list[Remark]:
        from memdesk.advice.turn import review_turn

        if not (checkout := self._checkout):
            return []
        session = self._session
        found = review_turn(checkout, self._stores, session.turn_began, self._checkpoint(checkout))
        new = [each for each in found if _AT_THE_END + each.id not in session.told]
        session.tell(_AT_THE_END + each.id for each in new)
        session.mark(settled=not new)
        return new
