"""`memdesk context`, and the same findings in the audit."""

import csv
import json

import pytest

from memdesk.setup.demo import build_demo
from tests.support import TOKEN, Scratch, cli, git, topic


class Project(Scratch):
    def commit(self, days_ago=0):
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", "Change", days_ago=days_ago)
        return self

    def context(self, *flags):
        return cli("context", self.root, *flags)

    def flagged(self, *flags):
        files = self.context("--format", "json", "--host", "claude-code", *flags).json["files"]
        return [(f["rule"], f["line"]) for file in files for f in file["findings"]]

    def after_a_clear_out(self, instructions, file="CLAUDE.md"):
        """The instructions were right when they were written."""
        self.write(file, instructions).commit(days_ago=20)
        for old in ("billing/retry.py", ".claude/settings.json"):
            (self.root / old).unlink()
        return self.write("Makefile", "test:\n").commit(days_ago=10)


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path / "shop")
    git(made.root, "init", "-qb", "main")
    made.write("billing/retry.py", "def backoff_for(n): run('cp example.env .env', PostgreSQL)\n")
    made.write(".claude/settings.json", '{"permissions": {"allow": ["mcp__db__query"]}}')
    return made.write("Makefile", "test:\npublish:\n").commit(days_ago=30)


def test_the_demo_has_a_hidden_file_a_cut_and_a_broken_import(tmp_path):
    build_demo(tmp_path / "demo")
    ran = cli("context", tmp_path / "demo/billing-api", "--format", "json")
    assert (ran.code, ran.json["schema"]) == (0, 1)
    assert {(f["host"], n["rule"]) for f in ran.json["files"] for n in f["findings"]} == {
        ("claude-code", "hidden-instructions"),
        ("claude-code", "broken-import"),
        ("claude-code", "missing-path"),
        ("claude-code", "out-of-date"),
        ("claude-code", "repeated-in-memory"),
        ("codex", "instructions-cut"),
    }


def test_output_and_exit_codes(project, monkeypatch):
    project.write("CLAUDE.md", "Be brief.\n").write("AGENTS.md", "Be kind.\n")
    monkeypatch.chdir(project.root / "billing")
    ran = cli("context")
    assert ran.code == 0 and "about 3 tokens (an estimate)" in ran.out
    assert "Add the line @AGENTS.md to CLAUDE.md" in ran.out
    assert cli("context", "--fail-on", "warning").code == 1
    ran = cli("context", "--host", "codex", "--fail-on", "warning", "--format", "json")
    [file] = ran.json["files"]
    keys = ("host", "path", "state", "bytes", "loaded_bytes", "findings")
    path = str(project.root / "AGENTS.md")
    assert (ran.code, *map(file.get, keys)) == (0, "codex", path, "loaded", 9, 9, [])
    ran = cli("context", "nowhere")
    assert ran.code == 2 and "is not a folder" in ran.err
    project.write("billing/.claude/settings.json", "{")
    assert cli("context").code == 2


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Retries are in `billing/retry.py`.", "missing-path"),
        ("Release with `make publish`.", "out-of-date"),
        ("Call `backoff_for` between attempts.", "out-of-date"),
        ("Put new routes in `api/routes.py`, and use `and/or` sparingly.", None),
        ("Begin with `cp example.env .env`.", None),
        ("We use PostgreSQL.", None),
        ("```sh\nmake publish\n```", "out-of-date"),
        ("```markdown\nSee `billing/retry.py`.\n```", None),
        ("Ask `mcp__db__query` for rows.", None),
        ("`wait_for` was removed. Forget `backoff_for` too.", None),
    ],
)
def test_only_what_the_project_has_lost_is_flagged(project, text, rule):
    project.after_a_clear_out(f"# Shop\n\n{text}\n")
    assert project.flagged() == ([(rule, 4 if "```" in text else 3)] if rule else [])


def test_a_long_file_is_checked_to_its_end_through_an_import(project):
    names = "".join(f"- Use `helper_{n}`.\n" for n in range(900))
    project.write("CLAUDE.md", "@docs/map.md\n")
    project.after_a_clear_out(f"{names}- See `billing/retry.py`.\n", "docs/map.md")
    assert project.flagged() == [("missing-path", 901)]


