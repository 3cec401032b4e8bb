"""Each host's limit and cut, with figures that its own code gives, and choosing the host."""

import json

import pytest

from memdesk.service.stores import Stores
from tests.support import Scratch, ago, git

LINES = "".join(f"- line {n:04} {'x' * 37}\n" for n in range(1, 501))  # 50 characters each.


@pytest.fixture
def home(user_home):
    return Scratch(user_home)


@pytest.fixture
def openhands(tmp_path):
    return Scratch(tmp_path / "shop/.openhands/memory")


@pytest.fixture
def openclaw(user_home):
    return Scratch(user_home / ".openclaw/workspace")


@pytest.mark.parametrize(("own", "first"), [(0, 383), (1000, 404), (5000, 443)])
def test_openhands_drops_the_top_and_shares_its_limit(home, openhands, own, first):
    home.write(".openhands/memory/MEMORY.md", "u" * own)
    loaded = openhands.write("MEMORY.md", LINES).ok("loaded")
    assert loaded == "[earlier memory truncated]\n" + LINES[(first - 1) * 50 :]


@pytest.mark.parametrize(("size", "over"), [(5953, False), (5954, True)])
def test_openhands_counts_its_heading_and_code_points(openhands, size, over):
    openhands.write("MEMORY.md", "😀" * size)
    assert ("over-budget" in openhands.faults()) is over


def test_openhands_skips_a_hub_that_is_not_utf_8(openhands):
    openhands.write("MEMORY.md", "- Ask first\n".encode("utf-16"))
    assert openhands.ok("loaded") == "" and "not-loaded" in openhands.faults()


def test_durable_sections_go_last_for_openhands(openhands):
    work = "".join(f"- {ago(300 - n)} finished step {n}\n" for n in range(250))
    rules = "## Rules\n- Ask first\n"
    assert not openhands.write("MEMORY.md", f"## Recent\n- One\n\n{rules}").faults()
    openhands.write("MEMORY.md", f"# Shop\n\n{rules}\n## Recent\n{work}").write(f"{ago(1)}.md", "x")
    assert "drops the top" in openhands.findings("section-order")[0]["message"]
    openhands.add().ok("fit")
    assert openhands.read("MEMORY.md").endswith(rules) and "orphan" not in openhands.faults()


@pytest.mark.parametrize(
    ("file", "head", "tail"), [("MEMORY.md", 14_917, 4972), ("USER.md", 2922, 974)]
)
def test_openclaw_keeps_three_quarters_and_a_quarter(openclaw, file, head, tail):
    notice = (
        f"\n\n[...truncated, read {file} for full content...]\n"
        f"…(truncated {file}: kept {head}+{tail} chars of 24999)…\n\n"
    )
    assert openclaw.write(file, LINES).ok("loaded") == LINES[:head] + notice + LINES[-tail - 1 :]


@pytest.mark.parametrize(
    ("last", "loaded"),
    [(19_936, f"- line 0001 {'x' * 18}[…truncated 30+10/24999]{'x' * 10}\n"), (19_937, "")],
)
def test_openclaws_hub_gets_what_the_other_files_leave(openclaw, last, loaded):
    for name, size in (("AGENTS.md", 20_000), ("SOUL.md", 20_000), ("IDENTITY.md", last)):
        openclaw.write(name, "a" * size)
    assert openclaw.write("MEMORY.md", LINES).ok("loaded") == loaded


def test_openclaws_settings_move_the_workspace_and_set_its_limit(home):
    settings = """{ // Mine.
      agents: {defaults: {bootstrapMaxChars: 900},
        entries: {'b': {workspace: '~/it\\'s, ]', name: "a: // b", bootstrapMaxChars: 500.5,},}},
    }"""
    home.write(".openclaw/openclaw.json", settings)
    store = Scratch(home.root / "it's, ]").write("MEMORY.md", "- One\n")
    assert store.budgets()["host-size"]["limit"] == 500
    store.add()
    home.write(".openclaw/openclaw.json", "{agents")
    assert "openclaw.json" in store.findings("unassessed")[0]["message"]


