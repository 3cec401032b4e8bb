import json
from datetime import UTC, datetime

import pytest

from tests.kinds.stores import Hoangsa, lesson
from tests.support import needs_modes


@pytest.fixture
def root(tmp_path):
    return Hoangsa(tmp_path / "root").build().add()


def logged(root):
    return [json.loads(line) for line in root.read("memory-history.jsonl").splitlines()]


def test_the_sample(sample):
    store = sample("hoangsa/invented").add()
    assert [(b["id"], b["used"], b["limit"]) for b in store.budgets().values()][1] == (
        "cap-memory",
        701,
        1024,
    )
    assert {f["message"].partition("(")[2][:-1] for f in store.findings("content-policy")} == {
        "session_handoff",
        "commit_sha_only",
        "date_only",
        "path_only",
    }
    assert [f["message"] for f in store.findings("failing-lesson")] == [
        "Failed 4 of 6 times",
        "Failed 4 of 5 times",
    ]
    assert (len(store.inbox()), len(store.service.scan().events)) == (6, 30)


def test_promote_and_reject_use_the_native_grammar_and_log(root):
    facts = root.read("MEMORY.md")
    root.write(
        "MEMORY.pending.md", "### Ports are named\ntags: a, b\nscope: on-demand\n\n### Đang thử\n\n"
    )
    root.promote("Ports", "--actor=lead")
    root.reject("Đang")
    assert root.read("MEMORY.md") == facts + "### Ports are named\ntags: a, b\nscope: on-demand\n\n"
    assert root.read("MEMORY.pending.md") == "# MEMORY.pending.md\n"
    promoted, rejected = logged(root)
    assert list(rejected) == ["at_unix", "at_rfc3339", "op", "kind", "title", "actor", "reason"]
    assert list(promoted.values())[2:] == ["promote", "fact", "Ports are named", "lead"]
    assert '"title":"Đang thử"' in root.read("memory-history.jsonl")


def test_our_copy_of_the_log_outlives_the_original(root):
    root.write(
        "memory-history.jsonl",
        '{"at_unix":1780000000,"op":"append","kind":"fact","title":"Old"}\nbroken\n',
    ).inbox()
    (root.root / "memory-history.jsonl").unlink()
    assert "append fact: Old" in root.ok("log")


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("replace", lesson("Before a REFUND", "Ask finance.")),
        (
            "merge",
            lesson("before a refund", "Check the ledger.\nAsk finance.", "success: 3 / failure: 0"),
        ),
        (
            "both",
            lesson("before a refund", "Check the ledger.", "success: 3 / failure: 0")
            + lesson("Before a REFUND", "Ask finance."),
        ),
    ],
)
def test_a_trigger_that_exists_needs_a_choice(root, choice, expected):
    [item] = root.write("LESSONS.pending.md", lesson("Before a REFUND", "Ask finance.")).inbox()
    assert item["warnings"] == ["trigger-conflict"] and "Check the ledger." in root.ok(
        "show", item["id"]
    )
    assert root.run("promote", item["id"]).code == 3
    root.promote("", f"--set=conflict={choice}")
    assert (root.read("LESSONS.md"), root.inbox()) == ("# LESSONS.md\n" + expected, [])


@pytest.mark.parametrize("way", ["replaces", "remove", "merge"])
def test_over_the_cap_is_refused_until_room_is_made_in_the_same_step(tmp_path, way):
    root = (
        Hoangsa(tmp_path / "root")
        .build()
        .write("config.toml", "[memory]\ncap_memory_bytes = 66\n")
        .add()
    )
    item = root.write("MEMORY.pending.md", "### Even later\n\n").item()
    refused = root.run("promote", item)
    assert (
        refused.code == 3
        and "from 54 to 70 of 66" in refused.err
        and "MEMORY.md#times-are-utc (30 bytes)" in refused.err
    )
    root.ok("promote", item, f"--set={way}=MEMORY.md#times-are-utc")
    assert "Even later" in root.read("MEMORY.md") and len(root.log()) == 1


def test_a_failing_lesson_is_quarantined_and_restored_whole(root):
    failing = lesson("when importing", counters="success: 2 / failure: 4")
    root.append(
        "LESSONS.md", failing + lesson("when exporting", counters="failure: 3 / success: 2")
    )
    assert root.entries()["LESSONS.md#when-exporting"]["outcomes"] == {"success": 2, "failure": 3}
    assert "vector index" in root.ok("fix", "--rule", "failing-lesson")
    assert (root.read("LESSONS.quarantined.md"), logged(root)[0]["reason"]) == (
        failing,
        "failures=4, successes=2",
    )
    root.ok("restore", "LESSONS.quarantined.md#when-importing")
    assert root.read("LESSONS.md").endswith(failing)


def test_a_counter_is_no_change_to_review(root):
    root.replace("LESSONS.md", "success: 3", "success: 4")
    assert root.inbox() == []


def test_entries_with_the_same_footer_are_decided_one_at_a_time(root):
    original = root.read("LESSONS.md")
    root.write(
        "LESSONS.md",
        original.replace("### ", lesson("first") + "### ") + lesson("second") + lesson("third"),
    )
    root.promote("second")
    root.reject("third")
    root.reject("first")
    assert (root.read("LESSONS.md"), root.inbox()) == (original + lesson("second"), [])


def test_triage_keeps_moves_and_drops_with_a_trace(root):
    facts = root.read("MEMORY.md")
    root.append("MEMORY.md", "### 9be41c7\n\n### The user prefers tables\ntags: style\n\n")
    root.do("triage")
    assert (root.read("MEMORY.md"), root.read("USER.md")) == (
        facts,
        "# USER.md\n### The user prefers tables\ntags: style\n\n",
    )
    assert root.entries()["MEMORY.md#9be41c7"]["state"] == "archived"


