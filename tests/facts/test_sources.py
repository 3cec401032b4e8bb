"""Verification against real git repositories."""

import subprocess

import pytest

from tests.support import Scratch, ago, git, needs_sh, topic

CLAIM = "Signatures are checked in `hooks/verify.py:3`."
SOURCE = "src/hooks/verify.py"
LONG_AGO = str(ago(100))


@pytest.fixture
def project(tmp_path):
    project = (
        Scratch(tmp_path / "project")
        .write(SOURCE, "import hmac\n\nTOLERANCE = 300\n")
        .write("other.py", "")
    )
    git(project.root, "init", "-q", "-b", "main")
    commit(project, days_ago=60)
    return project


@pytest.fixture
def memory(project):
    return (
        Scratch(project.root / "memory")
        .write("MEMORY.md", "- [A](a.md)\n")
        .write("a.md", topic("a", CLAIM))
        .add()
    )


def commit(project, message="A change", days_ago=0):
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", message, days_ago=days_ago)


def verify(memory):
    memory.ok("verify", "a.md", "--evidence", "Read the handler")
    assert memory.state("a.md") == "verified"


def evidence(memory):
    service = memory.service
    scan = service.scan()
    return service.evidence("a.md", scan.trust["a.md"].facts.claims[0], scan)


def clone(project, *flags):
    git(project.root.parent, "clone", "-q", *flags, project.root.as_uri(), "clone")
    return Scratch(project.root.parent / "clone" / "memory")


def test_a_stamp_records_who_checked_what_against_which_commit(project, memory):
    verify(memory)
    text = memory.read("a.md")
    assert f'verified_commit: "{git(project.root, "rev-parse", "HEAD")}"' in text
    assert (
        'verified_against: "Read the handler"' in text and f'verified_sources: "{SOURCE}=' in text
    )
    assert memory.run("verify", "a.md", "--evidence", "  ").code == 2


def test_a_changed_source_shows_its_commits_and_diff_until_verified_again(project, memory):
    verify(memory)
    commit(project.write("other.py", "unrelated"))
    assert memory.state("a.md") == "verified"
    project.replace(SOURCE, "300", "60")
    assert memory.state("a.md") == "source-changed"
    commit(project, "Tighten the window")
    source = evidence(memory)
    assert (source.summary, source.commits[0].endswith("Tighten the window")) == (
        "1 commit since",
        True,
    )
    assert b"300" in source.edit.before and b"60" in source.edit.after
    verify(memory)


@pytest.mark.parametrize("way_out", ["revert", "archive", "correct"])
def test_other_ways_of_leaving_source_changed(project, memory, way_out):
    verify(memory)
    project.replace(SOURCE, "300", "60")
    if way_out == "revert":
        project.replace(SOURCE, "60", "300")
    elif way_out == "archive":
        memory.ok("archive", "a.md", "--reason", "Wrong now")
    else:
        memory.do("correct", "a.md", text="It is a minute.", reason="Tightened")
    assert memory.faults() == ({"edited-since"} if way_out == "correct" else set())


def test_uncommitted_edits_that_were_verified_have_not_changed_when_committed(project, memory):
    project.replace(SOURCE, "300", "60")
    verify(memory)
    commit(project)
    assert memory.state("a.md") == "verified"


@pytest.mark.parametrize(("days", "state"), [(30, "source-changed"), (5, "date-only")])
def test_a_bare_date_is_compared_with_the_commits(project, memory, days, state):
    project.replace(SOURCE, "300", "60")
    commit(project, days_ago=10)
    assert (
        memory.write("a.md", topic("a", CLAIM, more=f"last_verified: {ago(days)}\n")).state("a.md")
        == state
    )


def test_a_renamed_source_is_a_warning_with_its_new_name(project, memory):
    memory.append("a.md", "Unlike `never/existed.py` and `dist/*.js`.\n")
    commit(project, days_ago=1)
    git(project.root, "mv", SOURCE, "src/signatures.py")
    commit(project)
    [finding] = memory.findings("missing-path")
    assert finding["severity"] == "warning" and "src/signatures.py" in finding["message"]


def test_a_vanished_source_has_changed(project, memory):
    verify(memory)
    (project.root / SOURCE).unlink()
    assert memory.state("a.md") == "source-changed"


def test_a_stamp_survives_a_clone_with_other_endings_and_the_hosts_rewrite(project, memory):
    verify(memory)
    commit(project)
    theirs = clone(project, "-c", "core.autocrlf=true")
    assert "\r\n" in theirs.read("a.md") and theirs.state("a.md") == "verified"
    _, block, body = memory.read("a.md").split("---\n")
    kept, moved = block.splitlines()[:2], block.replace('"', "").splitlines()[2:]
    nested = "".join(f"  {line}\n" for line in ["node_type: memory", *moved])
    memory.write("a.md", "---\n" + "\n".join(kept) + f"\nmetadata: \n{nested}---\n{body}")
    assert memory.state("a.md") == "verified"


