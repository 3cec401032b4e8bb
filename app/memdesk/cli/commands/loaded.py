"""`memdesk loaded`."""

from __future__ import annotations

import sys
from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    HOST,
    Command,
)
from memdesk.cli.context import readable, stores_of
from memdesk.cli.reading import name_unassessed
from memdesk.reports import data
from memdesk.service.stores import with_host


def run(options: Namespace) -> int:
    stores = stores_of(options)
    store = with_host(stores.find(options.folder, options.kind, options.project), options.host)
    scan = readable(stores.reader(store).assess())
    loaded_texts = [
        loaded_text for loaded_text in scan.snapshot.loaded_texts if loaded_text.loaded.strip()
    ]
    if options.format == "json":
        rows = [
            {
                "file": p.file,
                "text": p.loaded,
                "first_lost_line": p.first_lost_line,
                "last_lost_line": max(p.lost_lines, default=None),
            }
            for p in loaded_texts
        ]
        output.say_json(data.document(pages=rows))
        loaded_texts = []
    for loaded_text in loaded_texts:
        if len(loaded_texts) > 1:
            print(f"==> {loaded_text.file} <==", file=sys.stderr, flush=True)
        # A pipe gets the exact text. A terminal would act on its control characters.
        text = loaded_text.loaded.removesuffix("\n")
        print(output.for_terminal(text) if sys.stdout.isatty() else text, flush=True)
    if scan.snapshot.unread_loaded or not scan.snapshot.loaded_texts:
        return name_unassessed(scan)
    if not any(loaded_text.loaded for loaded_text in scan.snapshot.loaded_texts):
        output.warn("The agent gets nothing from this store.")
    return 0


COMMAND = Command(
    run,
    "print exactly the text that the agent gets",
    "memory",
    (DIR, HOST),
    details="In a terminal, control characters are spelled out and likely secrets are masked. A "
    "pipe gets the exact text.",
)
