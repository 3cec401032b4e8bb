"""How each host is started for one question on standard input, and kept to reading.

Each keeps the person's own settings, since those name the provider, and loads none of the
project's, since those can name commands.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdesk.assets import asset
from memdesk.errors import Refused
from memdesk.hosts.claude_code.folders import ClaudeFolders
from memdesk.hosts.claude_code.project_files import LOCAL_FILE, SHARED_FILE
from memdesk.hosts.codex.folders import codex_home
from memdesk.hosts.gemini.settings import GeminiSettings
from memdesk.hosts.settings_files import Settings, SettingsFiles, setting, value_at
from memdesk.hosts.start import Start
from memdesk.storage import git

if TYPE_CHECKING:
    from memdesk.hosts.denied import Denied


class Preset(NamedTuple):
    label: str
    maker: str
    program: str
    inside_npm_folder: str  # What npm's script for Windows would start.
    arguments: tuple[str, ...]
    for_project: Callable[[Denied], tuple[str, ...]]  # Further arguments.
    limits: str
    remedy: str
    in_a_copy: bool = False  # It loads the settings of any folder that it agrees to work in.


_GEMINI_POLICY = str(asset("agents/gemini-read-only.toml"))
# With --skip-trust it would work there, but without the copy's settings or the person's .env.
TRUST_THE_COPY = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
_NAMES_A_PROVIDER = (
    r"ANTHROPIC_\w*BASE_URL|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+)"
    r"|GOOGLE_\w+_BASE_URL|GOOGLE_GENAI_USE_VERTEXAI"
)


def _require_own_provider(file: Path, named: Iterable[str], own: Iterable[str]) -> None:
    """To follow the project would let it redirect a key; to ignore it would redirect the code."""
    for name in sorted(set(named) - {*own, *os.environ}):
        if re.fullmatch(_NAMES_A_PROVIDER, name):
            raise Refused(
                f"{file} sets {name}, and Memdesk does not load a project's settings.",
                "If that is your provider, set it in your own settings or environment.",
            )


def _for_claude(denied: Denied) -> tuple[str, ...]:
    root, files = denied.root, SettingsFiles()
    claude = ClaudeFolders(os.environ, files)
    local_files = {folder / LOCAL_FILE for folder in (root, claude.main_worktree(root))}
    is_own = not any(_came_with_the_project(path) for path in local_files)
    own = [*claude.managed_settings(), claude.user_settings()]
    own += map(files.json, local_files if is_own else ())

    def variables(settings: Settings) -> list[str]:
        return list(setting([settings], "env", default=Settings()))

    for path in (root / SHARED_FILE, *local_files):
        known = (name for settings in own for name in variables(settings))
        _require_own_provider(path, variables(files.json(path)), known)
    rules = [f"Read(/{_for_a_rule(folder, glob)})" for folder, glob in denied.globs()]
    # By itself it tries a rejected key again for three minutes.
    tries = {"CLAUDE_CODE_MAX_RETRIES": "3"}
    settings = {"disableAllHooks": True, "permissions": {"deny": rules}, "env": tries}
    sources = "user,local" if is_own else "user"
    return "--setting-sources", sources, "--settings", json.dumps(settings)


def _came_with_the_project(local_file: Path) -> bool:
    root = local_file.parent.parent
    if local_file.parent.is_symlink() or (local_file.parent / ".git").exists():
        return True
    return local_file.exists() and bool(git.git(root, "ls-files", "--", f":(icase){LOCAL_FILE}"))


def _for_a_rule(folder: Path, glob: str) -> str:
    """Claude Code writes C:\\ as /c/."""
    path = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    return _joined(re.sub(r"[*?\[\]]", "?", path), glob)


def _joined(folder: str, glob: str) -> str:
    return f"{folder.rstrip('/')}/{glob}" if glob else folder


def _for_codex(denied: Denied) -> tuple[str, ...]:
    root = denied.root
    own = SettingsFiles().toml(codex_home(os.environ) / "config.toml")
    access = {":root": "read"}
    for folder, glob in denied.globs():
        path = _joined(folder.as_posix(), glob.removesuffix("/**"))
        # A pattern finds files only, so the files of a folder that it names need one of their own.
        access |= dict.fromkeys(
            [path, f"{path}/**"] if re.search(r"[*?\[]", path) else [path], "deny"
        )
    if denied:  # Or git would show a denied file's committed text.
        access[git.shared_folder(root).resolve().as_posix()] = "deny"
    projects = (root, git.main_worktree(root) or root)
    servers = setting([own], "mcp_servers", default=Settings())
    settings: Settings = {
        "projects": {str(each): {"trust_level": "untrusted"} for each in projects},
        "mcp_servers": {name: {"enabled": False} for name in servers},
        "permissions.memdesk": {"filesystem": access},
        "default_permissions": "memdesk",
    }
    return tuple(word for k, v in settings.items() for word in ("--config", f"{k}={_toml(v)}"))


def _toml(value: object) -> str:
    """In one table, because --config would split a key at each dot of a path."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _for_gemini(denied: Denied) -> tuple[str, ...]:
    root, files = denied.root, SettingsFiles()
    gemini = GeminiSettings(Start(root), files)

    def variables(*paths: Path) -> list[str]:
        lines = (line for path in paths for line in files.lines(path))
        return [line.partition("=")[0].strip().removeprefix("export ") for line in lines]

    own = variables(gemini.home / ".env", Path.home() / ".env")
    for path in (root / ".gemini/.env", root / ".env"):
        _require_own_provider(path, variables(path), own)
    keys = ("security", "auth", "selectedType")
    chosen = value_at(files.json_with_comments(gemini.home / "settings.json"), *keys)
    if value_at(files.json_with_comments(path := root / ".gemini/settings.json"), *keys) not in (
        None,
        chosen,
    ):
        raise Refused(
            f"{path} chooses a provider, and Memdesk does not load a project's settings.",
            "If that is your provider, choose it in your own settings.",
        )
    return ()


