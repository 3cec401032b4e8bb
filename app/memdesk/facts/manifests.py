"""The versions and the tasks that a project's manifests give."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from memdesk.facts.search import Hit, Hits
from memdesk.facts.source import Purpose, is_comment, purpose_of
from memdesk.text.encoding import text_of

# For each program that runs tasks, the files that define them. The first stands for those alike.
RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "npm"),
    **{name: name for name in ("make", "just", "task", "mise", "composer", "deno")},
}
LOCK_FILES = (
    {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"},
    {"poetry": "poetry.lock", "pipenv": "Pipfile.lock", "uv": "uv.lock", "pdm": "pdm.lock"},
)

_TASKS = {
    runner: (re.compile(rf"(?:^|/)(?:{file})$", re.IGNORECASE), re.compile(name))
    for runner, file, name in (
        ("npm", r"package\.json", r'"([\w:.-]+)"\s*:\s*"'),
        ("composer", r"composer\.json", r'"([\w:.-]+)"\s*:\s*["\[]'),
        ("deno", r"deno\.jsonc?", r'"([\w:.-]+)"\s*:\s*["{]'),
        (
            "make",
            r"(?:GNU)?makefile|[\w-]+\.mk",
            r"(?<![\w$(./-])([a-z][\w.-]*+)(?=[\w ./-]*:(?!=))",
        ),
        ("just", r"\.?justfile|[\w-]+\.just", r"^(?:@|alias )?([a-z][\w-]*+)[^:]*:"),
        ("task", r"taskfile\.ya?ml", r"^ {2,4}['\"]?([a-z][\w:.-]*)['\"]?:(?:\s|$)"),
        ("mise", r"\.?mise\.toml", r"^(?:\[tasks\.)?\"?([a-z][\w:.-]*+)\"?(?:\]| =)"),
    )
}
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|manifest\.json|pyproject\.toml|setup\.cfg|Pipfile"
    r"|[\w-]*requirements[\w-]*\.txt|Cargo\.toml|go\.mod|Gemfile|pom\.xml|build\.gradle(?:\.kts)?"
    r"|libs\.versions\.toml|pubspec\.yaml|mix\.exs|[\w.]+\.csproj|Directory\.[\w.]+\.props"
    r"|\.tool-versions|\.?mise\.toml|rust-toolchain\.toml|\.nvmrc|\.(?P<only>[a-z]+)-version)$"
)
_NUMBER = r"v?(?P<value>\d+(?:\.\d+){0,3})"
_PINNED = re.compile(
    rf"(?<![\w@/.-])(?P<name>@?[a-z][\w./-]*+)(?:\[[\w,-]+\])?(?:\W|version){{1,20}}?{_NUMBER}",
    re.IGNORECASE,
)
_TARGET_FRAMEWORK = re.compile(rf"<TargetFrameworks?>net{_NUMBER}")
# What manifests and people call a language or a runtime, where that is not its plain name.
_ALSO_CALLED = {
    **dict.fromkeys(("requires-python", "python_requires", "python_version"), "python"),
    **dict.fromkeys(("java.version", "sourcecompatibility", "javalanguageversion.of"), "java"),
    **dict.fromkeys(("rust-version", "msrv"), "rust"),
    **dict.fromkeys(("maven.compiler.release", "maven.compiler.source"), "java"),
    "golang": "go",
    "nodejs": "node",
    "dotnet": ".net",
    "tailwind": "tailwindcss",
}
_NO_PACKAGE = ("version", "name", "edition", "resolver", "line-length", "port", "channel")


def version_key(name: str) -> str:
    name = name.lower().removesuffix(".js")
    return f"version {_ALSO_CALLED.get(name, name)}"


def task_key(runner: str, task: str) -> str:
    return f"{RUNNERS[runner]} {task}"


class ManifestFinder:
    def __init__(self, keys: Iterable[str]) -> None:
        self.narrow(keys)

    def narrow(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)
        self.keys = sorted(self._keys)

    def reads(self, file: str) -> bool:
        named = _MANIFEST.search(file) or any(each.search(file) for each, _ in _TASKS.values())
        return bool(named) and purpose_of(file) is Purpose.CODE

    def hits(self, file: str, data: bytes) -> Hits:
        found: Hits = {}
        for number, line in enumerate(text_of(data).split("\n"), 1):
            for key, value in () if is_comment(line) else _given(file, line[:600]):
                if key in self._keys:
                    found.setdefault(key, []).append(Hit(number, line[:600].rstrip(), value))
        return found


def _given(file: str, line: str) -> Iterator[tuple[str, str]]:
    for runner, (files, names) in _TASKS.items():
        if files.search(file) and not line.startswith("\t" if runner == "make" else "\0"):
            yield from ((task_key(runner, name), "") for name in names.findall(line))
    if not (manifest := _MANIFEST.search(file)):
        return
    if only := manifest["only"] or (file.endswith(".nvmrc") and "node"):
        line = f"{only} {line}"
    if file.endswith("rust-toolchain.toml"):
        line = line.replace("channel", "rust")
    if framework := _TARGET_FRAMEWORK.search(line):
        yield version_key(".net"), framework["value"]
    for pin in _PINNED.finditer(line):
        if pin["name"].lower() not in _NO_PACKAGE:
            yield version_key(pin["name"]), pin["value"]
