"""One list for every project, and repair at the line."""

import pytest

from tests.support import TOKEN, Scratch, cli, git, not_on_windows, topic
from tests.ui.curator import rows
from tests.worklist.projects import CODE, RENAMED, commit, project


@pytest.fixture
def shop(tmp_path):
    """Its entry Devices mentions a name that was renamed, and one that was removed."""
    store = project(tmp_path, "shop")
    commit(store, RENAMED.replace("def old_total", "def unrelated(x):\n    pass\n#"))
    return store


def badges(curator):
    return [row.split(" · ")[0] for row in rows(curator.view.list)]


def test_the_window_opens_on_all_projects_in_the_order_of_the_command(shop, tmp_path, open_window):
    till = project(tmp_path, "till")
    till.propose()
    till.append("MEMORY.md", f"- {'word ' * 60}\n")
    till.promote("MEMORY.md")
    shop.agent_adds("key", TOKEN)
    curator = open_window()
    assert badges(curator) == ["Added", "Proposed", "Check", "Form"]
    listed = cli("inbox", "--all", "--format=json").json["items"]
    assert [row.title for row in curator.view.list.values] == [row["title"] for row in listed]
    curator.sees("4 to decide, in 2 projects", "Inbox 4", "till 2")
    curator.click("till")
    assert badges(curator) == ["Proposed", "Form"]
    curator.press("P", "D")
    curator.sees("Nothing here", "2 things wait")
    assert "Nothing is waiting" not in curator.screen


def test_each_repair_is_one_key_and_one_undo_step(shop, open_window):
    before, curator = shop.files(), open_window()
    curator.sees("guess_kindclassify", "Use “classify”", "Rework the devices", "def classify")
    curator.press("F")
    assert "Call `classify` to sort" in shop.read("devices.md") and curator.front is curator.window
    curator.sees("old_total: removed")
    curator.press("Del")
    assert shop.read("devices.md").endswith("to sort a device.\n")
    curator.sees("Nothing is waiting", "5 that nobody has read", "Check them all")
    curator.press("U")
    curator.sees("old_total: removed")
    curator.press("U")
    assert shop.files() == before


def test_a_line_is_edited_in_place_beside_its_evidence(shop, open_window):
    curator = open_window()
    curator.press("L", "E")
    assert curator.view.repair.evidence.isVisible() and curator.front is curator.window
    curator.type("sum")
    shop.append("ports.md", "An agent writes elsewhere meanwhile.\n")
    curator.sees("Inbox 2")
    curator.press("Return")
    assert "Add up with `sum`." in shop.read("devices.md")
    assert badges(curator) == ["Changed", "Check"] and curator.view.shown.title == "Devices"


def test_what_was_typed_into_a_line_outlasts_a_visit_to_another_row(shop, open_window):
    shop.propose()
    curator = open_window()
    curator.press("J", "E")
    curator.type("sort_device")
    curator.click_cell(curator.view.list, 0)
    curator.click_cell(curator.view.list, 1)
    curator.press("E", "Return")
    assert "Call `sort_device` to" in shop.read("devices.md")


def test_not_a_problem_silences_one_lead_and_can_be_taken_back(shop, open_window):
    text, curator = shop.read("devices.md"), open_window()
    curator.press("D")
    curator.sees("old_total: removed")
    curator.press("D")
    curator.sees("Nothing is waiting")
    assert (shop.read("devices.md"), shop.entries()["devices.md"]["status"]) == (text, "unchecked")
    curator.choose(curator.view.group, "Not a problem")
    curator.sees("Bring back")
    curator.press("Shift+D")
    assert shop.entries()["devices.md"]["status"] == "check"


def test_a_commit_adds_a_row_and_the_notification_counts_it(tmp_path, open_window, monkeypatch):
    store = project(tmp_path, "shop")
    curator = open_window()
    curator.sees("Nothing is waiting")
    monkeypatch.setattr(curator.window, "isActiveWindow", lambda: False)
    commit(store, RENAMED)
    curator.until(lambda: curator.window.arrivals.latest)
    assert curator.window.arrivals.latest == "1 new thing to decide in shop"
    assert badges(curator) == ["Check"]
    git(store.root, "checkout", "-q", "HEAD~1")
    curator.until(lambda: not curator.view.list.values)
    assert (store.root.parent / "devices.py").read_text() == CODE


def test_a_key_that_cannot_act_says_why(shop, open_window):
    curator = open_window()
    curator.press("P")
    curator.sees("“Promote” needs a proposal")
    curator.press("L", "F")
    curator.sees("no safe replacement")
    assert shop.log() == []


