"""Going through a fit by keyboard."""

RULE = f"- Deploys go out {'and on ' * 40}unless it is Friday\n"
STEPS = "".join(f"- Step {n} is in place\n" for n in range(210))
HUB = f"# Shop\n\n## Rules\n- Be brief\n{RULE}\n## Status\n{STEPS}"


def opened(store, open_window):
    store.write("MEMORY.md", HUB).add()
    curator = open_window()
    curator.press("Ctrl+2")
    curator.click("Fit to budget")
    curator.sees("58 entries moved. Space shows them.", "160 of 200 lines")
    return curator


def test_lines_are_reworded_kept_and_moved_while_the_gauges_follow(store, open_window):
    curator = opened(store, open_window)
    curator.sees("To reword", "Too long, and left whole", "1 bullet left too long")
    curator.press("E", "Ctrl+A")
    curator.type("Deploy, unless it is Friday")
    curator.press("Return")
    curator.sees("Shortened · your choice")
    assert "left too long" not in curator.screen
    curator.press("K", "M")
    curator.sees("It leads to 1 entry")
    curator.press("N", "Space", "J")
    curator.sees("It goes to status-continued.md, word for word.")
    curator.press("H")
    curator.sees("161 of 200 lines", "57 entries moved")
    assert store.read("MEMORY.md") == HUB
    curator.confirm()
    hub = store.read("MEMORY.md")
    assert "- Deploy, unless it is Friday ([" in hub and "- Step 0 " in hub
    assert "Be brief" not in hub and RULE[2:] in store.read("rules-details.md")
    curator.press("U")
    assert store.files() == {"MEMORY.md": HUB.encode()}


def test_a_heading_decides_for_its_section_and_choices_can_be_undone(store, open_window):
    curator = opened(store, open_window)
    curator.press("J", "M")
    curator.sees("Its entries: 210 moved out.", "8 of 200 lines")
    curator.press("H")
    curator.sees("Its entries: 210 unchanged.")
    curator.press("Escape")
    curator.sees("Your choices have not been applied.")
    curator.press("Escape", "U")
    curator.sees("Its entries: 152 unchanged, 58 moved out.")
    curator.press("Escape")
    assert curator.front is curator.window and store.read("MEMORY.md") == HUB


def test_a_wrapped_bullet_is_marked_below_its_last_line(store, open_window):
    store.write("MEMORY.md", HUB.replace(" unless", "\n  unless")).add()
    curator = open_window()
    curator.press("Ctrl+2")
    curator.click("Fit to budget")
    curator.sees("and on\n  unless it is Friday\n  ▴ Too long")
    curator.press("Escape")
