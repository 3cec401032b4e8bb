"""Cases worked out from the source of Gemini CLI 0.61.0."""

import pytest

HOST = "gemini"
SETTINGS = ".gemini/settings.json"


def test_the_whole_order_is_sorted_by_path(project, home):
    home.write(".gemini/GEMINI.md", "1").write(".gemini/tmp/shop-1/memory/MEMORY.md", "2")
    home.json(".gemini/projects.json", {"projects": {str(project.root / "Apps"): "shop-1"}})
    home.json(
        ".gemini/extensions/x/gemini-extension.json", {"name": "x", "contextFileName": "X.md"}
    )
    home.write(".gemini/extensions/x/X.md", "3")
    project.write("../GEMINI.md", "0").write("Apps/GEMINI.md", "4").write("GEMINI.md", "5")
    files = project.write("Apps/web/GEMINI.md", "6").context(HOST, "Apps").files
    assert ([file.given for file in files], files[-1].state) == (list("123456"), "on-demand")
    off = {"x": {"overrides": [f"!/{project.root.as_posix().strip('/')}/*"]}}
    home.json(".gemini/extensions/extension-enablement.json", off)
    assert project.context(HOST, "Apps").files[2].state == "excluded"


def test_a_file_name_adds_to_the_usual_one(project):
    project.write("AGENTS.md", "A.")
    assert "context.fileName" in project.context(HOST).notices[0]
    project.write(
        SETTINGS, '{"$schema": "https://x", // Ours\n"context": {"fileName": "AGENTS.md"}}'
    )
    assert [name for name, _ in project.write("GEMINI.md", "G.").order(HOST)] == [
        "AGENTS.md",
        "GEMINI.md",
    ]


def test_the_longest_trust_rule_decides(project, home):
    project.write("GEMINI.md", "Rules.")
    assert "once you trust" in project.context(HOST).notices[0]
    rules = {str(project.root.parent): "TRUST_FOLDER"}
    home.json(".gemini/trustedFolders.json", rules)
    assert not project.context(HOST).notices
    home.json(".gemini/trustedFolders.json", rules | {str(project.root): "DO_NOT_TRUST"})
    assert project.order(HOST) == [("GEMINI.md", "excluded")]


@pytest.mark.parametrize(
    ("text", "imported", "failures"),
    [
        ("@a.md", 1, 0),
        ("See @./a.md\r\nand @a.md", 2, 0),
        ("See @a.md,", 0, 1),
        ("Ask @kim", 0, 1),
        ("(@a.md) kim@a.md @~/a.md @_a.md @1.md", 0, 0),
        ("` @a.md `\n```\n@a.md\n```", 0, 0),
        ("~~~\n@a.md\n~~~", 1, 0),
        ("<!-- @a.md -->", 1, 0),
        ("@../above.md", 0, 1),
    ],
)
def test_what_is_an_import(project, text, imported, failures):
    project.write("a.md", "A.").write("../above.md", "Above.").write("GEMINI.md", text)
    assert [file.given for file in project.context(HOST).at_start[1:]] == ["A."] * imported
    assert project.faults(HOST) == [("broken-import", 1)] * failures


def test_imports_go_five_hops_unless_they_are_flat(project):
    project.write("GEMINI.md", "@f1.md").write("f7.md", "End.")
    for hop in range(1, 7):
        project.write(f"f{hop}.md", f"@f{hop + 1}.md")
    assert [state for _, state in project.order(HOST)] == ["loaded"] * 6 + ["excluded"]
    project.json(SETTINGS, {"context": {"importFormat": "flat"}})
    assert [state for _, state in project.order(HOST)] == ["loaded"] * 8


def test_a_cycle_loads_the_first_file_twice(project):
    project.write("GEMINI.md", "@a.md").write("a.md", "@GEMINI.md")
    assert [name for name, _ in project.order(HOST)] == ["GEMINI.md", "a.md", "GEMINI.md"]
    assert {rule for rule, _ in project.faults(HOST)} == {"import-cycle"}


def test_imports_that_multiply_are_bounded(project):
    project.write("GEMINI.md", "@f1.md " * 30).write("f5.md", "End.")
    for hop in range(1, 5):
        project.write(f"f{hop}.md", f"@f{hop + 1}.md " * 30)
    assert "The list stops here" in project.context(HOST).unassessed[0]


def test_a_flat_chain_of_any_length_is_bounded(project):
    project.write("GEMINI.md", "@f0.md").json(SETTINGS, {"context": {"importFormat": "flat"}})
    for hop in range(120):
        project.write(f"f{hop}.md", f"@f{hop + 1}.md")
    assert "The list stops here" in project.context(HOST).unassessed[0]
