"""Regenerates the screenshots in docs/images from the demo: `make screenshots`.

With `--all`, it takes every view and dialog in both colour schemes, for looking the window over.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from memdesk.setup.demo import build_demo
from memdesk.ui import theme
from memdesk.ui.commands import ViewName
from memdesk.ui.views.inbox.view import InboxView
from memdesk.ui.window import Window

# The picture's name, the store, the view, and a command, an action or a row's title to go to.
Scenes = tuple[tuple[str, str, ViewName, str], ...]
MANUAL: Scenes = (
    ("inbox", "billing-api", "inbox", "Retry policy"),
    ("origin", "billing-api", "inbox", "Database migrations"),
    ("staleness", "billing-api", "staleness", ""),
    ("fit", "storefront", "hub", "fit"),
    ("context", "billing-api", "context", ""),
    ("overview", "billing-api", "overview", ""),
)
OTHERS: Scenes = (
    ("answer", "billing-api", "inbox", "Webhook signatures"),
    ("disagreement", "billing-api", "inbox", "Refund window"),
    ("hub", "storefront", "hub", ""),
    ("entries", "billing-api", "entries", ""),
    ("history", "billing-api", "history", ""),
    *(
        (command, "billing-api", "entries", command)
        for command in ("keys", "palette", "new", "settings", "transcripts", "export", "add-store")
    ),
    ("editor", "storefront", "hub", "edit"),
    ("triage", "ferry-app", "hub", "triage"),
    ("nodes", "pump-station", "hub", ""),
    ("beads", "orchard", "entries", ""),
)


def settle(window: Window) -> None:
    for _ in range(2):
        QTest.qWait(200)
        while not window.controller.idle:
            QTest.qWait(20)


def scenes(window: Window, wanted: Scenes) -> Iterator[tuple[str, QWidget]]:
    keys = {each.store.name: key for key, each in window.controller.services.items()}
    for name, store, view, start in wanted:
        window.open_store(keys[store], view)
        settle(window)
        if command := next((each for each in window.commands.handlers() if each == start), None):
            window.run(command)
        elif isinstance(inbox := window.view, InboxView) and start:
            inbox.reveal(window.controller.services[keys[store]].store.project_key)
            inbox.list.select(next(row.key for row in inbox.list.values if start in row.title))
        elif start and window.view:
            window.view.editing.act(window.controller.service.actions.named(start)())
        settle(window)
        dialog = QApplication.activeModalWidget()
        yield name, dialog or window
        if isinstance(dialog, QDialog):
            dialog.reject()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--size", type=int, nargs=2, default=(1360, 820))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    app = QApplication([])
    theme.prepare(app)
    for scheme in ("light", "dark") if options.all else ("light",):
        with TemporaryDirectory() as scratch:
            os.environ["HOME"] = scratch  # Or the Context view would show your own instructions.
            window = Window(build_demo(Path(scratch)))
            window.resize(*options.size)
            window.show()
            window.start()
            settle(window)
            window.run("scheme-light" if scheme == "light" else "scheme-dark")
            suffix = "-dark" if scheme == "dark" else ""
            for name, widget in scenes(window, OTHERS * options.all + MANUAL):
                widget.grab().save(str(options.folder / f"{name}{suffix}.png"))
            window.close()


if __name__ == "__main__":
    main()
