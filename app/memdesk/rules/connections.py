"""A hook or server entry in the project's settings that is unsafe, or does not always run."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.action import Action
from memdesk.editing.draft import Draft
from memdesk.hosts.claude_code import settings
from memdesk.hosts.claude_code.project_files import LOCAL_FILE
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.rules.unassessed import UNASSESSED
from memdesk.storage.git import ProjectUnreadable

UNSAFE_CONNECTION = Rule(
    "unsafe-connection",
    Severity.WARNING,
    "Unsafe hook or server entry",
    "It can run a Python file of the project, or could be committed with your own paths in it.",
    when="A hook or server entry can import Python code from the project, or git does not "
    "ignore the local settings file that holds the hook.",
    remedy="Repair the entry.",
    automatic=True,
)
HOOK_NOT_IN_SUBFOLDERS = Rule(
    "hook-not-in-subfolders",
    Severity.WARNING,
    "Hook is off in subfolders",
    "A session that starts in a subfolder writes to memory without the gate or the budget warning.",
    when="The hook is in the project's shared settings, but not in your own settings for the "
    "repository.",
    remedy="Repeat it there.",
    automatic=True,
)


@StoreCheck
def unsafe_connections(context: Context) -> Iterator[Finding]:
    store, fix = context.store, RepairConnections()
    if not store.authorized or context.previewing:
        return
    if settings.imports_from_the_project(store):
        message = "Memdesk's entry in the project's settings imports from the working folder"
        yield UNSAFE_CONNECTION.at(".", None, message, fix=fix, subject="imports")
    if settings.off_in_subfolders(store):
        message = "Claude Code runs the hook only if it starts in the project's top folder"
        yield HOOK_NOT_IN_SUBFOLDERS.at(".", None, message, fix=fix)
    try:
        if settings.hooks_could_be_committed(store):
            message = f"Git does not ignore {LOCAL_FILE}"
            yield UNSAFE_CONNECTION.at(".", None, message, fix=fix, subject="ignore")
    except ProjectUnreadable as error:
        message = f"Whether git ignores {LOCAL_FILE} is unknown: {error.cause}"
        yield UNASSESSED.at(".", None, message, subject="ignore")


class RepairConnections(Action):
    id = "repair-connections"
    label = "Repair the hook and the server"
    listed = False

    def plan(self, draft: Draft) -> None:
        settings.connect(draft, {})
