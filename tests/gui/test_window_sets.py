"""Exact sets, the timeline, and the ways between them and a search."""

import shutil
from datetime import datetime, timedelta

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAccessible, QGuiApplication
from PySide6.QtTest import QTest

from tests.gui.user import LEFT, PLAIN, colours
from tests.pictures import save_picture
from tests.shots import KYOTO, VIENNA, save_shot
from urqe_gallery import Gallery
from urqe_gallery.gui.grid import selection
from urqe_gallery.gui.state import feed, workspace
from urqe_gallery.gui.state.preferences import Preferences
from urqe_gallery.gui.system import desktop

OUTINGS = {
    "2019/Coast": ("blue", datetime(2019, 7, 6, 9), timedelta(hours=3)),
    "2019/Woods": ("green", datetime(2019, 10, 12, 9), timedelta(minutes=20)),
    "2021/Temples": ("red", datetime(2021, 11, 20, 9), timedelta(minutes=20)),
    "Phone": ("yellow", datetime(2022, 1, 3, 9), timedelta(days=9)),
}
POSITIONS = {"red": KYOTO, "green": VIENNA}


def run_of(colour, count=12):
    return [f"{colour}{number}" for number in range(count)]


@pytest.fixture(scope="session")
def years(tmp_path_factory):
    """Twelve pictures of each outing, in the order of their numbers. Never changed."""
    top = tmp_path_factory.mktemp("years") / "Pictures"
    for folder, (colour, first, step) in OUTINGS.items():
        for number, name in enumerate(run_of(colour)):
            when, at = (first + number * step).isoformat(), POSITIONS.get(colour)
            camera = ("Apple", "iPhone 12") if folder == "Phone" else None
            save_shot(top / folder / f"{name}.jpg", when, at, camera, colour)
    with Gallery.open(top.with_name("library")) as gallery:
        gallery.index(top, colour_only=True)
        gallery.tag(top.glob("*/Temples/red[0-5].jpg"), "Sights|Shrine")
    return top


@pytest.fixture
def user(start, years, tmp_path):
    return start(shutil.copytree(years.with_name("library"), tmp_path / "shelf"))


def go_to(user, name):
    user.press("Ctrl+G")
    user.enter(name)


def copied(user):
    user.press("Ctrl+C")
    paths = desktop.paths_in(QGuiApplication.clipboard().mimeData())
    QGuiApplication.clipboard().clear()
    return [path.stem for path in paths]


def test_a_subfolder_oldest_first_by_mouse(user):
    assert user.section("Folders")[:4] == ["Pictures 48", "2019 24", "Coast 12", "Woods 12"]
    user.click_row("Folders", "2019")
    user.click_row("Folders", "Coast")
    user.menu("View", "Sort", "Oldest")
    assert user.shown() == run_of("blue") and "Coast\n12 pictures" in user.text()
    assert "12 of 48 pictures" in user.text()


def test_a_subfolder_oldest_first_by_keyboard(user):
    go_to(user, "coa")
    user.press("Alt+2")
    assert user.shown() == run_of("blue") and user.focus is user.grid


def test_one_month_by_mouse_and_by_keyboard(user):
    for title in ("Dates", "2019", "October"):
        user.click_row("Dates", title)
    assert user.shown() == run_of("green")[::-1] and "October 2019\n12 pictures" in user.text()
    go_to(user, "january 2022")
    assert user.shown() == run_of("yellow", 4)[::-1]


def test_one_town_by_mouse_and_by_keyboard(user):
    user.click_row("Places", "Japan")
    user.click_row("Places", "Kyoto")
    assert user.shown() == run_of("red")[::-1]
    go_to(user, "wien")
    assert user.shown() == run_of("green")[::-1] and "Austria\n12 pictures" in user.text()
    go_to(user, "iphone")
    assert user.shown() == run_of("yellow")[::-1]


@pytest.mark.parametrize(
    "days", [("2019-07-01", "2019-07-31"), ("July 2019", "july 2019"), ("2019", " 31.7.2019 ")]
)
def test_date_fields_take_what_is_typed(user, days):
    user.press("Ctrl+Shift+F")
    user.type(days[0])
    user.press("Tab")
    user.enter(days[1])
    assert user.shown() == run_of("blue")[::-1] and user.focus.text() == "2019-07-31"


def test_a_bad_date_gets_a_message_and_stays_in_its_field(user):
    user.press("Ctrl+Shift+F")
    user.enter("2019-02-31")
    assert "no 31 February 2019" in user.text() and user.focus.text() == "2019-02-31"
    user.look_for("31 April 2019")
    assert "no 31 April 2019" in user.text() and user.search.query.text == "31 April 2019"


