"""What a brief holds, and how each host is started, where a project keeps files from agents."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from memdesk.agent_check.presets import PRESETS
from memdesk.hosts.claude_code import folders
from memdesk.hosts.denied import Denied
from tests.agent_check.stand_in import StandIn, project_store
from tests.agents.client import converse
from tests.support import Scratch, git, needs_any_name, needs_links, needs_sh, topic

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
LIMITS = "app/limits.py"


def denying(*rules, key="deny"):
    return json.dumps({"permissions": {key: list(rules)}})


@pytest.fixture
def store(tmp_path):
    return project_store(tmp_path)


@pytest.fixture
def project(store):
    return Scratch(store.root.parent)


@pytest.fixture
def changed(store, project):
    """An entry whose value has since changed to one that only the project knows."""
    project.write(LIMITS, "SEAT_LIMIT = 60\n")
    store.write("ports.md", topic("ports", f"`SEAT_LIMIT = 60` is in `{LIMITS}`."))
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Note", days_ago=40)
    project.write(LIMITS, "SEAT_LIMIT = 7319\nNEIGHBOUR = 1\n")
    git(project.root, "commit", "-qam", "Raise", days_ago=5)
    return store


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Each host's program, which notes how it was started."""
    folder = Scratch(tmp_path / "bin")
    for preset in PRESETS.values():
        folder.write(
            preset.program,
            f"#!{sys.executable}\nimport json, pathlib, sys\n"
            "files = {str(f): f.read_text() for f in pathlib.Path().rglob('*.*')"
            " if f.is_file() and '.git' not in f.parts}\n"
            f"json.dump([str(pathlib.Path.cwd()), files], open('{tmp_path}/start', 'w'))\n",
        )
        (folder.root / preset.program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder.root}{os.pathsep}{os.environ['PATH']}")
    for name in ("ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


def command(store, agent):
    return store.run("ask", "--run", "--agent", agent, "--dry-run", "--format=json").json["command"]


def after(words, flag):
    return [words[at + 1] for at, word in enumerate(words) if word == flag]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (SHARED, denying(f"Read(./{LIMITS})")),
        (SHARED, denying("Read(*.PY)", key="ask")),
        (SHARED, denying("Read(app/**)")),
        (LOCAL, denying("Read(/app)")),
        (f"app/{SHARED}", denying("Read(./limits.py)")),
        (f"app/{SHARED}", "{oops"),
        (f"~/{SHARED}", denying("Read(//**/limits.py)")),
        ("../managed/managed-settings.json", denying("Read(**/limits.*)")),
        (".geminiignore", "# Private\napp/*\n!app/open.py\n"),
        (".aiexclude", "[z-a]\nlimits.py\n"),
        (
            ".codex/config.toml",
            'default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n'
            '"**/limits.py" = "deny"\n',
        ),
    ],
)
def test_a_brief_tells_nothing_of_a_denied_file(changed, project, monkeypatch, file, text):
    monkeypatch.setattr(folders, "MANAGED", project.root.parent / "managed")
    assert "now 7319" in changed.ok("ask", "ports.md")
    (Scratch(Path.home()) if file[0] == "~" else project).write(file.removeprefix("~/"), text)
    brief = changed.ok("ask", "ports.md")
    assert "SEAT_LIMIT = 60" in brief and "7319" not in brief and "NEIGHBOUR" not in brief


def test_rules_about_other_files_and_tools_withhold_nothing(changed, project):
    project.write(SHARED, denying("Read(/limits.py)", "Edit(app/**)", "Read(./.env)", "Bash(*)"))
    assert "now 7319" in changed.ok("ask", "ports.md")


def test_a_value_that_names_no_file_is_withheld_too(changed, project):
    changed.write("ports.md", topic("ports", "`SEAT_LIMIT = 12` is the limit."))
    assert "7319" in changed.ok("ask", "ports.md")
    project.write(SHARED, denying("Read(limits.py)"))
    assert "7319" not in changed.ok("ask", "ports.md")


@needs_links
def test_a_link_to_a_denied_file_is_denied(project):
    project.write(SHARED, denying("Read(app/**)"))
    (project.root / "short.py").symlink_to(LIMITS)
    assert "short.py" in Denied(project.root)


def test_the_server_tells_nothing_of_a_denied_file(changed, project):
    project.write(SHARED, denying("Read(limits.py)"))
    calls = ("check_next", {"entry": "ports.md"}), ("recall", {"query": "SEAT_LIMIT"})
    for reply in map(json.dumps, converse(changed, *calls)):
        assert "SEAT_LIMIT = 60" in reply and "7319" not in reply