def test_a_project_that_cannot_be_checked_says_so(project, tmp_path):
    plain = Project(tmp_path / "plain").write("CLAUDE.md", "See `a/b.py`.")
    assert "not checked, since the project has no git history" in plain.context().out
    ran = project.write("CLAUDE.md", "See `a/b.py`.").write(".git/HEAD", "damaged").context()
    assert ran.code == 2 and "CLAUDE.md: Not checked" in ran.err


@pytest.mark.parametrize(
    ("memory", "repeats"),
    [
        ("Always run the linter and the type checker before a commit.", True),
        ("結論から書き、前置きは省く。", True),
        ("The linter is slow on generated code.", False),
        ("`src/billing/card/retry.py` is flaky.", False),
    ],
)
def test_memory_that_repeats_an_instruction(project, store, memory, repeats):
    text = (
        "Run the linter and the type checker before every commit.\n結論から書き、前置きは省く。\n"
    )
    project.write("CLAUDE.md", f"{text}\nSee `src/billing/card/retry.py`.\n")
    store.write("MEMORY.md", "- [Note](note.md)\n").write("note.md", topic("note", memory))
    assert [rule for rule, _ in project.flagged("--memory", store.root)] == [
        "repeated-in-memory"
    ] * repeats


def test_memory_that_is_imported_does_not_repeat_itself(project):
    project.write("memory/MEMORY.md", "Run the linter and the type checker before every commit.\n")
    project.write("CLAUDE.md", "@memory/MEMORY.md\n")
    assert project.flagged("--memory", project.root / "memory") == []


@pytest.fixture
def private(project, user_home):
    own = Scratch(user_home).write(".claude/CLAUDE.md", "Private habit. @diary/plans.md\n")
    own.write("notes.md", "Private note.")
    approved = {project.root.as_posix(): {"hasClaudeMdExternalIncludesApproved": True}}
    own.write(".claude.json", json.dumps({"projects": approved}))
    project.write("memory/MEMORY.md", "# Shop\n").write("AGENTS.md", "Other.")
    project.write(".claude/rules/=a&b.md", "Rule.")
    return project.after_a_clear_out(f"Ours {TOKEN}, in `billing/retry.py`.\n@~/notes.md\n")


@pytest.mark.parametrize("form", ["text", "json"])
def test_text_from_outside_is_printed_only_when_asked_for(private, form):
    def seen(*flags):
        out = private.context("--format", form, *flags).out
        return ["Ours" in out, "Private habit" in out, "Private note" in out, TOKEN in out]

    assert seen() == [False, False, False, False]
    assert seen("--include-text") == [True, False, False, False]
    assert seen("--include-outside-text") == [True, True, True, False]


def test_the_audit_has_the_findings_and_nothing_from_outside(private, tmp_path):
    def audit(name, *flags):
        cli("report", private.root / "memory", "-o", tmp_path / name, *flags)
        return (tmp_path / name).read_text("utf-8")

    forms = page, table, data = [audit(f"audit.{suffix}") for suffix in ("html", "csv", "json")]
    assert [w for w in ("Private", "diary", "notes.md", "Ours") if w in "".join(forms)] == []
    assert "billing/retry.py: removed in" in page and "=a&amp;b.md" in page
    rows = [row for row in csv.DictReader(table.splitlines()) if row["record"].endswith("-finding")]
    assert [(row["id"], row["file"]) for row in rows] == [
        ("missing-path", "CLAUDE.md"),
        ("hidden-instructions", "AGENTS.md"),
    ]
    assert json.loads(data)["instructions"][0]["hosts"][0]["files_left_out"] == 3
    assert "~/notes.md" in audit("whole.html", "--include-text")


def test_a_link_that_was_checked_out_as_text_is_reported_for_every_host(project):
    project.write("CLAUDE.md", "Test first.\n").write("AGENTS.md", "CLAUDE.md")
    for host in ("claude-code", "codex"):
        ran = project.context("--host", host)
        assert ran.out.count("warning:") == ran.out.count("link-as-text") == 1


def test_the_host_that_lacks_a_part_of_a_copy_is_the_one_that_is_warned(project):
    shared = "".join(f"- Keep the {word} small.\n" for word in "abcdef")
    project.write("AGENTS.md", f"# AGENTS.md\nFor Codex.\n{shared}")
    project.write("CLAUDE.md", f"# CLAUDE.md\nFor Claude Code.\n{shared}- Never squash.\n")
    assert project.flagged("--host", "claude-code") == []
    assert (
        "lacks 1 line of CLAUDE.md, the first at CLAUDE.md:9"
        in project.context("--host", "codex").out
    )
