import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.support import TOKEN, Scratch, git


@pytest.fixture
def stores(tmp_path):
    """Two projects, each with a reviewer and a tester."""
    made = {}
    for project in ("shop", "till"):
        root = Scratch(tmp_path / project).write("CODEOWNERS", f"* @{project}-team\n").root
        git(root, "init", "-q")
        for agent in ("reviewer", "tester"):
            made[project, agent] = Scratch(root / ".claude/agent-memory" / agent).tidy().add()
    return made


def names(curator):
    return [row.name for row in curator.view.stores.values]


def click_heading(curator, title):
    table = curator.view.stores
    header, model = table.horizontalHeader(), table.model()
    titles = [model.headerData(n, Qt.Orientation.Horizontal) for n in range(model.columnCount())]
    spot = QPoint(header.sectionViewportPosition(titles.index(title)) + 20, 8)
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def test_the_sidebar_groups_stores_and_counts_what_waits_beside_an_error(stores, open_window):
    stores["till", "tester"].agent_adds("zebra")
    stores["shop", "tester"].agent_adds("key", TOKEN)
    curator = open_window()
    curator.sees("tester 1 error 1 waiting", "till look soon 1 waiting", "shop · reviewer")
    curator.click("till")
    curator.sees("till · tester", "zebra", "shop act now 1 waiting")


def test_the_worst_project_is_first_with_its_reason_and_owner(stores, open_window):
    stores["till", "tester"].append("ports.md", TOKEN)
    for name in ("zebra", "quagga"):
        stores["shop", "reviewer"].agent_adds(name)
    curator = open_window()
    curator.press("Ctrl+0")
    curator.until(lambda: len(curator.view.stores.values) == 2)
    curator.sees("till · @till-team · 2 stores · ▸ | Act now · 1 likely secret")
    curator.click_cell(curator.view.stores, 1)
    curator.press("K", "Return")
    assert names(curator) == ["till", "tester", "reviewer", "shop", "reviewer", "tester"]
    click_heading(curator, "Waiting")
    assert names(curator) == ["shop", "reviewer", "tester", "till", "tester", "reviewer"]
    click_heading(curator, "Waiting")
    assert names(curator) == ["till", "reviewer", "tester", "shop", "tester", "reviewer"]
    model = curator.view.stores.model()
    assert all(
        model.headerData(n, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
        for n in range(model.columnCount())
    )
    curator.click_cell(curator.view.stores, 3, 3)
    assert curator.window.controller.service.store.root == stores["shop", "reviewer"].root
    assert curator.window.view_name == "inbox"
