"""A hub among a project's own files, and the stores that a check of a project covers."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

from memdesk.kinds.hub import kind
from tests.support import TOKEN, Scratch, cli, git, process, topic

DOCUMENTS = ("README.md", "ARCHITECTURE.md", "design.md", "docs/guide.md", "src/memory/heap.md")
HUB = """\
# Memory

- [Lessons](memory/lessons.md): what went wrong
- [Habits](habits.md): how we work
- [Guide](docs/guide.md): the manual
- [Shape](ARCHITECTURE.md): the parts
"""


def commit(project):
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Work", days_ago=3)


@pytest.fixture
def project(tmp_path):
    project = Scratch(tmp_path / "shop").write("src/app.py", "PORT = 80\n")
    git(project.root, "init", "-qb", "main")
    return project


@pytest.fixture
def rooted(project):
    for name in DOCUMENTS:
        project.write(name, f"# {name}\n\nIn\u200bvisible.\n")
    project.write("MEMORY.md", HUB).write("memory/lessons.md", "# Lessons\n")
    commit(project.write("habits.md", "# Habits\n").write("stray.md", topic("stray")))
    return project


def paths(ran, project):
    return [Path(s["path"]).relative_to(project.root).as_posix() for s in ran.json["stores"]]


def test_only_memory_is_checked_and_fixed(rooted):
    assert set(rooted.entries()) == {"memory/lessons.md", "habits.md", "stray.md"}
    assert rooted.faults() == {"orphan"}
    assert "ARCHITECTURE.md, docs/guide.md" in " ".join(rooted.checked()["notices"])
    before = rooted.add().files()
    rooted.run("fix", "--yes")
    assert rooted.run("archive", "docs/guide.md", "--reason", "Old", "--yes").code
    assert rooted.files() == before


def test_the_inbox_follows_memory_and_not_documents(rooted):
    rooted.add()
    for name in (*DOCUMENTS, "habits.md"):
        rooted.append(name, "More.\n")
    rooted.write("memory/new.md", "# New\n").write("docs/new.md", "# New\n")
    (rooted.root / "stray.md").unlink()
    expected = [("added", "memory/new.md"), ("changed", "habits.md"), ("removed", "stray.md")]
    assert rooted.changes() == expected


def test_a_promoted_topic_stays_in_the_store(rooted):
    rooted.add().propose("Design", "Keep modules small.")
    rooted.promote()
    assert len(rooted.entries()) == 4
    assert (rooted.inbox(), rooted.read("design.md")[:11]) == ([], "# design.md")


@pytest.mark.parametrize(
    ("file", "held"),
    [*((name, False) for name in (*DOCUMENTS, "docs/new.md")), ("memory/new.md", True)],
)
def test_the_gate_holds_only_memory(rooted, file, held):
    call = {"file_path": str(rooted.add().root / file), "content": "# Text\n"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": call}
    ran = cli("hook", "--gate", "--store", rooted.root, stdin=json.dumps(event))
    assert ("queued" in ran.out, len(rooted.inbox())) == (held, held), ran


def test_a_store_that_once_held_the_documents_loses_nothing(rooted, monkeypatch):
    before = rooted.files()
    with monkeypatch.context() as earlier:
        earlier.setattr(kind, "is_a_projects", lambda root: False)
        rooted.add().ok("fix", "--yes")
        rooted.ok("archive", "design.md", "--reason", "Old", "--yes")
    assert rooted.inbox() == []
    rooted.ok("restore", "design.md")
    assert "design.md" in rooted.files()
    [fixing] = [each["id"] for each in rooted.log() if each["op"] == "fix"]
    rooted.ok("undo", fixing)
    assert (rooted.files(), rooted.inbox()) == (before, [])


def test_the_size_of_the_project_does_not_matter(rooted, monkeypatch):
    monkeypatch.setattr("memdesk.storage.folder.MAX_NAMES", 30)
    for number in range(40):
        rooted.write(f"src/part{number}/notes.md", "# Part\n")
    assert rooted.faults() == {"orphan"}


def test_a_repository_of_nothing_but_memory_is_read_whole(store):
    git(store.tidy().write("old/plain.md", "A fact.\n").root, "init", "-q")
    assert "old/plain.md" in store.entries()


@pytest.mark.parametrize("beside", ["MEMORY.md", ".beads/issues.jsonl", "README.md"])
def test_every_tracked_hub_is_covered_or_named(project, tmp_path, beside):
    places = (".claude/memory", "memory", "tools/bot/brain")
    for place in (*places, "memory/old", "tests/data"):
        project.write(f"{place}/MEMORY.md", "# Memory\n")
    commit(project.write(beside, "\n"))
    git(project.root, "checkout", "-qb", "work")
    project.append("tools/bot/brain/MEMORY.md", f"- {TOKEN}\n")
    expected = {*places, *["."] * (beside != "README.md")}
    for command in (("check",), ("check", "--base", "main"), ("diff", "--base", "main")):
        ran = project.run(*command, "--format", "json")
        assert sorted(paths(ran, project)) == sorted(expected)
        assert ("tests/data" in ran.out, '"secret"' in ran.out) == (True, True)
    for name in ("audit.json", "audit.html"):
        project.ok("report", "-o", tmp_path / name)
        text = (tmp_path / name).read_text("utf-8")
        assert ("tools/bot/brain" in text, "tests/data" in text) == (True, True)


def test_discovery_above_the_repositories_gives_each_its_own_stores(project, tmp_path):
    project.write(".claude/agent-memory/qa/MEMORY.md", "# QA\n")
    commit(project.write(".serena/memories/core.md", "# Core\n"))
    git(project.root, "worktree", "add", "-q", tmp_path / "shop-next")
    Scratch(tmp_path / "plain").write(".claude/agent-memory/qa/MEMORY.md", "# QA\n")
    found = cli("discover", "--project", tmp_path, "--format", "json").json["stores"]
    assert sorted(Path(each["project"]).name for each in found) == ["plain", "shop", "shop"]
    assert not any(each["belongs_at"] for each in found)


def test_the_commit_hook_checks_this_repository_and_no_other(project, tmp_path):
    Scratch(tmp_path / "other").tidy().add().append("ports.md", TOKEN)
    Scratch(project.root / "memory").tidy()
    [hook] = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_bytes())
    ran = process(*shlex.split(hook["entry"])[1:], "--format", "json", cwd=project.root)
    assert (ran.code, paths(ran, project)) == (0, ["memory"])


def test_sarif_places_count_from_the_repository(project, monkeypatch):
    memory = Scratch(project.root / "memory").tidy()
    memory.append("ports.md", TOKEN)
    for folder in (project.root / "src", memory.root, project.root.parent):
        monkeypatch.chdir(folder)
        [result] = memory.run("check", "--format", "sarif").json["runs"][0]["results"]
        [place] = result["locations"]
        assert place["physicalLocation"]["artifactLocation"]["uri"] == "memory/ports.md"
