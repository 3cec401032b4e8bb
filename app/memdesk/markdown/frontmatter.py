"""Reads and edits frontmatter line by line.

A strict YAML reader rejects or silently cuts about one real block in twenty, so values are read
whole here, and YAML is only asked whether it would disagree.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memdesk.text.lines import newline_of, splice
from memdesk.text.names import one_line

_OPENING = re.compile(r"(?:[ \t]*+\r?\n)*+---[ \t]*+\r?\n")
_CLOSING = re.compile(r"\n(?:---|\.\.\.)[ \t]*+\r?(?:\n|\Z)")
_KEY = re.compile(r"""([ \t]*+)["']?([\w$][\w$. -]{0,60}?)["']?[ \t]*+:(?:[ \t]++|$|(?=[^/]))""")
_PLAIN_LINE = re.compile(r"([a-z_]++): (\w[^:#]*+)")  # Nine lines in ten; a short cut.
_DOUBLE_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"(?:[ \t]++#.*)?$', re.DOTALL)
_SINGLE_QUOTED = re.compile(r"'((?:[^']|'')*+)'(?:[ \t]++#.*)?$", re.DOTALL)
_BLOCK_SCALAR = re.compile(r"[|>][-+0-9]{0,2}(?:[ \t]++#.*)?$")
_WORD_AND_COMMENT = re.compile(r"(\w[\w.-]*+)[ \t]++#(?:[ \t]++\D.*)?")
_INDICATORS = frozenset("\"'`@%&*!|>[]{},?-#")
_FLOW = re.compile(r"(?:metadata:)?[ \t]*+\{")
_MAX_YAML_CHARACTERS = 2000
_MOST_BLOCK_CHARACTERS = 50_000


class Key(NamedTuple):
    name: str  # In lower case.
    spelling: str
    value: str
    start: int  # Line indexes from 0, end excluded.
    end: int
    indent: str
    unsafe: str  # How a strict reader would go wrong.
    ambiguous: bool = False  # It has another likely reading than `value`.


class Frontmatter(NamedTuple):
    keys: tuple[Key, ...] = ()
    start: int = 0  # The index of the opening line.
    lines: int = 0  # Lines up to and including the closing one; 0 with no block.
    body_offset: int = 0

    def find(self, name: str) -> Key | None:
        """The key at the top level or under `metadata:`; the top level wins."""
        named = [key for key in self.keys if key.name == name]
        return min(named, key=lambda key: len(key.indent)) if named else None

    def values(self) -> dict[str, str]:
        ordered = sorted(self.keys, key=lambda key: not key.indent)
        return {key.name: key.value for key in ordered}


_NO_BLOCK = Frontmatter()


def parse(text: str) -> Frontmatter:
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end() - 1)
    if not opening or not closing:
        return _NO_BLOCK
    first = text.count("\n", 0, opening.end())
    return _block(text[opening.end() : closing.start() + 1], first, closing.end())


@lru_cache(maxsize=20_000)  # As many as a store can hold, since a scan asks several times.
def _block(inside: str, first: int, body_offset: int) -> Frontmatter:
    lines = [line.rstrip() for line in inside.split("\n")[:-1]]
    keys = ("{" in inside and _flow_keys(lines, first)) or _keys(lines, first)
    if not keys and any(lines):
        return _NO_BLOCK  # Prose between two rules.
    return Frontmatter(keys, first - 1, first + len(lines) + 1, body_offset)


def _flow_keys(lines: list[str], first: int) -> tuple[Key, ...]:
    """The keys of a block that has `{…}` for its whole, or for its `metadata`."""
    if not any(map(_FLOW.match, lines)) or not (expanded := _expanded("\n".join(lines))):
        return ()
    keys = _keys(expanded.split("\n"), first)
    return tuple(key._replace(start=first, end=first + len(lines), unsafe="") for key in keys)


