"""What it has learned: the topics, mending them, and the ways to the web and back."""

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from tests.gui.user import LEFT, PLAIN
from tests.pictures import teach
from urqe_gallery import Gallery
from urqe_gallery.gui.look.painting import control_areas


@pytest.fixture
def taught(start, shelf, shoot):
    def at(*stems):
        return [shoot / f"{stem}.jpg" for stem in stems]

    with Gallery.open(shelf) as gallery:
        teach(gallery, at("yellow1", "yellow2"), text="<b>sun</b>")
        teach(gallery, at("red1", "green1", "blue1"), at("red9"), text="portfolio")
        teach(gallery, at("red1", "green1", "green5"))
    return start(shelf)


def titles(user):
    return [each.title for each in user.stage.learned.topics.listing.topics]


def test_a_topic_is_mended_named_and_forgotten_by_keyboard(taught):
    user, page = taught, taught.stage.learned.topic
    user.press("Ctrl+3", "Ctrl+F", "F6")
    assert titles(user) == ["portfolio", "<b>sun</b>"]
    assert user.focus.currentIndex().data().startswith("portfolio: 4 pictures · 2 searches")
    user.press("Return")
    assert user.shown(page.grid) == ["red1", "green1", "green5", "blue1", "red9"]
    assert len(user.rows(page.searches)) == 2
    user.press("Tab")
    assert user.focus is page.searches
    user.press("Tab", "Tab", "Tab", "Tab")
    assert not page.isAncestorOf(user.focus)
    user.press(*["Shift+Tab"] * 5, "Right", "Right", "Delete")
    assert user.shown(page.grid) == ["red1", "green1", "blue1", "red9"]
    assert user.gallery.topics.all()[0].liked == 3
    user.press("Ctrl+Z")
    assert "green5" in user.shown(page.grid)
    user.press("Return", "L", "U", "Escape")
    assert len(page.grid.paths) == 5, "unmarking in the viewer is about the open search"
    user.press("F2")
    user.enter("Best")
    assert page.title.text() == "Best"
    user.press("Escape", "Down", "Delete")
    assert titles(user) == ["Best"]
    user.press("Delete")
    assert "Nothing learned here yet" in user.text()
    user.press("Ctrl+Z", "Ctrl+Z")
    assert titles(user) == ["Best", "<b>sun</b>"] and user.focus.accessibleName() == "Topics"


def test_a_topic_leads_to_the_web_and_into_a_search_by_mouse(taught):
    user, learned = taught, taught.stage.learned
    user.click("What it has learned")
    user.click("Web of links")
    assert "Linked to" in user.text()
    user.click("Topics")
    listing = learned.topics.listing
    QTest.mouseClick(
        listing.viewport(), LEFT, PLAIN, listing.visualRect(listing.currentIndex()).center()
    )
    user.settle()
    user.click("Web of links")
    assert "Linked to red1.jpg" in user.text()
    user.click("Back")
    user.click_tile("green5", "remove", grid=learned.topic.grid)
    user.settle()
    assert "Took 1 picture out of “portfolio”" in user.text()
    user.click("Search from it")
    assert {"red1", "green1", "blue1"} <= set(user.shown()[:8])
    user.press("Ctrl+3", "Return")
    user.click("Forget this topic")
    assert listing.isVisible() and titles(user) == ["<b>sun</b>"]


def test_a_long_list_is_read_as_it_is_scrolled_and_can_be_filtered(start, shelf, shoot):
    with Gallery.open(shelf) as gallery:
        for number in range(40):
            teach(gallery, [shoot / "red0.jpg"], text=f"job {number}")
    user = start(shelf)
    user.press("Ctrl+3")
    assert len(titles(user)) < 40
    user.press("End", "End", "End")
    assert titles(user) == [f"job {number}" for number in reversed(range(40))]
    user.press("Shift+Tab", "Shift+Tab")
    user.type("job 17")
    assert titles(user) == ["job 17"]
    user.type("x")
    user.click("Clear the filter")
    assert titles(user)[0] == "job 39"


def test_a_tile_that_history_raised_says_so_and_leads_to_the_search(start, shelf, shoot):
    with Gallery.open(shelf) as gallery:
        for _ in range(3):
            teach(gallery, [shoot / "red1.jpg", shoot / "green5.jpg"], text="portfolio")
    user = start(shelf)
    user.like("red1")
    user.press("R")
    grid, shown = user.grid, user.shown()
    assert "raised by your past searches" in grid.tiles.index(shown.index("green5")).data()
    assert "raised" not in grid.tiles.index(shown.index("red2")).data()
    row = shown.index("green5")
    spot = control_areas(grid.grid_style, grid.tiles.tiles[row], grid.area_of(row))["why"].center()
    asking = QHelpEvent(QEvent.Type.ToolTip, spot.toPoint(), grid.mapToGlobal(spot.toPoint()))
    QCoreApplication.sendEvent(grid.viewport(), asking)
    assert QToolTip.text().startswith("Your past searches raised this")
    QToolTip.hideText()
    user.click_tile("green5", "why")
    user.settle()
    assert "Why this picture?" in user.text() and "portfolio" in user.text()


def test_the_empty_page_says_how_to_begin(user):
    user.press("Ctrl+3")
    assert "Nothing learned here yet" in user.text()
    user.click("Web of links")
    user.click("Back")
    user.click("Go to the pictures")
    assert user.grid.isVisible()
