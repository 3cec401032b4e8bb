"""“Edit first” on an item's text. An edit that is left unfinished is kept for the next time."""

from __future__ import annotations

from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from memdesk.editing.intents import Promote
from memdesk.model.inbox import Item
from memdesk.text.collisions import merge_preferring
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.editor import Editor

_DRAFT_MERGED = " The agent's newer changes are in it."
_DRAFT_COLLIDES = (
    " The agent has changed a line that you changed; its text will wait as a conflict."
)
_DRAFT_UNDO = "Ctrl+Z shows the item's own text."


class _Draft(NamedTuple):
    began_as: str
    text: str


class Drafts:
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        self._parent, self._controller = parent, controller
        self._drafts: dict[tuple[str, str, str | None], _Draft] = {}

    def __contains__(self, item: Item) -> bool:
        return self._key(item) in self._drafts

    def _key(self, item: Item) -> tuple[str, str, str | None]:
        return self._controller.key, item.file, item.entry

    def edit(self, item: Item, values: dict[str, str]) -> None:
        key = self._key(item)
        draft, merges = self._drafts.pop(key, None), None
        if draft:
            base, ours, theirs = (each.encode() for each in (*draft, item.text))
            merges = (
                merge_preferring(base, ours, theirs).decode(),
                merge_preferring(base, theirs, ours).decode(),
            )
        same = not merges or set(merges[0].splitlines()) == set(merges[1].splitlines())
        collision = None if same else merges
        editor = Editor(
            self._parent,
            self._controller,
            item.file,
            item.text,
            lambda text: [Promote(item.id, values, text, collision=collision)],
            item.verbs[0],
            lambda text: self._drafts.update(
                {key: _Draft(draft.began_as if draft and collision else item.text, text)}
            ),
        )
        editor.open()
        if draft and merges:
            editor.replace_text(merges[0])
            merged = _DRAFT_COLLIDES if collision else _DRAFT_MERGED * (draft.began_as != item.text)
            editor.banner.say(f"This is the draft that you left.{merged} {_DRAFT_UNDO}")
