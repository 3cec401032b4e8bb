import pytest

from memdesk.review.first_review import ReviewStep, entries_in
from tests.support import TOKEN, Scratch, git, topic


@pytest.fixture
def store(tmp_path):
    project = Scratch(tmp_path / "project").write("app/limits.py", "RATE_LIMIT = 300\n")
    git(project.root, "init", "-q")
    store = Scratch(project.root / "memory").tidy()
    store.write("ports.md", topic("ports", "`app/limits.py` sets `RATE_LIMIT = 300`."))
    store.write("deploy.md", topic("deploy", f"Deploy with {TOKEN} yesterday."))
    store.write("lost.md", topic("lost", "Nothing leads here."))
    for name in ("export", "import"):
        store.write(f"{name}.md", topic(name, f"The {name} was built in four steps."))
        store.append("MEMORY.md", f"- [The {name} plan (DONE)]({name}.md)\n")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Start", days_ago=50)
    git(project.write("app/limits.py", "RATE_LIMIT = 60\n").root, "commit", "-qam", "Lower it")
    return store


def test_the_wizard_leads_through_every_step_to_a_summary(store, open_window):
    curator = open_window(store.root)
    while curator.front is not curator.window:
        curator.press("Return")
    for step, count in (("Secrets", 1), ("What the agent never gets", 1), ("Entries to check", 1)):
        curator.sees(step, f"{count} left here")
        curator.press("F")
        curator.confirm()
    curator.sees("Finished work · 2 left here, 1 after this", "The export plan (DONE)")
    curator.press("A")
    curator.confirm("Return")
    curator.sees("Preferences · 1 left here")
    curator.press("Y")
    curator.sees("The first review is over", "confirmed", "nobody has read")
    assert "could not be checked" not in curator.screen
    curator.confirm("Escape")
    assert store.faults() == set() and "RATE_LIMIT = 60" in store.read("ports.md")
    assert store.state("short-answers.md") == "verified"
    assert [(o.label, o.reason) for o in store.service.scan().history[1:2]] == [
        ("Archived 2 entries", "Finished work")
    ]
    assert not curator.window.first_review.isVisible()


def test_it_is_left_and_resumed_at_the_same_step_after_a_restart(store, open_window):
    store.add()
    curator = open_window()
    curator.sees("First review: 6 things to decide")
    curator.press("Ctrl+R", "S")
    curator.sees("step 2 of 5")
    curator.click("Leave")
    curator.window.close()
    curator = open_window()
    curator.sees("First review: 5 things to decide", "Resume")
    curator.press("Ctrl+R")
    curator.sees("step 2 of 5", "lost.md")
    curator.press("S", "S", "S", "S")
    curator.sees("still to check", "likely secrets")
    curator.confirm("Escape")


def test_an_out_of_date_preference_needs_more_than_a_key(store, open_window):
    store.replace("ports.md", "type: project", "type: feedback")
    store.add()
    curator = open_window()
    curator.press("Ctrl+4")
    curator.sees("Check: 1")
    assert curator.view.list.current.entry.id == "ports.md"
    curator.press("Y")
    assert store.state("ports.md") == "never"


def test_undo_returns_to_the_step_of_that_decision(store, open_window):
    store.add()
    curator = open_window()
    curator.press("Ctrl+R", "F")
    curator.confirm()
    curator.sees("step 2 of 5", "lost.md")
    curator.press("U")
    curator.sees("step 1 of 5", "Likely secret")


def test_leaving_shows_everything_again(store, open_window):
    store.add()
    curator = open_window()
    curator.press("Ctrl+R", "S", "S", "S")
    curator.sees("Archive 2…")
    curator.press("Ctrl+R")
    assert "deploy.md" in [each.id for each in curator.view.list.values]
    assert not curator.view.list.ticked
    curator.press("Ctrl+3")
    curator.sees("Likely secret", "Orphan", "Mentions changed code")


def test_it_waits_for_someone_who_has_turned_to_other_work(store, open_window):
    store.add()
    curator = open_window()
    curator.press("Ctrl+R", "Ctrl+2")
    store.replace("deploy.md", TOKEN, "the usual key")
    curator.sees("step 2 of 5", "Go to this step")
    assert curator.window.view_name == "hub"
    curator.press("S")
    curator.sees("step 2 of 5", "Skip this step", "lost.md")


def test_its_list_comes_back_after_a_visit_to_another_store(store, tmp_path, open_window):
    store.add()
    Scratch(tmp_path / "other").tidy().add()
    curator = open_window(store.root)
    curator.press("Ctrl+R", "S", "S", "S", "]", "[")
    curator.sees("step 4 of 5", "Go to this step")
    curator.press("S")
    curator.sees("step 4 of 5", "Archive 2…")


def test_feedback_about_changed_code_is_not_put_among_the_preferences(store):
    project = Scratch(store.root.parent)
    store.write("sums.md", topic("sums", "Add up with `total_of` in `app/sums.py`.", "feedback"))
    project.write("app/sums.py", "def total_of(rows):\n    return sum(rows)\n")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Add sums", days_ago=20)
    project.write("app/sums.py", "def total_of(rows, tax):\n    return sum(rows) * tax\n")
    git(project.root, "commit", "-qam", "Add tax")
    assert entries_in(ReviewStep.PREFERENCES, store.add().service.scan()) == ["short-answers.md"]


def test_an_edited_entry_keeps_its_row_until_it_is_checked_again(store, open_window):
    store.add()
    curator = open_window()
    curator.press("Ctrl+4")
    curator.sees("Check: 1")
    curator.click("Check: 1")
    controller = curator.window.controller
    controller.checks.stop(controller.key)
    store.append("ports.md", "It is per minute.\n")
    curator.sees("Not checked yet")
    assert [each.entry.id for each in curator.view.list.values] == ["ports.md"]
    curator.click("Check: 0")
    assert curator.view.list.values[0].entry.id == "ports.md"
