"""`memdesk inbox`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    Command,
)
from memdesk.cli.context import scanned
from memdesk.cli.items import in_worktrees
from memdesk.reports import data


def run(options: Namespace) -> int:
    service, scan = scanned(options)
    copies = [each.scan(with_project=False) for each in in_worktrees(options, service)]
    unread = dict(scan.snapshot.sources.unread)
    for copy in copies:
        problems = {".": copy.problem.rstrip(".")} if copy.problem else copy.snapshot.sources.unread
        unread |= {str(copy.store.root / file): reason for file, reason in problems.items()}
    for file, reason in unread.items():
        output.warn(f"{file} is unassessed: {reason}.")
    # An id decides the original's item first, and keeping a commit's change there keeps it in all.
    own = {item.id for item in scan.items if item.commit}
    copies = [c._replace(items=tuple(i for i in c.items if i.id not in own)) for c in copies]
    waiting = [each for each in (scan, *copies) if each.items]
    if options.format == "json":
        items = [data.item_json(item, each) for each in waiting for item in each.items]
        output.say_json(data.document(items=items, unassessed=list(unread)))
    else:
        for each in waiting or [scan]:
            if each is not scan and (worktree := each.store.worktree):
                output.say(f"In the worktree {worktree.folder.name} ({each.store.root}):")
            output.show_items(each)
    return 2 if unread else 0


COMMAND = Command(run, "list the items that wait for review", "memory", (DIR,))
