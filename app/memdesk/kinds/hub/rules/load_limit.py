"""What of the hub lies past the load limit."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.kinds.hub.fit.actions import Fit
from memdesk.kinds.hub.outline import HUB, hub_links, outline
from memdesk.model.findings import Finding
from memdesk.rules.budgets import HALF_LOADED, NOT_LOADED
from memdesk.rules.checks import Context, StoreCheck


@StoreCheck
def past_the_limit(context: Context) -> Iterator[Finding]:
    loaded = next(iter(context.snapshot.loaded_texts), None)
    if loaded is None or loaded.first_lost_line is None:
        return
    hub, cut, fix = outline(loaded.text), loaded.first_lost_line - 1, Fit()
    lost = {bullet.start + 1 for bullet in hub.bullets}
    lost |= {link.line for link in hub_links(loaded.text) if link.form != "mention"}
    for line in sorted(lost - loaded.stripped_lines):
        if line > cut:
            yield NOT_LOADED.at(HUB, line, f"The agent stops after line {cut}", fix=fix)
    if part := next((p for p in hub.parts if p.level and p.start < cut < hub.filled_end(p)), None):
        message = f"The section at line {part.start + 1} is cut after line {cut}"
        yield HALF_LOADED.at(HUB, cut + 1, message, fix=fix, subject="cut")
    elif any(bullet.start < cut < bullet.end for bullet in hub.bullets):
        yield HALF_LOADED.at(
            HUB, cut + 1, f"A bullet is cut after line {cut}", fix=fix, subject="cut"
        )
