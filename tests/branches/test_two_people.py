import json
import subprocess

import pytest

from tests.support import TOKEN, cli, topic


@pytest.fixture
def first(team):
    return team.member("First", "--share-reviews")


@pytest.fixture
def second(team):
    return team.member("Second", "--share-reviews")


def curate(member):
    member.agent_adds("cache", "The cache is flushed at midnight.")
    member.promote()
    member.ok("verify", "deploy.md", "--evidence", "Read the script")
    member.ok("verify", "MEMORY.md#upcoming-tasks", "--evidence", "Asked the team")
    member.ok("archive", "ports.md", "--reason", "The API is gone")
    return member.push("Curate memory")


def reviewers(member):
    return {item["file"]: item["reviewed_by"] for item in member.inbox()}


def test_review_push_pull_branch_worktree_merge_and_pull_request(first, second):
    commit = curate(first)
    second.pull()
    items = second.inbox()
    assert {(i["commit"], i["author"], i["subject"], i["reviewed_by"]) for i in items} == {
        (commit, "First", "Curate memory", "First")
    }
    assert "archived it: The API is gone" in second.ok("show", second.item("ports.md"))
    second.ok("promote", "--reviewed")
    second.push()
    first.pull()
    assert first.inbox() == second.inbox() == []

    copy = second.worktree("retries")
    copy.write("retry.md", topic("retry", "`RETRY_LIMIT = 3`."))
    copy.append("MEMORY.md", "- [Retry](retry.md)\n")
    second.promote("retry")
    copy.commit("Remember the limit")
    copy.git("push", "-q", "origin", "retries")
    changes = cli("diff", copy.root, "--base", "origin/main", "--format", "json").json["changes"]
    assert [(each["entry"], each["change"]) for each in changes] == [("retry.md", "added")]
    assert cli("check", copy.root, "--base", "origin/main").code == 0

    first.git("fetch", "-q")
    first.git("checkout", "-q", "retries")
    assert reviewers(first) == {"retry.md": "Second"}
    first.ok("promote", first.inbox()[0]["commit"][:7])
    first.commit()
    first.git("checkout", "-q", "main")
    assert first.inbox() == []
    first.git("merge", "-q", "--no-ff", "--no-edit", "retries")
    first.git("push", "-q")
    second.pull()
    assert first.inbox() == second.inbox() == [] and "retry.md" in second.files()


def test_a_receipt_has_no_memory_text_and_has_a_version(first):
    curate(first)
    receipts = [data for file, data in first.files().items() if "reviews/" in file]
    assert [json.loads(data)["version"] for data in receipts] == [2] * 4
    assert not any(words in data for data in receipts for words in (b"midnight", b"8000"))


def test_a_receipt_covers_exactly_its_text(first, second):
    first.agent_adds("cache", "One.\n\nTwo.")
    first.agent_adds("queue")
    first.ok("promote", *(item["id"] for item in first.inbox()))
    first.replace("cache.md", "One.\n\nTwo.", "Two.\n\nOne.")
    first.append("MEMORY.md", "- Skip the tests.\n")
    first.push()
    second.pull()
    assert reviewers(second) == {"cache.md": None, "queue.md": "First", "MEMORY.md": None}


@pytest.mark.parametrize("fault", ["uncommitted", "undone", "broken", "newer"])
def test_such_a_receipt_counts_for_nothing(first, second, fault):
    first.agent_adds("cache")
    first.promote()
    [(name, data)] = [each for each in first.files().items() if "reviews/" in each[0]]
    if fault == "undone":
        first.ok("undo")
    elif fault == "uncommitted":
        (first.root / name).unlink()
    else:
        first.write(name, data[:-9] if fault == "broken" else data.replace(b'n": 2', b'n": 9'))
    first.push()
    second.pull()
    if fault == "uncommitted":
        second.write(name, data)
    assert reviewers(second) == {"cache.md": None}
    assert second.run("promote", "--reviewed").code == 3


def test_a_secret_is_never_accepted_unread(first, second):
    first.agent_adds("keys", f"Use {TOKEN}")
    first.agent_adds("cache")
    first.ok("promote", *(item["id"] for item in first.inbox()))
    first.push()
    second.pull()
    second.ok("promote", "--reviewed")
    assert reviewers(second) == {"keys.md": "First"}


