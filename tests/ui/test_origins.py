"""Where a memory came from, in the window."""

from tests.support import TOKEN, topic
from tests.transcripts.talks import Talk
from tests.worklist.projects import project


def test_an_item_and_an_entry_show_the_conversation_that_wrote_them(tmp_path, open_window):
    shop = project(tmp_path, "shop").add("--read-transcripts")
    talk = Talk(shop.root.parent).asks(f"<b>Look it up</b> with {TOKEN}")
    talk.calls("WebFetch", url="https://blog.test/a").writes(shop, "ports.md", topic("ports"))
    talk.reads(shop, "ports.md")
    curator = open_window()
    curator.sees("on the branch refunds", "<b>Look it up</b>", "outside: https://blog.test/a")
    assert TOKEN not in curator.screen
    curator.press("P")
    curator.window.go_to_entry("ports.md")
    curator.sees("read 1 time by agents")
    curator.view.tabs.setCurrentIndex(curator.view.tabs.count() - 1)
    curator.sees("on the branch refunds")


def test_the_wizard_offers_advice_and_transcripts_for_the_whole_project(tmp_path, open_window):
    shop = project(tmp_path, "shop")
    shop.ok("forget")
    curator = open_window(shop.root)
    curator.until(curator.front.currentPage().isComplete)
    curator.click("Next")
    curator.sees("uses a few of your tokens", "No file will be changed")
    curator.click("Let the agent keep")
    curator.click("Read my Claude Code")
    curator.sees("settings.local.json")
    curator.click("Add")
    curator.until(lambda: curator.front is curator.window)
    assert curator.window.controller.service.store.reads_transcripts
    assert "--advise" in (shop.root.parent / ".claude/settings.json").read_text()
