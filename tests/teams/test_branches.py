"""What git does to reviewed text is no news. What an agent does to it still is."""

import pytest

from tests.support import TIDY_HUB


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
