"""Going through a fit by keyboard."""

HUB = "# Shop\n\n## Rules\n- Be brief\n- Ask first\n\n## Status\n" + "".join(
    f"- Step {n} is in place now. It goes on {'and on ' * 40}\n" for n in range(9)
)


def opened(store, open_window):
    store.write("MEMORY.md", HUB).add()
    curator = open_window()
    curator.press("Ctrl+2")
    curator.click("Fit to budget")
    curator.sees("4 entries moved. Space shows them.", "13 of 200 lines")
    return curator


def test_lines_are_moved_kept_and_reworded_while_the_gauges_follow(store, open_window):
    curator = opened(store, open_window)
    curator.press(*["N"] * 5, "Space", "J")
    curator.sees("It goes to status-details.md, word for word.")
    curator.press("H")
    curator.sees("Shortened · your choice", "14 of 200 lines", "3 entries moved")
    curator.press("E", "Ctrl+A")
    curator.type("The first step")
    curator.press("Return", "K", "K", "M")
    curator.sees("It leads to 1 entry")
    assert store.read("MEMORY.md") == HUB
    curator.confirm()
    hub = store.read("MEMORY.md")
    assert "## Status\n- The first step ([Status details](status-details.md))\n" in hub
    assert "Ask first" not in hub and "Be brief" in hub
    curator.press("U")
    assert store.files() == {"MEMORY.md": HUB.encode()}


def test_a_heading_decides_for_its_section_and_choices_can_be_undone(store, open_window):
    curator = opened(store, open_window)
    curator.press("K", "M")
    curator.sees("Its entries: 9 moved out.", "8 of 200 lines")
    curator.press("H", "H")
    curator.sees("Its entries: 9 unchanged.", "9 bullets will still be reported")
    curator.press("Escape")
    curator.sees("Your choices have not been applied.")
    curator.press("Escape", "U")
    curator.sees("Its entries: 5 shortened, 4 moved out.")
    curator.press("Escape")
    assert curator.front is curator.window and store.read("MEMORY.md") == HUB
