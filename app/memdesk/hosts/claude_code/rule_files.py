"""The files under `.claude/rules/`, and which of the project's files each is meant for."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import yaml

from memdesk.hosts.settings_files import strings, value_at
from memdesk.markdown import frontmatter
from memdesk.text.lines import split_lines

_MOST_FOLDERS = 500
_MOST_CHARACTERS = 50_000
_OTHER_TOOLS_KEYS = ("globs", "applyto", "path")
_UNQUOTED = re.compile(
    r"""^([A-Za-z_-]+: +)(?=[^"'\s])(.*(?:[{}\[\]*&#!|>%@`]|: ).*)""", re.MULTILINE
)
_PATTERN = re.compile(r"(?:[^,{]|\{[^{}]*+\}|\{)++")  # A comma inside braces divides nothing.


class RuleScope(NamedTuple):
    patterns: tuple[str, ...] = ()  # Empty for a rule that always loads.
    misread: str = ""  # Why Claude Code loads it always, though its author meant otherwise.
    remedy: str = ""
    line: int | None = None


def rule_files(rules: Path, problems: dict[Path, str]) -> Iterator[Path]:
    """At any depth and through links, each folder once."""

    def failed(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            problems[Path(error.filename)] = str(error.strerror)

    seen: set[str] = set()
    for folder, subfolders, names in os.walk(rules, onerror=failed, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        if len(seen) > _MOST_FOLDERS:
            problems[rules] = f"It has over {_MOST_FOLDERS} folders"
            return
        subfolders.sort()
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".md"))


def scope_of(text: str) -> RuleScope:
    block = frontmatter.parse(text)
    keys = {key.name: key for key in block.keys if not key.indent}
    if "paths" not in keys:
        always = "alwaysapply" in keys and keys["alwaysapply"].value == "true"
        other = next((keys[name] for name in _OTHER_TOOLS_KEYS if name in keys), None)
        if not other or always:
            return RuleScope()
        misread = f"Claude Code reads `paths` and not `{other.spelling}`"
        return RuleScope((), misread, "Rename the key to `paths`.", other.start + 1)
    source = "".join(split_lines(text)[block.start + 1 : block.lines - 1])[:_MOST_CHARACTERS]
    line = keys["paths"].start + 1
    for attempt in (source, _UNQUOTED.sub(_quoted, source)):  # The host tries both.
        with suppress(yaml.YAMLError, RecursionError):
            paths = value_at(yaml.load(attempt, yaml.BaseLoader), "paths")
            patterns = strings(_PATTERN.findall(paths) if isinstance(paths, str) else paths)
            return RuleScope(() if set(patterns) == {"**"} else tuple(patterns), line=line)
    remedy = "Put each pattern in quotation marks."
    return RuleScope((), "its frontmatter is not valid YAML", remedy, line)


def _quoted(match: re.Match[str]) -> str:
    return f"{match[1]}{json.dumps(match[2].strip(), ensure_ascii=False)}"
