"""Rewording one bullet from the Hub view."""

RULE = f"Deploys go out {'and on ' * 40}unless it is Friday"


def test_the_curator_starts_from_the_whole_bullet(store, open_window):
    store.write("MEMORY.md", f"- {RULE}\n").add()
    curator = open_window()
    curator.press("Ctrl+2")
    curator.click("Shorten the bullet")
    curator.sees("stays whole")
    assert curator.front.form.values == {"wording": RULE}
    curator.press("Ctrl+A")
    curator.type("Deploy, unless it is Friday")
    curator.confirm()
    assert (
        store.read("MEMORY.md") == "- Deploy, unless it is Friday ([More notes](more-notes.md))\n"
    )
    assert RULE in store.read("more-notes.md")
