import pytest

from tests.kinds.stores import Hoangsa
from tests.support import TIDY_HUB, Scratch, cli, git, needs_sh, topic

BROKEN = "- [Gone](gone.md) — nowhere\n"


def test_only_what_the_branch_adds_is_reported(repo):
    repo.memory.append("MEMORY.md", "- [Old](old.md) — long gone\n")
    repo.memory.append("deploy.md", "See [the steps](steps.md).\n")
    repo.merge_into_main()
    repo.memory.replace("MEMORY.md", "# Shop\n", "# Shop\n\nEvery line moves down.\n")
    repo.memory.replace("MEMORY.md", "deploy.md", "releases.md")
    repo.git("mv", ".claude/memory/deploy.md", ".claude/memory/releases.md")
    assert (repo.check().code, repo.memory.run("check").code) == (0, 1)
    repo.memory.append("MEMORY.md", BROKEN)
    before = repo.files()
    assert (repo.check().code, repo.new_findings()) == (1, [("broken-link", "MEMORY.md")])
    assert len(repo.check("--format", "sarif").json["runs"][0]["results"]) >= 1
    assert repo.files() == before


def test_what_main_did_meanwhile_is_not_the_branchs_doing(repo):
    repo.write("notes.txt", "Mine.\n").commit()
    repo.git("checkout", "-q", "main")
    repo.write("shop/retry.py", "MAX_ATTEMPTS = 5\n").memory.append("MEMORY.md", BROKEN)
    repo.commit()
    repo.git("checkout", "-q", "work")
    assert repo.new_findings() == []
    repo.git("merge", "-q", "main")
    assert repo.new_findings() == []


def test_deleting_a_document_that_memory_links_is_new(repo):
    repo.write("docs/setup.md", "Steps.\n").memory.append(
        "MEMORY.md", "- [Set-up](docs/setup.md)\n"
    )
    repo.merge_into_main()
    repo.git("rm", "-q", "docs/setup.md")
    assert ("broken-link", "MEMORY.md") in repo.new_findings()


@pytest.mark.parametrize(
    ("policy", "said"),
    [('[severities]\nbroken-link = "off"\n', "severities"), ("host_lines = 900\n", "host_lines")],
)
def test_the_branchs_own_policy_does_not_count(repo, policy, said):
    repo.memory.write(".memdesk.toml", policy).append("MEMORY.md", BROKEN + "- More.\n" * 200)
    repo.commit()
    ran = repo.check()
    assert (ran.code, f"The policy changed ({said})" in ran.out) == (1, True)
    assert {"broken-link", "over-budget"} <= dict(repo.new_findings()).keys()


def test_the_merged_policy_counts_even_if_the_branch_deletes_it(repo):
    repo.memory.write(".memdesk.toml", '[severities]\nbroken-link = "off"\n')
    repo.merge_into_main()
    repo.git("rm", "-q", ".claude/memory/.memdesk.toml")
    repo.memory.append("MEMORY.md", BROKEN)
    assert (repo.check().code, "policy changed" in repo.check().out) == (0, True)


def test_a_branch_may_mend_the_policy_but_not_break_it(repo):
    repo.memory.write(".memdesk.toml", "owner = \n")
    assert repo.check().code == 2
    repo.merge_into_main()
    repo.memory.write(".memdesk.toml", 'owner = "Payments"\n')
    assert repo.check().code == 0


def test_a_dismissal_or_a_baseline_of_the_branch_does_not_count(repo):
    repo.memory.append("MEMORY.md", BROKEN)
    baseline = repo.root / "baseline.json"
    repo.memory.add().ok("check", "--write-baseline", baseline)
    [finding] = repo.memory.findings("broken-link")
    named = {key: finding[key] for key in ("rule", "file", "fingerprint")}
    repo.memory.do("dismiss", reason="Fine", **named)
    repo.commit()
    ran = repo.check("--baseline", baseline)
    assert (ran.code, "(dismissed)" in ran.out, "not read" in ran.err) == (1, True, True)
    assert repo.memory.run("check").code == 0


def test_a_stamp_of_the_branch_accepts_no_claim_until_it_is_merged(repo):
    repo.write("shop/retry.py", "MAX_ATTEMPTS = 5\n").commit()
    repo.memory.add().ok("verify", "retries.md", "--evidence", "Trust me")
    repo.commit()
    assert (repo.memory.faults(), repo.new_findings()) == (set(), [("out-of-date", "retries.md")])
    assert "The verification of 1 entry changed" in repo.check().out
    repo.merge_into_main()
    repo.memory.do("rename", "retries.md", to="attempts.md")
    assert repo.new_findings() == []


