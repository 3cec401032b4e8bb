"""The person's own two settings for a store that a team shares through git."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from memdesk.editing.intents import Field, Input
from memdesk.setup.teams import with_team_settings
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button
from memdesk.ui.widgets.form import Form

_SHARE = (
    "Each decision leaves a receipt in the store, with your name, your reason and no memory text. "
    "Once you commit it, teammates see that you have reviewed that text."
)
_TRUST = (
    "Text on a trusted branch skips your Inbox. Name one only if every change to it is reviewed, "
    "as in a pull request, and no agent can push to it."
)


class TeamDialog(Dialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent, "Review with a team")
        self._controller, store = controller, controller.service.store
        self.form = Form(stacked=True)
        sharing = "on" if store.shares_reviews else "off"
        self.form.show_fields(
            (
                Field("share", "Share my reviews", Input.SWITCH, sharing, hint=_SHARE),
                Field(
                    "trust", "Trusted branch", default=store.trusted_ref, hint="Such as origin/main"
                ),
            )
        )
        buttons = (self.cancel_button(), button("Save", self._save, "primary"))
        advice = Text(_TRUST, "small", wrap=True)
        self.lay_out(self.form, advice, STRETCH, buttons=buttons, size=(560, 320))

    def _save(self) -> None:
        controller, values = self._controller, self.form.values
        store, trust, share = controller.service.store, values["trust"], values["share"] == "on"

        def save() -> None:
            controller.stores.authorize(with_team_settings(store, trust.strip(), share))

        def done(_: None) -> None:
            self.accept()
            controller.load_stores()

        controller.ask(self, save, done, self.complain, writes=True)
