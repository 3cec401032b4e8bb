"""Rendered Markdown. It loads nothing, opens a link only when asked, and cannot hang the window."""

from __future__ import annotations

from string import Template

from PySide6.QtCore import QEvent, QProcess, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QImage, QShowEvent
from PySide6.QtWidgets import QTextBrowser

from memdesk.hosts.claude_code.settings import own_command
from memdesk.markdown import frontmatter
from memdesk.ui import theme
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.editor_text import to_editor

_PATIENCE_MS = 3000
_STYLE = Template(
    "a { color: $link } pre, code { background: $band; white-space: pre-wrap }"
    " td, th { padding: 4px; border-bottom: 1px solid $line }"
)


class Preview(QTextBrowser):
    _html = ""  # Qt sends change events before __init__ has finished.
    file_chosen = Signal(str)  # A relative link, which only a view can follow.

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Preview")
        self.setTabChangesFocus(True)
        self._text = self._rendered = self._html = ""
        self._process: QProcess | None = None
        self._deadline = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._deadline.timeout.connect(self._give_up)
        self.anchorClicked.connect(self._offer_link)

    def show_markdown(self, text: str) -> None:
        self._text = to_editor(text[frontmatter.parse(text).body_offset :])
        if self.isVisible():
            self._render()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._render()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._html:
            self._show_html()

    def loadResource(self, type: int, name: QUrl | str) -> QImage:
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(0)
        return blank  # Given nothing, or an empty picture, Qt would open the file itself.

    def stop(self) -> None:
        self._deadline.stop()
        if process := self._process:
            self._process = None
            process.finished.disconnect()
            process.kill()
            process.waitForFinished()
            process.deleteLater()

    def _render(self) -> None:
        if self._text == self._rendered:
            return
        self.stop()
        self._rendered, self._html = self._text, ""
        self.setPlainText("Rendering…")
        program, *arguments = own_command()
        self._process = QProcess(self)
        self._process.finished.connect(self._finish)
        self._process.start(program, [*arguments, "render-preview"])
        self._process.write(self._text.encode())
        self._process.closeWriteChannel()
        self._deadline.start()

    def _finish(self, code: int) -> None:
        if code or not self._process:
            self._give_up()
            return
        self._html = bytes(self._process.readAllStandardOutput().data()).decode(errors="replace")
        self.stop()
        self._show_html()

    def _show_html(self) -> None:
        colours = {name: theme.colour(name).name() for name in ("band", "line", "link")}
        self.document().setDefaultStyleSheet(_STYLE.substitute(colours))
        self.setHtml(self._html)

    def _give_up(self) -> None:
        self.stop()
        self.setPlainText(
            f"This could not be rendered in time, so here is its source.\n\n{self._text[:100_000]}"
        )

    def _offer_link(self, url: QUrl) -> None:
        if url.isRelative():
            self.file_chosen.emit(url.toString())
        elif url.scheme() in ("http", "https"):
            question = (
                "Open this address in your "
                f"browser?\n\n{bytes(url.toEncoded().data()).decode()[:500]}"
            )
            confirm(self, question, "Open", lambda: QDesktopServices.openUrl(url))
