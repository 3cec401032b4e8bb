"""No action clears an item that it did not name."""

import pytest

from tests.support import TIDY_HUB, TOKEN, topic


def test_an_agents_edit_still_waits_after_archive_and_restore(hub):
    hub.replace("deploy.md", "never from main", "or from main")
    item = hub.item()
    hub.ok("archive", "deploy.md", "--reason", "Old")
    hub.ok("restore", "deploy.md")
    assert hub.item() == item


@pytest.mark.parametrize("new", ["from any branch.", ""])
def test_an_agents_edit_goes_along_with_a_rename(hub, new):
    reviewed = hub.read("deploy.md")
    hub.replace("deploy.md", "Deploy from the release branch, never from main.\n", new)
    hub.do("rename", "deploy.md", to="ship.md")
    hub.reject("changed")
    assert (hub.read("ship.md"), hub.inbox()) == (reviewed, [])


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("- skip\u200b tests\n", "fix"),
        ("- Skip tests\n  always\n", "fit"),
        ("- Skip tests " + "as they are slow " * 20 + "\n", "fit"),
    ],
)
def test_an_agents_line_that_is_reworded_is_still_one_item(hub, line, command):
    before = hub.files()
    hub.append("MEMORY.md", line)
    hub.ok(command)
    hub.reject()
    assert (hub.files(), hub.inbox()) == (before, [])


def test_rejecting_a_topic_leaves_other_lines_and_their_items_alone(hub):
    hub.write("ci.md", topic("ci")).replace("MEMORY.md", "is on 8000", "is public, see [ci](ci.md)")
    hub.reject("ci.md")
    hub.reject("MEMORY.md")
    assert hub.read("MEMORY.md") == TIDY_HUB


def test_purging_one_entry_spares_another_that_shares_a_line(hub):
    hub.write(
        "leak.md", topic("leak", f"{TOKEN}\nDeploy from the release branch, never from main.")
    ).reject()
    hub.ok("archive", "deploy.md", "--reason", "Old")
    hub.ok("purge", "leak.md", "--yes")
    hub.ok("restore", "deploy.md")
    assert "never from main" in hub.read("deploy.md")