def test_a_dialog_keeps_its_store_when_its_row_goes(shop, tmp_path, open_window):
    till = project(tmp_path, "till")
    commit(till, RENAMED)
    curator = open_window()
    key = curator.window.controller.key
    first, other = (shop, till) if key == shop.service.store.key else (till, shop)
    curator.press("N")
    curator.type("Cold starts")
    first.do("archive", "devices.md", reason="Elsewhere")
    curator.until(lambda: len(curator.window.controller.inbox) == 1)
    curator.press("Tab")
    curator.type("They take a minute.")
    curator.confirm()
    assert "cold-starts.md" in first.files().keys() - other.files().keys()


def test_a_projects_finished_work_is_archived_and_undone_as_one(tmp_path, open_window):
    one = project(tmp_path, "shop")
    two = Scratch(one.root.parent / "notes").tidy()
    for store in (one, two):
        store.write("export.md", topic("export", "It was built in four steps."))
        store.append("MEMORY.md", "- [The export plan (DONE)](export.md)\n")
    one.ok("promote", *(item["id"] for item in one.inbox()))
    before, curator = (one.files(), two.add().files()), open_window()
    assert rows(curator.view.list) == ["Finished · 2 records of finished work · shop · to archive"]
    curator.press("A")
    curator.sees("Nothing is waiting")
    assert not any("export.md" in store.files() for store in (one, two))
    curator.press("U")
    assert (one.files(), two.files()) == before
    curator.press("D")
    curator.sees("1 record of finished work")


def test_a_preference_is_verified_on_the_persons_word_unless_it_is_in_doubt(shop, open_window):
    shop.replace("devices.md", "type: project", "type: feedback")
    shop.promote()
    curator = open_window()
    curator.press("Ctrl+4", "Shift+X", "V")
    assert [shop.state(name) for name in ("devices.md", "short-answers.md")] == [
        "never",
        "verified",
    ]


def test_nothing_is_zero_or_done_before_it_is_checked(shop, open_window, monkeypatch):
    monkeypatch.setattr("memdesk.ui.controller.Controller._start_check", lambda self, key: None)
    curator = open_window()
    curator.sees("Reading…", "Inbox …")
    curator.press("Ctrl+4")
    curator.sees("Check: …", "Wrong: …")
    curator.press("Ctrl+0")
    assert "0" not in rows(curator.view.stores)[0].split(" | ")


@not_on_windows("without a screen, Qt takes any font there, so sizes mean nothing")
def test_the_inbox_fits_a_small_screen(shop, open_window):
    curator = open_window()
    curator.window.resize(1280, 720)
    curator.settle()
    pane = curator.view.repair
    assert curator.window.size().toTuple() == (1280, 720)
    assert pane.text.height() + pane.evidence.height() > 400
    shown = [each for each in pane.buttons.values() if each.isVisible()]
    assert len(shown) == 5 and all(each.width() >= each.sizeHint().width() for each in shown)


def test_rows_of_several_projects_are_promoted_together(shop, tmp_path, open_window):
    till = project(tmp_path, "till")
    for store in (shop, till):
        store.agent_adds("note", "A note.")
    curator = open_window()
    curator.press("X", "X")
    curator.sees("2 rows are selected")
    curator.press("P")
    curator.click("Promote 2 items")
    assert badges(curator) == ["Check"]
    curator.sees("and more in 1 other store")


def test_an_orphan_is_dismissed_with_the_topics_behind_it(tmp_path, open_window):
    store = project(tmp_path, "shop")
    store.write("attic.md", topic("Attic", "Boxes are listed in [the loft](loft.md)."))
    store.write("loft.md", topic("Loft", "Skis and a tent."))
    store.ok("promote", *(item["id"] for item in store.inbox()))
    curator = open_window()
    curator.sees("1 topic behind it")
    curator.press("D")
    curator.sees("Nothing is waiting", "changed .memdesk.toml")


def test_a_hub_line_that_repeats_a_lead_waits_once_its_topic_is_repaired(tmp_path, open_window):
    shop = project(tmp_path, "shop")
    shop.replace("MEMORY.md", "(devices.md)", "(devices.md) — sort with `guess_kind`")
    git(shop.root.parent, "commit", "-qam", "Say more", days_ago=40)
    shop.ok("promote", shop.item())
    commit(shop, RENAMED)
    curator = open_window()
    assert badges(curator) == ["Check"]
    curator.press("F")
    curator.sees("The hub mentions changed code", "renamed to classify")
    curator.press("D")
    curator.sees("Nothing is waiting")


def test_the_notes_on_an_edit_are_about_the_lines_that_it_changes(shop, open_window):
    shop.append("devices.md", "- Count with `no_such_name`.\n")
    shown = shop.ok("show", shop.item())
    assert "Not in the project: no_such_name" in shown and "Changed in the project" not in shown
