"""Finds a repository's memory folders: through its declarations, or else in the known places."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator
from typing import Any

from memdesk.markdown.links import is_outside
from memdesk.model.store import Reader
from memdesk.text.encoding import text_of

SCHEMA = "folio-memory/v1"
AGENTS = ".claude/agent-memory"
_KNOWN_FOLDERS = ("memory", "skills/memory", "cat-harness/memory", "folio-assistant-core/memory")
_MOST_LOOKED_AT = 100


def is_node(data: bytes | None) -> bool:
    """Whether it was meant as a node, even in a form that the assembler would pass over."""
    lines = text_of(data).lstrip().partition("\n---")[0].split("\n")
    return lines[0].startswith("---") and any(
        line.startswith("$schema") and SCHEMA in line for line in lines
    )


def declaration(file: str, data: bytes) -> dict[str, Any] | None:
    try:
        document = json.loads(text_of(data))
        named = document["name"] == posixpath.basename(file).removesuffix(".json")
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return document if named and ("directories" in document or "assets" in document) else None


def items(document: dict[str, Any], key: str) -> list[dict[str, Any]]:
    listed = document.get(key)
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _declarations(reader: Reader) -> Iterator[tuple[str, dict[str, Any]]]:
    files, folders = reader.list_only()
    children = [name for name in folders if not name.startswith(".") and name != "node_modules"]
    for listing in (files, *(reader.list_only(child)[0] for child in children[:_MOST_LOOKED_AT])):
        for file in [name for name in listing if name.endswith(".json")][:_MOST_LOOKED_AT]:
            if document := declaration(file, data := reader.peek(file)):
                yield file, document
            elif b'"directories"' in data and b'"memory"' in data and not _is_json(data):
                reader.give_up_on(file, "It declares memory folders, and is not valid JSON")


def _is_json(data: bytes) -> bool:
    try:
        json.loads(text_of(data))
    except (ValueError, RecursionError):
        return False
    return True


def _memory_folders(declarations: dict[str, dict[str, Any]]) -> list[str]:
    declared = []
    for file, document in declarations.items():
        for item in items(document, "directories"):
            kinds = item.get("graphKinds") or item.get("graphTypologies")
            if isinstance(kinds, list) and "memory" in kinds:
                base = "" if item.get("scope") == "repository" else posixpath.dirname(file)
                declared.append(posixpath.normpath(posixpath.join(base, str(item.get("path")))))
    inside = ["" if path == "." else path for path in declared if not is_outside(path)]
    return list(dict.fromkeys(inside or _KNOWN_FOLDERS))


def detect(reader: Reader) -> bool:
    for folder in _memory_folders(dict(_declarations(reader))):
        loaded_texts = [file for file in reader.list_only(folder)[0] if file.endswith(".md")]
        if any(is_node(reader.peek(file)) for file in loaded_texts[:_MOST_LOOKED_AT]):
            return True
    return False


def gather(reader: Reader) -> None:
    declarations = dict(_declarations(reader))
    for file in declarations:
        reader.take(file)
        reader.children(posixpath.dirname(file))
    for folder in _memory_folders(declarations):
        for file in reader.children(folder)[0]:
            if file.endswith(".md"):
                reader.take(file)
    reader.children(".claude/agents")
    for agent in reader.children(AGENTS)[1]:
        reader.take_tree(agent, ".md")
        reader.take(f"{agent}/MEMORY.md")


def folder_for_new_nodes(files: dict[str, bytes]) -> str:
    documents = {
        file: declaration(file, data) for file, data in files.items() if file.endswith(".json")
    }
    folders = _memory_folders({file: document for file, document in documents.items() if document})
    return max(folders, key=lambda folder: sum(posixpath.dirname(file) == folder for file in files))
