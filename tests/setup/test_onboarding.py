import json
from pathlib import Path

import pytest

from memdesk.hosts.claude_code.folders import host_slug
from memdesk.review.copy_entry import exposures
from memdesk.service.stores import Stores
from memdesk.setup.discovery import hoangsa_slug
from tests.kinds.stores import Nodes
from tests.support import Scratch, cli, git


@pytest.fixture
def project(tmp_path):
    project = Scratch(tmp_path / "work" / "shop")
    git(project.root, "init", "-q")
    return project


def discovered(*flags):
    return {
        Path(row["path"]): row for row in cli("discover", "--format=json", *flags).json["stores"]
    }


def host_store(user_home, project):
    return Scratch(user_home / ".claude" / "projects" / host_slug(project) / "memory")


def remember(user_home, *projects):
    (user_home / ".claude.json").write_text(
        json.dumps({"projects": {str(path): {} for path in projects}})
    )


def test_slugs():
    assert host_slug(Path("/srv/my_app/.x")) == "-srv-my-app--x"
    assert hoangsa_slug(Path("/srv/dự án/phà")) == "d-n-ph"


def test_a_worktree_finds_its_repositorys_store_and_nothing_is_authorized(
    project, user_home, tmp_path
):
    git(project.root, "commit", "-qm", "Start", "--allow-empty")
    git(project.root, "worktree", "add", "-q", tmp_path / "branch")
    store = host_store(user_home, project.root).tidy()
    assert discovered("--project", tmp_path / "branch")[store.root]["project"] == str(project.root)
    assert cli("stores", "--format=json").json["stores"] == []


def test_the_strongest_scope_chooses_the_folder(project, tmp_path, monkeypatch):
    config = Scratch(tmp_path / "config")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(config.root))
    for number, (where, file) in enumerate(
        [
            (config, "settings.json"),
            (project, ".claude/settings.json"),
            (project, ".claude/settings.local.json"),
        ]
    ):
        chosen = Scratch(tmp_path / f"chosen-{number}").tidy()
        where.write(file, json.dumps({"autoMemoryDirectory": str(chosen.root)}))
        assert [
            path for path, row in discovered("--project", project.root).items() if row["project"]
        ] == [chosen.root]


def test_a_store_left_behind_by_a_rename_is_copied_overwriting_nothing(project, user_home):
    former = project.root.with_name("old-shop")
    old, new = host_store(user_home, former).tidy(), host_store(user_home, project.root)
    remember(user_home, former, project.root)
    found = discovered()[old.root]
    assert found["notes"][0].startswith("Left behind") and found["belongs_at"] == str(new.root)
    new.write("ports.md", "Mine.")
    assert (
        "+# Shop" in new.ok("add", "--copy-from", old.root, "--dry-run") and len(new.files()) == 1
    )
    new.add("--copy-from", old.root)
    assert new.files() == old.files() | {"ports.md": b"Mine."}


def test_two_projects_with_one_slug_share_a_store_and_no_path_is_guessed(tmp_path, user_home):
    one, other = Scratch(tmp_path / "w" / "a-b").root, Scratch(tmp_path / "w" / "a" / "b").root
    store = host_store(user_home, one).tidy()
    assert discovered()[store.root]["project"] is None
    remember(user_home, one, other)
    assert discovered()[store.root]["notes"] == [f"Shared by {one} and {other}"]


def test_subagent_stores_are_found_in_every_scope_and_grouped(project, user_home):
    places = (
        ".claude/agent-memory/reviewer",
        "web/.claude/agent-memory/reviewer",
        ".claude/agent-memory-local/tester",
    )
    stores = [Scratch(project.root / place).tidy() for place in places] + [
        Scratch(user_home / ".claude/agent-memory/writer").tidy()
    ]
    empty = Scratch(project.root / "api/.claude/agent-memory/reviewer")
    found = discovered("--project", project.root)
    assert found.keys() == {store.root for store in (*stores, empty)}
    assert [row["agent"] for row in found.values()] == ["reviewer"] * 3 + ["tester", "writer"]
    assert "Split" in str(found[stores[1].root]["notes"]) and empty.run("check").code == 0


def test_the_other_kinds_are_found(project, user_home):
    Nodes(project.root).build().write(".beads/issues.jsonl", "")
    Scratch(user_home / ".hoangsa/memory/projects" / hoangsa_slug(project.root))
    Scratch(user_home).write(
        ".hoangsa/projects.json",
        json.dumps({"version": 1, "projects": [{"path": str(project.root)}]}),
    )
    rows = cli("discover", "--format=json").json["stores"]
    assert {(row["kind"], row["project"]) for row in rows} == {
        (kind, str(project.root)) for kind in ("hub", "hoangsa", "nodes", "beads")
    }


def test_a_new_store_holds_only_what_was_typed_and_is_clean(tmp_path):
    root = tmp_path / "new" / "memory"
    flags = [
        "--name=Shop",
        "--mission=Sells [tea](tea.md).",
        "--preference=Be brief",
        "--owner=Web",
        "--review-days=30",
    ]
    assert (
        cli("init", root, *flags, "--dry-run").code
        == cli("init", root, *flags, "--review-days=x").code - 2
        == 0
    )
    assert not root.parent.exists()
    assert cli("init", root, *flags).code == 0
    store = Scratch(root)
    assert [line for line in store.read("MEMORY.md").split("\n") if line and line[0] != "#"] == [
        "Sells tea.",
        "- Be brief",
    ]
    assert store.read(".memdesk.toml") == 'version = 1\nowner = "Web"\nreview_days = 30\n'
    assert (
        store.run("check", "--fail-on=warning").code,
        store.inbox(),
        store.run("init").code,
    ) == (0, [], 3)
    store.ok("undo")
    assert store.files() == {}


@pytest.mark.parametrize(
    ("prepare", "said"),
    [("track", "Git tracks it"), ("ignore", "Git ignores it"), ("", "not ignored")],
)
def test_who_can_read_the_folder(project, prepare, said):
    store = Scratch(project.root / "memory").tidy()
    git(project.root, "add", "memory") if prepare == "track" else project.write(
        ".gitignore", "memory/" * bool(prepare)
    )
    assert said in store.ok("add")


def test_broken_host_settings_are_left_alone_and_nothing_is_authorized(project, store):
    before = project.write(".claude/settings.local.json", "{oops").files()
    assert (store.tidy().run("add", "--project", project.root, "--hook").code, project.files()) == (
        3,
        before,
    )
    assert cli("stores", "--format=json").json["stores"] == []


def test_forgetting_a_store_says_which_connections_stay(project):
    store = Scratch(project.root / "memory").tidy().add("--gate", "--mcp")
    assert "Write gate, MCP server" in store.run("forget").err
    store.add("--no-gate", "--no-mcp")
    assert store.run("forget").err == ""


def test_stores_of_one_project_get_different_names(project, user_home):
    Scratch(project.root / "memory").tidy().add()
    Scratch(user_home / "notes" / "memory").tidy().add("--project", project.root)
    assert [store.name for store in Stores.default().authorized()] == [
        "shop (work)",
        "shop (notes)",
    ]
    [note] = exposures("Ask in the shop channel.", Stores.default().authorized()[0])
    assert (note.badge, note.text) == ("Names", "shop")
