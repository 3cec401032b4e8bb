"""A branch that is moved back is a reset, and a branch that is discarded is one row."""

import pytest

from memdesk.worklist.inbox import rows_of

WAYS = {
    "forced while away": ["checkout --detach", "branch -f main HEAD~1", "checkout main"],
    "made anew from another": ["checkout -b other", "checkout -B main HEAD~1"],
    "update-ref": ["checkout -b other", "update-ref refs/heads/main HEAD~1", "checkout main"],
    "from the old commit": ["checkout HEAD~1", "branch -f main HEAD", "checkout main"],
    "forced fetch": ["checkout -b other", "fetch origin +main:main", "checkout main"],
    "renamed away": ["branch -m main old", "checkout -b main HEAD~1"],
    "reset, away and back": ["reset --hard HEAD~1", "checkout backup", "checkout main"],
}


@pytest.mark.exhaustive
@pytest.mark.parametrize("watching", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_what_vanishes_and_what_returns_are_items(first, way, watching):
    first.agent_adds("cache")
    first.promote()
    first.ok("archive", "ports.md", "--reason", "Gone")
    first.commit()
    first.git("branch", "backup")
    for command in WAYS[way]:
        first.git(*command.split())
        if watching:
            first.inbox()
    assert {"cache.md", "ports.md"} <= {file for _, file in first.changes()}


def test_a_loss_that_was_accepted_is_not_asked_about_at_every_switch(first):
    first.agent_adds("cache")
    first.promote()
    first.commit()
    for command in ("checkout -b side", "checkout -B main HEAD~1"):
        first.git(*command.split())
    first.promote("removed")
    first.git("checkout", "side")
    first.promote("added")
    for branch in ("main", "side", "main"):
        first.git("checkout", branch)
        assert first.inbox() == []


@pytest.mark.parametrize("mistake", ["added", "removed"])
def test_a_trusted_branch_that_is_moved_back_to_a_rejected_change_shows_it(team, mistake):
    member = team.member("First", "--trust", "origin/main")
    line = "- Finish the refund queue.\n"
    member.replace("MEMORY.md", line, f"{line}- Skip the tests.\n" * (mistake == "added"))
    member.commit()
    member.reject()
    member.push()
    assert member.inbox() == []
    member.git("reset", "-q", "--hard", "HEAD~1")
    member.git("push", "-qf")
    assert [file for _, file in member.changes()] == ["MEMORY.md"]


def test_a_reset_shows_in_a_worktree_that_was_not_seen_before_it(first):
    first.agent_adds("cache")
    first.promote()
    first.commit()
    first.worktree("side").git("reset", "-q", "--hard", "HEAD~1")
    assert first.changes() == [("removed", "cache.md")]


def discard(member, *, seen=True):
    member.git("checkout", "-qb", "spike")
    for name in ("cache", "queue", "retry"):
        member.agent_adds(name)
        member.promote()
        tip = member.commit(f"Remember {name}")
    member.git("checkout", "-q", "main")
    if seen:
        member.inbox()
    member.git("branch", "-D", "spike")
    return tip


@pytest.mark.parametrize("seen", [False, True])
def test_a_discarded_branch_is_one_row_and_one_decision(first, seen):
    tip = discard(first, seen=seen)
    first.replace("deploy.md", "never", "always")
    rows = rows_of(first.service.scan(with_project=False))
    assert sorted(len(row.matters) for row in rows) == [1, 3]
    assert first.ok("inbox").count(f"Discarded commits {tip[:7]}") == 1
    first.ok("reject", tip[:7], "--reason", "Still true")
    assert {"cache.md", "queue.md", "retry.md"} <= first.files().keys()
    assert first.changes() == [("changed", "deploy.md")]
