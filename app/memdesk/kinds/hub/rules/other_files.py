"""What a host does with files that are no topics, and a format that Memdesk does not read."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.hosts import unread_formats
from memdesk.hosts.registry import host_of, memory_of
from memdesk.model.findings import Finding
from memdesk.rules import hidden_text, unassessed
from memdesk.rules.checks import Context, StoreCheck


@StoreCheck
def unread_format(context: Context) -> Iterator[Finding]:
    if host_of(context.store) is unread_formats.HOST:
        note = unread_formats.note_on(context.store.root)
        message = f"{note}. Its text is checked, but not its limits or what the agent gets"
        yield unassessed.UNASSESSED.at(".", None, message, subject="format")


@StoreCheck
def hidden_in_instructions(context: Context) -> Iterator[Finding]:
    for file, text in () if context.previewing else memory_of(context.store).instructions():
        yield from hidden_text.without_a_fix(file, text)
