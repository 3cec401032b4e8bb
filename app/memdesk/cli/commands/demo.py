"""`memdesk demo`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import display, output
from memdesk.cli.arguments import (
    Command,
)


def run(options: Namespace) -> int:
    from tempfile import TemporaryDirectory

    from memdesk.setup.demo import build_demo

    with TemporaryDirectory(prefix="memdesk-demo-", ignore_cleanup_errors=True) as scratch:
        stores = build_demo(Path(scratch).resolve(), options.today)
        if (obstacle := display.obstacle()) is None:
            from memdesk.ui.app import run

            return run(stores)
        output.say(f"{obstacle}\nHere is the demo's review instead.\n")
        for store in stores.authorized():
            scan = stores.service(store).scan()
            output.show_scan(scan)
            output.say("\nInbox")
            output.show_items(scan)
            output.say()
    return 0


COMMAND = Command(
    run,
    "open the window on invented stores, in a temporary folder",
    "",
    details="With no display, it prints the demo's findings and Inbox instead. The folder is "
    "deleted when the demo ends.",
)
