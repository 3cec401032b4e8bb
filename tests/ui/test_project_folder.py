"""A hub among a project's files, and another program's memory, in the window."""

from tests.support import Scratch, git


def test_invisible_text_in_instructions_shows_on_the_hosts_tab(tmp_path, open_window):
    project = Scratch(tmp_path / "shop").write("CLAUDE.md", "# Shop\n\nBe brief.\U000e0068\n")
    git(project.write("MEMORY.md", "# Memory\n\n- [Rules](CLAUDE.md)\n").root, "init", "-q")
    project.add()
    curator = open_window()
    curator.sees("whose own documents are not checked")
    curator.press("Ctrl+7")
    curator.sees("1 with invisible text", "1 invisible character: U+E0068")


def test_an_unread_format_is_named(user_home, open_window):
    Scratch(user_home / ".hermes/memories").write("MEMORY.md", "One.\n§\nTwo.").add()
    curator = open_window()
    curator.press("Ctrl+2")
    curator.sees("unassessed")
    curator.press("Ctrl+1")
    curator.sees("Hermes Agent's memory")
