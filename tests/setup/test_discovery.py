"""Committed memory, stores that do not load, removed worktrees and linked hubs."""

import json
import shutil

import pytest

from memdesk.service.stores import Stores
from tests.setup.test_onboarding import discovered, host_store, remember
from tests.support import TIDY_HUB, Scratch, cli, git, needs_links, topic

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"


@pytest.fixture
def project(tmp_path):
    project = Scratch(tmp_path / "work" / "shop")
    git(project.root, "init", "-q")
    git(project.root, "commit", "-qm", "Start", "--allow-empty")
    return project


def cause(store):
    return " ".join(finding["message"] for finding in store.findings("never-loaded"))


def checked(folder):
    return [row["path"] for row in cli("check", folder, "--format=json").json["stores"]]


@pytest.mark.parametrize("place", [".claude/memory", ".agents/memory", "api/.claude/memory"])
def test_committed_memory_is_found(project, place):
    store = Scratch(project.root / place).tidy()
    [row] = discovered("--project", project.root).values()
    assert (row["path"], row["project"]) == (str(store.root), str(project.root))
    assert "autoMemoryDirectory does not name" in row["notes"][0]


def test_a_project_is_checked_whole_and_a_worktree_by_its_own_copy(project, user_home):
    places = (".claude/memory", ".claude/agent-memory/reviewer")
    stores = [Scratch(project.root / place).tidy() for place in places]
    git(project.write("NOTES.md", "A page.\n").root, "add", ".")
    git(project.root, "commit", "-qm", "Remember")
    git(project.root, "worktree", "add", "-q", ".claude/worktrees/fix")
    own = host_store(user_home, project.root).tidy()
    assert checked(project.root) == [str(each.root) for each in (own, *stores)]
    worktree = project.root / ".claude/worktrees/fix"
    assert checked(worktree)[1:] == [str(worktree / place) for place in places]
    assert project.run("check").code == 0
    stores[1].append("MEMORY.md", "- [Gone](gone.md)\n")
    assert project.run("check").code == 1


def test_a_project_with_no_store_is_unassessed(project):
    assert project.write("src/a.py", "").run("check").code == 2


def test_rules_in_the_users_own_memory_folder_never_load_until_imported(user_home):
    store = Scratch(user_home / ".claude/memory").tidy()
    assert "autoMemoryDirectory does not name" in cause(store)
    assert discovered()[store.root]["notes"][0].startswith("Never loaded")
    Scratch(user_home).write(".claude/CLAUDE.md", "@memory/MEMORY.md\n")
    assert not cause(store)


def test_a_relative_setting_is_named_as_the_cause_and_can_be_fixed(project):
    store = Scratch(project.root / "notes").tidy().add()
    assert not cause(store)
    project.write(LOCAL, '{"autoMemoryDirectory": "./notes"}')
    assert "relative path" in cause(store)
    store.ok("fix")
    assert "./notes" in project.read(LOCAL)
    store.ok("fix", "--rule", "never-loaded", "--yes")
    assert project.read(LOCAL) == json.dumps({"autoMemoryDirectory": str(store.root)})
    assert not cause(store) and "settings" not in git(project.root, "status", "-s", "-uall")


def test_a_checked_in_setting_loads_the_store(project):
    store = Scratch(project.root / ".claude/memory").tidy()
    project.write(SHARED, json.dumps({"autoMemoryDirectory": str(store.root)}))
    assert not cause(store) and not discovered("--project", project.root)[store.root]["notes"]


@needs_links
def test_a_link_from_the_usual_folder_loads_it_unless_memory_is_off(project, user_home):
    store, usual = (
        Scratch(project.root / ".claude/memory").tidy(),
        host_store(user_home, project.root),
    )
    usual.root.rmdir()
    usual.root.symlink_to(store.root)
    assert not cause(store)
    project.write(LOCAL, '{"autoMemoryEnabled": false}')
    assert "switches auto memory off" in cause(store)


@pytest.mark.parametrize(
    ("definition", "fires"),
    [
        ("---\nname: reviewer\nmemory: project\n---\n", False),
        ("\ufeff---\r\nname: reviewer\r\nmemory: 'project'\r\n---\r\n", False),
        ("---\nname: reviewer\nmemory: user\n---\n", True),
        ("---\nname: reviewer\n---\n", True),
        ("---\nname: another\n---\n", False),
    ],
)
def test_an_agents_store_loads_only_if_its_definition_asks(project, definition, fires):
    project.write(".claude/agents/team/review.md", definition)
    assert bool(cause(Scratch(project.root / ".claude/agent-memory/reviewer").tidy())) == fires


