"""Albums: filling, ordering and keeping them."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDrag, QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.user import LEFT, PLAIN, colours
from urqe_gallery import Gallery
from urqe_gallery.gui.grid import picture_grid

NAME = "R&D <b>"
START = [f"red{number}" for number in range(5)]


@pytest.fixture
def user(start, shelf, shoot):
    with Gallery.open(shelf) as gallery:
        gallery.albums.create(NAME, [shoot / f"{name}.jpg" for name in START])
    return start(shelf)


@pytest.fixture
def drag_to(user, monkeypatch):
    """Drag a tile with the mouse. The desktop's part, carrying it to a widget, is played here."""

    def drag_to(name, widget, spot):
        class Carried(QDrag):
            def exec(self, actions):
                for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
                    event = kind(QPointF(spot), actions, self.mimeData(), LEFT, PLAIN)
                    QApplication.sendEvent(widget, event)

        monkeypatch.setattr(picture_grid, "QDrag", Carried)
        # On the tile's like button, which must not take this for a click.
        start = user.grid.area_of(user.shown().index(name)).bottomLeft() + QPoint(20, -20)
        view = user.grid.viewport()
        QTest.mousePress(view, LEFT, PLAIN, start)
        QTest.mouseMove(view, start + QPoint(40, 0))
        QTest.mouseRelease(view, LEFT, PLAIN, start + QPoint(40, 0))
        user.settle()

    return drag_to


def stored(user, name=NAME):
    return [path.stem for path in user.gallery.albums.pictures(name)]


def test_one_key_fills_an_album_from_several_searches(user):
    user.look_for("blue3")
    user.press("A")
    user.enter("Board")
    user.look_for("green")
    first, second = user.shown()[:2]
    user.press("A", "A")
    assert stored(user, "board") == ["blue3", first, second]
    assert user.section("Albums") == ["Board 3", f"{NAME} 5"]
    user.press("Ctrl+Z")
    user.click_row("Albums", "Board")
    assert user.shown() == ["blue3", first]


def test_the_liked_become_an_album_in_one_step(user):
    user.like("yellow9", "yellow7")
    user.click("Album…")
    user.enter("Lemons")
    user.click("Open")
    assert user.shown() == ["yellow9", "yellow7"] and "Lemons\n2 pictures" in user.text()


def test_reordering_by_keyboard_can_be_undone(user):
    user.click_row("Albums", NAME)
    assert user.shown() == START and f"{NAME}\n5 pictures" in user.text()
    user.tap("Alt+Right", "Alt+Right")
    user.settle()
    assert user.shown() == ["red1", "red2", "red0", "red3", "red4"] and user.chosen() == ["red0"]
    user.press("Shift+Right", "Alt+End")
    assert stored(user) == user.shown() == ["red1", "red2", "red4", "red0", "red3"]
    user.press("Delete")
    assert stored(user) == user.shown() == ["red1", "red2", "red4"]
    user.press(*["Ctrl+Z"] * 4)
    assert user.shown() == START


def test_reordering_by_dragging(user, drag_to):
    user.click_row("Albums", NAME)
    grid = user.grid
    drag_to("red3", grid.viewport(), grid.area_of(1).topLeft() + QPoint(5, 60))
    assert stored(user) == user.shown() == ["red0", "red3", "red1", "red2", "red4"]
    drag_to("red0", grid.viewport(), grid.viewport().rect().center())
    assert stored(user)[-1] == "red0"
    user.press("Alt+3")
    drag_to("red0", grid.viewport(), grid.area_of(2).center())
    assert stored(user)[-1] == "red0" and user.shown() == START


def test_dragging_onto_its_name_adds_to_an_album(user, drag_to):
    tree = user.stage.sidebar.tree
    (item,) = tree.findItems(NAME, Qt.MatchFlag.MatchRecursive)
    drag_to("yellow9", tree.viewport(), tree.visualItemRect(item).center())
    assert stored(user) == [*START, "yellow9"] and not user.search.query.marks


def test_more_like_these_suggests_what_belongs(user):
    user.click_row("Albums", NAME)
    user.click("More like these")
    best = user.shown()[:5]
    assert colours(best) == {"red"} and not set(best) & set(START)
    user.press("A", "Escape")
    assert user.shown() == [*START, best[0]]


def test_a_bar_in_an_albums_name_makes_it_no_child_of_another(start, shelf, shoot):
    with Gallery.open(shelf) as gallery:
        gallery.albums.create("Print", [shoot / "red0.jpg"])
        gallery.albums.create("Print|A3", [shoot / "blue0.jpg"])
    user = start(shelf)
    user.click_row("Albums", "Print|A3")
    user.click_row("Albums", "Print", "Rename")
    user.enter("Web")
    assert user.shown() == ["blue0"] and "Print|A3\n1 picture" in user.text()


def test_an_open_album_follows_its_name_and_survives_deletion_by_undo(user):
    user.click_row("Albums", NAME)
    user.click_row("Albums", NAME, "Rename")
    user.enter("Tomatoes")
    assert "Tomatoes\n5 pictures" in user.text()
    user.click_row("Albums", "Tomatoes", "Delete")
    assert len(user.shown()) == 42 and user.section("Albums") == []
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+G")
    user.enter("r&d")
    assert user.shown() == START
