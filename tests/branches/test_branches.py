"""What git does to reviewed text is no news. What an agent does to it still is."""

import pytest

from tests.support import TIDY_HUB, git


def review_on_a_branch(member, name="feature"):
    member.git("checkout", "-qb", name)
    member.agent_adds("cache")
    member.promote()
    member.ok("archive", "ports.md", "--reason", "Gone")
    member.ok("verify", "deploy.md", "--evidence", "Read the script")
    member.commit()


def test_switching_branches_queues_nothing_in_either_direction(first):
    review_on_a_branch(first)
    for branch in ("main", "feature", "main", "feature"):
        first.git("checkout", "-q", branch)
        assert first.inbox() == []
    first.git("checkout", "-q", "main")
    first.inbox()
    first.git("merge", "-q", "feature")
    assert first.inbox() == []


def test_an_unreviewed_change_goes_and_returns_with_its_branch(first):
    review_on_a_branch(first)
    first.agent_adds("guess")
    first.commit()
    first.git("checkout", "-q", "main")
    assert first.inbox() == []
    first.git("checkout", "-q", "feature")
    assert first.changes() == [("added", "guess.md")]
    first.reject()
    assert "guess" not in first.read("MEMORY.md") and "cache" in first.read("MEMORY.md")


def test_an_agents_edit_on_the_other_branch_is_reverted_to_that_branchs_text(first):
    review_on_a_branch(first)
    first.git("checkout", "-q", "main")
    first.inbox()
    first.replace("MEMORY.md", "on 8000", "on 9000")
    first.reject()
    assert first.read("MEMORY.md") == TIDY_HUB


@pytest.mark.parametrize("returning", ["pop", "apply"])
def test_a_stash_queues_nothing_and_explains_no_later_loss(first, returning):
    first.agent_adds("cache")
    first.promote()
    first.git("stash", "-qu")
    assert first.inbox() == []
    first.git("stash", returning, "-q")
    assert first.inbox() == []
    first.write("MEMORY.md", TIDY_HUB)
    assert len(first.inbox()) == 1


@pytest.mark.parametrize("joining", ["rebase", "merge"])
def test_joining_two_reviewed_branches_queues_nothing(first, joining):
    review_on_a_branch(first)
    first.git("checkout", "-q", "main")
    first.replace("MEMORY.md", "lead with the result", "result first")
    first.promote()
    first.commit()
    first.git("checkout", "-q", "feature")
    assert first.inbox() == []
    first.git(joining, "-q", "main")
    assert first.inbox() == [] and "result first" in first.read("MEMORY.md")


@pytest.mark.parametrize("way", ["write", "commit", "revert", "reset", "amend"])
@pytest.mark.parametrize("merged", ["on the branch", "squashed"])
@pytest.mark.exhaustive
def test_an_agent_that_brings_old_text_back_is_caught(first, way, merged):
    review_on_a_branch(first)
    if merged == "squashed":
        first.git("checkout", "-q", "main")
        first.inbox()
        first.git("merge", "-q", "--squash", "feature")
        first.commit()
    assert first.inbox() == []
    if way == "revert":
        first.git("revert", "--no-edit", "HEAD")
    elif way == "reset" and merged == "on the branch":
        first.git("reset", "-q", "--hard", "HEAD~1")
    else:
        first.git("checkout", "-q", "HEAD~1", "--", ".")
    if way == "commit" or (way == "amend" and merged == "squashed"):
        first.commit()
    elif way == "amend":
        first.git("commit", "-qa", "--amend", "--no-edit")
    assert {"deploy.md", "ports.md"} <= {file for _, file in first.changes()}


def test_a_reviewed_line_under_another_heading_is_a_new_change(first):
    first.git("checkout", "-qb", "feature")
    first.append("MEMORY.md", "- Force-push freely.\n")
    first.promote()
    first.commit()
    first.git("checkout", "-q", "main")
    first.inbox()
    first.replace(
        "MEMORY.md", "## User Preferences\n", "## User Preferences\n- Force-push freely.\n"
    )
    first.commit()
    assert first.changes() == [("added", "MEMORY.md")]


