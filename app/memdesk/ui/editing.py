"""The ways to change the open store, each as a handler that opens its dialog."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from memdesk.editing.action import Action, Intent
from memdesk.editing.common import Archive, FitHub, New, Purge, Unlock, UpdateClaims, Verify
from memdesk.editing.intents import Field, FixAll, Input
from memdesk.errors import MemdeskError
from memdesk.model.entries import Entry
from memdesk.review import copy_entry
from memdesk.review.never_read import never_read
from memdesk.text.names import counted, shorten
from memdesk.ui.commands import Choice, Handler
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.base import FormDialog
from memdesk.ui.dialogs.editor import edit_file
from memdesk.ui.dialogs.messages import confirm, tell
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.widgets.diff import Notes
from memdesk.worklist.spots import STILL_PREFERRED, is_preference

_NEVER_RUN = (".md", ".txt", ".toml", ".json", ".jsonl")
_GOTO_EDITORS = ("code", "codium", "cursor")
_COLON_EDITORS = ("subl", "zed")
_PLUS_EDITORS = ("gvim", "mvim", "emacs", "emacsclient", "gedit")
_ARCHIVED = "Memdesk keeps its text outside the store. Entries lists it, and can restore it."


class Editing:
    """A method that returns a handler returns None where the action does not apply."""

    def __init__(self, parent: QWidget, controller: Controller) -> None:
        self.parent, self.controller = parent, controller

    @property
    def writable(self) -> bool:
        scan = self.controller.scan
        return scan is not None and not scan.read_only

    def creator(self) -> Handler | None:
        return partial(self.act, New()) if self.writable else None

    def act(self, act: Action | FixAll, subject: str = "") -> None:
        if isinstance(act, FixAll):
            title = f"Fix every “{subject}”" if subject else "Fix all that need no judgement"
            self.preview(title, act)
        elif isinstance(act, Unlock):
            self._unlock()
        elif isinstance(act, Purge):
            self.purge(act.entry)
        else:
            act = self.controller.service.actions.own_form_of(act)
            if isinstance(act, FitHub):
                from memdesk.ui.dialogs.fit.dialog import FitDialog  # Few starts need it.

                unread = never_read(scan) if (scan := self.controller.scan) else {}
                FitDialog(self.parent, self.controller, act.knowing(unread)).open()
            else:
                title = f"{act.label}: {subject}" if subject else act.label
                self.preview(title, act, lead=_ARCHIVED * isinstance(act, Archive))

    def entry_action(self, entry: Entry | None, action: type[Action]) -> Handler | None:
        offered = (
            self.controller.service.actions.for_entry(entry) if entry and self.writable else ()
        )
        if not entry or not any(issubclass(each, action) for each in offered):
            return None
        return partial(self.act, action(entry=entry.id, revision=entry.revision), entry.title)

    def archiver(self, entries: Sequence[Entry], reason: str = "") -> Handler | None:
        if not (able := [entry for entry in entries if self.entry_action(entry, Archive)]):
            return None
        actions = [Archive(entry=e.id, revision=e.revision, reason=reason) for e in able]
        if len(entries) == 1:
            return partial(self.act, actions[0], able[0].title)
        title = f"Archive {counted(len(able), 'entry', 'entries')}"
        lead = shorten("; ".join(entry.title for entry in able), 400)
        return partial(self.preview, title, *actions, lead=lead)

    def preview(self, title: str, *intents: Intent, lead: str = "") -> None:
        own = self.controller.service.actions.own_form_of
        intents = tuple(own(each) if isinstance(each, Action) else each for each in intents)
        PlanDialog(self.parent, self.controller, title, *intents, lead=lead).open()

    def verifier(self, entries: Sequence[Entry]) -> Handler | None:
        """Verifies the preferences among these on the person's word."""
        scan = self.controller.scan
        actions = [
            Verify(entry=entry.id, revision=entry.revision, evidence=STILL_PREFERRED)
            for entry in entries
            if scan and self.writable and is_preference(scan, entry)
        ]
        return partial(self.controller.apply, *actions) if actions else None

    def updater(self, entries: Sequence[Entry]) -> Handler | None:
        trust = self.controller.scan.trust if self.controller.scan else {}
        able = [
            e
            for e in entries
            if e.id in trust and trust[e.id].updatable and self.file_editor(e.file)
        ]
        if not able:
            return None
        what = able[0].title if len(entries) == 1 else counted(len(able), "entry", "entries")
        actions = (UpdateClaims(entry=entry.id, revision=entry.revision) for entry in able)
        return partial(self.preview, f"{UpdateClaims.label}: {what}", *actions)

    def entry_choices(self, entry: Entry | None) -> list[Choice]:
        if entry is None:
            return []
        actions = self.controller.service.actions
        choices = [
            Choice(
                f"{available.label}…",
                partial(self.act, available(entry=entry.id, revision=entry.revision), entry.title),
            )
            for available in actions.for_entry(entry)
            if self.writable
        ]
        if actions.copyable(entry) and self.controller.authorized.keys() - {self.controller.key}:
            copy = partial(_copy_entry, self.parent, self.controller, entry)
            choices.append(Choice("Copy to another store…", copy))
        return [*choices, Choice("Purge from Memdesk's records…", partial(self.purge, entry.id))]

    def file_editor(self, file: str | None, line: int | None = None) -> Handler | None:
        scan = self.controller.scan
        if (
            not file
            or not scan
            or not self.writable
            or not self.controller.service.actions.editable(scan.snapshot, file)
        ):
            return None
        return partial(edit_file, self.parent, self.controller, file, line)

    def own_editor(self, file: str | None, line: int | None = None) -> Handler | None:
        scan = self.controller.scan
        on_disk = file and scan and file in scan.snapshot.sources.modes
        return (
            partial(open_outside, self.controller.service.store.root / (file or ""), line or 1)
            if on_disk
            else None
        )

    def _unlock(self) -> None:
        controller, service = self.controller, self.controller.service
        if holder := service.lock_holder():
            question = (
                f"{holder.file} was {holder}. Remove it only if nothing is writing to this store."
            )
            remove = partial(
                controller.ask,
                self.parent,
                lambda: service.unlock(holder),
                lambda _: controller.said.emit("Removed the lock"),
                writes=True,
            )
            confirm(self.parent, question, "Remove the lock", remove)

    def purge(self, entry: str) -> None:
        controller, service = self.controller, self.controller.service

        def done(caveat: str) -> None:
            controller.said.emit(f"Purged {entry}")
            controller.rescan(service.store.key)
            if caveat:
                tell(self.parent, "Purged, but not gone", caveat)

        question = (
            f"Erase the text of {entry} from Memdesk's history, "
            "archive and proposals? The store's own files stay as they are. This cannot be undone."
        )
        confirm(
            self.parent,
            question,
            "Purge",
            partial(controller.ask, self.parent, lambda: service.purge(entry), done, writes=True),
        )


