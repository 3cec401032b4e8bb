"""A store in Claude Code's own folders or settings that it will not load."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.action import Action
from memdesk.editing.draft import Draft
from memdesk.hosts.claude_code.memory_loading import loading_of, make_it_load
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

NEVER_LOADED = Rule(
    "never-loaded",
    Severity.WARNING,
    "Never loaded",
    "Claude Code does not give this store to the agent when a session starts.",
    when="Claude Code will not load a store that is in its own folders or is named in its "
    "settings.",
    remedy="Name the store in Claude Code's settings.",
)


@StoreCheck
def never_loaded(context: Context) -> Iterator[Finding]:
    if context.previewing or not context.snapshot.entries:
        return
    loading = loading_of(context.store)
    if loading.is_never:
        fix = LoadThisStore() if loading.can_be_set else None
        yield NEVER_LOADED.at(".", None, f"It does not load: {loading.cause}", fix=fix, subject=".")


class LoadThisStore(Action):
    id = "load-this-store"
    label = "Have Claude Code load this store"
    done = "Named the store in Claude Code's settings"
    listed = False

    def plan(self, draft: Draft) -> None:
        make_it_load(draft)
