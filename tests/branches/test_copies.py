"""What a worktree's copy starts with, and what is said when one is gone."""

import shutil

import pytest

from memdesk.model.plans import Area
from memdesk.records.database import Database
from tests.support import needs_links


def waiting(member):
    return [(item["change"], item["file"], item["worktree"]) for item in member.inbox()]


MISTAKES = {
    "added": lambda member: member.agent_adds("deploy-2"),
    "changed": lambda member: member.replace("deploy.md", "never", "always"),
    "removed": lambda member: member.replace("MEMORY.md", "- Finish the refund queue.\n", ""),
}


@pytest.mark.parametrize("made", ["before the decision", "after it"])
@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.exhaustive
def test_a_rejected_change_that_a_worktree_holds_waits_there(first, mistake, made):
    clean = first.files()
    MISTAKES[mistake](first)
    first.commit()
    if made == "after it":
        first.reject()
    copy = first.worktree("side")
    if made == "before the decision":
        first.reject()
    first.commit()
    assert [(change, where) for change, _, where in waiting(first)] == [(mistake, "side")]
    first.reject()
    assert copy.files() == clean


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.exhaustive
def test_a_change_that_both_hold_is_kept_once(first, mistake):
    MISTAKES[mistake](first)
    first.commit()
    first.worktree("side")
    first.promote()
    assert first.inbox() == []


@pytest.mark.parametrize("committed", [False, True])
def test_a_worktree_from_before_some_decisions_has_nothing_waiting(first, committed):
    first.agent_adds("cache")
    first.promote()
    first.replace("deploy.md", "never", "seldom")
    first.promote()
    first.ok("archive", "ports.md", "--reason", "Gone")
    if committed:
        first.commit()
    first.git("worktree", "add", "-q", "--detach", first.clone.parent / "old", "origin/main")
    assert first.inbox() == []


def test_a_copy_that_began_with_its_commit_is_corrected(first):
    first.agent_adds("guess")
    first.commit()
    copy = first.worktree("side")
    copy.write("queue.md", "A queue.\n")
    first.promote("queue")
    records = Database(copy.service.records_folder)
    records.put(Area.REVIEWED, copy.files())
    records.put(Area.META, {"worktree-start": None})
    first.reject()
    assert waiting(first) == [("added", "guess.md", "side")]


@pytest.mark.parametrize("how", ["unseen", "seen", "committed", "a file"])
def test_a_deleted_copy_is_unassessed(first, how):
    copy = first.worktree("side")
    if how != "unseen":
        first.inbox()
    shutil.rmtree(copy.root)
    if how == "committed":
        first.git("-C", copy.clone, "commit", "-qam", "Tidy")
    if how == "a file":
        copy.root.write_text("")
    for command in (["inbox"], ["check"], ["check", "--format", "sarif"]):
        ran = first.run(*command)
        assert ran.code == 2 and "worktree side is missing" in ran.out + ran.err
    copy.root.unlink(missing_ok=True)
    copy.root.mkdir()
    assert {(change, where) for change, _, where in waiting(first)} == {("removed", "side")}


@needs_links
def test_a_copy_that_leads_elsewhere_is_unassessed_unless_it_is_the_original(first, tmp_path):
    copy = first.worktree("side")
    copy.root.rename(tmp_path / "elsewhere")
    for target, code in ((tmp_path / "elsewhere", 2), (first.root, 0)):
        copy.root.symlink_to(target)
        assert first.run("inbox").code == code
        copy.root.unlink()


@pytest.mark.parametrize(
    "commands", [["sparse-checkout set src"], ["switch --orphan pages", "commit --allow-empty -mA"]]
)
@pytest.mark.exhaustive
def test_a_worktree_that_should_have_no_copy_is_not_reported(first, commands):
    copy = first.worktree("side")
    first.inbox()
    for command in commands:
        first.git("-C", copy.clone, *command.split())
    assert not copy.root.exists() and first.run("inbox").code == 0


def test_a_store_that_is_deleted_whole_is_reported(first):
    shutil.rmtree(first.root)
    for ran in (first.run("inbox"), first.run("check")):
        assert ran.code == 2 and "is missing" in ran.out + ran.err
