"""Exports the audit of one store or of all."""

from __future__ import annotations

import os
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from memdesk.editing.intents import Field, Input
from memdesk.reports.audit import write_audit
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import Dialog, confirm
from memdesk.ui.widgets.basics import STRETCH, Text, button
from memdesk.ui.widgets.form import Form


class ExportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        *,
        every_store: bool,
        project: Path | None = None,
    ) -> None:
        super().__init__(parent, "Export an audit")
        self._controller, self.form = controller, Form()
        store, self._project = controller.service.store, project or controller.service.store.project
        own = [("project", f"The project {self._project.name}")] if self._project else []
        scopes = (("one", f"Only {store.name}"), *own, ("all", "Every project"))
        self.form.show_fields(
            (
                Field("scope", "Stores", Input.CHOICE, "all" if every_store else "one", scopes),
                Field(
                    "file",
                    "File",
                    default=str(Path.home() / f"memory-audit-{controller.service.today}.html"),
                ),
                Field("text", "Include titles and memory text", Input.SWITCH),
            )
        )
        advice = Text(
            "End the name in .html for a page that prints, or in .csv or .json.", "muted", wrap=True
        )
        buttons = (
            button("Browse…", self._browse),
            self.cancel_button(),
            button("Export", self._check, "primary"),
        )
        self.lay_out(self.form, advice, STRETCH, buttons=buttons, size=(620, 260))

    def _browse(self) -> None:
        line = self.form.inputs["file"]
        assert isinstance(line, QLineEdit)
        kinds = "Web page (*.html);;Spreadsheet (*.csv);;JSON (*.json)"
        options = QFileDialog.Option.DontConfirmOverwrite
        line.setText(
            QFileDialog.getSaveFileName(
                self, "Export an audit", line.text(), kinds, options=options
            )[0]
            or line.text()
        )

    def _check(self) -> None:
        path = Path(os.path.expanduser(self.form.values["file"]))
        if path.exists():
            confirm(self, f"{path} exists already.", "Replace it", lambda: self._export(path))
        else:
            self._export(path)

    def _export(self, path: Path) -> None:
        controller, values = self._controller, self.form.values
        services = list(controller.authorized.values())
        if values["scope"] == "project":
            services = [each for each in services if each.store.project == self._project]
        elif values["scope"] == "one":
            services = [controller.service]

        def work() -> None:
            write_audit(
                [each.scan() for each in services],
                path,
                controller.stores,
                with_text=values["text"] == "on",
            )

        def done(_: None) -> None:
            controller.said.emit(f"Wrote {path}")
            self.accept()

        controller.ask(self, work, done, self.complain, queue="export")
