"""What is fine raises no alarm, and what is true but small stays out of the way."""

import json

import pytest

from tests.support import TOKEN, Scratch, ago, cli, git, topic

HOME_PATH = "Logs are in /home/someone/logs."
LINK_RULES = ("broken-link", "broken-wikilink", "unchecked-link")


@pytest.fixture
def project(tmp_path):
    project = Scratch(tmp_path / "shop").write(
        ".gitignore", "scratch/\n/build/\ncache/*\n*token*\n"
    )
    for file in ("docs/setup.md", "docs/ops/release_plan.md", "app/main.py"):
        project.write(file, "Text.\n")
    git(project.root, "init", "-q")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Start")
    return project


@pytest.fixture(params=["in the project", "in an ignored folder", "outside the project"])
def alarms(request, project, tmp_path):
    """The link rules that a text trips, in a store that lies in each of the usual places."""
    if request.param == "in an ignored folder":
        project.append(".gitignore", ".claude/\n")
    outside = request.param == "outside the project"
    store = Scratch(tmp_path / "memory" if outside else project.root / ".claude/memory").tidy()

    def tripped(text, file="MEMORY.md"):
        findings = store.write(file, f"- {text}\n").checked("--project", project.root)["findings"]
        return [f["rule"] for f in findings if f["rule"] in (*LINK_RULES, "unassessed")]

    return tripped


def test_a_link_to_what_git_ignores_is_no_error(alarms):
    targets = ("scratch/", "scratch", "scratch/a.md", "build/", "../../build/a.html", "cache/")
    found = {target: alarms(f"[Output]({target})") for target in targets}
    assert found == {target: ["unchecked-link"] for target in targets}
    assert alarms("[Gone](gone.md) [Gone](gone/)") == ["broken-link"] * 2


def test_the_projects_patterns_do_not_excuse_a_topic_that_lies_elsewhere(project, store):
    store.write("MEMORY.md", "- [Tokens](token-refresh.md)\n")
    assert store.run("check", "--project", project.root).code == 1


def test_a_document_of_the_project_may_be_linked_or_mentioned(alarms, project):
    project.write("docs/not-committed.md", "Text.\n")
    fine = (
        "[Set-up](docs/setup.md#linux) [Docs](docs/) [Code](app/main.py:3)",
        "[Set-up](../../docs/setup.md) [Again](/docs/setup.md)",
        f"[Set-up](<{project.root.as_posix()}/docs/setup.md>)",
        "See `docs/setup.md`, ops/release_plan.md, setup.md and shop/docs/setup.md.",
        "See docs/not-committed.md, [[release-plan]] and [[docs/setup]].",
        "CLAUDE.md has the rules.",
        "Lines look like `- [Title](file.md)`, and plans like `plans/*-draft.md`.",
    )
    assert {text: alarms(text) for text in fine} == {text: [] for text in fine}
    assert alarms("[Set-up](docs/setup.md)", "notes/a.md") == []


def test_a_document_that_the_project_lacks_is_still_reported(alarms, project):
    assert alarms("[Gone](docs/gone.md) [Namesake](setup.md)") == ["broken-link"] * 2
    assert alarms("[Gone](../../docs/gone.md) and **other/setup.md**") == ["unchecked-link"] * 2
    (project.root / "docs/setup.md").unlink()
    assert alarms("See setup.md and [[setup]].") == ["broken-wikilink", "unchecked-link"]


@pytest.mark.parametrize(
    ("own", "file", "name"),
    [
        (False, ".claude/skills/ship-it/SKILL.md", "ship-it"),
        (False, ".agents/skills/ship-it/SKILL.md", "Ship_It"),
        (False, ".claude/skills/folder/SKILL.md", "declared-name"),
        (False, ".claude/commands/ship-it.md", "ship-it"),
        (True, ".claude/skills/ship-it/SKILL.md", "ship-it"),
        (True, ".claude/plugins/cache/market/tools/1.0/skills/ship-it/SKILL.md", "tools:ship-it"),
    ],
)
def test_a_wikilink_may_name_a_skill(project, store, user_home, own, file, name):
    store.write("MEMORY.md", f"- Use [[{name}]].\n- Not [[another]].\n")
    (Scratch(user_home) if own else project).write(file, "---\nname: declared-name\n---\n")
    assert [f["line"] for f in store.checked("--project", project.root)["findings"]] == [2]


