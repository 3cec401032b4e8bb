import json

import pytest

from memdesk.setup.discovery import host_slug
from tests.kinds.stores import KINDS
from tests.support import Scratch, cli, git


def authorized():
    return [(row["kind"], row["path"]) for row in cli("stores", "--format=json").json["stores"]]


def start_a_project(curator, project):
    curator.type(str(project.root))
    curator.until(curator.front.choose.create_new.isChecked)
    curator.press("Return")
    curator.type("Sells tea.")
    curator.press("Return")
    curator.sees("Who looks after it", "outside any git repository")
    curator.type("Web team")
    curator.click("Write gate")
    curator.click("Next")
    curator.sees("Sells tea.", 'owner = "Web team"', "PreToolUse")


def test_a_new_project_from_nothing(tmp_path, user_home, open_window):
    project = Scratch(tmp_path / "shop")
    git(project.root, "init", "-q")
    curator = open_window()
    start_a_project(curator, project)
    curator.click("Apply")
    curator.sees("/memory")
    curator.click("Start reviewing")
    store = Scratch(user_home / ".claude" / "projects" / host_slug(project.root) / "memory")
    assert store.read("MEMORY.md").startswith("# shop\n\n## Mission\nSells tea.\n")
    assert store.run("check", "--fail-on=warning").code == 0
    assert list(json.loads(project.read(".claude/settings.json"))["hooks"]) == ["PreToolUse"]
    curator.sees("Sells tea.", "as the agent gets it")

    curator.press("Ctrl+,")
    curator.click("Write gate")
    curator.confirm()
    assert project.files() == {}
    curator.press("U", "U")
    assert (store.files(), project.files()) == ({}, {})


def test_cancelling_leaves_nothing_behind(tmp_path, user_home, open_window):
    project, curator = Scratch(tmp_path / "shop"), open_window()
    start_a_project(curator, project)
    curator.press("Escape")
    curator.sees("No store yet")
    assert (authorized(), project.files(), list(user_home.iterdir())) == ([], {}, [])


@pytest.mark.parametrize("kind", KINDS)
def test_an_existing_store_of_each_kind(tmp_path, open_window, kind):
    store = KINDS[kind](tmp_path / "store").build()
    before, curator = store.files(), open_window(store.root)
    curator.sees("1 of 1 chosen")
    curator.press("Return")
    curator.sees("A first look", "finding", "own hooks" * (kind == "beads"))
    curator.press("Return", "Return")
    curator.sees("No file in it changes")
    curator.press("Return", "Return")
    assert (authorized(), store.files()) == ([(kind, str(store.root))], before)
    curator.sees("watching")


def test_several_found_stores_at_once_with_one_left_behind_copied(tmp_path, user_home, open_window):
    project = Scratch(tmp_path / "work" / "shop")
    reviewer = Scratch(project.root / ".claude/agent-memory/reviewer").tidy()
    projects = user_home / ".claude" / "projects"
    old = Scratch(projects / host_slug(project.root.with_name("old-shop")) / "memory").tidy()
    curator = open_window(project.root)
    curator.sees("1 of 2 chosen", "Left behind")
    curator.click_cell(curator.front.choose.stores, 1)
    curator.click("Next")
    curator.sees("overwriting nothing")
    curator.press("Return", "Return")
    curator.sees("# Shop")
    curator.press("Return", "Return")
    new = Scratch(projects / host_slug(project.root) / "memory")
    assert new.files() == old.files()
    assert set(authorized()) == {("hub", str(new.root)), ("hub", str(reviewer.root))}
