"""Cases taken from Claude Code's manual and the description of its `AGENTS.md` plugin."""

import shutil

import pytest

from memdesk.hosts.claude_code.folders import host_slug
from memdesk.text.globs import Globs
from tests.support import Scratch, cli, git, needs_links

HOST = "claude-code"


def mode(value, key="instructionFiles"):
    return {"pluginConfigs": {"agents-md@builtin": {"options": {key: value}}}}


def memory_file(project):
    return f".claude/projects/{host_slug(project.root)}/memory/MEMORY.md"


def test_the_whole_order(project, home, tmp_path, monkeypatch):
    managed = Scratch(tmp_path / "managed").write("CLAUDE.md", "1")
    managed.write("managed-settings.json", '{"claudeMd": "2"}')
    monkeypatch.setattr("memdesk.hosts.claude_code.folders.MANAGED", managed.root)
    home.write(".claude/CLAUDE.md", "3").write(".claude/rules/mine.md", "4")
    project.write("../CLAUDE.md", "5").write("CLAUDE.md", "6 @docs/a.md").write("docs/a.md", "7")
    project.write(".claude/CLAUDE.md", "8").write(".claude/rules/deep/all.md", "9")
    project.write("CLAUDE.local.md", "10")
    home.write(memory_file(project), "11")
    project.write(".claude/rules/sql.md", "---\npaths: ['db/**']\n---\n12")
    project.write("db/CLAUDE.local.md", "13").write(".gitignore", "CLAUDE.local.md\n")
    files = project.write("db/schema.sql", "").context(HOST).files
    assert [int(file.given.split()[0]) for file in files] == list(range(1, 14))
    assert [(file.state, file.loaded_bytes) for file in files[-2:]] == [("on-demand", 0)] * 2


@pytest.mark.parametrize(
    "rival", ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "../CLAUDE.md"]
)
def test_one_claude_file_hides_every_agents_file(project, rival):
    project.write("AGENTS.md", "Root.").write("web/AGENTS.md", "Web.")
    assert project.order(HOST) == [("AGENTS.md", "loaded"), ("web/AGENTS.md", "on-demand")]
    project.write(rival, "Other.")
    assert project.order(HOST)[1:] == [("AGENTS.md", "hidden"), ("web/AGENTS.md", "hidden")]
    assert project.faults(HOST) == [("hidden-instructions", None)] * 2


def test_the_persons_own_file_and_rules_hide_nothing(home):
    home.write(".claude/CLAUDE.md", "Mine.").write("shop/AGENTS.md", "Rules.")
    context = home.write("shop/.claude/rules/a.md", "A.").context(HOST, "shop")
    assert [file.given for file in context.files] == ["Mine.", "A.", "Rules."]


def test_an_imported_or_identical_agents_file_is_no_loss(project, home):
    project.write("AGENTS.md", "Rules.\n").write("CLAUDE.md", "@AGENTS.md\n")
    assert project.order(HOST) == [("CLAUDE.md", "loaded"), ("AGENTS.md", "loaded")]
    assert project.write("CLAUDE.md", "Rules.\n").faults(HOST) == []
    project.write("CLAUDE.md", "Other.").write("web/CLAUDE.md", "@../AGENTS.md")
    approved = {"hasClaudeMdExternalIncludesApproved": True}
    home.json(".claude.json", {"projects": {project.root.as_posix(): approved}})
    assert project.order(HOST, "web")[1:] == [("web/CLAUDE.md", "loaded"), ("AGENTS.md", "loaded")]