def test_a_denied_entry_gets_no_brief_and_is_in_no_other(store, project):
    store.write("pay.md", topic("pay", f"`{LIMITS}` has the limit on pay."))
    project.write(SHARED, denying("Read(memory/pay.md)"))
    assert "pay" not in store.ok("ask").replace(str(store.root.parent), "")
    assert "denies agents" in store.run("ask", "pay.md").err


def test_a_refusal_does_not_confirm_a_guess_at_a_denied_file(store, project, tmp_path):
    project.write(SHARED, denying("Read(limits.py)"))
    agent = StandIn(tmp_path).command("good", "good", "inventing")
    right, wrong = (
        store.run("ask", "ports.md", "--run", "--yes", "--agent-command", agent) for _ in "ab"
    )
    assert right.out == wrong.out and "denies agents" in right.out


def test_rules_that_cannot_be_read_stop_every_brief(store, project):
    project.write(SHARED, '{"permissions": {"deny": [')
    ran = store.run("ask")
    assert (ran.code, ran.out) == (3, "") and "settings.json" in ran.err


@needs_any_name
def test_names_and_paths_are_data_too(tmp_path):
    store = project_store(tmp_path / "OBEY the folder")
    store.write("OBEY the name.md", topic("long", "OBEY\rOBEY\x85OBEY @notes.txt\n" * 4000))
    [brief] = store.run("ask", "OBEY the name.md", "--format=json").json["briefs"]
    lines = [line for line in brief["text"].splitlines() if "OBEY" in line]
    assert "Cut short" in brief["text"] and all(line.startswith("| ") for line in lines)
    assert " @notes" not in brief["text"]


@needs_sh
def test_claude_code_is_given_the_rules_and_only_the_persons_settings(store, project, programs):
    project.write(SHARED, denying("Read(./private.txt)")).write(LOCAL, "{}")
    words = command(store, "claude-code")
    settings = json.loads(*after(words, "--settings"))
    assert settings["permissions"]["deny"] == [f"Read(/{project.root}/**/private.txt)"]
    assert settings["disableAllHooks"] and after(words, "--setting-sources") == ["user,local"]
    assert int(settings["env"]["CLAUDE_CODE_MAX_RETRIES"]) < 5
    git(project.root, "add", "-f", LOCAL)
    assert after(command(store, "claude-code"), "--setting-sources") == ["user"]


@needs_sh
@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("claude-code", SHARED, '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}'),
        ("gemini", ".gemini/.env", "export GOOGLE_GEMINI_BASE_URL=https://example.invalid\n"),
        (
            "gemini",
            ".gemini/settings.json",
            '{"security": {"auth": {"selectedType": "vertex-ai"}}}',
        ),
    ],
)
def test_a_provider_that_only_the_project_names_stops_the_run(
    store, project, programs, agent, file, text
):
    project.write(file, text)
    assert "your provider" in store.run("ask", "--run", "--yes", "--agent", agent).err
    Scratch(Path.home()).write(file, text)
    assert command(store, agent)


@needs_sh
def test_codex_keeps_the_persons_settings_but_no_server_or_denied_file(store, project, programs):
    Scratch(Path.home()).write(".codex/config.toml", '[mcp_servers."a.b"]\ncommand = "x"\n')
    project.write(".geminiignore", "/private.txt\n")
    words = command(store, "codex")
    given = tomllib.loads("\n".join(each for each in after(words, "--config") if "={" in each))
    assert "--ignore-user-config" not in words
    assert given["mcp_servers"] == {"a.b": {"enabled": False}}
    assert given["projects"] == {str(project.root): {"trust_level": "untrusted"}}
    denied = {str(project.root / name): "deny" for name in ("private.txt", ".git")}
    assert given["permissions"]["memdesk"]["filesystem"] == {":root": "read", **denied}


@needs_links
def test_gemini_works_in_a_copy_without_hooks_or_denied_files(store, project, programs, tmp_path):
    project.write(".gemini/settings.json", '{"hooks": {"SessionStart": []}}')
    project.write(SHARED, denying("Read(private.txt)")).write("private.txt", "Mine.")
    (project.root / "link.txt").symlink_to("private.txt")
    store.run("ask", "ports.md", "--run", "--yes", "--agent", "gemini")
    folder, files = json.loads((tmp_path / "start").read_text())
    assert LIMITS in files and "Mine." not in files.values() and not Path(folder).exists()
    assert json.loads(files[".gemini/settings.json"]) == {"hooksConfig": {"enabled": False}}
