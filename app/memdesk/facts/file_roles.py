"""What a project's file can be evidence for, judged by its name."""

from __future__ import annotations

import re
from functools import lru_cache

from memdesk.text.credentials import mask_settings
from memdesk.text.encoding import text_of

_NOT_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|webp|ico|icns|svg|pdf|zip|gz|tgz|xz|jar|dll|so|a|exe|bin|wasm|mp[34]|wav"
    r"|ogg|mov|webm|[ot]tf|woff2?|psd|fbx|glb|db|sqlite3?|map|min\.js|min\.css|log|jsonl|csv|tsv"
    r"|lock|sum|snap|patch|diff)$|-lock\.(?:json|yaml)$|(?:^|/)(?:node_modules|\.beads)/",
    re.IGNORECASE,
)
_PROSE = re.compile(r"\.(?:md|mdx|mdc|markdown|rst|adoc|org|txt)$", re.IGNORECASE)
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|manifest\.json|pyproject\.toml|setup\.cfg|Pipfile"
    r"|[\w-]*requirements[\w-]*\.txt|Cargo\.toml|go\.mod|Gemfile|pom\.xml|build\.gradle(?:\.kts)?"
    r"|libs\.versions\.toml|pubspec\.yaml|mix\.exs|[\w.]+\.csproj|\.tool-versions|\.?mise\.toml)$"
)
_TASKS = re.compile(
    r"(?:^|/)(?:(?:GNU)?makefile|\.?justfile|taskfile\.ya?ml|[\w-]+\.mk)$", re.IGNORECASE
)
_PROGRAM = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|swift|dart|rb|php|cs|[ch]|[ch]pp|cc"
    r"|exs?|lua)$"
)
_TEST = re.compile(r"(?:^|[/._-])(?:tests?|specs?|__tests__|fixtures|testdata)[/._]|Tests?[/.]")
_COMMENT = re.compile(r"//|/\*|\* |\*$|#(?!\[|define|if|include)|-- |<!--|% |;;")


def is_searched(file: str) -> bool:
    return not _NOT_TEXT.search(file)


@lru_cache(maxsize=4096)  # It is asked for every line that is found.
def is_prose(file: str) -> bool:
    """Documents go out of date as memory does, so they cannot vouch for it."""
    return bool(_PROSE.search(file)) and not (is_manifest(file) or file.endswith("CMakeLists.txt"))


def is_manifest(file: str) -> bool:
    return bool(_MANIFEST.search(file))


def defines_tasks(file: str) -> bool:
    return bool(_TASKS.search(file))


def is_searched_manifest(file: str) -> bool:
    """Where versions and tasks are looked for."""
    return (is_manifest(file) or defines_tasks(file)) and is_searched(file)


@lru_cache(maxsize=4096)
def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def shown_text(file: str, data: bytes) -> str:
    """The only form in which a project's file may be shown or passed on."""
    return mask_settings(text_of(data), in_program=bool(_PROGRAM.search(file)))