def test_a_new_store_that_will_not_load_says_so(project):
    said = cli("init", project.root / "notes", "--dry-run").out
    assert "will not load shop · notes" in said and "agent will load" not in said
    assert "will not load" not in cli("init", project.root / "notes", "--load").out
    assert "notes" in project.read(LOCAL)


@pytest.mark.parametrize(
    ("place", "removal"),
    [
        (".claude/worktrees/login", "git"),
        ("../shop-login", "git"),
        ("../login", "git"),
        ("../elsewhere", "deleted"),
    ],
)
def test_a_removed_worktrees_store_is_tied_to_its_repository_and_copied_whole(
    project, user_home, place, removal
):
    worktree, unrelated = (project.root / place).resolve(), project.root.with_name("blog")
    git(Scratch(unrelated).root, "init", "-q")
    host_store(user_home, unrelated)
    git(project.root, "worktree", "add", "-q", "-b", "login-form", worktree)
    remember(user_home, project.root, worktree, unrelated)
    main, old = host_store(user_home, project.root).tidy(), host_store(user_home, worktree).tidy()
    if place == "../login":
        (old.root.parent / "a.jsonl").write_text('{"gitBranch": "login-form"}')
    old.write("ports.md", topic("ports", "Login listens on 9000.")).agent_adds("login")
    old.append("MEMORY.md", "\n## Rules\n### Never\n- Finish the refund queue.\n")
    if removal == "git":
        git(project.root, "worktree", "remove", worktree)
    else:
        shutil.rmtree(worktree)

    found = discovered()[old.root]
    assert (found["project"], found["belongs_at"]) == (str(project.root), str(main.root))
    for _ in range(2):
        main.add("--copy-from", old.root)
        assert main.read("ports-2.md") == old.read("ports.md") and "8000" in main.read("ports.md")
        lines = main.read("MEMORY.md").splitlines()
        assert [line for line in lines if line and line not in TIDY_HUB.splitlines()] == [
            "- [Ports](ports-2.md) — the API is on 8000",
            "## Rules",
            "### Never",
            "- [login](login.md) — new",
        ]
        assert lines.count("- Finish the refund queue.") == 2 and len(main.files()) == 6


@needs_links
def test_a_linked_hub_is_measured_and_written_once_its_target_is_allowed(hub, tmp_path):
    notes, link = Scratch(tmp_path / "notes").write("hub.md", TIDY_HUB), hub.root / "MEMORY.md"
    link.unlink()
    link.symlink_to(notes.root / "hub.md")
    assert "--allow-link" in hub.findings("unassessed")[0]["message"]
    assert hub.run("add", "--allow-link", notes.root).code == 2
    hub.add("--allow-link", notes.root / "hub.md").add("--owner", "Web")
    assert hub.faults() == set() and hub.budgets()["host-lines"]["used"] == 11
    assert cli("hook", "--store", hub.root, stdin="{}").out == ""
    hub.ok("promote", hub.propose())
    assert link.is_symlink() and "Retry policy" in notes.read("hub.md")
    hub.ok("undo")
    assert link.is_symlink() and notes.files() == {"hub.md": TIDY_HUB.encode()}

    link.unlink()
    link.symlink_to(notes.write("diary.md", "Private.\n").root / "diary.md")
    assert "unassessed" in hub.faults()


def test_unreadable_settings_make_loading_uncertain(project):
    store = Scratch(project.write(LOCAL, "{oops").root / ".claude/memory").tidy()
    assert not cause(store) and project.run("check").code == 2
    assert "cannot be read" in discovered("--project", project.root)[store.root]["notes"][0]


def test_stores_of_one_agent_are_told_apart_by_their_places(project):
    for place in (".claude/agent-memory", "web/.claude/agent-memory", ".claude/agent-memory-local"):
        Scratch(project.root / place / "reviewer").tidy().add()
    assert [store.name for store in Stores.default().authorized()] == [
        "shop · reviewer",
        "shop · reviewer (web)",
        "shop · reviewer (local)",
    ]


def test_a_preview_does_not_promise_that_a_store_which_never_loads_will(project):
    store = Scratch(project.root / ".claude/memory").tidy().add()
    item = store.propose()
    assert "does not load this store" in store.ok("show", item)
    assert "agent will load this line" in store.add("--load").ok("show", item)
