import json
import time

from memdesk.editing.common import Correct
from tests.kinds.stores import Beads, Hoangsa, Nodes


def test_a_staged_fact_shows_its_age(tmp_path, open_window):
    store = Hoangsa(tmp_path / "ferries").build().write("MEMORY.pending.md", "### Piers\n\n")
    line = {"at_unix": int(time.time()) - 100 * 86_400, "op": "stage", "kind": "fact"}
    store.write("memory-history.jsonl", json.dumps(line | {"title": "Piers"})).add()
    curator = open_window()
    curator.sees("Piers", "100 days ago")


def test_a_bead_is_edited_first_in_the_form_that_corrects_one(tmp_path, open_window):
    store = Beads(tmp_path / "jobs").build().add()
    draft = store.memory("Retry twice")
    store.bd("dep", "relate", draft, store.create("The night job ran twice"))
    curator = open_window()
    curator.sees("evidence: The night job ran twice")
    preview = curator.view.pane.tabs.preview
    curator.view.pane.tabs.setCurrentIndex(2)
    curator.until(lambda: "\nRationale: It broke.\n" in preview.toPlainText())
    curator.press("E")
    service = store.service
    correct = service.actions.form(service.assess().snapshot, Correct(entry=store.rule))
    assert [*curator.front.form.inputs, "reason"] == [field.name for field in correct]
    curator.press("End")
    curator.type(" at most")
    curator.confirm()
    assert store.served()[draft] == "[MEMORY][JOBS][HARD] Retry twice at most"


def test_a_remembered_text_is_kept_from_the_inbox(tmp_path, open_window):
    store = Beads(tmp_path / "jobs").build().add()
    store.bd("remember", "Run the tests twice")
    curator = open_window()
    curator.sees("Run the tests twice", "in effect")
    curator.click("Promote")
    curator.sees("1 to decide", f"\nbd:{store.rule}: 0 evidence links")
    assert len(store.remembered()) == 1
    assert store.inbox() == []


def test_an_agent_is_retired_from_the_palette(tmp_path, open_window):
    store = Nodes(tmp_path / "pumps").build().add()
    curator = open_window()
    curator.click("Hub")
    curator.sees("Assemble the agents")
    assert "Retire" not in curator.screen
    curator.command("retire")
    curator.press("Down", "Tab")
    curator.type("Unused")
    curator.sees("1 node that no other agent reads")
    curator.confirm()
    assert store.entries()["units"]["state"] == "archived"
