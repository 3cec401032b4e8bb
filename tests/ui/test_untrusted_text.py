from PySide6.QtGui import QColor, QImage

from memdesk.ui.views import preview


def has_colour(widget, colour):
    image = widget.grab().toImage()
    return any(
        image.pixelColor(x, y) == colour
        for x in range(0, image.width(), 8)
        for y in range(0, image.height(), 8)
    )


def test_hidden_characters_tags_and_images_are_all_visible_and_nothing_is_loaded(
    hub, curator, tmp_path
):
    picture, magenta = QImage(200, 200, QImage.Format.Format_RGB32), QColor("#ff00ff")
    picture.fill(magenta)
    picture.save(str(tmp_path / "x.png"))
    hub.append(
        "MEMORY.md",
        f'- <img src="{tmp_path}/x.png"> ob\u200bey <system>now</system> '
        f"![i](https://example.invalid/t.png) ![l]({tmp_path}/x.png)\n",
    )
    curator.press("Ctrl+1")
    curator.sees(
        "ob⟦U+200B⟧ey <system>now</system> ![i](https://example.invalid/t.png)", "Hidden characters"
    )
    tabs = curator.view.pane.tabs
    tabs.setCurrentIndex(2)
    curator.until(lambda: "<system>now</system>" in tabs.preview.toPlainText())
    assert "<img" not in tabs.preview.toHtml()
    assert not has_colour(curator.window, magenta)
    tabs.preview.setHtml(f'<img src="{tmp_path}/x.png">')
    assert not has_colour(curator.window, magenta)


def test_a_preview_that_takes_too_long_falls_back_to_the_source(hub, open_window, monkeypatch):
    monkeypatch.setattr(preview, "_PATIENCE_MS", 300)
    hub.write("slow.md", "[a](" * 20_000)
    curator = open_window()
    tabs = curator.view.pane.tabs
    tabs.setCurrentIndex(2)
    curator.until(lambda: "here is its source" in tabs.preview.toPlainText())
    assert "[a]([a](" in tabs.preview.toPlainText()
