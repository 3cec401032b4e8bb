"""Cases worked out from Codex's source, `core/src/agents_md.rs`."""

import shutil

import pytest

HOST = "codex"
CONFIG = ".codex/config.toml"


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ((32_768,), [("loaded", 32_768)]),
        ((32_769,), [("cut", 32_768)]),
        ((30_000, 2_768), [("loaded", 30_000), ("loaded", 2_768)]),
        ((30_000, 5_000, 10), [("loaded", 30_000), ("cut", 2_768), ("cut", 0)]),
    ],
)
def test_the_budget_is_spent_from_the_root_down(project, home, sizes, expected):
    home.write(".codex/AGENTS.md", "x" * 50_000)
    for depth, size in enumerate(sizes):
        project.write("a/" * depth + "AGENTS.md", "x" * size)
    own, *files = project.context(HOST, "a/" * depth).files
    assert (own.state, own.loaded_bytes) == ("loaded", 50_000)
    assert [(file.state, file.loaded_bytes) for file in files] == expected
    assert [bool(file.findings) for file in files] == [state == "cut" for state, _ in expected]


def test_the_cut_can_fall_inside_a_character(project, home):
    home.write(CONFIG, "project_doc_max_bytes = 7")
    [file] = project.write("AGENTS.md", "ab\n日本語\n").context(HOST).files
    assert (file.given, file.loaded_bytes, file.lost) == ("ab\n日\ufffd", 7, range(4, 7))
    assert project.faults(HOST) == [("instructions-cut", 2)]


def test_a_blank_file_costs_nothing_and_comments_and_imports_are_text(project, home):
    home.write(CONFIG, "project_doc_max_bytes = 16")
    project.write("AGENTS.md", " \n" * 20).write("a/AGENTS.md", "<!-- c --> @x.md")
    assert [file.given for file in project.context(HOST, "a").files] == ["", "<!-- c --> @x.md"]
    assert project.faults(HOST, "a") == []


def test_a_blank_override_hides_its_neighbour_only_in_a_project(project, home):
    home.write(".codex/AGENTS.override.md", "\n").write(".codex/AGENTS.md", "Mine.\n")
    project.write("AGENTS.override.md", "\n").write("AGENTS.md", "Rules.\n")
    assert [state for _, state in project.order(HOST)] == ["loaded", "loaded", "loaded", "hidden"]
    assert "although it is blank" in project.context(HOST).findings[0].message


def test_a_fallback_name_is_read_only_where_there_is_nothing_else(project, home):
    project.write("CLAUDE.md", "Root.").write("a/CLAUDE.md", "A.").write("a/AGENTS.md", "B.")
    assert "project_doc_fallback_filenames" in project.context(HOST).notices[0]
    home.write(CONFIG, 'project_doc_fallback_filenames = ["CLAUDE.md"]')
    assert [file.given for file in project.context(HOST, "a").files] == ["Root.", "B.", ""]
    assert project.faults(HOST, "a") == []


def test_the_walk_begins_at_the_marked_root(project, home):
    project.write("../AGENTS.md", "Above.").write("AGENTS.md", "Root.").write("a/AGENTS.md", "A.")

    def given():
        return [file.given for file in project.context(HOST, "a").files]

    assert given() == ["Root.", "A."]
    shutil.rmtree(project.root / ".git")
    assert given() == ["A."]
    home.write(CONFIG, 'project_root_markers = ["shop"]')
    assert given() == ["Above.", "Root.", "A."]


def test_a_projects_settings_need_trust(project, home):
    project.write("AGENTS.md", "Rules.").write(CONFIG, "project_doc_max_bytes = 0")
    assert project.order(HOST) == [("AGENTS.md", "loaded")]
    assert "until you trust" in project.context(HOST).notices[0]
    home.write(CONFIG, f"[projects.'{project.root}']\ntrust_level = 'trusted'")
    assert project.order(HOST) == [("AGENTS.md", "excluded")]
    home.replace(CONFIG, "'trusted'", "'untrusted'")
    assert "as untrusted" in project.context(HOST).files[0].explanation


def test_a_long_summary_loses_its_middle(project, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home.root / "other"))
    home.write("other/memories/memory_summary.md", "a" * 5000 + "b" + "c" * 5000)
    assert project.order(HOST) == []
    home.write("other/config.toml", "[features]\nmemories = true")
    [file] = project.context(HOST).files
    assert (file.state, file.given, file.lost) == (
        "cut",
        "a" * 5000 + "c" * 5000,
        range(5000, 5001),
    )
