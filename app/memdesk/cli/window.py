"""Opens the window, and renders previews for it."""

from __future__ import annotations

import sys
from argparse import Namespace


def window(options: Namespace) -> int:
    from memdesk.cli import display

    if obstacle := display.obstacle():
        raise obstacle
    from memdesk.cli.context import stores_of
    from memdesk.ui.app import run

    return run(stores_of(options), options.folder, options.kind)


def render_preview(options: Namespace) -> int:
    from memdesk.markdown.render import to_html

    sys.stdout.write(to_html(sys.stdin.buffer.read().decode(errors="replace")))
    return 0