def test_a_fit_for_openclaw_stays_within_its_memory_and_keeps_comments_with_bullets(openclaw):
    entries = [
        f"<!-- observed: {n} -->\n- {ago(300 - n)} {'word ' * 60}[plan](work/plan.md)\n"
        for n in range(100)
    ]
    openclaw.write("work/plan.md", "A plan.").write("SOUL.md", "Be kind.")
    before = openclaw.write("MEMORY.md", f"## Recent\n{''.join(entries)}").add().files()
    openclaw.ok("fit")
    [file] = openclaw.files().keys() - before.keys()
    assert file.startswith("memory/") and entries[-1] in openclaw.read("MEMORY.md")
    assert entries[0].replace("(work", "(../work") in openclaw.read(file)
    assert "observed: 0 " not in openclaw.read("MEMORY.md") and "SOUL.md" not in openclaw.entries()
    assert openclaw.faults() <= {"journal-hub"}
    assert openclaw.run("do", "rename", file, "--set=to=elsewhere.md").code == 3


@pytest.mark.parametrize(
    ("summary", "loaded"),
    [
        ("a" * 10_000, "a" * 10_000),
        ("a" * 10_001, f"{'a' * 5000}…1 tokens truncated…{'a' * 5000}"),
        ("語" * 4000, f"{'語' * 1666}…500 tokens truncated…{'語' * 1666}"),
    ],
    ids=["at the limit", "a byte over", "between characters"],
)
def test_codex_keeps_both_ends_of_its_summary(user_home, summary, loaded):
    store = Scratch(user_home / ".codex/memories").write("MEMORY.md", LINES)
    assert store.write("memory_summary.md", f"\n{summary}\n").ok("loaded") == f"{loaded}\n"


def test_codexs_own_repository_does_not_hide_its_store(user_home):
    store = Scratch(user_home / ".codex/memories").write("memory_summary.md", "v1\n")
    git(store.root, "init")
    assert "only reads it" in store.run("add", "--share-reviews").err
    store.add().append("memory_summary.md", "- Be brief\n")
    store.promote()
    assert store.files().keys() == {"memory_summary.md"} and not store.faults()


def test_gemini_loads_comments_and_its_older_file_and_no_drafts(user_home):
    store = Scratch(user_home / ".gemini/tmp/shop/memory").write("skills/a/SKILL.md", "A draft.")
    assert store.write("GEMINI.md", "- Old\n").ok("loaded") == "- Old\n" and not store.faults()
    hub = f"<!-- seen -->\n{LINES}"
    assert store.write("MEMORY.md", hub).ok("loaded") == hub and store.budgets() == {}
    assert "skills/a/SKILL.md" not in store.entries()


def test_a_host_can_be_named_for_one_run_or_for_good(store):
    store.write("MEMORY.md", LINES).add()
    assert store.ok("loaded", "--host=gemini") == LINES
    assert [store.checked(*flag)["host"] for flag in (["--host=openclaw"], [])] == [
        "openclaw",
        "claude-code",
    ]
    assert store.add("--host=openhands").add().checked()["host"] == "openhands"


def test_a_store_from_the_first_release_keeps_its_limits_until_a_person_chooses(openhands):
    openhands.write("MEMORY.md", "- One\n").add()
    rows = [{"path": str(openhands.root), "kind": "hub", "project": None}]
    listed = Stores.default().folders.config / "stores.json"
    listed.write_text(json.dumps({"version": 1, "stores": rows}))
    checked = openhands.add().checked()
    assert checked["host"] == "claude-code" and "--host openhands" in checked["notices"][0]
    assert "--host" not in str(openhands.add("--host=claude-code").checked()["notices"])


def test_verifying_adds_nothing_to_what_openclaw_loads(openclaw):
    openclaw.write("USER.md", "Prefers short answers.\n").add()
    openclaw.ok("verify", "USER.md", "--evidence=Asked")
    assert openclaw.ok("loaded") == "Prefers short answers.\n"
    assert openclaw.state("USER.md") == "verified"