@needs_links
def test_a_linked_agents_file_loads_once(project):
    (project.write("AGENTS.md", "Rules.").root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert [file.reason for file in project.context(HOST).files] == [
        "Part of the project; a link to AGENTS.md"
    ]


@pytest.mark.parametrize(
    ("settings", "states"),
    [
        (mode("claude-md-and-agents-md"), ["loaded", "loaded"]),
        (mode("claude-md"), ["loaded", "excluded"]),
        (mode("managed-only"), ["excluded", "excluded"]),
        (mode("misspelt"), ["loaded", "hidden"]),
        (mode("both", "projectInstructions"), ["loaded", "loaded"]),
    ],
)
def test_the_mode_is_the_persons_and_never_the_projects(project, home, settings, states):
    project.write("CLAUDE.md", "One.").write("AGENTS.md", "Two.")
    project.json(".claude/settings.json", settings)
    assert [state for _, state in project.order(HOST)] == ["loaded", "hidden"]
    home.json(".claude/settings.json", settings)
    assert [state for _, state in project.order(HOST)] == states


def test_exclusions_of_all_scopes_are_joined(project, home):
    project.write("CLAUDE.md", "@a.md").write("a.md", "A.").write(".claude/rules/b.md", "B.")
    home.json(".claude/settings.json", {"claudeMdExcludes": ["**/shop/CLAUDE.md"]})
    project.json(".claude/settings.local.json", {"claudeMdExcludes": ["**/rules/**"]})
    assert project.order(HOST) == [("CLAUDE.md", "excluded"), (".claude/rules/b.md", "excluded")]


def test_imports_go_four_hops(project):
    project.write("CLAUDE.md", "@d/1.md")
    for hop in range(1, 7):
        project.write(f"d/{hop}.md", f"@{hop + 1}.md")
    assert [state for _, state in project.order(HOST)] == ["loaded"] * 5 + ["excluded"]
    assert project.faults(HOST) == [("broken-import", 1)]


def test_only_what_looks_like_a_file_is_a_broken_import(project):
    text = "Ask @kim or a@b.md about @types/node, @/lib/db and @pytest.fixture.\n`@x.md`\n"
    project.write("CLAUDE.md", f"{text}```\n@y.md\n```\n\n<!-- @z.md -->\n\n@docs/gone.md\n")
    assert project.order(HOST) == [("CLAUDE.md", "loaded"), ("docs/gone.md", "missing")]
    assert project.faults(HOST) == [("broken-import", 9)]


def test_an_import_from_the_wrong_folder_says_so(project):
    project.write(".claude/CLAUDE.md", "@docs/a.md").write("docs/a.md", "A.")
    assert "not from the root" in project.context(HOST).findings[0].message


def test_a_cycle_is_named_and_each_file_loads_once(project):
    project.write("CLAUDE.md", "@a.md\n@b.md").write("a.md", "@b.md").write("b.md", "\n@CLAUDE.md")
    assert [name for name, _ in project.order(HOST)] == ["CLAUDE.md", "a.md", "b.md"]
    assert project.faults(HOST) == [("import-cycle", 2)]


@pytest.mark.parametrize(
    ("line", "imported"),
    [
        *((line, "a.md") for line in ("See @a.md.", "@a.md#part", "[@a.md](u)", "_@a.md_")),
        *((line, None) for line in ("(@a.md)", "@b.py,", "@c.png", "---\nx: @a.md\n---")),
        ("@b.py", "b.py"),
    ],
)
def test_what_is_an_import(project, line, imported):
    project.write("a.md", "A.").write("b.py", "B = 1").write("c.png", "C")
    project.write("CLAUDE.md", f"{line}\nRules.\n")
    assert [name for name, state in project.order(HOST)[1:] if state == "loaded"] == (
        [imported] if imported else []
    )


def test_an_import_from_outside_loads_once_it_is_approved(project, home):
    home.write("mine.md", "Mine.")
    assert project.write("CLAUDE.md", "@~/mine.md\n").order(HOST)[-1] == ("~/mine.md", "excluded")
    approved = {"hasClaudeMdExternalIncludesApproved": True}
    home.json(".claude.json", {"projects": {project.root.as_posix(): approved}})
    assert project.order(HOST)[-1] == ("~/mine.md", "loaded")


def test_block_comments_are_free_except_in_code(project):
    project.write("CLAUDE.md", "A.\n\n<!-- note -->\n```\n<!-- kept -->\n```\n")
    [file] = project.context(HOST).files
    assert (file.given, file.stripped_lines) == ("A.\n\n```\n<!-- kept -->\n```\n", {3})


@pytest.mark.parametrize(("extra", "state"), [(0, "loaded"), (1, "cut")])
def test_a_file_over_four_mib_is_skipped_whole(project, extra, state):
    [file] = project.write("CLAUDE.md", "x" * (4 * 2**20 + extra)).context(HOST).files
    assert (file.state, file.loaded_bytes) == (state, 0 if extra else 4 * 2**20)


def test_a_long_file_on_demand_may_be_cut(project):
    assert project.write("web/CLAUDE.md", "x" * 40_000).faults(HOST) == []
    [finding] = project.write("web/CLAUDE.md", "x" * 40_001).context(HOST).findings
    assert finding.rule.id == "instructions-cut" and "Uncertain" in finding.message
    assert project.faults(HOST, "web") == []


@pytest.mark.parametrize(
    ("keys", "state", "faults", "words"),
    [
        ('paths:\r\n  - "src/**/*.{ts,tsx}"', "on-demand", [], "tsx} is read"),
        ("paths: lib/*.py, src/*.{ts,tsx}", "on-demand", [], "tsx} is read"),
        ('paths: ["*.ts"]', "on-demand", [], "the project has none"),
        ('paths: ["src/[a"]', "hidden", [("hidden-instructions", 2)], "matches nothing"),
        ("paths: **/*.ts", "on-demand", [], "**/*.ts is read"),
        ('paths: "**"', "loaded", [], "for all files"),
        ("paths:\n  - **/*.ts", "loaded", [("rule-always-loaded", 2)], "not valid YAML"),
        ('globs: ["src/**"]', "loaded", [("rule-always-loaded", 2)], "and not `globs`"),
        ("description: Style", "loaded", [], "for all files"),
    ],
)
def test_a_rules_scope(project, keys, state, faults, words):
    project.write("src/a.ts", "").write(".claude/rules/r.md", f"---\n{keys}\n---\nRule.\n")
    [file] = project.context(HOST).files
    assert (file.state, project.faults(HOST)) == (state, faults)
    assert words in file.reason and ("none" in file.reason) == ("none" in words)


@needs_links
def test_rules_follow_links_but_not_in_circles(project):
    project.write("shared/a.md", "A.").write(".claude/rules/b.md", "B.")
    (project.root / ".claude/rules/shared").symlink_to(project.root / "shared")
    (project.root / "shared/back").symlink_to(project.root / ".claude/rules")
    assert [file.given for file in project.context(HOST).files] == ["B.", "A."]


def test_memory_is_cut_as_the_hub_is_and_can_be_switched_off(project, home):
    home.write(memory_file(project), "- A fact.\n" * 201)
    assert project.write("web/a", "").faults(HOST, "web") == [("instructions-cut", 201)]
    assert project.context(HOST).files[0].loaded_bytes == 1999
    project.json(".claude/settings.json", {"autoMemoryEnabled": False})
    assert [state for _, state in project.order(HOST)] == ["excluded"]


def test_from_a_subfolder_only_the_personal_settings_name_the_memory(project):
    git(project.root, "init", "-q")
    settings = {"autoMemoryDirectory": str(project.root / "notes")}
    project.write("notes/MEMORY.md", "A fact.").json(".claude/settings.json", settings)
    hub = [("notes/MEMORY.md", "loaded")]
    assert (project.order(HOST), project.order(HOST, "notes")) == (hub, [])
    assert project.json(".claude/settings.local.json", settings).order(HOST, "notes") == hub


def test_a_subagent_gets_its_definition_and_its_hub_as_written(project):
    project.write(".claude/agents/x.md", "---\nname: helper\nmemory: project\n---\nHelp.\n")
    project.write(".claude/agent-memory/helper/MEMORY.md", hub := "---\na: b\n---\n<!-- c -->\nA.")
    ran = cli("context", project.root, "--subagent", "helper", "--include-text", "--format=json")
    assert [file["text"] for file in ran.json["files"]] == ["Help.\n", hub]
    assert "No subagent named other" in cli("context", project.root, "--subagent", "other").err


def test_a_project_without_git_has_files_on_demand(project):
    shutil.rmtree(project.root / ".git")
    project.write("web/CLAUDE.md", "Web.").write("node_modules/x/CLAUDE.md", "Theirs.")
    assert project.order(HOST) == [("web/CLAUDE.md", "on-demand")]


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("*.md", "a.md", True),
        ("*.md", "docs/a.md", False),
        ("**/*.md", "a.md", True),
        ("**/CLAUDE.md", "/srv/shop/CLAUDE.md", True),
        ("/srv/*/CLAUDE.md", "/srv/a/b/CLAUDE.md", False),
        ("{a,b/{c,d}}/*.ts", "b/d/x.ts", True),
        ("photos \\[2024/**", "photos [2024/a.png", True),
        ("photos [2024/**", "photos [2024/a.png", False),
        ("{a,b}" * 40, "c", False),
        ("*a" * 30 + "b", "a" * 90, False),
        ("**/a/" * 30 + "b", "a/" * 90 + "c", False),
    ],
)
def test_globs(pattern, path, matches):
    assert Globs([pattern]).match(path) is matches
