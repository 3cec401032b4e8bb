"""The lead's questions: which project is worst, who owns it, and whether it is getting better."""

import csv
import json

import pytest

from memdesk.facts.past import MOST_SAMPLES
from memdesk.review.owners import owners_of
from tests.agents.client import converse
from tests.support import TOKEN, Scratch, ago, cli, git, topic

MEMORY = ".claude/agent-memory"


@pytest.fixture
def audit(tmp_path):
    def written(*folders, suffix="json"):
        path = tmp_path / f"audit.{suffix}"
        ran = cli("report", *(each.root for each in folders), "-o", path)
        assert path.exists(), ran.err
        text = path.read_text("utf-8")
        return json.loads(text) if suffix == "json" else text

    return written


def new_project(tmp_path, name, *agents):
    project = Scratch(tmp_path / name)
    git(project.root, "init", "-q")
    return project, *(Scratch(project.root / MEMORY / agent).tidy() for agent in agents)


def commit(project, days_ago):
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Work", days_ago=days_ago)


def test_projects_come_worst_first_with_their_reasons_and_owners(tmp_path, audit):
    calm, _ = new_project(tmp_path, "calm", "reviewer")
    shop, reviewer, tester = new_project(tmp_path, "shop", "reviewer", "tester")
    shop.write(".github/CODEOWNERS", f"* @all\n/{MEMORY}/tester/ @qa <qa>@example.invalid\n")
    reviewer.write(".memdesk.toml", 'owner = "Web"\n')
    tester.append("ports.md", TOKEN)
    commit(shop, 1)
    report = audit(calm, shop)
    worst, other = report["projects"]
    assert (worst["name"], worst["stores"], other["owner"]) == ("shop", [2, 1], "no owner")
    assert worst["health"]["reasons"] == ["1 likely secret", "8 entries are not read yet"]
    assert [(store["owner"], store["owner_from"]) for store in report["stores"]] == [
        ("", None),
        ("Web", "policy"),
        ("@qa <qa>@example.invalid", "CODEOWNERS"),
    ]
    rows = list(csv.reader(audit(calm, shop, suffix="csv").splitlines()))
    assert rows[0][-3:] == ["text", "project", "owner"]
    assert rows[1][-2:] == [str(shop.root), "'@qa <qa>@example.invalid"]
    page = audit(calm, shop, suffix="html")
    assert page.index("1 likely secret") < page.index("calm") and "<qa>" not in page
    assert cli("check", calm.root, shop.root).out.startswith("Project shop (@qa <qa>")


def test_a_store_that_was_never_checked_is_never_called_fine(tmp_path, audit):
    dated, never = (Scratch(tmp_path / name).tidy() for name in ("dated", "never"))
    dated.write("ports.md", topic("ports", more=f"last_verified: {ago(400)}\n"))
    report = audit(never, dated)
    found = [(each["name"], each["health"]["label"]) for each in report["projects"]]
    assert found == [("dated", "Look soon"), ("never", "Can wait")]


@pytest.mark.parametrize(
    ("lines", "owners"),
    [
        ("* @a\n*.md @b # docs", ["@b"]),
        ("*.md @b\r\n* @a\r\n", ["@a"]),
        ("* @a\n/.claude/", []),
        ("memory/ @a\n/memory/ @b", ["@a"]),
        ("/.claude/* @a", []),
        (".claude/**/MEMORY.md @a\n.claude/mem @b", ["@a"]),
        ("**/my\\ memory @a\n**/memory @b", ["@b"]),
        ("* @a\n[Agents][2] @b\n.claude/\n^[Code] @c\n*.py", ["@a", "@b"]),
        ("* @a\n.claude/ nobody", ["@a"]),
        ("* @a\n.claude/ @b nobody\n*.md @\nMEMORY.md @c,@d", ["@a"]),
        ("* @a\n.claude/ @org/team dev@example.invalid", ["@org/team", "dev@example.invalid"]),
        ("[Agents] @a\n.claude/ nobody @b", ["@b"]),
        ("# * @a\nMEMORY.md/ @b", []),
    ],
)
def test_codeowners_patterns(lines, owners):
    assert owners_of(lines, ".claude/memory/MEMORY.md") == owners


