"""Where notes are kept, and how such a folder is recognised."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from memdesk.model.store import Reader

SERENA_FOLDER = ".serena/memories"
BANK_FOLDERS = (
    *("memory-bank", ".memory-bank", "memory_bank", "docs/memory-bank", "cline_docs", "memory"),
    ".kilocode/rules/memory-bank",
)
_BANK_FILES = {
    *("projectbrief.md", "productcontext.md", "activecontext.md"),
    *("systempatterns.md", "techcontext.md"),
}


def serena_home(environment: Mapping[str, str] = os.environ) -> Path:
    return Path(environment.get("SERENA_HOME") or "~/.serena").expanduser()


def is_serenas(root: Path) -> bool:
    shared = (serena_home() / "memories" / "global").resolve()
    return root == shared or root.match(SERENA_FOLDER) or root.match(f"{SERENA_FOLDER}/global")


def is_bank(root: Path, files: Collection[str]) -> bool:
    pages = {name.lower() for name in files if name.lower().endswith(".md")}
    named = root.name.strip(".").replace("_", "-") == "memory-bank"
    return "MEMORY.md" not in files and (len(pages & _BANK_FILES) > 1 or (named and bool(pages)))


def detect(reader: Reader) -> bool:
    files, folders = reader.list_only()
    return is_serenas(reader.root) or (".git" not in folders and is_bank(reader.root, files))
