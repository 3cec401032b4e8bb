from tests.support import Scratch, git


def test_a_topic_that_git_would_ignore_is_flagged_before_and_after_its_promotion(repo, tmp_path):
    repo.write(".gitignore", "*token*\n").commit()
    item = repo.memory.add().propose("Session token refresh", "Refresh it hourly.")
    assert repo.memory.ok("show", item).count("session-token-refresh.md is ignored by git") == 1
    assert "Not in git" in repo.memory.ok("promote", item, "--dry-run")
    repo.memory.ok("promote", item)
    assert repo.memory.faults() == {"not-in-git"}

    repo.commit()
    git(tmp_path, "clone", "-q", repo.root, "teammate")
    assert Scratch(tmp_path / "teammate/.claude/memory").faults() == {"not-in-git"}

    repo.git("add", "--force", ".claude/memory")
    assert repo.memory.faults() == set()


def test_an_agents_own_topic_is_flagged_in_the_inbox(repo):
    repo.write(".gitignore", "*token*\n")
    repo.memory.add().agent_adds("tokens")
    repo.memory.agent_adds("cache")
    warnings = {item["file"]: "not-in-git" in item["warnings"] for item in repo.memory.inbox()}
    assert warnings == {"tokens.md": True, "cache.md": False}


def test_a_store_that_is_ignored_as_a_whole_is_private(repo):
    repo.write(".gitignore", "private/\n")
    assert Scratch(repo.root / "private").tidy().faults() == set()
