"""A person's machine with the three hosts on it, an empty environment and a key that is no key."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.real_hosts.model import strings_in
from tests.support import Ran, Scratch

_COMMANDS = {
    "claude-code": ["claude", "--print"],
    "codex": ["codex", "exec", "--skip-git-repo-check"],
    "gemini": ["gemini", "--prompt"],
}
_GEMINI = {
    "model": {"name": "gemini-2.5-pro"},
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


class Machine:
    def __init__(self, folder, programs, model):
        self.model, self.home, self.folder = model, Scratch(folder / "home"), folder
        own = Scratch(folder / "bin")
        own.write("memdesk", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m memdesk "$@"\n')
        (own.root / "memdesk").chmod(0o755)
        self.home.write(".gemini/settings.json", json.dumps(_GEMINI))
        self.home.write(
            ".codex/config.toml",
            f'openai_base_url = "{model.url}/v1"\ncheck_for_update_on_startup = false\n'
            "analytics.enabled = false\nfeatures.plugins = false\nfeatures.apps = false\n"
            "features.daemon_auto_start = false\n",
        )
        self.environment = {
            "PATH": os.pathsep.join([str(own.root), *map(str, programs), "/usr/bin", "/bin"]),
            "HOME": str(self.home.root),
            "TMPDIR": str(Scratch(folder / "tmp").root),
            "MEMDESK_HOME": os.environ["MEMDESK_HOME"],
            "LANG": "C.UTF-8",
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), model.url),
            **dict.fromkeys(("ANTHROPIC_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY"), "no-key"),
            **dict.fromkeys(
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"), "1"
            ),
            **dict.fromkeys(("GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_NO_RELAUNCH"), "true"),
        }

    def run(self, folder, *command):
        done = subprocess.run(
            list(map(str, command)),
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        return Ran(done.returncode, done.stdout, done.stderr)

    def talk(self, host, folder, *script, prompt="Hello.", flags=()):
        """One conversation. It returns the text of each request that the model got."""
        self.model.script, self.model.requests = list(script), []
        program, *rest = _COMMANDS[host]
        self.ran = self.run(folder, program, *rest, prompt, *flags)
        assert self.ran.code == 0 and self.model.requests, self.ran
        self.requests = ["\n".join(strings_in(body)) for body in self.model.requests]
        return self.requests

    def given(self, folder):
        """The files that Claude Code says it has loaded, with their text."""
        self.talk("claude-code", folder)
        newest = max(self.home.root.glob(".claude/projects/*/*.jsonl"), key=os.path.getmtime)
        rows = map(json.loads, newest.read_bytes().splitlines())
        listed = (row.get("attachment", {}) for row in rows)
        return {Path(f["path"]): f["content"] for each in listed for f in each.get("files", ())}
