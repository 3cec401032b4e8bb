"""What every page of the wizard has: a heading, a sentence, and a place for errors."""

from __future__ import annotations

import os
from pathlib import Path

from PySide6.QtWidgets import QWizardPage

from memdesk.errors import MemdeskError
from memdesk.ui.widgets.basics import Complaint, Part, Text, column


class Page(QWizardPage):
    ready = True

    def __init__(self, title: str, lead: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.heading, self.lead = Text(title, "title"), Text(lead, "muted", wrap=True)
        self.error = Complaint()

    def lay_out(self, *parts: Part) -> None:
        self.setLayout(
            column(
                column(self.heading, self.lead, spacing=4),
                *parts,
                self.error,
                margins=10,
                spacing=14,
            )
        )

    def isComplete(self) -> bool:
        return self.ready

    def set_ready(self, ready: bool) -> None:
        self.ready = ready
        self.completeChanged.emit()

    def complain(self, error: MemdeskError | None) -> None:
        self.error.say(str(error or ""))


def typed_path(text: str) -> Path:
    """Unlike `Path.expanduser`, this leaves a half-typed `~name` as it is."""
    return Path(os.path.expanduser(text.strip()))
