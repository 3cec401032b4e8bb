import json

import pytest

from memdesk.hosts.claude_code.folders import host_slug
from memdesk.service.store_service import StoreService
from tests.kinds.stores import KINDS
from tests.support import Scratch, cli, git, needs_links


def authorized():
    return [(row["kind"], row["path"]) for row in cli("stores", "--format=json").json["stores"]]


def start_a_project(curator, project):
    curator.type(str(project.root))
    curator.until(curator.front.choose.create_new.isChecked)
    curator.press("Return")
    curator.type("Sells tea.")
    curator.press("Return")
    curator.sees("Add 1 store", "Sells tea.")


def test_a_new_project_from_nothing(tmp_path, user_home, open_window):
    project = Scratch(tmp_path / "shop")
    git(project.root, "init", "-q")
    curator = open_window()
    start_a_project(curator, project)
    curator.confirm("Return")
    curator.sees("/memory", "Nothing is waiting")
    store = Scratch(user_home / ".claude" / "projects" / host_slug(project.root) / "memory")
    assert store.read("MEMORY.md").startswith("# shop\n\n## Mission\nSells tea.\n")
    assert store.run("check", "--fail-on=warning").code == 0
    curator.press("Ctrl+,")
    curator.click("Write gate")
    curator.confirm()
    assert list(json.loads(project.read(".claude/settings.json"))["hooks"]) == ["PreToolUse"]
    curator.press("U", "U")
    assert (store.files(), project.files()) == ({}, {})


def test_cancelling_leaves_nothing_behind(tmp_path, user_home, open_window):
    project, curator = Scratch(tmp_path / "shop"), open_window()
    start_a_project(curator, project)
    curator.press("Escape")
    curator.sees("No project yet")
    assert (authorized(), project.files(), list(user_home.iterdir())) == ([], {}, [])


@pytest.mark.parametrize("kind", KINDS)
def test_an_existing_store_of_each_kind(tmp_path, open_window, kind):
    store = KINDS[kind](tmp_path / "store").build()
    before, curator = store.files(), open_window(store.root)
    curator.sees("1 of 1 chosen")
    curator.press("Return")
    curator.sees("No file will be changed", "own hooks" * (kind == "beads"))
    curator.confirm("Return")
    assert (authorized(), store.files()) == ([(kind, str(store.root))], before)
    assert curator.window.view_name == "inbox"


def test_several_found_stores_at_once_with_one_left_behind_copied(tmp_path, user_home, open_window):
    project = Scratch(tmp_path / "work" / "shop")
    reviewer = Scratch(project.root / ".claude/agent-memory/reviewer").tidy()
    projects = user_home / ".claude" / "projects"
    old = Scratch(projects / host_slug(project.root.with_name("old-shop")) / "memory").tidy()
    curator = open_window(project.root)
    curator.sees("1 of 2 chosen", "Left behind")
    curator.click_cell(curator.front.choose.stores, 1)
    curator.click("Next")
    curator.sees("overwriting nothing", "# Shop")
    curator.confirm("Return")
    new = Scratch(projects / host_slug(project.root) / "memory")
    assert new.files() == old.files()
    assert set(authorized()) == {("hub", str(new.root)), ("hub", str(reviewer.root))}


def test_a_new_store_in_another_folder_is_offered_the_setting(tmp_path, open_window):
    project, curator = Scratch(tmp_path / "shop"), open_window()
    curator.type(str(project.root))
    curator.until(curator.front.choose.create_new.isChecked)
    curator.press("Return")
    assert "Have Claude Code load" not in curator.screen
    curator.front.new_hub.form.inputs["folder"].setText(str(project.root / "notes"))
    curator.click("Have Claude Code load")
    curator.click("Next")
    curator.sees("Claude Code will not load shop · notes")
    assert "agent will load" not in curator.screen
    for label in ("Back", "Have Claude Code load", "Next"):
        curator.click(label)
    curator.sees("autoMemoryDirectory", "agent will load")
    curator.confirm("Return")
    settings = json.loads(project.read(".claude/settings.local.json"))
    assert settings == {"autoMemoryDirectory": str(project.root / "notes")}


@needs_links
def test_a_project_is_set_up_as_one_with_its_committed_and_linked_stores(
    tmp_path, open_window, monkeypatch
):
    project, notes = Scratch(tmp_path / "shop"), Scratch(tmp_path / "notes").tidy()
    git(project.root, "init", "-q")
    for name in "abcdefghi":
        Scratch(project.root / ".claude/agent-memory" / name).tidy()
    committed = Scratch(project.root / ".claude/memory").tidy()
    (committed.root / "MEMORY.md").unlink()
    (committed.root / "MEMORY.md").symlink_to(notes.root / "MEMORY.md")
    curator = open_window()
    curator.type(str(project.root))
    curator.sees("10 of 10 chosen", "10 stores", "Never loaded · .claude/memory")
    assert not curator.front.choose.create_new.isChecked()
    curator.click_cell(curator.front.choose.stores, 0)
    curator.sees("0 of 10 chosen")
    curator.click_cell(curator.front.choose.stores, 0)
    checked = []
    check = StoreService.check_project
    monkeypatch.setattr(
        StoreService, "check_project", lambda self, *a: checked.append(self) or check(self, *a)
    )
    for label in ("Next", "Follow its link", "Have Claude Code load"):
        curator.click(label)
    assert checked == []
    curator.click("Add")
    curator.until(lambda: curator.front is curator.window)
    assert len(authorized()) == len(set(checked)) == 10 and committed.faults() == set()