def test_a_wikilink_may_leave_out_the_type_if_one_topic_is_meant(store):
    store.write("MEMORY.md", "- See [[retry-twice]].\n").write("feedback_retry_twice.md", "One.")
    assert store.lines("broken-wikilink") == []
    assert store.write("project_retry_twice.md", "Two.").lines("broken-wikilink") == [1]


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:hunter22@localhost:5432/shop", False),
        ("mysql://root:s3cr3tHunter9@127.0.0.1/shop", False),
        ("amqp://shop:correct-horse-battery@[::1]:5672", False),
        ("https://ann:hunter22@api.shop.test/v1", False),
        ("postgres://shop:shop@db:5432/shop", False),
        ("postgres://shop:shop_dev_pw@shop-db/shop", False),
        ("PGPASSWORD=testpass123 psql -h localhost", False),
        ("postgres://app:Zk3J9xQ2mV7vB4nL8pR5@localhost/shop", True),
        ("postgres://app:hunter22@localhost.shop.io/shop", True),
        ("postgres://app:devpass22@db.shop.io/shop", True),
        ("postgres://app:s3cr3tHunter9@db/shop", True),
        (f"https://x:{TOKEN}@localhost/", True),
    ],
)
def test_a_test_password_is_no_secret(store, text, secret):
    assert bool(store.write("a.md", topic("a", text)).findings("secret")) == secret


@pytest.mark.parametrize(
    ("file", "text", "drifts"),
    [
        ("a.md", "# Review, 2026-03-05\n\n## What this sprint landed\nRefunds.", False),
        ("a.md", "# March 2026\n\nIt shipped last week.", False),
        ("a.md", "---\nname: Review of 5 March 2026\n---\n## What this sprint landed", False),
        ("review_2026-03-05.md", "## What this sprint landed", False),
        ("a.md", "Ship it next Friday (2026-03-13).", False),
        ("a.md", 'Run `date -d yesterday`. Users type "next week" here.', False),
        ("a.md", "It calls is_tomorrow and yesterday().", False),
        ("a.md", "# Review\n\n## What this sprint landed", True),
        ("a.md", "## 2026-03-05\nDone yesterday.\n\n## Plans\nShip next week.", True),
        ("a.md", '---\ndescription: "Ship next week"\nmodified: 2026-03-05\n---\nText.', True),
        ("a.md", 'The "fast" build ships next week.', True),
    ],
)
def test_a_relative_date_is_fine_where_there_is_a_date_to_count_from(store, file, text, drifts):
    assert len(store.write(file, f"{text}\n").findings("relative-date")) == drifts


def test_a_route_or_a_machines_account_is_not_personal_data(store):
    store.write("a.md", topic("a", "GET /users/ann.lee is served from /home/node/app."))
    assert store.findings("personal-data") == []


@pytest.mark.parametrize(
    "form",
    [
        "## Last Verified\n\n{}",
        "## Last Verified\r\n\r\n**{}** by reading the code",
        "### Last verified ###\n\n- Date: {}",
        "Last Verified\n-------------\n\n> On {}",
        "## ✅ Last-verified\nAgainst the main branch on {}.",
        "## Last Verified — {}",
        "## Last Verified ({})",
        "Last verified on {}.",
        "| Last verified | {} |",
    ],
)
def test_a_date_under_its_heading_is_read_and_renewed(store, form):
    store.write("a.md", topic("a", "A fact.\n\n" + form.format(ago(120)))).add()
    assert store.entries()["a.md"]["last_verified"] == str(ago(120))
    store.ok("verify", "a.md", "--evidence", "Read it")
    assert str(ago(120)) not in store.read("a.md")


def test_a_date_written_as_code_is_read_and_does_not_hinder_verifying(store):
    store.write("a.md", topic("a", f"## Last Verified\n\n`{ago(120)}`")).add()
    assert store.state("a.md") == "overdue"
    store.ok("verify", "a.md", "--evidence", "Read it")
    assert store.state("a.md") == "verified"