@pytest.mark.parametrize(
    ("config", "line"),
    [
        ("[memory]\ncap = 1\n", 2),
        ("[memory]\ncap_user_bytes = '9'\n", 2),
        ("[curation]\n[discipline]\n", 2),
        ("[curation\n", 1),
        ("[curation]\nother = 1\n[more]\n", None),
    ],
)
def test_a_mistake_that_turns_review_mode_off(root, config, line):
    assert root.write("config.toml", config).lines("config-reset") == [line] * bool(line)


def test_switching_the_mode_keeps_the_older_table_and_comments(tmp_path):
    root = (
        Hoangsa(tmp_path / "root")
        .build()
        .write("config.toml", '# Ours.\n[discipline]\nmemory_mode = "auto"\n')
        .add()
    )
    root.do("mode")
    assert root.read("config.toml") == '# Ours.\n[discipline]\nmemory_mode = "review"\n'
    assert root.service.assess().snapshot.mode == "review mode"


def test_a_skill_is_installed_under_a_safe_free_name_only(root):
    root.write("skills/fares.draft/SKILL.md", "---\nname: ../../x\n---\nSteps.\n").write(
        "skills/fares.draft/run.txt", "more"
    )
    item = root.write("skills/taken/SKILL.md", "Mine.").item("proposed")
    assert [root.run("promote", item, *flags).code for flags in ([], ["--set=name=taken"])] == [
        3,
        3,
    ]
    root.promote("proposed", "--set=name=fares")
    assert {name for name in root.files() if "skills" in name} == {
        "skills/fares/SKILL.md",
        "skills/fares/run.txt",
        "skills/taken/SKILL.md",
    }
    assert not (root.root / "skills/fares.draft").exists()


@pytest.mark.parametrize("body", ["ok\n### Another entry", "# a shell comment", "tags: smuggled"])
def test_a_body_that_the_server_would_misread_is_refused(root, body):
    assert root.run("propose", "--title=T", "--type=fact", "--body-file=-", stdin=body).code == 2


def test_text_that_a_heading_cuts_off_is_reported(root):
    root.append("MEMORY.md", "### Deploying\n```sh\n# first\nmake\n```\n")
    assert root.lines("misread-entry") == [8]


def test_a_skills_item_covers_all_its_files_and_a_direct_install_is_queued(root):
    seen = (
        root.write("skills/a.draft/SKILL.md", "Steps.")
        .write("skills/a.draft/run.sh", "true")
        .item()
    )
    assert root.write("skills/a.draft/run.sh", "false").run("promote", seen).code == 3
    root.promote()
    assert root.write("skills/b/SKILL.md", "Unasked.").changes() == [("added", "skills/b/SKILL.md")]


@needs_modes
def test_a_skills_script_can_still_be_run_once_installed_and_once_undone(root):
    root.write("skills/a.draft/SKILL.md", "Steps.").write("skills/a.draft/run.sh", "true")
    (root.root / "skills/a.draft/run.sh").chmod(0o755)
    root.promote("proposed", "--set=name=a")
    assert (root.root / "skills/a/run.sh").stat().st_mode & 0o777 == 0o755
    root.ok("undo")
    assert (root.root / "skills/a.draft/run.sh").stat().st_mode & 0o777 == 0o755


def test_the_audit_with_text_names_the_entries_that_a_triage_dropped(root, tmp_path):
    dropped = next(name for name in root.entries() if name.startswith("MEMORY.md#"))
    root.do("triage", **{dropped: "drop"})
    root.ok("report", "-o", tmp_path / "audit.csv", "--include-text")
    assert f"{dropped},,triage" in (tmp_path / "audit.csv").read_text("utf-8")


def test_a_lesson_that_contradicts_another_is_not_called_its_duplicate(root):
    shown = root.ok(
        "show", root.write("LESSONS.pending.md", lesson("Before a refund", "Never check.")).item()
    )
    assert "share a trigger" in shown and "Duplicate" not in shown


def test_ages_come_from_the_stores_own_log(tmp_path):
    store = Hoangsa(tmp_path / "logged").build()
    store.write(
        "MEMORY.pending.md", "### Decks are numbered\n\n### Not in the log\n\n### Piers\n\n"
    )
    store.write("skills/fares.draft/SKILL.md", "---\nname: Changing fares\n---\nSteps.\n")
    for month, op, kind, title in (
        (1, "append", "fact", "Times are UTC"),
        (2, "stage", "fact", "Decks are numbered"),
        (3, "stage", "fact", "Piers"),
        (4, "reject", "fact", "Piers"),
        (5, "stage", "fact", "Piers"),
        (6, "propose", "skill", "fares"),
    ):
        at = datetime(2024, month, 15, 12, tzinfo=UTC).timestamp()
        line = {"at_unix": int(at), "op": op, "kind": kind, "title": title}
        store.append("memory-history.jsonl", json.dumps(line) + "\n")
    store.add().promote("Decks")
    assert {item["title"]: item["at"][:7] for item in store.inbox()} == {
        "Not in the log": f"{datetime.now(UTC):%Y-%m}",
        "Skill: Changing fares": "2024-06",
        "Piers": "2024-05",
    }
    written = {entry["title"]: (entry["written"] or "")[:7] for entry in store.entries().values()}
    assert (written["Times are UTC"], written["Decks are numbered"]) == ("2024-01", "2024-02")
