"""An edit changes what it names, and leaves no link dead and no topic out of reach."""

import json

import pytest

from tests.support import Scratch, git, topic

HUB = "- [Retry](retry.md) — 3 tries; ticket 4312\n"
HEAD = "---\nname: retry\ndescription: Retries, from step 3 of ticket 4312\ntype: project\n---\n"


@pytest.fixture
def retry(tmp_path):
    project = Scratch(tmp_path / "shop").write("retry.py", "MAX_ATTEMPTS = 5\n")
    git(project.root, "init")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-m", "Start")

    def remembering(body):
        store = Scratch(project.root / "memory").write("MEMORY.md", HUB)
        return store.write("retry.md", HEAD + body).add()

    return remembering


def answer(store, *pairs):
    said = {
        "entry": "retry.md",
        "version": store.run("ask", "retry.md", "--format", "json").json["briefs"][0]["version"],
        "verdict": "outdated",
        "quotes": [{"file": "retry.py", "text": "MAX_ATTEMPTS = 5"}],
        "replace": [{"old": old, "new": new} for old, new in pairs],
    }
    return store.run("answer", "--file", "-", stdin=json.dumps(said))


@pytest.mark.parametrize(
    ("body", "pairs", "expected"),
    [
        ("It tries 3 times.\n", [("3", "5")], "It tries 5 times.\n"),
        (
            "Since 2013 and 1.3 it tries 3 times.\n",
            [("3", "5")],
            "Since 2013 and 1.3 it tries 5 times.\n",
        ),
        (
            "It tries 3 times, 5 s apart.\n",
            [("3", "5"), ("5", "8")],
            "It tries 5 times, 8 s apart.\n",
        ),
        (
            "Set `tries = 3`.\r\nAlways.\r\n",
            [("3`.\nAlways", "5`.\nMostly")],
            "Set `tries = 5`.\r\nMostly.\r\n",
        ),
        ("Retries\n", [("Retries", "Attempts")], "Attempts\n"),
    ],
)
def test_a_replacement_changes_one_span(retry, body, pairs, expected):
    store = retry(body)
    assert answer(store, *pairs).code == 0
    store.promote()
    assert store.files() == {"MEMORY.md": HUB.encode(), "retry.md": (HEAD + expected).encode()}
    assert store.inbox() == [] and store.log()[0]["op"] == "correct"


def test_the_description_and_the_hub_line_change_only_where_they_are_named(retry):
    store = retry("It tries 3 times.\n")
    answer(store, ("3 times", "5 times"), ("3 tries", "5 tries"), ("Retries, from", "Tries: see"))
    store.promote()
    assert store.read("MEMORY.md") == HUB.replace("3 tries", "5 tries")
    assert store.entries()["retry.md"]["description"] == "Tries: see step 3 of ticket 4312"


def test_the_preview_names_a_hub_line_that_still_has_the_old_words(retry):
    store = retry("It makes 3 tries.\n")
    answer(store, ("3 tries", "5 tries"))
    assert "MEMORY.md:1 stays as it is" in store.ok("show", store.item())


def test_a_part_of_a_number_is_no_place_for_a_replacement(retry):
    ran = answer(retry("It tries thrice.\n"), ("31", "51"))
    assert ran.code == 3 and "is not in the entry" in ran.err


def test_a_correction_leaves_the_same_digit_alone_where_it_means_something_else(retry):
    store = retry("The worker makes 3 tries.\n")
    store.do("correct", "retry.md", text="The worker makes 5 tries.", reason="Raised")
    assert store.read("MEMORY.md") == HUB.replace("3 tries", "5 tries")
    assert store.read("retry.md").startswith(HEAD)


def test_accepting_a_deleted_topic_takes_its_line_and_its_links(store):
    store.tidy().write("deploy.md", topic("deploy", "Open [the ports](ports.md) first.")).add()
    before = store.files()
    (store.root / "ports.md").unlink()
    assert "also changes" in store.ok("show", store.item())
    store.promote()
    assert "ports" not in store.read("MEMORY.md") and "Open the ports" in store.read("deploy.md")
    assert (store.faults(), store.inbox()) == (set(), [])
    store.ok("undo")
    store.reject()
    assert store.files() == before


@pytest.mark.parametrize("how", ["deleted", "archived", "superseded", "link removed"])
def test_a_topic_that_only_another_led_to_gets_a_line(store, how):
    store.tidy().write("deploy.md", topic("deploy", "See [rollback](rollback.md)."))
    store.write("rollback.md", topic("rollback")).add()
    if how == "archived":
        store.ok("archive", "deploy.md", "--reason=Old")
    elif how == "superseded":
        store.do("supersede", "deploy.md", by="ports.md", reason="Old")
    elif how == "deleted":
        (store.root / "deploy.md").unlink()
        store.promote()
    else:
        store.write("deploy.md", topic("deploy")).promote()
    assert "(rollback.md)" in store.read("MEMORY.md")
    assert (store.faults(), store.inbox()) == (set(), [])


def test_archiving_a_section_keeps_its_topics_listed(store):
    store.tidy().write("refunds.md", topic("refunds"))
    store.append("MEMORY.md", "- Read [the plan](refunds.md) before Monday.\n")
    section = next(name for name in store.add().entries() if "upcoming" in name)
    store.ok("archive", section, "--reason=Done")
    assert "Monday" not in store.read("MEMORY.md") and "(refunds.md)" in store.read("MEMORY.md")
    assert (store.faults(), store.inbox()) == (set(), [])


def test_a_topic_whose_line_was_removed_stays_within_reach_but_out_of_the_hub(hub):
    for line in (
        "- [Deploy](deploy.md) — from the release branch\n",
        "- [Ports](ports.md) — the API is on 8000\n",
    ):
        hub.replace("MEMORY.md", line, "")
        hub.promote()
    assert "deploy" not in hub.read("MEMORY.md") and hub.read("MEMORY.md").count("unlisted") == 1
    assert {hub.entries()[name]["reach"] for name in ("deploy.md", "ports.md")} == {
        "reached indirectly"
    }
    assert (hub.faults(), hub.inbox()) == (set(), [])


@pytest.mark.parametrize("sections", [1, 2])
def test_a_new_section_is_no_duplicate_of_itself(hub, sections):
    garden = (
        "\n## Garden\n\n- The ferns by the north window need water on Mondays and on Fridays.\n"
    )
    hub.append("MEMORY.md", "\n## Keys\n- None.\n" * (sections - 1) + garden)
    [item] = hub.inbox()
    assert "duplicate" not in item["warnings"] and "Duplicate" not in hub.ok("show", item["id"])


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("Push to `https://x-access-token:$PUSH@forge.io/shop.git`.", 0),
        ("Clone ssh://deploy@forge.io/shop, or run `ssh -p 22 deploy@forge.io`.", 0),
        ("See https://forge.io/shop, or write to ops@forge.io.", 1),
    ],
)
def test_the_user_of_a_host_is_no_email_address(hub, text, notes):
    assert len(hub.write("ports.md", topic("ports", text)).findings("personal-data")) == notes


def test_a_hub_that_was_written_anew_can_be_accepted_in_one_batch(hub):
    hub.write("MEMORY.md", "# Rules\n\nAlways:\n- Run the tests.\n\nNever:\n- Push to main.\n")
    hub.ok("promote", *(item["id"] for item in hub.inbox()))
    assert (hub.faults(), hub.inbox()) == (set(), [])