@pytest.mark.parametrize(
    "text",
    [
        "## Last Verified\n\n3 services were checked.",
        "## Last Verified\n\n## 2020-01-05 release",
        "Last verified with 3 clients.",
        "It was last verified 2020-01-05.",
    ],
)
def test_other_words_after_the_label_are_no_date(store, text):
    store.write("a.md", topic("a", text))
    assert (store.state("a.md"), store.findings("bad-date")) == ("never", [])


def test_what_lies_past_the_limit_is_one_finding_in_the_report(store):
    lines = "".join(f"- Fact {n:03d} {'word ' * 78}\n" for n in range(300))
    store.write("MEMORY.md", f"{lines}- [Gone](gone.md)\n")
    lost, report = store.lines("not-loaded"), store.run("check").out
    assert len(lost) > 200 and len(store.lines("bullet-too-long")) == 300
    assert "not-loaded (1)" in report and f"{len(lost)} lines: {lost[0]}–301" in report
    assert f"bullet-too-long ({lost[0] - 1})" in report
    assert f"with {len(lost) - 1} bullet-too-long" in report and "MEMORY.md:301" in report


def test_style_notes_fold_into_one_line_unless_asked_for(hub):
    hub.append("ports.md", f"{HOME_PATH}\nIt moves next week.\n")
    report = hub.ok("check")
    assert "2 style notes (1 personal-data, 1 relative-date)" in report and "ports.md" not in report
    assert "ports.md:8" in hub.ok("check", "--style-notes")
    assert [f["severity"] for f in hub.findings()] == ["note", "note"]


def test_a_style_rule_that_the_policy_raises_is_not_folded(store):
    store.tidy().write(".memdesk.toml", '[severities]\npersonal-data = "warning"\n')
    store.append("ports.md", HOME_PATH)
    assert "ports.md:8" in store.ok("check")


def notes_on_the_item(store):
    [item] = store.service.scan().items
    shown = store.ok("show", item.id)
    titles = ("Personal data", "Relative date", "Feedback without", "Unchecked link")
    assert sum(title in shown for title in titles) == len(item.warnings)
    return list(item.warnings)


@pytest.mark.parametrize(
    ("file", "old", "new", "caused"),
    [
        ("a.md", "A rule.", "Another rule.", []),
        ("a.md", "Logs are", "The logs are", []),
        ("a.md", "A rule.", "A rule.\n**Why:** it broke.", []),
        ("a.md", "A rule.", "A rule until next week.", ["relative-date"]),
        ("a.md", "/logs.", "/logs.\nKeys are in /home/other/keys.", ["personal-data"]),
        ("b.md", "**Why:** x", "x", ["feedback-incomplete"]),
        ("MEMORY.md", "See absent.md", "Also see absent.md", []),
        ("MEMORY.md", "See absent.md", "See absent.md and lost.md", ["unchecked-link"]),
    ],
)
def test_an_item_has_only_the_style_notes_that_it_caused(store, file, old, new, caused):
    store.write("MEMORY.md", "- [A](a.md)\n- [B](b.md)\n- See absent.md\n")
    store.write("a.md", topic("a", f"A rule.\n{HOME_PATH}", "feedback"))
    store.write("b.md", topic("b", "**Why:** x\n**How to apply:** y", "feedback")).add()
    store.replace(file, old, new)
    assert notes_on_the_item(store) == caused


def test_a_new_topic_caused_all_its_style_notes(hub):
    hub.agent_adds("zebra", HOME_PATH)
    assert notes_on_the_item(hub) == ["personal-data"]


def test_a_proposal_does_not_answer_for_the_hubs_old_style_notes(store):
    store.tidy().append("MEMORY.md", f"- {HOME_PATH}\n")
    store.add().propose(body="Retry twice, until next week.")
    assert notes_on_the_item(store) == ["relative-date"]


@pytest.mark.parametrize(
    ("new", "caused"), [("The logs are", []), ("Until next week, logs are", ["relative-date"])]
)
def test_a_write_held_at_the_gate_has_only_its_own_style_notes(store, new, caused):
    store.tidy().append("ports.md", f"{HOME_PATH}\n")
    edit = {"file_path": str(store.add().root / "ports.md"), "old_string": "Logs are"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit"}
    event["tool_input"] = edit | {"new_string": new}
    assert "deny" in cli("hook", "--store", store.root, "--gate", stdin=json.dumps(event)).out
    assert notes_on_the_item(store) == caused
