"""The window keeps small findings out of the way, and shows many of one kind as one."""

from tests.ui.curator import rows


def test_style_notes_are_folded_and_are_no_violations(store, open_window):
    store.tidy().append("MEMORY.md", "- Ship next week.\n- [Gone](gone.md)\n")
    store.append("ports.md", "Logs are in /home/someone/logs.\n")
    store.add()
    curator = open_window()
    assert [each.title for each in curator.view.list.values] == ["Broken link"]
    curator.choose(curator.view.group, "Style notes")
    curator.sees("Relative date", "ports.md:8: A path in someone's home folder")
    curator.press("Ctrl+2")
    assert rows(curator.view.violations) == ["Line 13 | Broken link"]


def test_what_lies_past_the_limit_is_one_finding(store, open_window):
    lines = (f"- Fact {n} {'word ' * 60 * (n > 290)}\n" for n in range(1, 301))
    store.write("MEMORY.md", "".join(lines)).add()
    curator = open_window()
    assert rows(curator.view.list) == ["Not loaded · 100 lines are past the limit · in MEMORY.md"]
    curator.press("D")
    curator.sees("would still not get these lines")
    curator.press("F")
    curator.confirm()
    assert "not-loaded" not in store.faults()