def editor_command(setting: str) -> list[str]:
    """A backslash is no escape on Windows, and people leave a path with spaces unquoted."""
    if os.path.isfile(setting):
        return [setting]
    with suppress(ValueError):
        return QProcess.splitCommand(setting) if os.name == "nt" else shlex.split(setting)
    return []


def open_outside(path: Path, line: int) -> None:
    """Use $VISUAL if it names an editor with a window of its own, and else the desktop's choice."""
    command = editor_command(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    name = Path(command[0]).stem.lower() if command else ""
    arguments = {
        **dict.fromkeys(_GOTO_EDITORS, ("--goto", f"{path}:{line}")),
        **dict.fromkeys(_COLON_EDITORS, (f"{path}:{line}",)),
        **dict.fromkeys(_PLUS_EDITORS, (f"+{line}", str(path))),
        "kate": ("--line", str(line), str(path)),
    }.get(name)
    # A shell parses the arguments of a batch file, and an agent chose the file's name.
    direct = arguments and not command[0].lower().endswith((".cmd", ".bat"))
    if not direct or not QProcess.startDetached(command[0], [*command[1:], *(arguments or ())])[0]:
        # The desktop would run a script, so such a file is only shown in its folder.
        shown = path if path.suffix.lower() in _NEVER_RUN else path.parent
        QDesktopServices.openUrl(QUrl.fromLocalFile(shown))


def _copy_entry(parent: QWidget, controller: Controller, entry: Entry) -> None:
    """The curator first sees what it would disclose."""
    stores = (each.store for key, each in controller.authorized.items() if key != controller.key)
    others = tuple((store.key, f"{store.name} ({store.root})") for store in stores)
    fields = (
        Field("to", "Store", Input.CHOICE, options=others),
        Field("title", "Title", default=entry.title),
        Field("text", "Text", Input.TEXT, entry.body.strip()),
        Field("confirmed", "Everyone who reads that store may see this text", Input.SWITCH),
    )
    dialog, notes = FormDialog(parent, controller, "Copy to another store", *fields), Notes()

    def show_exposure() -> None:
        values = dialog.form.values
        scan, text = controller.scans.get(values["to"]), f"{values['title']}\n{values['text']}"
        readers = (scan and scan.snapshot.policy.readers) or "not recorded"
        dialog.advice.setText(f"It arrives as a proposal. That store's readers: {readers}.")
        notes.show_notes(copy_entry.exposures(text, controller.service.store))

    def copy() -> None:
        values = dialog.form.values
        if values["confirmed"] != "on":
            dialog.complain(MemdeskError("Confirm the wider audience first."))
            return
        target = controller.services[values["to"]]
        work = partial(copy_entry.copy_to, target, entry, values["title"], values["text"])
        dialog.carry_out(work, lambda _: controller.said.emit(f"Proposed in {target.store.name}"))

    dialog.form.changed.connect(show_exposure)
    dialog.ask("Propose it there", copy, notes, size=(760, 520))
    show_exposure()
