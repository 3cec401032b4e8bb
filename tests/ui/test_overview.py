import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.support import TOKEN, Scratch, ago, git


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


def test_the_sidebar_counts_each_project_in_the_colour_of_its_worst_row(stores, open_window):
    stores["till", "tester"].agent_adds("zebra")
    stores["shop", "tester"].agent_adds("key", TOKEN)
    curator = open_window()
    curator.sees("shop 1", "till 1", "shop · tester")
    assert [each._tone for each in curator.window.sidebar.projects.values()] == ["bad", "warning"]
    curator.click("till")
    curator.sees("till · tester", "zebra")
    curator.click("Hub")
    curator.choose(curator.window.header.stores, "reviewer")
    assert curator.window.controller.service.store.root == stores["till", "reviewer"].root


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
    click_heading(curator, "To decide")
    assert names(curator) == ["shop", "reviewer", "tester", "till", "tester", "reviewer"]
    click_heading(curator, "To decide")
    assert names(curator) == ["till", "reviewer", "tester", "shop", "tester", "reviewer"]
    model = curator.view.stores.model()
    assert all(
        model.headerData(n, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
        for n in range(model.columnCount())
    )
    curator.click_cell(curator.view.stores, 3, 3)
    assert curator.window.controller.service.store.root == stores["shop", "reviewer"].root
    assert curator.window.view_name == "inbox"


def test_the_charts_are_drawn_from_git_and_a_project_can_be_exported(stores, tmp_path, open_window):
    for days, name in ((90, "zebra"), (40, "quagga")):
        stores["shop", "tester"].agent_adds(name)
        git(tmp_path / "shop", "add", ".")
        git(tmp_path / "shop", "commit", "-qm", "Remember", days_ago=days)
    curator = open_window()
    curator.press("Ctrl+0")
    curator.sees("Steady", "No history")
    curator.view.stores.select(str(tmp_path / "shop"))
    described = curator.view.trends.charts["entries"].accessibleDescription()
    assert described == f"{ago(90)}: 9, {ago(40)}: 10, {ago(0)}: 10"
    curator.press("Ctrl+E")
    curator.front.form.inputs["scope"].setCurrentText("The project shop")
    curator.front.form.inputs["file"].setText(str(tmp_path / "audit.json"))
    curator.confirm()
    [project] = json.loads((tmp_path / "audit.json").read_text("utf-8"))["projects"]
    assert (project["name"], len(project["stores"])) == ("shop", 2)


def test_forgetting_a_store_can_remove_the_hook(stores, tmp_path, open_window):
    stores["shop", "reviewer"].add("--hook")
    curator = open_window()
    curator.click("Hub")
    curator.command("Forget")
    curator.sees("Also remove")
    curator.click("Also remove")
    curator.click("Forget")
    curator.until(lambda: len(curator.window.controller.services) == 3)
    assert not (tmp_path / "shop/.claude/settings.json").exists()
