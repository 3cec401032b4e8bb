"""Text that Claude Code drops from the top of a hub because it takes it for frontmatter."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.hosts.claude_code.stripping import frontmatter_of
from memdesk.markdown import frontmatter
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.names import counted

TAKEN_FOR_FRONTMATTER = Rule(
    "taken-for-frontmatter",
    Severity.ERROR,
    "Dropped as frontmatter",
    "Claude Code drops all from an opening `---` to the next, so the agent never gets this.",
    when="A hub opens with `---`, and memory follows before the next `---`.",
    remedy="Remove the first line, or close the frontmatter with `---`.",
)


@StoreCheck
def opening_rule(context: Context) -> Iterator[Finding]:
    for loaded in context.snapshot.loaded_texts:
        if 1 in loaded.stripped_lines and (head := frontmatter_of(loaded.text)):
            meant = frontmatter.parse(loaded.text)
            if head[1].strip() and not (meant.keys and head.end(1) < meant.body_offset):
                lines = counted(head[1].count("\n"), "line")
                message = f"The agent does not get the {lines} up to the next ---"
                yield TAKEN_FOR_FRONTMATTER.at(loaded.file, 1, message)