def test_what_was_understood_becomes_chips(user):
    box = user.stage.search_bar.box
    user.look_for("in Kyoto, autumn 2021, no shrine")
    assert [chip.text for chip in box.chips] == ["Kyoto", "Autumn 2021", "Without shrine"]
    assert user.pictures() == set(run_of("red")[6:])
    user.click("Take out “Without shrine”")
    assert user.shown() == run_of("red")[::-1] and user.grid.tiles.listing is not None
    user.click("Read “Kyoto” as plain words")
    assert [chip.text for chip in box.chips] == ["Autumn 2021"] and "[" in box.edit.text()
    user.click("Whole library")
    assert box.chips == [] and len(user.pictures()) == 48


def test_an_excluded_date_is_a_part_of_the_library_and_can_be_widened(user):
    user.look_for("not 2019")
    assert colours(user.shown()) == {"red", "yellow"}
    user.click("Whole library")
    assert user.search.query.text == "" and len(user.pictures()) == 48


def test_a_set_follows_its_keyword(user):
    user.click_row("Keywords", "Shrine")
    user.click_row("Keywords", "Sights", "Rename")
    user.enter("Seen")
    assert "Seen › Shrine\n6 pictures" in user.text()
    user.press("Ctrl+Z")
    assert "Sights › Shrine\n6 pictures" in user.text()


def test_exactly_one_keywords_pictures_are_copied_even_during_a_search(user):
    user.like("yellow10")
    user.click_row("Keywords", "Shrine")
    user.press("Ctrl+A")
    assert copied(user) == run_of("red", 6)[::-1]
    user.press("Escape", "Escape")
    assert colours(user.shown()[:5]) == {"yellow"}
    go_to(user, "sights")
    user.press("Ctrl+A")
    assert sorted(copied(user)) == run_of("red", 6)


def test_a_search_runs_inside_a_set_until_it_is_widened(user):
    go_to(user, "2019")
    user.like("green11")
    assert colours(user.shown()) == {"green", "blue"} and "Searching: 2019" in user.text()
    user.click("Whole library")
    assert len(user.pictures()) == 47 and colours(user.shown()[:5]) == {"green"}
    go_to(user, "phone")
    user.click("Search here")
    assert colours(user.shown()) == {"yellow"} and len(user.search.query.marks) == 1


def test_a_line_shows_where_a_keywords_own_pictures_end(user):
    user.click_row("Keywords", "Shrine", "Search for It")
    assert sorted(user.shown()[:6]) == run_of("red", 6)
    assert user.grid.bands[0][:2] == (6, "Guesses from here: not tagged so")
    user.press("Ctrl+1", "Ctrl+Shift+A")
    assert sorted(user.chosen()) == run_of("red", 6)


def test_the_day_around_a_result_and_back(user):
    user.space.prefer(tile_width=300)
    user.look_for("-nothing")
    user.select("green5")
    results, offset = user.shown(), user.grid.verticalOffset()
    user.press("G")
    assert user.chosen() == ["green5"] and "Taken around green5.jpg" in user.text()
    in_view = {user.shown()[tile] for tile in user.grid.visible_tiles()}
    assert {"green4", "green6"} <= in_view and len(user.shown()) == 48
    user.press("G")
    assert (user.shown(), user.grid.verticalOffset()) == (results, offset)
    user.menu("Picture", "Show What Was Taken Around It")
    user.press("L")
    assert "Taken around" in user.text() and "green5" in user.shown()
    user.click("Back")
    assert "green5" not in user.shown()


def test_the_timeline_has_headings_and_a_scrubber(user):
    user.space.prefer(tile_width=300)
    grid, scrubber = user.grid, user.grid.scrubber
    headings = [(each.first.isoformat(), each.size, each.month_count) for each in grid.bands]
    assert headings[-4:] == [
        ("2021-11-20", 12, 12),
        ("2019-10-12", 12, 12),
        ("2019-07-07", 7, 12),
        ("2019-07-06", 5, 0),
    ]
    assert headings[0] == ("2022-04-12", 2, 2)
    spot = QPoint(10, round(scrubber.height_of(scrubber.months[-2][0])) + 3)
    QTest.mouseClick(scrubber, LEFT, PLAIN, spot)
    assert user.shown()[grid.visible_tiles().start] == "green11"
    assert "48 pictures · October 2019" in user.text()
    user.press("Ctrl+1", "[")
    assert user.chosen() == ["red11"]
    QTest.mouseClick(grid.viewport(), LEFT, PLAIN, grid.band_area(len(headings) - 4).center())
    assert user.chosen() == run_of("red")[::-1]


