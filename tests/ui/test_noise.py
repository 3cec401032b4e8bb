"""The window keeps small findings out of the way, and shows many of one kind as one."""

from tests.ui.curator import rows


def test_style_notes_are_folded_and_are_no_violations(store, open_window):
    store.tidy().append("MEMORY.md", "- Ship next week.\n- [Gone](gone.md)\n")
    store.append("ports.md", "Logs are in /home/someone/logs.\n")
    store.add()
    curator = open_window()
    assert rows(curator.view.violations) == ["Line 13 | Broken link"]
    curator.press("Ctrl+3", "J")
    curator.sees("2 style notes", "List them")
    assert len(rows(curator.view.groups)) == 2 and "ports.md" not in curator.screen
    curator.press("Return")
    curator.sees("Relative date", "ports.md:8: A path in someone's home folder")
    curator.press("K")
    curator.click("Fold them away")
    assert len(rows(curator.view.groups)) == 2
    curator.press("K")
    curator.sees("gone.md does not exist")


def test_style_notes_alone_can_be_listed_by_keyboard(store, open_window):
    store.tidy().append("MEMORY.md", "- Ship next week.\n")
    store.add()
    curator = open_window()
    curator.sees("No line of this file breaks a rule.")
    curator.press("Ctrl+3", "Return")
    curator.sees("MEMORY.md:12: A date that depends")


def test_what_lies_past_the_limit_is_one_finding(store, open_window):
    lines = (f"- Fact {n} {'word ' * 60 * (n > 290)}\n" for n in range(1, 301))
    store.write("MEMORY.md", "".join(lines)).add()
    curator = open_window()
    assert rows(curator.view.violations) == []
    curator.press("Ctrl+3")
    curator.view.groups.select("not-loaded")
    curator.sees("100 lines: 201–300 (with 10 bullet-too-long)")
    assert len(rows(curator.view.findings)) == 1
    curator.press("F")
    curator.confirm()
    assert "not-loaded" not in store.faults()
