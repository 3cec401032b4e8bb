"""What Memdesk says about other programs' memory, and about text that nobody can see."""

import json

import pytest

from memdesk.service.stores import Stores
from tests.support import TOKEN, Scratch, cli, git

INVISIBLE = "Be brief.\U000e0068\U000e0069\n"


@pytest.mark.parametrize(
    ("file", "text", "program"),
    [
        (".hermes/memories/MEMORY.md", "One entry.", "Hermes"),
        (".hermes/profiles/work/memories/USER.md", "One entry.", "Hermes"),
        ("backup/MEMORY.md", "One entry.\n§\nAnother.", "Hermes"),
        (".codex/memories_v2/memory_summary.md", "v1\n", "Codex"),
        ("storage/memory-tool/memories/habits.md", "A habit.", "Copilot"),
        ("shop/.windsurf/rules/style.md", "A rule.", "Windsurf"),
    ],
)
def test_an_unread_format_is_named_and_not_judged(tmp_path, file, text, program):
    Scratch(tmp_path).write(file, f"{text}\n{TOKEN}")
    store = Scratch((tmp_path / file).parent)
    assert (store.faults(), store.budgets()) == ({"unassessed", "secret"}, {})
    assert program in store.findings("unassessed")[0]["message"]
    loaded = store.run("loaded")
    assert (loaded.code, program in loaded.err, "gets nothing" in loaded.err) == (2, True, False)


def test_an_unread_format_that_was_added_as_claude_codes_is_watched_but_not_changed(user_home):
    store = Scratch(user_home / ".hermes/memories").write("MEMORY.md", "One.\n§\nTwo.")
    assert "Hermes" in cli("discover").out
    stores = Stores.default()
    stores.authorize(stores.find(store.root)._replace(host="claude-code"))
    store.append("MEMORY.md", "\n§\nThree.")
    assert store.budgets() == {}
    assert store.run("reject", store.item(), "--reason", "No").code == 3
    store.promote()


@pytest.fixture
def workspace(tmp_path):
    workspace = Scratch(tmp_path / "assistant").write("memory/2031-04-05.md", "- Fed the cat.\n")
    git(workspace.root, "init", "-q")
    return workspace


def test_an_openclaw_workspace_needs_no_hub(workspace):
    assert workspace.checked("--host", "openclaw")["findings"] == []
    workspace.write("SOUL.md", "# Soul\n").write("AGENTS.md", "# Agents\n")
    assert workspace.checked()["host"] == "openclaw"
    assert list(workspace.entries()) == ["memory/2031-04-05.md"]


def test_hidden_text_in_a_start_file_of_openclaw_is_reported_and_left_alone(workspace):
    workspace.write("SOUL.md", INVISIBLE).write("AGENTS.md", "# Agents\n").add()
    assert [each["file"] for each in workspace.findings("hidden-text")] == ["SOUL.md"]
    workspace.run("fix", "--yes")
    assert workspace.read("SOUL.md") == INVISIBLE


@pytest.mark.parametrize(
    ("host", "files"),
    [
        ("claude-code", {"CLAUDE.md": INVISIBLE}),
        ("claude-code", {"CLAUDE.md": "@more.md\n", "more.md": INVISIBLE}),
        ("claude-code", {".claude/rules/web.md": f"---\npaths: [web/*]\n---\n{INVISIBLE}"}),
        ("claude-code", {"web/CLAUDE.md": INVISIBLE}),
        ("codex", {"AGENTS.md": INVISIBLE}),
        ("gemini", {"GEMINI.md": "@./more.md\n", "more.md": INVISIBLE}),
    ],
)
def test_hidden_text_in_an_instruction_file_fails_the_check(workspace, host, files):
    for name, text in files.items():
        workspace.write(name, text)
    ran = workspace.run("context", "--host", host)
    assert (ran.code, ran.out.count("hidden-text")) == (1, 1)
    workspace.replace(name, "\U000e0068\U000e0069", "")
    assert workspace.run("context", "--host", host).code == 0


@pytest.mark.parametrize(("size", "faults"), [(900, set()), (10_001, {"over-budget"})])
def test_remembered_texts_have_a_budget(store, size, faults):
    row = {"_type": "memory", "key": "habit", "value": "x " * (size // 2)}
    store.write(".beads/issues.jsonl", json.dumps(row) + "\n")
    assert (store.budgets()["remembered-size"]["limit"], store.faults()) == (10_000, faults)


@pytest.mark.parametrize(
    ("text", "warns"), [("See `mem:cards`.\n", False), ("Run `open mem:cards now`.\n", True)]
)
def test_a_renamed_note_is_said_to_be_still_named_only_if_it_is(tmp_path, text, warns):
    notes = Scratch(tmp_path / ".serena/memories").write("cards.md", "# Cards\n")
    notes.write("core.md", text).add()
    assert ("still referred" in notes.do("rename", "cards.md", to="wallets.md")) == warns
