import subprocess
import sys

import pytest
from PySide6.QtGui import QFont

from memdesk.model.inbox import FileEdit
from memdesk.ui import theme
from memdesk.ui.widgets.code import Code, diff_lines, source_lines


@pytest.fixture(params=["light", "dark"])
def code(request, qtbot, qapp, themed):
    theme.apply(qapp, request.param)
    qtbot.addWidget(made := Code("Code"))
    made.resize(600, 400)
    made.show()
    return made


def looks(code, row):
    """Each coloured piece of a row, with its colour and whether it is bold."""
    block = code.document().findBlockByNumber(row)
    return {
        block.text()[each.start : each.start + each.length]: (
            each.format.foreground().color(),
            each.format.fontWeight() == QFont.Weight.Bold,
        )
        for each in block.layout().formats()
    }


def plain(colour):
    return theme.colour(colour), False


def test_a_comment_in_a_python_file_is_no_heading(code, qtbot):
    code.show_lines(source_lines("# comment\ndef f():\n    return 1\n", file="src/a.py"))
    assert looks(code, 0) == {}
    qtbot.waitUntil(lambda: looks(code, 0) == {"# comment": plain("faint")})
    assert looks(code, 2) == {"return": plain("keyword"), "1": plain("warning")}


def test_fenced_code_is_coloured_and_the_markdown_around_it_stays(code, qtbot):
    text = "# Title\n```sh\n# comment\n```\n~~~nonsense\n# unknown\n~~~\n# End\n"
    code.show_lines(source_lines(text))
    qtbot.waitUntil(lambda: looks(code, 2) == {"# comment": plain("faint")})
    heading = theme.colour("link"), True
    assert [looks(code, row) for row in (0, 5, 7)] == [{"# Title": heading}, {}, {"# End": heading}]


def test_a_quote_on_one_side_of_a_diff_does_not_colour_the_other(code, qtbot):
    edit = FileEdit("a.py", b'"""\nimport os\n', b"pass\nimport os\n")
    code.show_lines(diff_lines([edit], headed=False, of_project=True))
    qtbot.waitUntil(lambda: looks(code, 2) == {"import": plain("keyword")})


def test_the_end_of_a_large_file_stays_plain(code, qtbot):
    code.show_lines(source_lines(f"# {'comment ' * 40}\n" * 2000, file="a.py"))
    qtbot.waitUntil(lambda: bool(looks(code, 0)), timeout=30_000)
    code.point_at(2000)
    qtbot.waitUntil(lambda: 1999 in code._highlighter.done)
    assert looks(code, 1999) == {}


def test_the_window_starts_without_pygments():
    script = "import sys, memdesk.ui.app; sys.exit('pygments' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