def test_the_trend_comes_from_git_and_counts_entries_that_were_later_corrected(tmp_path, audit):
    shop, store = new_project(tmp_path, "shop", "reviewer")
    shop.write("billing/retry.py", "MAX_ATTEMPTS = 3\n").write("billing/tax.py", "RATE = 1\n")
    commit(shop, 120)
    store.agent_adds("retries", "`MAX_ATTEMPTS = 3` in `billing/retry.py`.")
    commit(shop, 100)
    commit(shop.write("billing/retry.py", "MAX_ATTEMPTS = 5\n"), 70)
    [project] = audit(shop)["projects"]
    assert project["direction"]["word"] == "Worse"

    store.replace("retries.md", "= 3", "= 5")
    store.add().ok("verify", "retries.md", "--evidence", "Read it", "--today", ago(20))
    commit(shop, 20)
    for _ in range(2):  # The second time, it is remembered.
        [project] = audit(shop)["projects"]
        assert [
            (s["day"], s["entries"], s["out_of_date"], s["verified"]) for s in project["trend"]
        ] == [
            (str(ago(120)), 4, 0, 0),
            (str(ago(100)), 5, 0, 0),
            (str(ago(70)), 5, 0.2, 0),
            (str(ago(20)), 5, 0, 0.2),
            (str(ago(0)), 5, 0, 0.2),
        ]
    assert project["direction"] == {
        "word": "Better",
        "tone": "good",
        "detail": f"in doubt 20% → 0%, verified 0% → 20% since {ago(70)}",
    }
    assert audit(shop, suffix="html").count("<polyline") == 4


def test_a_long_history_is_sampled_and_a_broken_one_is_unassessed(tmp_path, audit):
    shop, store = new_project(tmp_path, "shop", "reviewer")
    for days in range(900, 0, -25):
        store.append("MEMORY.md", f"- Fact {days}.\n")
        commit(shop, days)
    trend = audit(shop)["projects"][0]["trend"]
    budgets = [sample["budget"] for sample in trend]
    assert len(trend) == MOST_SAMPLES + 1 and trend[0]["day"] >= str(ago(400))
    assert budgets == sorted(budgets) and budgets[0] < budgets[-1]
    shop.write(".git/HEAD", "nonsense")
    assert audit(store)["projects"][0]["direction"]["word"] == "Unassessed"


def test_recalls_and_secrets_are_counted_and_no_query_is_kept(tmp_path, audit):
    shop, reviewer, tester = new_project(tmp_path, "shop", "reviewer", "tester")
    tester.write("freeze.md", topic("freeze", "No zebra ships.", more=f"expires: {ago(3)}\n"))
    commit(shop, 5)
    reviewer.add().agent_adds("key", TOKEN)
    tester.add().agent_adds("other-key", TOKEN)
    reviewer.reject()
    reviewer.ok("purge", "key.md", "--yes")
    reviewer.ok("purge", "ports.md", "--yes")
    calls = (("recall", {"query": query}) for query in ("zebra", "quagga", "deploy"))
    converse(shop, *calls, started_as=("mcp", "--project", "."))
    measures = audit(shop)["projects"][0]["measures"]
    names = ("recalls", "recalls_empty", "out_of_date_recalled", "secrets_found", "secrets_purged")
    assert [measures[name] for name in names] == [3, 1, 1, 1, 1]
    assert not any(b"quagga" in data for data in Scratch(tmp_path / "memdesk").files().values())


def test_what_is_unassessed_is_named_with_its_store(tmp_path):
    project, _, spoiled = new_project(tmp_path, "shop", "reviewer", "scout")
    (spoiled.root / ".memdesk.toml").write_text("not = [toml")
    ran = cli("report", project.root, "-o", tmp_path / "audit.json")
    assert ran.code == 2 and f"memdesk: {spoiled.root}" in ran.err
