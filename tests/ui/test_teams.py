import shutil

import pytest

from tests.branches.team import Team
from tests.branches.test_moved_branches import discard
from tests.branches.test_two_people import curate
from tests.ui.curator import rows


@pytest.fixture
def team(tmp_path, monkeypatch):
    return Team(tmp_path, monkeypatch)


@pytest.mark.parametrize("key", ["P", "Shift+A"])
def test_a_pulled_commit_is_one_group_and_one_key(team, open_window, key):
    second = team.member("Second")
    curate(team.member("First", "--share-reviews"))
    second.pull()
    second.sit_down()
    curator = open_window()
    curator.sees("committed by First", "4 changes", "Reviewed by First", "The API is gone")
    assert rows(curator.view.list)[0].startswith(
        "Commit · Curate memory · 4 changes · reviewed by First"
    )
    curator.press(key)
    curator.sees("Nothing is waiting")
    curator.press("U", "Ctrl+5")
    assert len(second.inbox()) == 4
    curator.view.list.select("deploy.md")
    curator.view.tabs.setCurrentIndex(4)
    curator.sees("Commit · Curate memory", "Commit · Start")


def test_a_worktree_is_listed_while_something_waits_in_it(team, open_window):
    first = team.member("First")
    curator = open_window()
    copy = first.worktree("refunds")
    copy.agent_adds("queue")
    curator.sees("worktree refunds", "Something that an agent noticed")
    curator.press("P")
    curator.sees("Nothing is waiting")
    assert first.inbox() == []


def test_the_team_settings_are_changed_in_the_window(team, open_window):
    first = team.member("First")
    curator = open_window()
    curator.command("Review with a team")
    curator.click("Share my reviews")
    curator.front.form.inputs["trust"].setText("nothing")
    curator.press("Ctrl+Return")
    curator.sees("no branch or tag")
    curator.front.form.inputs["trust"].setText("origin/main")
    curator.confirm()
    store = first.service.store
    assert (store.shares_reviews, store.trusted_ref) == (True, "refs/remotes/origin/main")


def test_a_discarded_branch_is_restored_with_one_decision(team, open_window):
    first = team.member("First")
    discard(first)
    curator = open_window()
    curator.sees("lost with discarded commits", "3 changes", "Reject brings it back")
    assert rows(curator.view.list)[0].startswith("Discarded commits · Remember retry")
    curator.press("P")
    curator.sees("Nothing is waiting")


def test_a_deleted_copy_and_a_damaged_receipt_are_named_in_the_inbox(team, open_window):
    first = team.member("First")
    copy = first.worktree("refunds")
    curator = open_window()
    curator.press("Ctrl+1")
    shutil.rmtree(copy.root)
    curator.sees("Part of the store is unassessed", "worktree refunds is missing")
    first.write(".memdesk/reviews/20260105-100000-ab.json", "{").agent_adds("cache")
    curator.sees("Added · cache", "This receipt cannot be read")
