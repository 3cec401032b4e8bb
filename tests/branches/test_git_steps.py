"""Git steps give the same Inbox whether or not Memdesk runs between them."""

import subprocess
from contextlib import suppress

import pytest

from tests.support import TIDY_HUB

pytestmark = pytest.mark.exhaustive


@pytest.fixture(params=["watching", "closed"])
def steps(request, first):
    def run(*commands):
        for command in commands:
            if command.startswith("!"):  # It stops at a conflict.
                with suppress(subprocess.CalledProcessError):
                    first.git(*command[1:].split())
            else:
                first.git(*command.split())
            if request.param == "watching":
                first.inbox()

    return run


def review(member, name):
    member.agent_adds(name)
    member.promote(name)


def reword(member, old, new):
    member.replace("deploy.md", old, new)
    member.promote("deploy")


@pytest.fixture
def on_feature(first, steps):
    steps("checkout -qb feature")
    review(first, "cache")
    first.commit()
    return first


@pytest.mark.parametrize(
    "commands",
    [
        ["checkout --detach main", "checkout feature"],
        ["checkout main", "branch -m feature naïve/#1"],
        ["push origin feature", "checkout main", "branch -D feature"],
        ["checkout main", "cherry-pick feature", "branch -D feature"],
        ["checkout main", "merge --squash feature", "commit -m Squashed", "branch -D feature"],
        ["checkout main", "checkout feature", "commit --amend -m Again", "checkout main"],
        ["checkout --detach", "checkout main", "merge feature", "checkout HEAD~1", "checkout main"],
    ],
)
def test_these_steps_queue_nothing(on_feature, steps, commands):
    steps(*commands)
    assert on_feature.inbox() == []


@pytest.mark.parametrize(
    "commands",
    [
        ["checkout main", "branch -D feature"],
        ["checkout main", "merge feature", "reset --hard HEAD~1"],
        ["checkout main", "merge -s ours --no-edit feature"],
        ["branch backup", "reset --hard HEAD~1"],
        ["push origin feature", "checkout -B feature main"],
        ["rm ../app.py", "stash", "reset --hard HEAD~1"],
        ["checkout main", "checkout feature", "revert --no-edit HEAD"],
        ["checkout main", "cherry-pick -x feature", "revert --no-edit HEAD"],
    ],
)
def test_these_steps_lose_reviewed_text_and_say_so(on_feature, steps, commands):
    on_feature.git("config", "advice.detachedHead", "false")
    steps(commands[0])
    on_feature.inbox()
    steps(*commands[1:])
    assert on_feature.changes() == [("removed", "cache.md")]
    on_feature.reject()
    assert "cache.md" in on_feature.files() and on_feature.inbox() == []


def test_a_dropped_stash_shows_what_it_held(first, steps):
    review(first, "cache")
    first.ok("archive", "ports.md", "--reason", "Gone")
    steps("add -A", "stash")
    assert first.inbox() == []
    steps("stash drop")
    assert first.changes() == [("overwritten", "ports.md"), ("removed", "cache.md")]


@pytest.mark.parametrize("ending", ["--skip", "--abort"])
def test_a_rebase_that_stops_queues_only_what_it_drops(on_feature, steps, ending):
    steps("push origin feature", "checkout main")
    review(on_feature, "queue")
    on_feature.commit()
    steps("checkout feature", "!rebase main", f"rebase {ending}")
    assert on_feature.changes() == [("removed", "cache.md")] * (ending == "--skip")


def test_a_stash_on_a_branch_returns_line_by_line(first, steps):
    steps("checkout -qb feature")
    reword(first, "never", "seldom")
    first.commit()
    reword(first, "seldom", "rarely")
    steps("stash", "checkout main")
    for command in ("checkout feature", "stash pop"):
        assert first.inbox() == []
        steps(command)
    assert first.inbox() == []


def test_a_branch_that_was_left_earlier_excuses_no_later_write(first, steps):
    steps("checkout -qb feature")
    first.ok("archive", "ports.md", "--reason", "Gone")
    first.commit()
    steps("checkout main")
    first.ok("archive", "ports.md", "--reason", "Gone here too")
    steps("checkout -- .")
    assert first.changes() == [("overwritten", "ports.md")]


def test_a_line_that_a_branch_reworded_may_not_simply_vanish(first, steps):
    steps("checkout -qb feature")
    reword(first, "never", "seldom")
    first.commit()
    steps("checkout main")
    first.inbox()
    first.replace("deploy.md", "Deploy from the release branch, never from main.\n", "")
    first.commit()
    assert first.changes() == [("changed", "deploy.md")]


def test_an_undone_promotion_is_no_review(first, steps):
    first.agent_adds("guess")
    first.commit()
    steps("checkout -qb feature")
    first.promote()
    first.ok("undo")
    first.reject()
    first.commit()
    steps("checkout main")
    assert first.changes() == [("overwritten", "guess.md")]


def test_archived_text_that_was_never_committed_is_caught_on_another_branch(first, steps):
    review(first, "guess")
    first.ok("archive", "guess.md", "--reason", "Wrong")
    steps("branch other", "commit --allow-empty -m Work", "checkout other")
    first.agent_adds("guess")
    first.commit()
    assert first.changes() == [("overwritten", "guess.md")]


def test_an_agents_reordering_does_not_pass_with_a_checkout(on_feature, steps):
    steps("checkout main")
    lines = TIDY_HUB.splitlines(keepends=True)
    lines[6:8] = reversed(lines[6:8])
    on_feature.write("MEMORY.md", "".join(lines))
    assert {file for _, file in on_feature.changes()} == {"MEMORY.md"}


def test_going_back_through_older_branches_brings_no_old_text_to_main(first, steps):
    for name, old, new in (("older", "never", "seldom"), ("old", "seldom", "rarely")):
        steps(f"checkout -b {name}", "commit --allow-empty -m Work", "checkout main")
        reword(first, old, new)
        first.commit()
    for branch in ("old", "older", "main", "older", "old", "older", "main"):
        steps(f"checkout {branch}")
        assert first.inbox() == []
    first.replace(
        "deploy.md", "main.\n", "main.\nDeploy from the release branch, seldom from main.\n"
    )
    first.commit()
    assert first.changes() == [("changed", "deploy.md")]