@pytest.mark.parametrize("stamp", ["renewed", "removed", "renewed after a correction"])
def test_a_changed_source_is_settled_only_by_correcting_the_entry(repo, stamp):
    plain = repo.memory.read("ports.md")
    repo.memory.add().ok("verify", "ports.md", "--evidence", "Read it")
    repo.merge_into_main()
    repo.write("shop/ledger.py", "ROWS = {}\n").commit()
    repo.memory.append("ports.md", "They are keyed by day.\n" * ("correction" in stamp))
    repo.memory.ok("verify", "ports.md", "--evidence", "Read it again")
    if stamp == "removed":
        repo.memory.write("ports.md", plain)
    expected = [] if "correction" in stamp else [("source-changed", "ports.md")]
    assert repo.new_findings() == expected


def test_a_budget_is_new_only_if_it_gets_worse(repo):
    def with_lines(count):
        repo.memory.write("MEMORY.md", TIDY_HUB + "".join(f"\nLine {n}." for n in range(count)))
        return {rule for rule, _ in repo.new_findings()} & {"over-budget", "near-budget"}

    with_lines(200)
    repo.merge_into_main()
    assert [with_lines(n) for n in (201, 195, 170)] == [{"over-budget"}, set(), set()]


def test_a_store_keeps_its_kind(repo):
    Hoangsa(repo.memory.root).build().append("MEMORY.md", BROKEN)
    assert ("broken-link", "MEMORY.md") in repo.new_findings()


def test_ignored_files_and_a_crlf_checkout_are_no_change(repo):
    repo.write(".gitignore", "*.local.md\n").memory.write(".memdesk.toml", "hub_bytes = 300\n")
    repo.merge_into_main()
    repo.memory.write("mine.local.md", "[Gone](gone.md)\n").replace("MEMORY.md", "\n", "\r\n")
    assert (repo.new_findings(), repo.diff("--format", "json").json["changes"]) == ([], [])


def test_memory_that_is_kept_apart_is_compared_with_the_projects_branch(repo, tmp_path):
    private = Scratch(tmp_path / "private").tidy()
    private.agent_adds("ledger", "Totals come from `shop/ledger.py`.")
    assert "--project" in private.run("check", "--base", "main").err
    (repo.root / "shop/ledger.py").unlink()
    found = private.checked("--base", "main", "--project", repo.root)["findings"]
    assert [(each["rule"], each["file"]) for each in found] == [("missing-path", "ledger.md")]


@pytest.mark.parametrize("ref", ["nope", "--all", "main..work", "^main", ""])
def test_an_unknown_ref_is_named(repo, ref):
    ran = repo.memory.run("check", f"--base={ref}")
    assert (ran.code, "is not a branch, tag or commit" in ran.err, ran.out) == (2, True, "")


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_says_what_to_fetch(repo, tmp_path, branches):
    repo.commit()
    git(tmp_path, "clone", "-q", "--depth=1", branches, repo.root.as_uri(), "shallow")
    ran = cli("diff", tmp_path / "shallow/.claude/memory", "--base", "origin/main")
    assert (ran.code, "shallow" in ran.err, "fetch-depth: 0" in ran.err) == (2, True, True)


def test_a_partial_clone_without_the_earlier_memory_is_refused(repo, tmp_path):
    repo.memory.write("deploy.md", topic("deploy", "Deploy from main."))
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", repo.root.as_uri(), "partial")
    ran = cli("check", tmp_path / "partial/.claude/memory", "--base", "origin/main")
    assert (ran.code, "partial clone lacks .claude/memory/deploy.md" in ran.err) == (2, True)


@needs_sh
def test_a_worktree_is_compared_and_no_filter_runs(repo, tmp_path, user_home):
    repo.write(".gitattributes", "* filter=mark\n").merge_into_main()
    repo.git("worktree", "add", "-q", tmp_path / "second")
    (user_home / ".gitconfig").write_text(f'[filter "mark"]\nsmudge = touch {tmp_path}/ran\n')
    second = Scratch(tmp_path / "second/.claude/memory")
    second.append("MEMORY.md", BROKEN)
    assert (second.run("check", "--base", "main").code, (tmp_path / "ran").exists()) == (1, False)
