"""Exports the audit of one store or of all."""

from __future__ import annotations

import os
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from memdesk.editing.intents import Field, Input
from memdesk.reports.audit import write_audit
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.base import FormDialog
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.widgets.basics import button

_FORMATS = "Web page (*.html);;Spreadsheet (*.csv);;JSON (*.json)"


def export_audit(
    parent: QWidget, controller: Controller, *, every_store: bool, project: Path | None = None
) -> None:
    service, everything = controller.service, list(controller.authorized.values())
    project = project or service.store.project
    own = [("project", f"The project {project.name}")] if project else []
    scopes = (("one", f"Only {service.store.name}"), *own, ("all", "Every project"))
    fields = (
        Field("scope", "Stores", Input.CHOICE, "all" if every_store else "one", scopes),
        Field("file", "File", default=str(Path.home() / f"memory-audit-{service.today}.html")),
        Field("text", "Include titles and memory text", Input.SWITCH),
    )
    dialog = FormDialog(parent, controller, "Export an audit", *fields)
    dialog.advice.setText("End the name in .html for a page that prints, or in .csv or .json.")

    def browse() -> None:
        values, quiet = dialog.form.values, QFileDialog.Option.DontConfirmOverwrite
        title = dialog.windowTitle()
        if file := QFileDialog.getSaveFileName(dialog, title, values["file"], _FORMATS, "", quiet)[
            0
        ]:
            dialog.form.show_fields(fields, values | {"file": file})

    def export() -> None:
        values = dialog.form.values
        path = Path(os.path.expanduser(values["file"]))
        of_project = [each for each in everything if each.store.project == project]
        services = {"one": [service], "project": of_project, "all": everything}[values["scope"]]

        def work() -> None:
            scans = [each.scan() for each in services]
            write_audit(scans, path, controller.stores, with_text=values["text"] == "on")

        def write() -> None:
            dialog.carry_out(work, lambda _: controller.said.emit(f"Wrote {path}"), "export")

        if path.exists():
            confirm(dialog, f"{path} exists already.", "Replace it", write)
        else:
            write()

    dialog.ask("Export", export, size=(620, 260), others=[button("Browse…", browse)])
