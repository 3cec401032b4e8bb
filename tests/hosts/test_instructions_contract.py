"""What holds for the instruction files of every host."""

import os

import pytest

from memdesk.hosts import loading
from memdesk.hosts.registry import WITH_INSTRUCTIONS
from tests.support import needs_links, not_on_windows

# Each host's file in a project, its file in the home folder, and its settings there.
PLACES = {
    "claude-code": ("CLAUDE.md", ".claude/CLAUDE.md", ".claude/settings.json"),
    "codex": ("AGENTS.md", ".codex/AGENTS.md", ".codex/config.toml"),
    "gemini": ("GEMINI.md", ".gemini/GEMINI.md", ".gemini/settings.json"),
}


@pytest.fixture(params=WITH_INSTRUCTIONS)
def host(request):
    return request.param


@pytest.fixture
def name(host):
    return PLACES[host][0]


def test_an_empty_project_gives_nothing(project, host):
    context = project.context(host)
    assert (context.files, context.unassessed, context.tokens) == ((), (), 0)


def test_the_persons_file_comes_first_then_the_root_then_the_start(project, home, host, name):
    home.write(PLACES[host][1], "Mine.")
    project.write(name, "Root rules.\n").write(f"web/{name}", "Web.\n").write(f"db/{name}", "Db.\n")
    before = project.files(), home.files()
    files = project.context(host, "web").files
    assert [(f.given, f.state, f.outside, f.loaded_bytes, f.tokens) for f in files] == [
        ("Mine.", "loaded", True, 5, 2),
        ("Root rules.\n", "loaded", False, 12, 3),
        ("Web.\n", "loaded", False, 5, 2),
    ]
    assert all(file.reason and file.path.is_absolute() for file in files)
    assert (project.files(), home.files()) == before


def test_a_byte_order_mark_and_crlf_change_nothing(project, host, name):
    project.write(name, "\ufeff# Rules\r\n\r\nBe brief.\r\n")
    context = project.context(host)
    assert [file.given for file in context.files] == ["# Rules\r\n\r\nBe brief.\r\n"]
    assert not context.unassessed


def test_another_encoding_is_named(project, host, name):
    project.write(name, "Be brief.\n".encode("utf-16"))
    assert "UTF-16" in project.context(host).unassessed[0]


def test_damaged_settings_are_unassessed(project, home, host, name):
    home.write(PLACES[host][2], "{ = ")
    context = project.write(name, "Rules.\n").context(host)
    assert [file.state for file in context.files] == ["loaded"]
    assert [PLACES[host][2] in text for text in context.unassessed] == [True]


def test_a_huge_file_is_never_called_fine(project, host, name):
    context = project.write(name, "Be brief. " * 500_000).context(host)
    assert context.files[0].size_bytes == 5_000_000
    assert context.files[0].state == "cut" or "4 MiB" in context.unassessed[0]


def test_the_list_is_bounded(project, host, name, monkeypatch):
    monkeypatch.setattr(loading, "MOST_FILES", 1)
    context = project.write(name, "One.").write(f"web/{name}", "Two.").context(host, "web")
    assert len(context.files) == 1 and "The list stops here" in context.unassessed[0]


@needs_links
def test_a_link_out_of_the_project_is_named(project, home, host, name):
    (project.root / name).symlink_to(home.write("private.md", "Mine.").root / "private.md")
    [file] = project.context(host).files
    assert file.outside and "a link out of the project, to ~/private.md" in file.reason


@needs_links
@pytest.mark.parametrize("to_itself", [False, True])
def test_a_link_to_nothing_is_missing(project, host, name, to_itself):
    (project.root / name).symlink_to(name if to_itself else "gone.md")
    assert project.order(host) == [(name, "missing")]
    assert project.faults(host) == [("broken-import", None)]


@not_on_windows("it makes a named pipe")
def test_a_pipe_or_a_folder_of_that_name_is_not_opened(project, host, name):
    os.mkfifo(project.root / name)
    (project.root / "web" / name).mkdir(parents=True)
    assert project.order(host, "web") == []
