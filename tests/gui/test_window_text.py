"""Printed text in the window: where it matched, copying it, and turning it off."""

from PySide6.QtGui import QGuiApplication

from urqe_gallery.gui.look.outlines import MATCHED

READING = "Read the text in my pictures, so that searches find it"


def outlined(widget):
    """The rows of a widget, in shares of its height, that an outline crosses."""
    image = widget.grab().toImage()
    return [
        y / image.height()
        for y in range(0, image.height(), 2)
        if any(image.pixel(x, y) == MATCHED.rgb() for x in range(image.width()))
    ]


def test_the_viewer_and_why_this_outline_the_word_and_the_text_is_copied(start, archive):
    user = start(archive)
    user.look_for("zeppelin")
    user.select("c")
    user.press("W")
    rows = outlined(user.find("Where it matched"))
    assert 0.1 < min(rows) < max(rows) < 0.35
    user.press("Escape", "Return")
    assert outlined(user.stage.viewer.canvas)
    assert "the Zeppelin crew" in user.text()
    user.click("Copy text")
    assert QGuiApplication.clipboard().text() == "You should thank\nthe Zeppelin crew"
    user.press("I")
    assert not outlined(user.stage.viewer.canvas)
    user.press("I", "Right")
    assert not user.stage.viewer.canvas.outlines


def test_turning_it_off_asks_first(start, archive, papers):
    user = start(archive)
    user.press("Ctrl+,")
    assert "pip install '.[ocr]'" in user.text()
    user.click(READING)
    user.click("Cancel")
    assert user.find(READING).isChecked()
    assert user.gallery.printed.of(papers / "c.jpg")
    user.click(READING)
    user.click("Stop and delete")
    assert not user.find(READING).isChecked()
    user.press("Escape")
    user.select("red0")
    user.press("Ctrl+Shift+C")
    assert "turned off" in user.text()
