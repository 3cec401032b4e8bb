"""A lead outlives whatever moves a date, and what was not searched is never gone."""

import json
import os
import shutil
import time

import pytest

from memdesk.hosts.claude_code.folders import host_slug
from tests.facts.conftest import RETRY
from tests.support import Scratch, git, needs_links, topic

SAID, FIVE = "`MAX_ATTEMPTS = 3`", RETRY.replace("= 3", "= 5")
pytestmark = pytest.mark.parametrize("project", ["inside"], indirect=True)


def in_a_fresh_clone(project, *options):
    """Which has neither the files' times nor Memdesk's record."""
    git(project.root, "config", "uploadpack.allowFilter", "true")
    git(project.root.parent, "clone", "-q", *options, project.root.as_uri(), "clone")
    return Scratch(project.root.parent / "clone/memory")


def code_in(store):
    return store.entries()["note.md"]["code"]


def test_a_merge_that_brings_both_the_entry_and_the_change(project):
    git(project.root, "branch", "mine")
    project.remember(SAID).write("billing/retry.py", FIVE).commit(days_ago=20)
    git(project.root, "checkout", "-q", "mine")
    project.write("other.py", "").commit(days_ago=5)
    git(project.root, "merge", "-q", "main", "-m", "Merge")
    assert code_in(in_a_fresh_clone(project)) == "out-of-date"


@pytest.mark.parametrize("joining", [("rebase", "-q", "main"), ("merge", "-q", "main", "-m", "M")])
@pytest.mark.parametrize("changed_days_ago", [45, 20])
def test_a_change_that_the_writer_could_not_see(project, joining, changed_days_ago):
    git(project.root, "checkout", "-qb", "mine")
    project.remember(SAID, days_ago=40)
    git(project.root, "checkout", "-q", "main")
    project.write("billing/retry.py", FIVE).commit(days_ago=changed_days_ago)
    git(project.root, "checkout", "-q", "mine")
    git(project.root, *joining)
    # A rebase leaves no sign that an earlier change was unseen.
    weak = joining[0] == "rebase" and changed_days_ago == 45
    assert code_in(in_a_fresh_clone(project)) == ("code-changed" if weak else "out-of-date")


def test_a_removal_that_only_a_merge_makes(project):
    project.remember("Call `backoff_for`.")
    git(project.root, "checkout", "-qb", "side")
    project.write("side.py", "").commit(days_ago=20)
    git(project.root, "checkout", "-q", "main")
    git(project.root, "merge", "-q", "--no-ff", "--no-commit", "side")
    project.write("billing/retry.py", "").commit(days_ago=10)
    assert project.strong() == {"backoff_for"}


def test_committing_an_old_entry_together_with_the_change(project):
    project.inside = False
    project.remember(SAID).write("billing/retry.py", FIVE)
    assert project.note["code"] == "out-of-date"
    project.commit()
    os.utime(project.store.root / "note.md")
    assert project.note["code"] == "out-of-date"


def test_a_copy_within_the_repository_keeps_its_age_and_one_outside_is_still_a_lead(project):
    project.remember(SAID).write("billing/retry.py", FIVE).commit(days_ago=20)
    for place, code in (
        (project.root / "copy", "out-of-date"),
        (project.root.parent / "copy", "code-changed"),
    ):
        copy = Scratch(shutil.copytree(project.store.root, place, copy_function=shutil.copyfile))
        project.write("touched", str(place)).commit()
        assert copy.entries("--project", project.root)["note.md"]["code"] == code


def test_a_pull_request_is_compared_with_its_base_whatever_the_dates(project):
    git(project.root, "checkout", "-qb", "change")
    project.write("billing/retry.py", RETRY.replace("backoff_for", "x")).commit(days_ago=50)
    store = Scratch(project.root.parent / "copied")
    store.write("MEMORY.md", "- [Note](note.md)\n").write("note.md", topic("note", "`backoff_for`"))
    options = ("--project", project.root, "--fail-on", "warning")
    assert store.run("check", *options).code == 0
    assert store.run("check", *options, "--base", "main").code == 1
    assert store.run("check", *options, "--base", "main", "--no-facts").code == 0


@pytest.mark.parametrize("option", ["--filter=blob:none", "--depth=1"])
def test_a_clone_without_the_old_files_still_sees_a_constant_that_differs(project, option):
    project.remember(f"{SAID}, and `backoff_for`.")
    project.write("billing/retry.py", "MAX_ATTEMPTS = 5\n").commit(days_ago=10)
    claims = in_a_fresh_clone(project, option).run("claims", "--format", "json").json["claims"]
    assert [(c["state"], c["strong"]) for c in claims] == [("changed", True), ("unassessed", False)]


def _behind_a_link(file):
    file.symlink_to(shutil.move(file, file.parents[2] / "elsewhere.py"))


def _ignored(file):
    (file.parent / ".gitignore").write_text("retry.py\n")
    git(file.parent, "rm", "-q", "--cached", file.name)


@pytest.mark.parametrize(
    ("hide", "state"),
    [
        (lambda file: file.write_text(RETRY, "utf-16"), "found"),
        (lambda file: file.write_text(RETRY + "# Filler.\n" * 500_000), "found"),
        (lambda file: file.write_text(RETRY, "utf-16-le"), "unassessed"),
        pytest.param(_behind_a_link, "unassessed", marks=needs_links),
        (_ignored, "unassessed"),
    ],
)
def test_what_cannot_be_searched_affects_its_own_claim_alone(project, hide, state):
    project.remember("`backoff_for`, and `make publish`.")
    hide(project.root / "billing/retry.py")
    project.write("Makefile", "").commit(days_ago=10)
    assert project.states() == {"backoff_for": state, "make publish": "gone"}


@needs_links
def test_a_linked_folder_and_a_former_submodule_trouble_nothing(project):
    (project.root / "pay").symlink_to("billing")
    project.remember("`pay/`, `pay/retry.py`, `some_library` and `backoff_for`.")
    git(project.root, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor.py")
    git(project.root, "commit", "-qm", "Add a submodule", days_ago=30)
    project.write("billing/retry.py", "").commit(days_ago=10)
    assert "unassessed" not in project.states().values()
    assert project.strong() == {"backoff_for"}


def test_another_project_of_the_repository_does_not_vouch(project):
    project.write("shop/retry.py", RETRY).commit(days_ago=50)
    project.remember(f"{SAID} in `retry.py`.").write("billing/retry.py", FIVE).commit()
    codes = (project.store.entries("--project", project.root / f) for f in ("billing", "shop"))
    assert [each["note.md"]["code"] for each in codes] == ["out-of-date", "unchanged"]


def test_memory_in_the_hosts_own_folder_finds_its_project(project, user_home):
    (user_home / ".claude.json").write_text(json.dumps({"projects": {str(project.root): {}}}))
    store = Scratch(user_home / ".claude/projects" / host_slug(project.root) / "memory")
    store.write("MEMORY.md", "- [Note](note.md)\n").write("note.md", topic("note", SAID))
    os.utime(store.root / "note.md", (time.time() - 20 * 86400,) * 2)
    project.write("billing/retry.py", FIVE).commit(days_ago=10)
    assert code_in(store) == code_in(store.add()) == "out-of-date"
