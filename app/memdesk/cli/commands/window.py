"""Opens the window, and renders previews for it."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from memdesk.cli import display, output
from memdesk.cli.arguments import command


def window(options: Namespace) -> int:
    if obstacle := display.obstacle():
        raise obstacle
    from memdesk.cli.opening import stores_of
    from memdesk.ui.app import run

    return run(stores_of(options), options.folder, options.kind)


def render_preview(options: Namespace) -> int:
    from memdesk.markdown.render import to_html

    sys.stdout.write(to_html(sys.stdin.buffer.read().decode(errors="replace")))
    return 0


@command("")
def run_demo(options: Namespace) -> int:
    """Open the window on invented stores, in a temporary folder.

    With no display, it prints the demo's findings and Inbox instead. The folder is deleted when the
    demo ends.
    """
    from tempfile import TemporaryDirectory

    from memdesk.setup.demo import build_demo
    from memdesk.worklist.inbox import inbox_of

    with TemporaryDirectory(prefix="memdesk-demo-", ignore_cleanup_errors=True) as scratch:
        stores = build_demo(Path(scratch).resolve(), options.today)
        if (obstacle := display.obstacle()) is None:
            from memdesk.ui.app import run

            return run(stores)
        output.say(f"{obstacle}\nHere is the demo's review instead.\n")
        scans = [stores.service(store).scan() for store in stores.authorized()]
        output.show_scans(scans)
        output.say("\nInbox\n")
        output.show_inbox(inbox_of(scans), scans)
    return 0
