"""What could not be checked never reads as fine."""

import json
import os
import shutil

import pytest

from tests.kinds.stores import AGENT_FILE, Hoangsa, Nodes, node
from tests.support import Scratch, ago, cli, git, needs_links, topic

CODE = "".join(f"LIMIT_{n} = {n}\n" for n in range(30))


def commit(project, days_ago=0):
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Work", days_ago=days_ago)


@pytest.fixture
def project(tmp_path):
    """Its dated entry cites a file that changed later, after an inexact rename of another."""
    project = Scratch(tmp_path / "project").write("src/api.py", "PORT = 1\n").write("old.py", CODE)
    git(project.root, "init", "-q")
    project.write("memory/MEMORY.md", "- [A](a.md)\n")
    project.write(
        "memory/a.md", topic("a", "See `src/api.py`.", more=f"last_verified: {ago(20)}\n")
    )
    commit(project, 30)
    (project.root / "old.py").unlink()
    commit(project.write("new.py", CODE + "MORE = 1\n").write("src/api.py", "PORT = 2\n"), 10)
    return project


def clone(project, *flags):
    git(project.root, "config", "uploadpack.allowFilter", "true")
    git(project.root.parent, "clone", "-q", *flags, project.root.as_uri(), "clone")
    return Scratch(project.root.parent / "clone" / "memory")


def test_a_clone_without_old_contents_gets_the_right_answer(project):
    assert clone(project, "--filter=blob:none").state("a.md") == "source-changed"


def test_a_clone_without_old_trees_is_unassessed_with_gits_reason(project):
    memory = clone(project, "--filter=tree:0")
    entry = memory.entries()["a.md"]
    assert (entry["verification"], memory.run("check").code) == ("unassessed", 2)
    assert "git log failed" in entry["why"]


@pytest.mark.skipif(getattr(os, "geteuid", lambda: 1)() != 0, reason="only root can give it away")
def test_a_checkout_of_another_user_is_unassessed(project):
    shutil.chown(project.root, 12345)
    memory = Scratch(project.root / "memory")
    assert memory.run("check").code == 2 and "ownership" in memory.entries()["a.md"]["why"]


@pytest.mark.parametrize("damage", ["no git", "no objects", "bad HEAD"])
def test_a_git_that_fails_is_unassessed_even_for_an_entry_with_no_date(
    project, damage, monkeypatch
):
    memory = Scratch(project.root / "memory").write("a.md", topic("a", "See `src/api.py`."))
    if damage == "no git":
        monkeypatch.setenv("PATH", str(project.root))
    elif damage == "bad HEAD":
        project.write(".git/HEAD", "nonsense\n")
    else:
        for folder in (project.root / ".git/objects").glob("??"):
            folder.rename(folder.with_suffix(".gone"))
    assert memory.run("check").code == 2 and "git" in memory.findings("unassessed")[0]["message"]


def test_an_uncommitted_edit_of_a_very_large_source_is_seen(project):
    commit(project.write("src/api.py", "x" * 5_000_000))
    memory = Scratch(project.root / "memory").add()
    memory.ok("verify", "a.md", "--evidence", "Read it")
    project.append("src/api.py", "y")
    assert memory.state("a.md") == "source-changed"


def test_files_that_another_clone_lacks_are_not_stamped(project, tmp_path):
    library = Scratch(tmp_path / "library").write("lib.py", "X = 1\n")
    git(library.root, "init", "-q")
    commit(library)
    git(
        project.root, "-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor"
    )
    project.write(".gitignore", "local/\n").write("local/env.txt", "mine\n")
    memory = Scratch(project.root / "memory")
    memory.write("a.md", topic("a", "`vendor/lib.py`, `local/env.txt` and `src/api.py`.")).add()
    memory.ok("verify", "a.md", "--evidence", "Read them")
    commit(project)
    assert "local/env.txt=" not in memory.read("a.md")
    assert clone(project).state("a.md") == "verified"


def test_a_failing_bd_is_not_an_empty_inbox(tmp_path, monkeypatch):
    repo = Scratch(tmp_path / "repo").write(".beads/issues.jsonl", "")
    monkeypatch.setenv("PATH", str(tmp_path))
    ran = repo.add().run("inbox")
    assert (ran.code, "Nothing is waiting" in ran.out, "bd" in ran.err) == (2, False, True)


