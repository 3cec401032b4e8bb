"""What hoangsa's server would ignore, misread or confuse."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.kinds.hoangsa import grammar
from memdesk.kinds.hoangsa.config import CONFIG, read_config
from memdesk.kinds.hoangsa.read import same_trigger
from memdesk.model.entries import State
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.encoding import decode

CONFIG_RESET = Rule(
    "config-reset",
    Severity.WARNING,
    "The server ignores config.toml",
    "One mistake makes the server use its defaults for caps and curation, which turns review off.",
    when="`config.toml` has a syntax error or a wrong value.",
    remedy="Edit the file.",
)
TRIGGER_CONFLICT = Rule(
    "trigger-conflict",
    Severity.WARNING,
    "Two lessons share a trigger",
    "The agent gets both pieces of advice, and the server cannot tell the two apart.",
    when="Two lessons have the same trigger.",
    remedy="Edit one of them.",
)
MISREAD_ENTRY = Rule(
    "misread-entry",
    Severity.WARNING,
    "The server misreads this",
    "Recall misses this text, and the server's next rewrite of the file may erase it.",
    when="The text has a form that hoangsa's server reads wrongly, such as a heading after a "
    "byte-order mark.",
    remedy="Edit the text.",
)


@StoreCheck
def config(context: Context) -> Iterator[Finding]:
    if mistake := read_config(context.snapshot.files.get(CONFIG)).mistake:
        message = f"{mistake.mistake[0].upper()}{mistake.mistake[1:]}, so review mode is off"
        yield CONFIG_RESET.at(CONFIG, mistake.line, message)


@StoreCheck
def misread_entries(context: Context) -> Iterator[Finding]:
    for file in grammar.TYPES:
        decoded, after_an_entry = decode(context.snapshot.files.get(file, b"")), False
        if decoded.mark and decoded.text.startswith("### "):
            yield MISREAD_ENTRY.at(file, 1, "A byte-order mark hides this heading")
        for block in grammar.blocks(decoded.text):
            if after_an_entry and not block.is_entry and "".join(block.lines[1:]).strip():
                message = "This heading ends the entry above, so the text below it belongs to none"
                yield MISREAD_ENTRY.at(file, block.start + 1, message)
            after_an_entry |= block.is_entry


@StoreCheck
def shared_triggers(context: Context) -> Iterator[Finding]:
    for entry in (each for each in context.snapshot.entries if each.type == "lesson"):
        other = same_trigger(context.snapshot, entry)
        if other and (
            entry.state is State.PENDING or (entry.file == other.file and other.line < entry.line)
        ):
            message = f"Has the trigger of {other.file}:{other.line}"
            yield TRIGGER_CONFLICT.at(
                entry.file, entry.line, message, entry=entry.id, related=other.id
            )
