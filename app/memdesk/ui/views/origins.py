"""The conversations that wrote an entry or an item. They are looked up in the background."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame

from memdesk.errors import MemdeskError
from memdesk.model.entries import Entry
from memdesk.model.inbox import Item
from memdesk.model.usage import Origin
from memdesk.text.names import shorten
from memdesk.transcripts.wording import UNKNOWN, heading_of, request_of, warning_of
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.widgets.basics import STRETCH, Banner, Text, clear, column


class Origins(QFrame):
    """Hidden where transcripts are not read. `brief` is the newest alone, in a few lines."""

    def __init__(self, controller: Controller, *, brief: bool) -> None:
        super().__init__()
        self._controller, self._brief = controller, brief
        self._looking = Latest(controller, self, "transcripts")
        self._shown: object = None
        self._body = column(margins=0 if brief else 14, spacing=4)
        self.setLayout(self._body)
        self.hide()

    def show_for(self, subject: Entry | Item | None) -> None:
        service, scan = self._controller.service, self._controller.scan
        if not (subject and scan and service.store.original.reads_transcripts):
            subject = None
        self.setVisible(subject is not None)
        # A transcript is written after the file, so a new check may have more to tell.
        shown = subject and scan and (service.store.key, subject.id, subject.text)
        if shown != self._shown:
            self._say("Looking for the conversation that wrote it…")
        self._shown = shown
        self._looking.drop()
        if subject and scan:
            look = partial(service.origins, subject, scan.snapshot)
            self._looking.ask(look, self._draw, self._failed)

    def _failed(self, error: MemdeskError) -> None:
        self._say(f"Its origin is unknown. {error}")

    def _say(self, text: str) -> None:
        clear(self._body)
        self._body.addWidget(Text(text, "muted", wrap=True))

    def _draw(self, origins: Sequence[Origin] | None) -> None:
        if not origins:
            self._say(UNKNOWN)
            return
        clear(self._body)
        for origin in origins[:1] if self._brief else origins:
            request = shorten(request_of(origin), 220) if self._brief else request_of(origin)
            warning = Banner()
            lines = Text(heading_of(origin), "strong"), Text(request, wrap=True), warning
            self._body.addLayout(
                column(*lines, margins=(0, 0, 0, 12 * (not self._brief)), spacing=3)
            )
            warning.say(warning_of(origin))
        if not self._brief:
            self._body.addLayout(column(STRETCH), 1)
