"""Frontmatter that a strict reader, or Claude Code, would misread."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Place
from memdesk.markdown import edits, frontmatter
from memdesk.markdown.frontmatter import Frontmatter, Key
from memdesk.model.entries import Entry
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import EntryCheck
from memdesk.text.lines import splice

FRONTMATTER_UNSAFE = Rule(
    "frontmatter-unsafe",
    Severity.WARNING,
    "Unsafe frontmatter",
    "A strict YAML reader rejects or cuts this, and Claude Code may save back what it read.",
    when="A strict YAML reader or the agent would misread the frontmatter, or a key is repeated "
    "or has two different values.",
    remedy="Quote the value.",
    automatic=True,
)
HOST_KEYS = ("name", "description", "type")


def _misread(block: Frontmatter) -> Iterator[tuple[Key, str, bool]]:
    """Keys that quoting or lower case would fix, with the fault, and whether that is harmless."""
    for key in block.keys:
        if key.unsafe or (key.spelling != key.name and key.name in HOST_KEYS):
            alone = key.spelling == key.name or sum(k.name == key.name for k in block.keys) == 1
            in_capitals = f"Claude Code reads {key.name} in lower case only"
            fault = f"The value of {key.name} {key.unsafe}" if key.unsafe else in_capitals
            yield key, fault, alone and not key.ambiguous


def _copies(text: str, block: Frontmatter) -> set[Key]:
    """Keys whose lines, comments included, are the same as an earlier key's."""
    lines, first = text.split("\n", block.lines), dict[tuple[str, ...], Key]()
    sources = ((key, (key.name, *lines[key.start : key.end])) for key in block.keys)
    return {key for key, source in sources if first.setdefault(source, key).start != key.start}


@EntryCheck
def unsafe_frontmatter(entry: Entry) -> Iterator[Finding]:
    def unsafe(line: int, message: str, *, harmless: bool = True, fixable: bool = True) -> Finding:
        fix = FixFrontmatter(place=Place(entry.file), only_harmless=harmless) if fixable else None
        return FRONTMATTER_UNSAFE.at(
            entry.file, line, message, entry=entry.id, fix=fix, needs_judgement=not harmless
        )

    block = frontmatter.parse(entry.text if entry.end_line is None else "")
    if block.start:
        yield unsafe(1, "Claude Code sees frontmatter only when it starts on the first line")
    if block.lines and (second := frontmatter.second_block_line(entry.text)):
        message = f"A second frontmatter block starts on line {second}, and only the first is read"
        yield unsafe(second, message, fixable=False)
    for key, fault, harmless in _misread(block):
        yield unsafe(key.start + 1, fault, harmless=harmless)
    seen: dict[str, Key] = {}
    for key in block.keys:
        earlier = seen.setdefault(key.name, key)
        if earlier is not key and (earlier.indent == key.indent or earlier.value != key.value):
            how = "repeats" if earlier.indent == key.indent else "disagrees with"
            message = f"{key.name} {how} line {earlier.start + 1}"
            yield unsafe(key.start + 1, message, fixable=key in _copies(entry.text, block))


class FixFrontmatter(Action):
    id = "quote"
    label = "Fix the frontmatter"
    scope = Scope.LINE
    listed = False
    only_harmless: bool = False

    def plan(self, draft: Draft) -> None:
        document = draft.document(file := draft.file(self.place))
        text, block = document.text, document.frontmatter
        misread = {
            key for key, _, harmless in _misread(block) if harmless or not self.only_harmless
        }
        copies = _copies(text, block)
        for key in reversed(block.keys):
            if key in copies:
                text = splice(text, key.start, key.end, [])
            elif key in misread and key.unsafe:
                text = frontmatter.rewrite(text, key, key.value)
            elif key in misread:
                line = text.split("\n")[key.start].replace(key.spelling, key.name, 1)
                text = splice(text, key.start, key.start + 1, [line])
        text = splice(text, 0, block.start, [])
        draft.edit(file, [edits.replace_frontmatter(document, text, (k.name for k in misread))])