def _expanded(source: str) -> str:
    """The same YAML with one key on each line. Every value keeps its spelling."""
    import yaml

    def pairs(mapping: yaml.MappingNode, indent: str) -> Iterator[str]:
        for key, value in mapping.value:
            name, text = (source[n.start_mark.index : n.end_mark.index] for n in (key, value))
            if key.value == "metadata" and isinstance(value, yaml.MappingNode):
                yield f"{name}:"
                yield from pairs(value, "  ")
            else:
                yield f"{indent}{name}: {one_line(text)}".rstrip()

    try:
        root = yaml.compose(source[:_MOST_BLOCK_CHARACTERS], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return ""
    if not isinstance(root, yaml.MappingNode):
        return ""
    if root.flow_style:
        return "\n".join([*pairs(root, ""), *re.findall(r"(?m)^#.*", source)])
    for key, value in root.value:
        if key.value == "metadata" and isinstance(value, yaml.MappingNode) and value.flow_style:
            inner = "".join(f"\n{line}" for line in pairs(value, "  "))
            return (
                source[: value.start_mark.index].rstrip() + inner + source[value.end_mark.index :]
            )
    return ""


def strict_values(text: str) -> dict[str, object] | None:
    """What a YAML library reads, with the keys under `metadata` prefixed; None if it fails."""
    import yaml

    block = parse(text)
    source = "\n".join(text.split("\n", block.lines)[block.start + 1 : block.lines - 1])
    try:
        values = yaml.load(source[:_MOST_BLOCK_CHARACTERS], yaml.BaseLoader) if block.lines else {}
    except (yaml.YAMLError, RecursionError):
        return None
    if not isinstance(values, dict):
        return None if values else {}
    nested = values.pop("metadata") if isinstance(values.get("metadata"), dict) else {}
    return values | {f"metadata.{key}": value for key, value in nested.items()}


def _keys(lines: list[str], first: int) -> tuple[Key, ...]:
    keys, index, in_metadata = [], 0, False
    margin = min([len(line) - len(line.lstrip()) for line in lines if line], default=0)
    while index < len(lines):
        if plain := _PLAIN_LINE.fullmatch(lines[index]) if _stands_alone(lines, index) else None:
            keys.append(Key(plain[1], plain[1], plain[2], first + index, first + index + 1, "", ""))
            index, in_metadata = index + 1, False
            continue
        match = _KEY.match(lines[index])
        if not match or (len(match[1]) > margin and not in_metadata):
            index += 1
            continue
        indent = match[1]
        name = match[2].lower()
        raw = lines[index][match.end() :]
        in_metadata = len(indent) > margin or (name == "metadata" and not raw)
        end = index + 1
        if len(indent) > margin or not in_metadata:
            end = _value_end(lines, index, len(indent))
        value, unsafe = _scalar(raw, [line.strip() for line in lines[index + 1 : end]])
        if raw and match[0].endswith(":"):
            unsafe = "has no space after its colon"
        ambiguous = bool(unsafe) and (end > index + 1 or _has_two_readings(name, raw))
        place = (first + index, first + end, indent)
        keys.append(Key(name, match[2], value, *place, unsafe, ambiguous))
        index = end
    return tuple(keys)


def _has_two_readings(name: str, raw: str) -> bool:
    """A comment, an escape, an anchor, a tag or a list may have been meant as such."""
    if re.search(r"(?:^|[ \t])#", raw) or (raw[0] in "\"'" and "\\" in raw):
        return True
    return raw[0] in "&!" or (raw[0] in "[{*" and name not in ("name", "description", "title"))


def second_block_line(text: str) -> int | None:
    """Where another block follows the first at once, as when a tool has put a stub on top."""
    block = parse(text)
    second = parse(text[block.body_offset :]) if block.lines else block
    known = any(key.name in ("name", "description", "type", "metadata") for key in second.keys)
    return block.lines + second.start + 1 if known else None


def _stands_alone(lines: list[str], index: int) -> bool:
    return index + 1 == len(lines) or lines[index + 1][:1].isalpha()


def _value_end(lines: list[str], start: int, indent: int) -> int:
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        depth = len(line) - len(line.lstrip())
        if depth > indent or (depth == indent and line.lstrip().startswith("- ")):
            end = index + 1
        elif line:
            break
    return end


def _scalar(raw: str, more: list[str]) -> tuple[str, str]:
    """A value read whole, and what a strict reader would do to it."""
    if not more and raw[:1] not in _INDICATORS and ":" not in raw and " #" not in raw:
        return raw, ""
    if _BLOCK_SCALAR.match(raw):
        return ("\n" if raw[0] == "|" else " ").join(more).strip(), ""
    if not raw and more and (more[0].startswith("- ") or _KEY.match(more[0])):
        return ", ".join(line.removeprefix("- ") for line in more), ""
    whole = " ".join(filter(None, [raw, *more]))
    if match := _SINGLE_QUOTED.match(whole):
        return match[1].replace("''", "'"), ""
    if match := _DOUBLE_QUOTED.match(whole):
        if "\\" not in match[1]:
            return match[1], ""
        read = _strict(whole)
        return (read, "") if isinstance(read, str) else (match[1], "has an unknown escape")
    if whole[:1] in ("[", "{"):
        return whole, "" if _strict(whole) is not None else "is not a valid list"
    if not more and (commented := _WORD_AND_COMMENT.fullmatch(whole)):
        return commented[1], ""
    if " #" in whole or "\t#" in whole or whole.startswith("#"):
        return whole, "would be cut at “#”"
    if ": " in whole or whole.endswith(":"):
        return whole, "holds a colon and a space"
    if whole[:1] in _INDICATORS and _strict(whole) != whole:
        return whole, f"starts with “{whole[0]}”"
    return whole, ""


def _strict(value: str) -> object:
    import yaml  # Slow to import, and needed for few values.

    if len(value) > _MAX_YAML_CHARACTERS and value[0] != '"':
        return None
    try:
        return yaml.load(f"key: {value}", yaml.BaseLoader)["key"]
    except (yaml.YAMLError, RecursionError, ValueError):
        return None


def quote(value: str) -> str:
    """One line that every YAML reader takes as this string."""
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", quoted)


def set_values(text: str, values: dict[str, str]) -> str:
    """Set each key where it stands, or add it beside related keys. No other byte changes,
    unless the block is in flow style, which has no line for a key until it is expanded.
    """
    block = parse(text)
    inner = [line.rstrip() for line in text.split("\n")[block.start + 1 : max(block.lines - 1, 0)]]
    if _flow_keys(inner, 0):
        text = splice(
            text, block.start + 1, block.lines - 1, _expanded("\n".join(inner)).split("\n")
        )
    for name, value in values.items():
        block = parse(text)
        standing = [key for key in block.keys if key.name == name]
        if not block.lines:
            newline = newline_of(text)
            text = newline.join(["---", f"{name}: {quote(value)}", "---", text])
        elif not standing:
            fellows = [key for key in block.keys if key.name in values]
            nested = fellows and name not in ("name", "description")
            top = min((key.indent for key in block.keys), default="")
            at, indent = (fellows[-1].end, fellows[-1].indent) if nested else (block.lines - 1, top)
            text = splice(text, at, at, [f"{indent}{name}: {quote(value)}"])
        for key in reversed(standing):
            text = rewrite(text, key, value)
    return text


def rewrite(text: str, key: Key, value: str) -> str:
    return splice(text, key.start, key.end, [f"{key.indent}{key.name}: {quote(value)}"])
