"""Routes each command to the window or to the open view."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from memdesk.editing.intents import FixAll
from memdesk.ui.agent_check.dialog import check_them_all
from memdesk.ui.commands import COMMANDS, VIEWS, Choice, CommandId, Handlers, WhyNot
from memdesk.ui.decisions import to_undo
from memdesk.ui.dialogs.messages import tell
from memdesk.ui.dialogs.palette import Palette, show_keys
from memdesk.ui.menus import build_menus
from memdesk.ui.store_commands import open_wizard, store_handlers
from memdesk.version import __version__

if TYPE_CHECKING:
    from memdesk.ui.window import Window

_ABOUT = (
    f"Version {__version__}, under the MIT licence. "
    "It makes no network request and starts your agent only when you ask.\n\n"
    "It uses Qt and PySide6 under the GNU LGPL, version 3."
)


class WindowCommands:
    def __init__(self, window: Window) -> None:
        self._window, self._controller = window, window.controller
        self._preferences, self._explained = window.preferences, False
        self.actions = build_menus(window, self.run, self.handlers, self._choices)
        # One key moves several things, each of which changes what can be done.
        self.due = QTimer(window, singleShot=True, interval=0)
        self.due.timeout.connect(self._refresh)

    def handlers(self) -> Handlers:
        window, controller, view = self._window, self._controller, self._window.view
        own: Handlers = {
            "add-store": partial(open_wizard, window, controller),
            "quit": window.close,
            "palette": self._show_palette,
            "keys": partial(show_keys, window),
            "about": partial(tell, window, "Memdesk", _ABOUT),
            "notify": self._toggle_notifying,
            "scheme-system": partial(self._set_scheme, "system"),
            "scheme-light": partial(self._set_scheme, "light"),
            "scheme-dark": partial(self._set_scheme, "dark"),
            **store_handlers(window, controller),
        }
        if controller.key:
            own |= {name: partial(window.show_view, name) for name in VIEWS}
            spans = view and view.spans_stores
            undoing = to_undo(
                controller.decisions,
                controller.scans,
                controller.scans if spans else [controller.key],
            )
            own |= {
                "check-all": check_them_all(window, controller, every_project=bool(spans)),
                "next-store": partial(self._step_store, 1),
                "previous-store": partial(self._step_store, -1),
                "new": view.editing.creator() if view and window.view_name != "overview" else None,
                "undo": partial(controller.apply_together, undoing) if undoing else None,
            }
            if controller.writing:
                own["undo"] = WhyNot.BUSY
        always: Handlers = {"filter": self._search, "back": window.back if window.trail else None}
        return own | (view.handlers() | always if view else {})

    def run(self, command: CommandId) -> None:
        if handler := self.handlers().get(command):
            if self._explained:
                self._window.footer.say("")
            handler()
        else:
            self._window.footer.say(COMMANDS[command].why_not if handler is None else handler)
        self._explained = not handler
        self.due.start()

    def _refresh(self) -> None:
        view, scheme = self._window.view, self._preferences.get("scheme")
        checked = (f"scheme-{scheme or 'system'}", "notify" * self._preferences.notifies)
        for command, action in self.actions.items():
            action.setChecked(command in checked)
        self._window.footer.hints.show_hints(view.worded_hints() if view else (), self.handlers())

    def _choices(self) -> list[Choice]:
        if not (view := self._window.view) or self._window.view_name == "overview":
            return []
        plain = Choice("Fix all that need no judgement…", partial(view.editing.act, FixAll()))
        return [*view.choices(), plain] + [
            Choice(f"{available.label}…", partial(view.editing.act, available()))
            for available in self._controller.service.actions.for_store()
        ]

    def _show_palette(self) -> None:
        handlers = self.handlers()
        commands = [
            Choice(c.label, partial(self.run, c.id), c.key_hint if c.keys else "")
            for c in COMMANDS.values()
            if handlers.get(c.id)
        ]
        stores = [
            Choice(f"Open {each.store.name}", partial(self._window.open_store, key, "hub"))
            for key, each in self._controller.listed.items()
        ]
        distinct = {c.label: c for c in (*commands, *self._choices(), *stores)}
        Palette(self._window, list(distinct.values())).open()

    def _search(self) -> None:
        """A view with no search of its own, or nothing to search, hands over to Entries."""
        view = self._window.view
        if not (view and not view.is_empty and view.handlers().get("filter")):
            self._window.go_to_entry("")
        if view := self._window.view:
            view.run("filter")

    def _step_store(self, step: int) -> None:
        keys = list(self._controller.listed)
        self._window.open_store(keys[(keys.index(self._controller.key) + step) % len(keys)])

    def _toggle_notifying(self) -> None:
        self._preferences.put("notify", "off" if self._preferences.notifies else "on")

    def _set_scheme(self, scheme: str) -> None:
        self._preferences.put("scheme", scheme)
        self._window.apply_scheme()
