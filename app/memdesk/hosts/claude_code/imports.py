"""Finds the instruction files that import a file with `@path`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from memdesk.markdown.document import Document
from memdesk.model.store import Store
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of

CLAUDE_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
AGENTS_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
PUNCTUATION = ".,;:!?"
_MOST_FILES = 200
_IMPORT = re.compile(r"@(?<![^\s\0*_\[]@)((?:\\ |[^\s\0#)*\]])++)")
TEXT_TYPES = frozenset(
    [
        "",
        *""".md .txt .text .json .yaml .yml .toml .xml .csv .html .htm .css .scss .js .ts .tsx .jsx
        .mjs .cjs .py .pyi .rb .go .rs .java .kt .scala .c .cpp .cc .h .hpp .cs .swift .sh .bash
        .zsh .ps1 .bat .env .ini .cfg .conf .config .properties .sql .graphql .gql .proto .vue
        .svelte .php .pl .lua .r .dart .ex .exs .hs .gradle .rst .adoc .org .tex .lock .log .diff
        .patch .less .sass .astro .cmake .make .makefile .mts .cts .fish .cmd .kts .erb .rake .pyw
        .cxx .hxx .pm .erl .hrl .clj .cljs .cljc .edn .lhs .elm .ml .mli .f .f90 .f95 .for .sbt
        .asciidoc .latex .ejs .hbs .pug .jade""".split(),
    ]
)


def target_of(importer: Path, named: str) -> Path:
    """An import is relative to the file that holds it, absolute, or from the home folder."""
    expanded = os.path.expanduser(named) if named.startswith("~/") else named
    return Path(os.path.normpath(importer.parent / expanded))


def importers(store: Store, files: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each importing line, as a path and a line number, with the store's file that it names.

    It ignores the host's settings, since a teammate's may load what this person's exclude.
    """
    wanted = {store.root / file: file for file in files}
    config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    folders, names = (
        [*filter(None, [store.project]), *store.root.parents],
        CLAUDE_NAMES + AGENTS_NAMES,
    )
    waiting = [config / "CLAUDE.md", *(folder / name for folder in folders for name in names)]
    waiting += (store.project / ".claude/rules").rglob("*.md") if store.project else ()
    seen: set[Path] = set()
    for path in waiting:  # It grows, since an imported file may import others.
        if path in seen or path in wanted or len(seen) > _MOST_FILES:
            continue
        with suppress(OSError, ValueError):  # The host cannot follow it either.
            document = Document(text_of(read_small(path)))
            seen.add(path)
            for line, named, _ in imports(document):
                target = Path(os.path.realpath(target_of(path, named)))
                waiting += [target] if target.suffix == ".md" else []
                if target in wanted:
                    yield f"{path}:{line}", wanted[target]


def imports(document: Document) -> Iterator[tuple[int, str, str]]:
    """Each line number, with the path that it names and how that is written. Code has none."""
    for match in _IMPORT.finditer(document.prose):
        path = match[1].replace("\\ ", " ").rstrip("_")
        if (bare := path.rstrip(PUNCTUATION)).endswith(".md"):  # After no other ending.
            path = bare
        yield document.line_of(match.start()) + 1, path, match[0]
