"""What to say at each moment of one conversation. Each answer is empty if there is no news."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from memdesk.advice import notes, reading
from memdesk.advice.session import Session
from memdesk.model.store import Store
from memdesk.records.app_dirs import AppDirs

_FOR_THE_PERSON = "person"


class Adviser:
    def __init__(self, stores: Sequence[Store], session: str, agent: str = "") -> None:
        """A subagent has a context of its own, so it has not been told what the session has."""
        self._stores, self._name = stores, session
        self._folder = AppDirs.default().state / "sessions"
        self._session = Session(self._folder, session, agent)

    def at_the_start(self, subagent: str = "") -> str:
        """It checks every entry, which also makes the reads that follow quick."""
        from memdesk.advice.remarks import Remarks

        found: list[notes.Remark] = []
        for store in self._stores:
            if not store.is_an_agents or store.root.name == subagent:
                reading.keep(remarks := Remarks(store, lambda entry: True))
                found += remarks.on_the_hub() if remarks.is_loaded else ()
        return notes.worded(notes.AT_THE_START, self._session.news(found))

    def begin_turn(self) -> None:
        self._session.begin_turn()

    def with_a_read(self, path: Path) -> str:
        around = [store for store in self._stores if path.is_relative_to(store.root)]
        if not around:
            return ""
        store = max(around, key=lambda each: len(each.root.parts))
        found = reading.remarks_on(store, path.relative_to(store.root).as_posix())
        return notes.worded(notes.WITH_A_READ, self._session.news(found))

    def after_a_turn(self) -> str:
        return notes.worded(notes.AFTER_A_TURN, self._left_behind(self._session))

    def for_the_person(self) -> str:
        """Where the agent is not advised: how many lines, and their places."""
        if self._session.exists:
            return ""
        from memdesk.text.names import counted

        found = self._left_behind(own := Session(self._folder, self._name, _FOR_THE_PERSON))
        own.begin_turn()
        if not (places := list(dict.fromkeys(Path(each.place).name for each in found))):
            return ""
        named = ", ".join(places[: notes.MOST_NOTES]) + ", …" * (len(places) > notes.MOST_NOTES)
        count = counted(len(places), "line of memory mentions", "lines of memory mention")
        return f"Memdesk: {count} what has just changed ({named}). Open Memdesk to repair that."

    def _left_behind(self, session: Session) -> list[notes.Remark]:
        from memdesk.advice.turn import remarks_after

        return session.news(remarks_after(self._stores, session.turn_began))
