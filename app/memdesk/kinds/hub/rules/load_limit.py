"""The parts of the hub that the host does not load."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.hosts.memory import HUB
from memdesk.hosts.registry import memory_of
from memdesk.kinds.hub.fit.actions import Fit
from memdesk.kinds.hub.outline import hub_links, outline
from memdesk.model.budgets import LoadedText
from memdesk.model.findings import Finding
from memdesk.rules import unassessed
from memdesk.rules.budgets import HALF_LOADED, NOT_LOADED
from memdesk.rules.checks import Context, StoreCheck


@StoreCheck
def past_the_limit(context: Context) -> Iterator[Finding]:
    for loaded in context.snapshot.loaded_texts:
        if loaded.lost_lines:
            yield from _lost_in(loaded)


def _lost_in(loaded: LoadedText) -> Iterator[Finding]:
    hub, file, lost = outline(loaded.text), loaded.file, loaded.lost_lines
    fix = Fit() if file == HUB else None
    message = f"The agent stops after line {lost.start - 1}"
    if loaded.last_lost_line:
        resumes = f"{message} until" if lost.start > 1 else "The agent starts at"
        message = f"{resumes} line {lost.stop}"
    listed = {bullet.start + 1 for bullet in hub.bullets}
    listed |= {link.line for link in hub_links(loaded.text) if link.form != "mention"}
    for line in sorted(listed.intersection(lost) - loaded.stripped_lines):
        yield NOT_LOADED.at(file, line, message, fix=fix)
    edges = {lost.start - 1: "cut"} | ({lost[-1]: "resumed"} if loaded.last_lost_line else {})
    for cut, subject in edges.items():
        if part := next(
            (p for p in hub.parts if p.level and p.start < cut < hub.filled_end(p)), None
        ):
            what = f"The section at line {part.start + 1}"
        elif any(bullet.start < cut < bullet.end for bullet in hub.bullets):
            what = "A bullet"
        else:
            continue
        yield HALF_LOADED.at(
            file, cut + 1, f"{what} is cut after line {cut}", fix=fix, subject=subject
        )


@StoreCheck
def unknown_limit(context: Context) -> Iterator[Finding]:
    for path, cause in memory_of(context.store).unreadable().items():
        message = f"The load limit depends on {path.name}, which could not be read: {cause}"
        yield unassessed.UNASSESSED.at(".", None, message, subject=path.name)
