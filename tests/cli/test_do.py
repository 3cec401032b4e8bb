import pytest

from tests.kinds.stores import Hoangsa
from tests.support import TOKEN, topic


@pytest.fixture
def other(tmp_path):
    return Hoangsa(tmp_path / "ferries").build().add()


def test_the_list_has_the_actions_that_change_no_file(hub):
    listed = {each["id"] for each in hub.run("do", "--format", "json").json["actions"]}
    assert {"copy", "purge", "unlock", "rename"} <= listed
    assert "not locked" in hub.do("unlock")
    assert "needs an entry" in hub.run("do", "purge").err


def test_a_copy_shows_what_it_discloses_and_arrives_as_a_proposal(hub, other):
    hub.write("ports.md", topic("ports", "Ask for Acme Freight in `ops/ports.py`.", "user"))
    copy = ("do", "copy", "ports.md", f"--set=to={other.root}")
    refused = hub.run(*copy, stdin="n\n")
    assert (refused.code, "Acme Freight" in refused.out, "ops/ports.py" in refused.out) == (3, 1, 1)
    assert "no field 'confirmed'" in hub.run(*copy, "--set=confirmed=on").err
    assert "USER.md" in hub.ok(*copy, "--dry-run")
    assert other.inbox() == []
    item = hub.run(*copy, "--set=text=Ask the customer.", "--yes", "--format=json").json["id"]
    other.ok("promote", item)
    assert "Ask the customer." in other.read("USER.md")


def test_a_copy_needs_another_store_and_no_secret(hub, other):
    assert str(other.root) in hub.run("do", "copy", "ports.md", f"--set=to={hub.root}").err
    ran = hub.run("do", "copy", "ports.md", "--set=to=ferries", f"--set=text={TOKEN}", "--yes")
    assert (ran.code, "secret" in ran.err, other.inbox()) == (3, True, [])
