"""Renames a topic, and takes every link to it along."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.references import redirect
from memdesk.kinds.hub.topics import is_topic
from memdesk.markdown.excerpt import rebased
from memdesk.markdown.links import is_outside
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.store import LOOSEST_SPELLING
from memdesk.text.names import slug


class Rename(Action):
    id = "rename"
    label = "Rename"
    done = "Renamed"
    batches = False
    scope = Scope.ENTRY
    to: str = ""

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return is_topic(entry.file)

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        folder, name = posixpath.split(self.entry)
        default = posixpath.join(folder, slug(name[:-3]) + ".md")
        yield Field("to", "New file name", default=default, required=True)

    def plan(self, draft: Draft) -> None:
        old = draft.entry(self).file
        new = posixpath.normpath(self.to.strip().removesuffix(".md") + ".md")
        if new == old:
            return
        if (
            is_outside(new)
            or not is_topic(new)
            or re.search(r'[\x00-\x1f<>:"\\|?*]|(?:^|/)\.', new)
        ):
            raise MemdeskError(
                f"{new!r} is not a usable topic name.", "Use letters, digits and hyphens."
            )
        if LOOSEST_SPELLING.key(new) in map(LOOSEST_SPELLING.key, draft.taken - {old}):
            raise Refused(f"{new} exists already.", "Choose another name, or merge the two.")
        redirect(draft, targets_in(draft.snapshot), old, new, keeps_its_name=True)
        draft.rename(old, new, rebased(draft.document(old), old, new))
        draft.note("New name", f"{old} becomes {new}.")
