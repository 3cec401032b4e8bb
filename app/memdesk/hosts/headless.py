"""How each host is started for one question on standard input, and kept to reading."""

from __future__ import annotations

from typing import NamedTuple

from memdesk.assets import asset


class Preset(NamedTuple):
    label: str
    maker: str
    program: str
    inside_npm_folder: str  # What npm's script for Windows would start.
    arguments: tuple[str, ...]
    limits: str
    remedy: str


_GEMINI_POLICY = str(asset("agents/gemini-read-only.toml"))

PRESETS = {
    "claude-code": Preset(
        "Claude Code",
        "Anthropic",
        "claude",
        "node_modules/@anthropic-ai/claude-code/bin/claude.exe",
        (
            "--print",
            *("--tools", "Read,Grep,Glob"),
            *("--permission-mode", "dontAsk"),
            # The person's own settings may hold their way of signing in, so those stay.
            *("--setting-sources", "user"),
            *("--settings", '{"disableAllHooks":true}'),
            "--strict-mcp-config",
            "--no-session-persistence",
        ),
        "It gets only the tools that read and search files. Hooks, MCP servers and the "
        "project's settings are not loaded.",
        "Run `claude` in a terminal to see that it is signed in and up to date.",
    ),
    "codex": Preset(
        "Codex",
        "OpenAI",
        "codex",
        "node_modules/@openai/codex/bin/codex.js",
        (
            "exec",
            *("--sandbox", "read-only"),
            # That file also lists the trusted projects, and only those have their settings loaded.
            "--ignore-user-config",
            "--ignore-rules",
            *("--config", "features.hooks=false"),
            *("--config", "web_search=disabled"),
            "--ephemeral",
            "-",
        ),
        "Its commands run in its read-only sandbox, which can also read outside the project. "
        "Hooks, rules and your config.toml are not loaded.",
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
            *("--prompt", "Answer the request above."),
        ),
        "A policy allows only the tools that read and search files, and MCP servers and "
        "extensions are not loaded. If Gemini CLI trusts this folder, it still loads the "
        "project's settings and runs its hooks.",
        "Run `gemini` in the project to see that it is signed in and trusts the folder.",
    ),
}