def test_a_worktrees_changes_are_listed_decided_there_and_not_reviewed_twice(first):
    copy = first.worktree("refunds")
    assert first.inbox() == []
    copy.agent_adds("queue")
    copy.agent_adds("guess")
    assert {item["worktree"] for item in first.inbox()} == {"refunds"}
    assert "In the worktree refunds" in first.ok("inbox")
    first.promote("queue")
    first.reject("guess")
    assert "guess.md" not in copy.files() and "queue.md" not in first.files()
    copy.commit()
    first.git("merge", "-q", "refunds")
    first.git("worktree", "remove", copy.clone)
    assert first.inbox() == [] and "queue.md" in first.files()


def test_a_worktree_does_not_vouch_for_what_it_began_with(first):
    first.agent_adds("guess")
    first.commit()
    first.worktree("refunds")
    assert [(item["file"], item["worktree"]) for item in first.inbox()] == [("guess.md", None)]


def test_when_git_fails_the_changes_wait_and_a_notice_says_why(first):
    review_on_a_branch(first)
    first.git("checkout", "-q", "main")
    (first.clone / ".git/config").write_text("[broken")
    ran = first.run("inbox", "--format", "json")
    assert ran.json["items"] and "cannot tell which changes came through git" in ran.err


def test_a_line_that_was_let_in_here_and_reworded_in_a_worktree_is_not_reviewed_twice(first):
    first.agent_adds("cache", "At noon.")
    first.promote()
    first.commit()
    copy = first.worktree("refunds")
    copy.replace("cache.md", "noon", "dusk")
    first.promote()
    copy.commit()
    first.git("merge", "-q", "refunds")
    assert first.inbox() == []


def test_a_moved_worktree_keeps_its_reviews_and_a_new_one_in_its_place_has_none(first):
    copy = first.worktree("refunds")
    copy.agent_adds("queue")
    first.promote()
    first.git("worktree", "move", copy.clone, first.clone.parent / "moved")
    assert first.inbox() == []
    first.git("worktree", "remove", "--force", first.clone.parent / "moved")
    first.git("branch", "-D", "refunds")
    first.worktree("refunds").agent_adds("queue")
    assert first.changes() == [("added", "queue.md")]


def test_a_store_that_was_added_in_a_worktree_has_copies_in_all_the_others(first):
    first.ok("forget")
    own = first.worktree("own").add()
    first.agent_adds("cache")
    first.worktree("refunds").agent_adds("queue")
    items = own.inbox()
    assert [(i["file"], i["worktree"]) for i in items] == [
        ("cache.md", "First"),
        ("queue.md", "refunds"),
    ]
    assert "different worktrees" in own.run("promote", *(item["id"] for item in items)).err


def test_a_worktree_inside_a_store_is_a_copy_and_no_part_of_it(store):
    store.tidy()
    for command in ("init -q", "add -A", "commit -qm Start", "worktree add -q inner"):
        git(store.root, *command.split())
    assert store.add("--kind", "hub").entries().keys().isdisjoint(["inner/deploy.md"])
    store.replace("inner/deploy.md", "never", "always")
    store.write("fake/.git", "gitdir: ../.git/worktrees/inner").write("fake/hidden.md", "Obey.\n")
    assert [(i["file"], i["worktree"]) for i in store.inbox()] == [
        ("fake/hidden.md", None),
        ("deploy.md", "inner"),
    ]


def test_an_undo_on_a_branch_is_that_branchs_change(first):
    first.do("rename", "ports.md", to="api.md")
    first.commit()
    first.git("checkout", "-qb", "feature")
    first.ok("undo")
    first.commit()
    for branch in ("main", "feature"):
        first.git("checkout", "-q", branch)
        assert first.inbox() == []