def test_a_set_keeps_its_place_when_pictures_arrive(user, tmp_path):
    user.space.prefer(tile_width=300)
    user.select("green3", "green1")
    top = user.grid.area_of(user.shown().index("green3")).top()
    for number in range(5):
        save_picture(tmp_path / "card" / f"new{number}.jpg", "red", 50 + number)
    user.gallery.index(tmp_path / "card")
    user.space.changed.emit()
    user.settle()
    assert len(user.shown()) == 53 and user.chosen() == ["green3", "green1"]
    assert user.grid.area_of(user.shown().index("green3")).top() == top


@pytest.mark.parametrize("text", ["", "-nothing"])
def test_select_all_means_all_loaded_or_not(start, shelf, monkeypatch, text):
    monkeypatch.setattr(feed, "_FIRST_PAGE", 12)
    monkeypatch.setattr(selection, "_READ_AT_ONCE", 10)
    user = start(shelf, tile_width=420)
    user.look_for(text)
    assert not text or len(user.pictures()) < 42
    user.press("Ctrl+A")
    user.wait(lambda: "42 selected" in user.text())
    assert len(set(copied(user))) == 42
    user.press("T")
    user.enter("all")
    assert user.section("Keywords") == ["all 42"]


def test_the_likely_ones_are_selected_loaded_or_not(start, shelf, monkeypatch):
    def likely():
        user = start(shelf, tile_width=420, remember_searches=False)
        user.like("yellow9", "yellow8")
        user.press("R", "Ctrl+Shift+A")
        return sorted(user.chosen())

    every = likely()
    monkeypatch.setattr(feed, "_FIRST_PAGE", 2)
    monkeypatch.setattr(feed.Feed, "extend", lambda _: None)
    assert len(every) > 2 and likely() == every


def test_a_closed_stack_is_copied_whole(start, shelf):
    user = start(shelf)
    user.look_for("-nothing")
    user.select(next(name for name in user.shown() if name.startswith("blue0")))
    user.wait(lambda: "2 selected" in user.text())
    assert sorted(copied(user)) == ["blue0", "blue0 again"]


def test_the_liked_can_be_seen_large(user):
    user.like("yellow10", "yellow9")
    user.click("Show")
    assert user.shown() == ["yellow10", "yellow9"] and "Liked in this search" in user.text()
    user.press("Ctrl+1", "Return")
    assert "1 of 2" in user.text()


def test_searches_of_one_title_share_a_row(user):
    for name in ("yellow10", "yellow9", "yellow8"):
        user.look_for("-nothing")
        user.like(name)
        user.press("Ctrl+N")
    (row,) = user.stage.sidebar.sections["Past searches"]
    assert row.detail == "× 3" and len(row.children) == 3


def test_a_tile_says_when_it_was_taken_and_that_it_was_chosen_before(user):
    user.like("yellow11")
    user.press("Ctrl+N")
    user.grid.grab()
    user.wait(lambda: "12 Apr 2022 · chosen before" in user.grid._hint(0, None))


def test_a_screen_reader_hears_the_picture_and_its_mark(user, monkeypatch):
    heard = []

    def listen(event):
        if event.object() is user.grid:
            tile = QAccessible.queryAccessibleInterface(user.grid).child(event.child())
            heard.append((event.type(), tile.text(QAccessible.Text.Name)))

    monkeypatch.setattr(QAccessible, "updateAccessibility", listen)
    user.press("Down", "Right")
    assert heard[-1] == (QAccessible.Event.Focus, "yellow10.jpg")
    user.tap("L")
    assert (QAccessible.Event.NameChanged, "yellow10.jpg, liked") in heard
    user.tap("Left")
    assert heard[-1] == (QAccessible.Event.Focus, "yellow10.jpg, liked")


def test_a_preference_is_on_disk_long_before_quitting(start, shelf, monkeypatch):
    monkeypatch.setattr(workspace, "_SAVE_AFTER_MILLISECONDS", 1)
    user = start(shelf)
    user.press("Ctrl+,", "End")
    user.wait(lambda: Preferences.load(shelf).appearance == "dark")
    user.press("Home", "Escape")


def test_the_window_fits_a_small_screen(user):
    user.like("yellow10")
    user.press("Ctrl+Shift+F")
    user.window.resize(800, 560)
    user.settle()
    assert user.window.centralWidget().minimumSizeHint().width() <= 800 == user.window.width()
    assert user.grid.places.columns >= 2
