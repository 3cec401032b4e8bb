"""`memdesk forget`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    DRY_RUN,
    Command,
)
from memdesk.cli.context import stores_of
from memdesk.hosts.claude_code import settings as host_settings


def run(options: Namespace) -> int:
    stores = stores_of(options)
    store = stores.find(options.folder, options.kind)
    if not options.dry_run:
        stores.forget(store)
    output.say(
        f"{'Would forget' if options.dry_run else 'Forgot'} {store.root}. "
        "Its files and history stay."
    )
    if remaining := host_settings.left_behind(store):
        output.warn(
            f"{remaining} To remove them, add the store again with --project, --no-hook, "
            "--no-gate and --no-mcp, then forget it."
        )
    return 0


COMMAND = Command(run, "drop a store; its files stay", "memory", (DIR, DRY_RUN))