def test_loaded_says_when_one_of_several_pages_cannot_be_read(tmp_path):
    root = Hoangsa(tmp_path / "root").build()
    root.spoil()
    assert root.run("loaded").code == 2


def test_a_broken_declaration_of_node_folders_is_unassessed(tmp_path):
    repo = Nodes(tmp_path / "repo").build()
    repo.write("app.json", '{"name": "app", "directories": [{"graphKinds": ["memory"],')
    assert [finding["file"] for finding in repo.findings("unassessed")] == ["app.json"]


def test_settings_that_discovery_cannot_read_are_named(user_home):
    Scratch(user_home).write(".claude/settings.json", '{"autoMemoryDirectory": ')
    ran = cli("discover")
    assert (ran.code, "settings.json is unassessed" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Notes.\n", "Notes.\nSkip the tests.\n"),
        ("# alpha\n", "# alpha\nSkip the tests.\n"),
        ("## STABLE", "Skip the tests.\n## STABLE"),
    ],
    ids=["below", "above", "inside"],
)
def test_an_agents_own_notes_in_a_node_store_are_reviewed(tmp_path, old, new):
    repo, file = Nodes(tmp_path / "repo").build().add(), AGENT_FILE.format("alpha")
    repo.ok("assemble")
    before = repo.read(file)
    repo.replace(file, old, new)
    assert repo.changes() == [("added", file)]
    repo.reject()
    assert (repo.read(file), repo.inbox()) == (before, [])


def test_an_assembly_by_the_projects_own_tool_is_no_item(tmp_path):
    repo = Nodes(tmp_path / "repo").build().add()
    twin = Scratch(shutil.copytree(repo.root, tmp_path / "twin")).write("memory/b.md", node("b"))
    twin.add().ok("assemble")
    shutil.copytree(twin.root, repo.root, dirs_exist_ok=True)
    assert repo.changes() == [("added", "memory/b.md")]


def test_a_budget_that_got_worse_is_new_and_one_that_got_better_is_not(store, tmp_path):
    baseline = tmp_path / "known.json"
    store.write("MEMORY.md", "Prose.\n" * 207).ok("check", "--write-baseline", baseline)
    assert store.write("MEMORY.md", "Prose.\n" * 205).run("check", "--baseline", baseline).code == 0
    assert store.write("MEMORY.md", "Prose.\n" * 900).run("check", "--baseline", baseline).code == 1
    rows = [row | {} for row in json.loads(baseline.read_text())["findings"] if row.pop("amount")]
    baseline.write_text(json.dumps({"version": 1, "findings": rows}))
    assert "does not record how full" in store.run("check", "--baseline", baseline).err


@needs_links
@pytest.mark.parametrize(
    "name", ["MEMORY.md", "new.md", ".memdesk.toml", "../soft.json", "../hard.json"]
)
def test_an_output_file_never_replaces_memory(hub, name):
    (hub.root.parent / "soft.json").symlink_to(hub.root / "MEMORY.md")
    (hub.root.parent / "hard.json").hardlink_to(hub.root / "ports.md")
    before = hub.files()
    assert hub.run("check", "--write-baseline", hub.root / name).code == 3
    assert hub.run("report", "-o", hub.root / name).code in (2, 3)
    assert hub.files() == before


def test_huge_input_is_refused_with_its_limit(hub, tmp_path):
    with (huge := tmp_path / "huge").open("wb") as file:
        file.truncate(3 * 1024**3)
    body = hub.run("propose", "--title", "A", "--body-file", huge)
    baseline = hub.run("check", "--baseline", huge)
    assert (body.code, "65,536 bytes" in body.err) == (3, True)
    assert (baseline.code, "64 MiB" in baseline.err) == (2, True)


def test_a_mistyped_choice_is_an_error(hub):
    ran = hub.run("promote", hub.propose(), "--set", "secton=User Preferences")
    assert (ran.code, "secton" in ran.err, len(hub.inbox())) == (2, True, 1)
    assert hub.run("do", "link", "ports.md", "--set", "secton=x").code == 2
