"""Gives each line of a Markdown file its role, without building a tree."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple


class Role(Enum):
    FRONTMATTER = auto()
    CODE = auto()
    COMMENT = auto()
    HEADING = auto()
    BULLET = auto()
    TABLE = auto()
    TEXT = auto()
    BLANK = auto()


MARKER = re.compile(r"[ \t]*+(?:[-*+]|[0-9]{1,9}+[.)])[ \t]")
HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|\r?$)")
_OPENERS = "-*+`~#|0123456789"  # Most lines start with none of these, and need no pattern.
_FENCE = re.compile(r"(`{3,}+)[^`]*+$|(~{3,}+)")


class Bullet(NamedTuple):
    start: int
    prefix: str  # Indent and marker.
    text: str
    continued_at: int | None
    end: int  # Past its last continuation line.


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def heading_level(line: str) -> int:
    marks = line.lstrip()
    return len(marks) - len(marks.lstrip("#"))


def classify(lines: list[str], frontmatter_lines: int = 0) -> list[Role]:
    roles = [Role.FRONTMATTER] * frontmatter_lines
    last_closer = next((i for i in range(len(lines) - 1, -1, -1) if "-->" in lines[i]), -1)
    in_list = False
    while (index := len(roles)) < len(lines):
        line = lines[index]
        content = line.strip()
        if not content:
            roles.append(Role.BLANK)
            continue
        first = line[0]
        if not (first in _OPENERS or first.isspace() or (first == "<" and index <= last_closer)):
            roles.append(Role.TEXT)
            in_list = False
            continue
        marker = None if _is_rule(content) else MARKER.match(line)
        indent = indent_of(line)
        in_list = bool(marker) or (in_list and indent > 0)
        fence = _FENCE.match(line[marker.end() :].strip() if marker else content)
        if fence and (in_list or indent < 4):
            roles.append(Role.BULLET if marker else Role.CODE)
            end = _fence_end(
                lines,
                index,
                fence[1] or fence[2],
                marker.end() if marker else indent,
                nested=in_list,
            )
            roles += [Role.CODE] * (end - index - 1)
        elif marker:
            roles.append(Role.BULLET)
        elif content.startswith("<!--") and index <= last_closer and (in_list or indent < 4):
            end = next(i for i in range(index, last_closer + 1) if "-->" in lines[i])
            roles += [Role.COMMENT] * (end - index + 1)
        elif HEADING.match(line):
            roles.append(Role.HEADING)
        else:
            roles.append(Role.TABLE if content.startswith("|") else Role.TEXT)
    return roles


def _is_rule(content: str) -> bool:
    mark = content[0]
    return mark in "-*" and content.count(mark) >= 3 and not content.strip(mark + " \t")


def _fence_end(lines: list[str], start: int, fence: str, indent: int, *, nested: bool) -> int:
    for index in range(start + 1, len(lines)):
        content = lines[index].strip()
        closes = content.startswith(fence) and not content.strip(fence[0])
        if closes and indent_of(lines[index]) < (indent if nested else 0) + 4:
            return index + 1
        if nested and content and indent_of(lines[index]) == 0:
            return index  # The bullet that held the fence has ended.
    return len(lines)


def open_fence(text: str) -> str:
    """The fence that the text leaves unclosed, if any."""
    lines = [*text.split("\n"), "", "end"]
    roles = classify(lines)
    if roles[-1] is not Role.CODE:
        return ""
    fences = (_FENCE.match(line.strip()) for line in lines)
    return max((fence[1] or fence[2] for fence in reversed(list(fences)) if fence), key=len)


def bullets(lines: list[str], roles: list[Role]) -> list[Bullet]:
    found = []
    for index, role in enumerate(roles):
        if role is not Role.BULLET or not (marker := MARKER.match(lines[index])):
            continue
        continued_at, end = None, index + 1
        for later in range(index + 1, len(lines)):
            if not lines[later].strip():
                continue
            if roles[later] is Role.BULLET or lines[later][0] not in " \t":
                break
            end = later + 1
            if continued_at is None and roles[later] is not Role.COMMENT:
                continued_at = later
        text = lines[index][marker.end() :].strip()
        end = index + 1 if continued_at is None else end
        found.append(Bullet(index, marker[0], text, continued_at, end))
    return found


def heading_title(line: str) -> str:
    title = line.strip().lstrip("#").strip()
    unclosed = title.rstrip("#")
    return unclosed.strip() if unclosed.endswith(" ") else title


def fenced_lines(text: str) -> set[int]:
    roles = classify(text.split("\n"))
    return {index for index, role in enumerate(roles) if role is Role.CODE}