@pytest.mark.parametrize(
    ("old", "new"), [(LONG_AGO, str(ago(1))), ("Signatures", "Hashes"), ("About a", "Other")]
)
def test_changing_the_date_or_the_text_by_hand_never_verifies(memory, old, new):
    memory.ok("verify", "a.md", "--evidence", "Looked", "--today", LONG_AGO)
    assert memory.state("a.md") == "overdue"
    memory.replace("a.md", old, new)
    assert memory.state("a.md") == "edited-since"


def test_with_no_repository_or_no_git_a_stamp_is_unassessed(memory, tmp_path, monkeypatch):
    verify(memory)
    alone = Scratch(tmp_path / "alone").write("a.md", memory.read("a.md"))
    assert (alone.state("a.md"), "no git repository" in alone.entries()["a.md"]["why"]) == (
        "unassessed",
        True,
    )
    monkeypatch.setenv("PATH", "")
    assert (memory.state("a.md"), "git is not installed" in memory.entries()["a.md"]["why"]) == (
        "unassessed",
        True,
    )


def test_a_shallow_clone_and_a_rewritten_commit_are_explained(project, memory):
    verify(memory)
    memory.write("b.md", topic("b", CLAIM, more=f"last_verified: {ago(5)}\n"))
    commit(project)
    shallow = clone(project, "--depth=1").entries()
    assert "shallow" in shallow["a.md"]["why"] and "shallow" in shallow["b.md"]["why"]
    assert shallow["b.md"]["verification"] == "unassessed"
    git(project.root, "checkout", "-q", "--orphan", "rewritten")
    commit(project)
    assert "rewritten" in memory.entries()["a.md"]["why"]
    project.replace(SOURCE, "300", "60")
    assert memory.state("a.md") == "source-changed"


def test_the_number_of_git_calls_does_not_grow_with_the_entries(memory, monkeypatch):
    calls, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda *arguments, **settings: calls.append(1) or run(*arguments, **settings),
    )
    counts = []
    for total in (2, 40):
        for n in range(total):
            memory.write(
                f"t{n}.md",
                topic(f"t{n}", f"{CLAIM} [x](gone{n}.md)", more=f"last_verified: {ago(70)}\n"),
            )
        calls.clear()
        assert len(memory.findings("source-changed")) == total
        counts.append(len(calls))
    assert counts[0] >= counts[1]


@needs_sh
def test_a_repositorys_configuration_runs_no_program(project, memory, tmp_path):
    verify(memory)
    project.replace(SOURCE, "300", "60")
    commit(project.write(".gitattributes", "* diff=x filter=x\n"))
    script = tmp_path / "tell"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    for key in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.x.textconv",
        "filter.x.clean",
        "gpg.program",
    ):
        git(project.root, "config", key, script)
    project.replace(SOURCE, "60", "61")
    memory.append("MEMORY.md", "- [Gone](gone.md)\n")
    assert evidence(memory).edit and memory.faults() and memory.ok("add")
    assert not (tmp_path / "ran").exists()


def test_a_link_into_an_ignored_folder_is_only_a_note(project, memory):
    project.write(".gitignore", "scratch/\n")
    memory.append("MEMORY.md", "- [Local](scratch/x.md)\n- [Code](other.py)\n")
    assert (memory.lines("unchecked-link"), memory.faults()) == ([2], set())


def test_the_list_puts_changed_sources_before_an_overdue_entry(project, memory):
    verify(memory)
    memory.write("old.md", topic("old", more=f"last_verified: {ago(200)}\n"))
    for name, body in {
        "busy": CLAIM,
        "calm": "Nothing cited.",
        "unlinked": CLAIM + " Again.",
    }.items():
        memory.write(f"{name}.md", topic(name, body))
    memory.append("MEMORY.md", "- [Calm](calm.md)\n- [Busy](busy.md)\n")
    project.replace(SOURCE, "300", "60")
    commit(project)
    scan = memory.service.assess()
    assert scan.by_doubt[:2] == ["a.md", "old.md"]
    assert scan.trust["busy.md"].why == "Never checked; the hub links it"


@pytest.mark.parametrize("file", ["Makefile", "src/my notes.py"])
def test_unusual_names_are_followed_too(project, memory, file):
    commit(project.write(file, "one"))
    verify(memory.write("a.md", topic("a", f"See `{file}`.")))
    project.write(file, "two")
    assert memory.state("a.md") == "source-changed"


def test_a_stamp_made_with_no_repository_does_not_vouch_for_that_days_commits(project, tmp_path):
    memory = Scratch(tmp_path / "apart").write("a.md", topic("a", CLAIM)).add("--kind=hub")
    verify(memory)
    assert memory.add("--project", project.root).state("a.md") == "verified"
    commit(project.write(SOURCE, "changed"))
    assert memory.state("a.md") == "source-changed"


def test_a_renamed_source_is_compared_under_its_new_name(project, memory):
    verify(memory)
    commit(project)
    git(project.root, "mv", SOURCE, "src/check.py")
    commit(project)
    source = evidence(memory)
    assert "src/check.py" in source.file + source.summary
    assert source.edit.after == source.edit.before