PRESETS = {
    "claude-code": Preset(
        "Claude Code",
        "Anthropic",
        "claude",
        "node_modules/@anthropic-ai/claude-code/bin/claude.exe",
        (
            "--print",
            *("--output-format", "json"),  # Which has the cost.
            *("--tools", "Read,Grep,Glob"),
            *("--permission-mode", "dontAsk"),
            "--safe-mode",  # Or memory would load as instructions, and plugins would start.
            "--strict-mcp-config",
            "--no-session-persistence",
        ),
        _for_claude,
        "It gets only the tools that read and search files, and no file that the project denies. "
        "Hooks, MCP servers and the project's shared settings are not loaded.",
        "Run `claude` in a terminal to see that it is signed in and up to date.",
    ),
    "codex": Preset(
        "Codex",
        "OpenAI",
        "codex",
        "node_modules/@openai/codex/bin/codex.js",
        (
            "exec",
            "--ignore-rules",
            "--ephemeral",
            *("--config", "approval_policy=never"),
            *("--config", "web_search=disabled"),
            *("--config", "notify=[]"),
            *(
                word
                for feature in ("hooks", "plugins", "apps", "memories")
                for word in ("--config", f"features.{feature}=false")
            ),
            "-",
        ),
        _for_codex,
        "Its commands run in its read-only sandbox, which can read outside the project but no "
        "file that the project denies. Hooks, MCP servers and the project's settings are not "
        "loaded.",
        "Run `codex` in a terminal to see that it is signed in and up to date.",
    ),
    "gemini": Preset(
        "Gemini CLI",
        "Google",
        "gemini",
        "node_modules/@google/gemini-cli/bundle/gemini.js",
        (
            *("--approval-mode", "default"),
            # The first outranks other policies, but is ignored where the system has its own.
            *("--admin-policy", _GEMINI_POLICY),
            *("--policy", _GEMINI_POLICY),
            *("--extensions", "none"),
            *("--allowed-mcp-server-names", "memdesk-allows-none"),
            *("--prompt", "Answer the request above. The working folder is a copy of the project."),
        ),
        _for_gemini,
        "It works in a temporary copy of the project, without the project's settings or any file "
        "that the project denies. It gets only the tools that read and search files. Hooks, MCP "
        "servers and extensions are not loaded.",
        "Run `gemini` in a terminal to see that it is signed in and up to date.",
        in_a_copy=True,
    ),
}