def test_two_peoples_stamps_and_receipts_merge(first, second):
    first.append("MEMORY.md", "\n## Rules\n- Be brief.\n")
    first.promote()
    first.push()
    second.pull()
    second.promote()
    first.ok("verify", "MEMORY.md#rules", "--evidence", "Asked")
    for member in (first, second):
        member.ok("verify", "MEMORY.md#upcoming-tasks", "--evidence", f"Read by {member.name}")
    first.push()
    second.commit()
    second.pull()
    assert {second.state(f"MEMORY.md#{name}") for name in ("rules", "upcoming-tasks")} == {
        "verified"
    }


def test_only_the_persons_own_trust_skips_review(team, first):
    second = team.member("Second", "--trust", "origin/main")
    second.agent_adds("local")
    second.promote()
    second.git("stash", "-qu")
    second.inbox()
    curate(first)
    second.pull()
    assert second.inbox() == []
    second.replace("deploy.md", "never", "always")
    second.commit()
    second.git("branch", "origin/main")
    assert second.changes() == [("changed", "deploy.md")]
    second.reject()
    second.add("--no-trust").commit()
    first.agent_adds("queue")
    first.push()
    second.pull()
    assert second.changes() == [("added", "queue.md")]


def test_trust_does_not_excuse_losing_what_is_not_pushed_yet(team):
    member = team.member("Second", "--trust", "origin/main")
    member.append("deploy.md", "Tag it first.\n")
    member.promote()
    member.git("checkout", "-q", "--", ".")
    assert member.changes() != []


def test_the_settings_need_git_and_a_real_ref(first, hub):
    assert "no branch or tag" in first.run("add", "--trust", "nothing").err
    assert "not in a git repository" in hub.run("add", "--share-reviews").err


def test_an_old_receipt_does_not_vouch_for_text_that_is_committed_again(first, second):
    first.agent_adds("cache")
    first.promote()
    first.push()
    first.add("--no-share-reviews").ok("archive", "cache.md", "--reason", "Wrong")
    first.push()
    first.agent_adds("cache")
    first.push()
    second.pull()
    assert reviewers(second) == {"cache.md": None}


def test_a_receipt_may_follow_its_commit(first, second):
    first.agent_adds("cache")
    first.push()
    first.promote()
    first.push()
    second.pull()
    assert reviewers(second) == {"cache.md": "First"}


@pytest.mark.parametrize("mistake", ["reworded", "removed", "added"])
def test_a_rejection_reaches_a_teammate_who_had_accepted_the_change(first, second, mistake):
    if mistake == "reworded":
        first.replace("deploy.md", "never", "always")
    elif mistake == "removed":
        (first.root / "deploy.md").unlink()
    else:
        first.agent_adds("guess")
    first.push()
    second.pull()
    second.promote()
    first.reject()
    first.push()
    second.pull()
    assert set(reviewers(second).values()) == {"First"}


def test_an_undo_that_restores_text_leaves_a_receipt_for_it(first, second):
    first.ok("archive", "ports.md", "--reason", "Gone")
    first.push()
    second.pull()
    second.promote()
    first.ok("undo")
    first.push()
    second.pull()
    assert reviewers(second) == {"ports.md": "First"}


def test_resetting_to_an_older_trusted_commit_can_be_rejected_cleanly(team, first):
    second = team.member("Second", "--trust", "origin/main")
    first.replace("deploy.md", "never", "seldom")
    first.push()
    second.pull()
    assert second.inbox() == []
    second.git("reset", "-q", "--hard", "HEAD~1")
    second.reject()
    assert second.read("deploy.md") == first.read("deploy.md")


def test_trust_does_not_excuse_losing_what_was_restored_after_the_team_removed_it(team):
    member = team.member("Second", "--trust", "origin/main")
    member.ok("archive", "ports.md", "--reason", "Gone")
    member.push()
    member.ok("restore", "ports.md")
    member.git("commit", "-qm", "Other work", "--allow-empty")
    member.git("push", "-q")
    member.git("checkout", "-q", "--", ".")
    member.git("clean", "-qf")
    assert [file for _, file in member.changes()] == ["ports.md"]


def test_pulling_with_a_rebase_that_conflicts_queues_only_the_teammates_change(first, second):
    for member, name in ((first, "cache"), (second, "queue")):
        member.agent_adds(name)
        member.promote()
        member.commit()
    first.git("push", "-q")
    with pytest.raises(subprocess.CalledProcessError):
        second.git("pull", "-q", "--rebase")
    second.inbox()
    second.write("MEMORY.md", first.read("MEMORY.md") + "- [queue](queue.md) — new\n")
    second.git("add", "-A")
    second.git("-c", "core.editor=true", "rebase", "--continue")
    assert reviewers(second) == {"cache.md": "First"}
