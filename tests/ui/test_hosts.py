"""The window with the stores of other hosts."""

from tests.support import Scratch

LINES = "".join(f"- line {n:04} {'x' * 37}\n" for n in range(1, 181))


def test_choosing_the_host_moves_the_cut(store, open_window):
    store.write("MEMORY.md", LINES).add()
    curator = open_window()
    curator.command("Choose the program")
    curator.type("OpenHands")
    curator.confirm()
    curator.press("Ctrl+2")
    curator.sees("OpenHands memory", "The top is dropped. 62 lines", "starts reading here")
    assert store.checked()["host"] == "openhands" and store.read("MEMORY.md") == LINES


def test_codexs_memory_offers_no_change(user_home, open_window):
    Scratch(user_home / ".codex/memories").write("memory_summary.md", LINES * 2).add()
    curator = open_window()
    curator.press("Ctrl+2")
    curator.sees("Memdesk only reads it", "The agent reads on here")
    assert "Fit to budget" not in curator.screen and "Edit…" not in curator.screen
    curator.press("Ctrl+5", "N")
    assert curator.front is curator.window and "New entry…" not in curator.screen
    curator.click("Close")
    curator.press("F5")
    assert "Memdesk only reads it" not in curator.screen
