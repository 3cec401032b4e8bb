"""Serena's memories and the memory bank."""

import pytest

from tests.support import Scratch, cli

CORE = "# Core\n\nSee `mem:api/retries`, mem:api/retries and [retries](api/retries.md).\n"


@pytest.fixture
def serena(tmp_path):
    store = Scratch(tmp_path / "shop/.serena/memories").write("core.md", CORE)
    return store.write("api/retries.md", "Retry twice. Back to [the core](../core.md).\n")


def test_no_hub_rule_fires_and_only_the_names_load(serena):
    serena.write("Not Linked.md", f"- {'long ' * 90}\n  and continued\n")
    assert (serena.checked()["kind"], serena.findings()) == ("notes", [])
    assert serena.ok("loaded") == "Not Linked\napi/retries\ncore\n"


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("See `mem:gone`.", True),
        ("\ufeffSee mem:gone.\r\n", True),
        ("See [it](gone.md).", True),
        ("See mem:core, `mem:core.md` and `mem:global/style`.", False),
        ("Write `mem:<name>` or `mem:api/*`; jdbc:h2:mem:test needs mem:512M.", False),
    ],
)
def test_a_reference_to_nothing_is_reported(serena, text, broken):
    assert serena.write("other.md", text).lines("broken-reference") == [1] * broken


def test_renaming_takes_every_reference_along(serena):
    serena.write("api/retries-old.md", "Not `mem:api/retries-old`.\n")
    before = serena.add().files()
    serena.do("rename", "api/retries.md", to="policy")
    assert serena.read("core.md") == CORE.replace("api/retries", "policy")
    assert "(core.md)" in serena.read("policy.md") and serena.findings() == []
    serena.ok("undo")
    assert serena.files() == before


def test_archiving_names_the_notes_that_still_refer_to_it(serena):
    said = serena.add().ok("archive", "api/retries.md", "--reason=Old")
    assert "still referred to in core.md" in said and serena.read("core.md") == CORE


def test_a_note_is_added_and_corrected(serena):
    serena.add().do("new", title="Ports", text="The API is on 8000.")
    serena.do("correct", "ports.md", text="# Ports\n\nThe API is on 9000.", reason="Moved")
    assert serena.read("ports.md") == "# Ports\n\nThe API is on 9000.\n" and serena.inbox() == []


def test_both_are_discovered_and_checked_with_their_project(serena, user_home):
    project = Scratch(serena.root.parents[1]).write("memory-bank/progress.md", "# Progress\n")
    project.write("memory/activeContext.md", "One such file does not make a bank.\n")
    shared = Scratch(user_home / ".serena/memories/global").write("style.md", "Be brief.\n")
    own = {str(serena.root), str(project.root / "memory-bank")}
    found = cli("discover", "--project", project.root, "--format=json").json["stores"]
    assert {s["path"] for s in found if s["kind"] == "notes"} == {*own, str(shared.root)}
    assert {s["path"] for s in project.run("check", "--format=json").json["stores"]} == own
    assert cli("loaded", project.root / "memory-bank").out == ""


def test_notes_have_no_host(serena):
    assert "Only a hub has a host" in serena.run("add", "--host=gemini").err
