"""Two memories that disagree: both quotations are checked, and a person settles it."""

import json

import pytest

from memdesk.agent_check.disagreement import deletion
from memdesk.model.entries import Entry
from tests.agent_check.stand_in import disagreeing, project_store
from tests.support import Scratch, topic


@pytest.fixture
def store(tmp_path):
    return project_store(tmp_path)


def statuses(store):
    return [store.entries()[name]["status"] for name in ("squash.md", "history.md")]


def test_each_entry_is_sent_with_the_closest_statements(store):
    disagreeing(store)
    Scratch(store.root.parent).write(
        "CLAUDE.md", "Be brief.\n\nRebase a branch, never squash it.\n"
    )
    [brief] = store.run("ask", "squash.md", "--format=json").json["briefs"]
    closest = brief["text"].partition("Closest to it")[2]
    assert "| history.md: Never squash a branch." in closest
    assert "| CLAUDE.md: Rebase a branch" in closest and "Be brief" not in closest


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"own": "Always rebase a branch."}, "squash.md does not say"),
        ({"other": {"entry": "history.md", "text": "Never merge."}}, "history.md does not say"),
        ({"other": {"entry": "app/limits.py", "text": "LIMIT = 60"}}, "is no entry"),
        ({"other": {"entry": "squash.md", "text": "Always squash"}}, "itself"),
        ({"other": None}, "needs"),
        ({"other": "history.md"}, "must be an object"),
    ],
)
def test_both_quotations_are_checked(store, fault, reason):
    ran = store.run("answer", "--file", "-", stdin=json.dumps(disagreeing(store) | fault))
    assert (ran.code, reason in ran.err, store.inbox()) == (3, True, [])


@pytest.fixture
def found(store):
    given = disagreeing(store)
    store.ok("answer", "--file", "-", stdin=json.dumps(given))
    return given


def mirror_of(store, given):
    version = store.run("ask", "history.md", "--format=json").json["briefs"][0]["version"]
    other = {"entry": given["entry"], "text": given["own"]}
    own = {"entry": "history.md", "version": version, "own": given["other"]["text"]}
    return json.dumps(given | own | {"other": other})


def test_it_is_one_item_that_shows_both_with_their_dates_and_guesses_nothing(store, found):
    store.ok("answer", "--file", "-", stdin=mirror_of(store, found))
    [item] = store.inbox()
    assert (item["verdict"], statuses(store)) == ("contradicts", ["wrong", "wrong"])
    shown = store.ok("show", item["id"])
    assert "--- squash.md, written 2" in shown and "--- history.md, written 2" in shown
    assert "(keep)" in store.run("promote", item["id"]).err


def test_keeping_one_takes_out_only_the_others_sentence(store, found):
    before = store.files()
    store.promote("", "--set", "keep=own")
    assert store.read("history.md") == topic("history", "- Tag each release.\n- Sign each tag.")
    assert (store.inbox(), statuses(store)) == ([], ["unchecked", "unchecked"])
    store.ok("undo")
    assert (store.files(), len(store.inbox())) == (before, 1)


def test_an_entry_that_says_nothing_else_is_archived(store, found):
    store.promote("", "--set", "keep=other")
    assert store.entries()["squash.md"]["state"] == "archived"


def test_two_that_both_stand_are_not_raised_again(store, found):
    store.reject()
    store.ok("answer", "--file", "-", stdin=mirror_of(store, found))
    assert (store.inbox(), statuses(store)) == ([], ["unchecked", "unchecked"])


def test_an_edit_of_either_settles_it(store, found):
    store.replace("history.md", "Never squash", "Always squash")
    assert store.changes() == [("changed", "history.md")]
    assert "wrong" not in statuses(store)


def test_against_an_instruction_only_the_entry_can_give_way(store):
    Scratch(store.root.parent).write("CLAUDE.md", "Never squash a branch.\n")
    given = disagreeing(store) | {"other": {"entry": "CLAUDE.md", "text": "Never squash"}}
    store.ok("answer", "--file", "-", stdin=json.dumps(given))
    assert "does not edit CLAUDE.md" in store.run("promote", store.item(), "--set", "keep=own").err


def test_a_purge_erases_the_quotation_of_the_other_too(store, found):
    store.reject()
    store.ok("purge", "history.md", "--yes")
    assert not any(each.other for each in store.service.assess().state.answers)


def test_a_disagreement_outlasts_a_correction_elsewhere_in_its_entry(store):
    given = disagreeing(store)
    quotes, replace = [{"file": "app/limits.py", "text": "LIMIT"}], [{"old": "tidy", "new": "neat"}]
    second = given | {"verdict": "outdated", "quotes": quotes, "replace": replace}
    store.ok("answer", "--file", "-", stdin=json.dumps([given, second]))
    items = {each["verdict"]: each["id"] for each in store.inbox()}
    store.ok("promote", items["outdated"])
    assert "neat" in store.read("squash.md")
    assert [each["verdict"] for each in store.inbox()] == ["contradicts"]


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("One.\n\nNever do so here.\n\nTwo.", "One.\n\nTwo."),
        ("One. Never do so here. Two.", "One. Two."),
        ("- One.\r\n- Never do so here.\r\n- Two.", "- One.\r\n- Two."),
        ("1. Never do so\n   here.\n2. Two.", "2. Two."),
    ],
)
def test_a_whole_sentence_goes_and_leaves_no_gap(body, left):
    old = deletion(Entry("a", "a", "A", body, body, ""), "do so").old
    assert body.replace(old, "") == left


def test_what_is_disputed_is_not_verified_with_all_that_holds(store, found):
    holds = found | {"verdict": "holds", "quotes": [{"file": "app/limits.py", "text": "LIMIT"}]}
    store.ok("answer", "--file", "-", stdin=json.dumps(holds))
    assert store.run("promote", "--confirmed").code == 3
    assert "[holds, disputed]" in store.ok("inbox")
