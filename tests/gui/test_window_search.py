"""Marks, words, filters, and the end of a search."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication

from tests.gui.user import LEFT, PLAIN, colours
from tests.pictures import draw_picture, save_picture, teach
from urqe_gallery import Gallery, limits
from urqe_gallery.api import SLIGHT_LIKE
from urqe_gallery.gui.state import feed
from urqe_gallery.gui.system.desktop import as_mime
from urqe_gallery.gui.work.images import to_qt


@pytest.fixture
def tagged(start, shelf, shoot):
    with Gallery.open(shelf) as gallery:
        gallery.tag(sorted(shoot.glob("red*")), "sunset")
        gallery.tag(sorted(shoot.glob("red[0-4]*")), "beach")
        teach(gallery, [shoot / "green1.jpg"], text="misty forest path")
    return start(shelf)


def liked(user):
    return user.shown(user.stage.tray.liked)


def drop(user, mime):
    copy = Qt.DropAction.CopyAction
    entering = QDragEnterEvent(QPointF(400, 300), copy, mime, LEFT, PLAIN)
    QApplication.sendEvent(user.window, entering)
    QApplication.sendEvent(user.window, QDropEvent(QPointF(400, 300), copy, mime, LEFT, PLAIN))
    user.settle()


def test_a_like_brings_similar_pictures_and_can_be_undone(user):
    before = user.shown()
    user.like("red2")
    assert colours(user.shown()[:5]) == {"red"} and liked(user) == ["red2"]
    assert user.grid.tiles.divider is not None
    user.press("Ctrl+Z")
    assert user.shown() == before and liked(user) == []
    user.press("Ctrl+Shift+Z")
    assert liked(user) == ["red2"]
    user.click_tile("red2", "remove", grid=user.stage.tray.liked)
    user.settle()
    assert user.shown() == before


def test_five_quick_marks_hit_the_five_intended(start, shelf, monkeypatch):
    monkeypatch.setattr(feed, "PAUSE_MILLISECONDS", 1_000_000)
    user = start(shelf)
    before = user.shown()
    user.press("Down")
    for key in ("L", "D", "L", "Shift+L", "L"):
        user.tap(key)
        user.wait(lambda: user.space.lanes.search.is_idle)
    assert user.shown() == before
    assert [path.stem for path in user.search.query.marks] == before[:5]
    assert list(user.search.query.marks.values()) == [1, 0, 1, SLIGHT_LIKE, 1]
    assert user.grid.tiles.index(1).data() == f"{before[1]}.jpg, disliked"
    user.wait(lambda: "Updates when you pause" in user.text())
    user.press("R")
    assert not set(before[:5]) & set(user.shown())


def test_a_mark_made_during_the_fade_goes_to_the_picture_that_was_there(user):
    user.grid.fade.setDuration(1_000_000)
    user.press("Down")
    first, second = user.shown()[:2]
    user.tap("L")
    user.wait(lambda: user.grid.fade.is_running)
    user.tap("D")
    assert user.shown(user.stage.tray.disliked) == [second] and liked(user) == [first]


def test_results_wait_while_pictures_are_being_gathered(user):
    before = user.shown()
    with user.busy(user.space.lanes.search):  # Or the short pause may end between two clicks.
        user.click_tile("yellow1", "like")
        user.select("blue1", "yellow2")
    user.settle()
    assert user.shown() == before
    user.wait(lambda: "2 selected · Press R to update" in user.text())
    user.press("Escape")
    assert colours(user.shown()[:5]) == {"yellow"}


def test_marks_made_while_the_library_is_busy_are_all_kept(user):
    with user.busy(user.space.lanes.search):
        user.tap("Down", "L", "L", "L")
        assert len(liked(user)) == 3
    user.settle()
    assert [draft.liked for draft in user.gallery.history.drafts()] == [3]


def test_a_refused_mark_is_explained_and_taken_back(user, monkeypatch):
    monkeypatch.setattr(limits, "MARKS_IN_SEARCH", 1)
    user.like("red1")
    user.like("red2")
    assert liked(user) == ["red1"] and "at most 1 marks" in user.text()


def test_completion_makes_chips(tagged):
    user = tagged
    user.type("sun")
    user.press("Down", "Return")
    assert user.search.query.keywords == {"sunset": True} and user.search.query.text == ""
    assert colours(user.shown()[:10]) == {"red"}
    user.click("Exclude “beach”")
    assert [chip.text for chip in user.stage.search_bar.box.chips] == ["sunset", "not beach"]
    assert "red0" not in user.shown()
    user.click("Take out “beach”")
    user.press("Ctrl+F", "Backspace")
    assert user.search.query.keywords == {}
    user.type("-bea")
    user.press("Down", "Return")
    assert user.search.query.keywords == {"beach": False}


def test_phrases_and_next_words_are_offered_but_never_forced(tagged):
    user, edit = tagged, tagged.stage.search_bar.box.edit
    user.type("misty ")
    offered = {(each.text, each.kind) for each in edit.completions}
    assert {("misty forest path", "phrase"), ("misty forest", "next word")} <= offered
    user.press("Return")
    assert user.search.query.text == "misty"
    user.press("Ctrl+F")
    user.type("mi")
    user.press("Down", "Return")
    assert edit.text() == "misty forest path" and user.shown()[0] == "green1"


def test_rewording_keeps_the_marks_and_learns_only_the_last_words(user):
    user.look_for("party")
    user.like("red1", "blue1")
    user.look_for("celebration outdoors")
    assert liked(user) == ["red1", "blue1"] and user.gallery.history.searches() == []
    user.press("Ctrl+Z")
    assert user.stage.search_bar.box.edit.text() == "party" and len(liked(user)) == 2
    user.press("Ctrl+Y", "Ctrl+N")
    assert [past.text for past in user.gallery.history.searches()] == ["celebration outdoors"]


def test_words_on_another_subject_can_be_made_a_new_search(tagged):
    user = tagged
    user.look_for("lake")
    user.like("blue1")
    user.press("Ctrl+F")
    user.type("suns")
    user.press("Down", "Return")
    assert liked(user) == ["blue1"]
    user.click("Make it a new search")
    assert liked(user) == [] and user.search.query.keywords == {"sunset": True}
    past = user.gallery.history.searches()[0]
    assert (past.text, past.keywords, past.liked) == ("lake", [], 1)


@pytest.mark.parametrize("is_edit", [False, True])
def test_undoing_the_end_of_a_search_brings_it_back_with_its_marks(user, is_edit):
    def learned():
        return [(past.text, past.liked) for past in user.gallery.history.searches()]

    user.look_for("party")
    user.like("red1")
    if is_edit:
        user.press("Ctrl+N")
        user.click_row("Past searches", "party")
    user.like("blue1")
    user.click_tile("green1", "dislike")
    user.press("Ctrl+N", "Down", "Ctrl+Z")
    assert liked(user) == ["red1", "blue1"] and user.shown(user.stage.tray.disliked) == ["green1"]
    assert user.search.query.text == "party" and learned() == [("party", 1)] * is_edit
    user.press("Ctrl+Y")
    assert liked(user) == [] and learned() == [("party", 2)]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert list(user.search.query.marks.values()) == [1, 1]
    user.press("Ctrl+N")
    assert learned() == [("party", 2)]


@pytest.mark.parametrize("text", ["", "-nothing"])
def test_a_like_far_down_keeps_the_place(start, shelf, text):
    user = start(shelf, tile_width=300)
    user.look_for(text)
    user.press(*["Down"] * 9)
    grid, place = user.grid, user.grid.currentIndex().row()
    mine, following = user.shown()[place : place + 2]
    top = grid.area_of(place + 1).top()
    user.press("L")
    assert liked(user) == [mine] and user.chosen() == [following] and grid.verticalOffset()
    assert grid.currentIndex().row() == place + 1 and grid.area_of(place + 1).top() == top
    assert (mine in user.shown()) == (not text) and len(set(user.shown())) == len(user.shown())
    user.click("Best matches")
    assert grid.verticalOffset() == 0 and colours(user.shown()[:3]) == colours([mine])


def test_a_private_search_teaches_nothing(user):
    user.like("red1")
    user.click("Don’t remember this search")
    assert user.gallery.history.drafts() == []
    user.click("New search")
    assert user.gallery.history.searches() == [] and "Nothing was remembered" in user.text()
    assert not user.stage.tray.private.isChecked()


def test_quitting_learns_and_the_next_start_can_undo_it(start, shelf):
    user = start(shelf)
    user.like("red1", "red2")
    user.quit()
    user = start(shelf)
    assert "Learned from 2 pictures last time" in user.text()
    user.click("Undo")
    assert user.gallery.history.searches() == []


def test_a_search_left_by_a_crash_can_be_resumed(start, shelf, shoot):
    with Gallery.open(shelf) as gallery:
        search = gallery.search()
        search.describe("lake")
        search.like(shoot / "blue4.jpg")
    user = start(shelf)
    user.click("Resume")
    assert liked(user) == ["blue4"] and user.stage.search_bar.box.edit.text() == "lake"


def test_variety_and_rediscovery_reorder_the_results(user, set_day):
    set_day(0)
    user.like("red1", "blue1")
    user.stage.search_bar.variety.setFocus()
    user.press("Home")
    plain = user.shown()
    user.press("End")
    assert user.shown() != plain and set(user.shown()) == set(plain)
    user.press("Home")
    for _ in range(50):
        user.gallery.note_viewed(user.grid.paths[0])
    user.click("Rediscover")
    assert user.shown().index(plain[0]) > 5


def test_filters_combine_with_a_search(tagged):
    user, bar = tagged, tagged.stage.search_bar.filters
    user.click("Filters")
    user.click("Untagged")
    assert "red" not in colours(user.shown())
    bar.shape.setFocus()
    user.press("Down", "Down")
    assert user.shown() == ["portrait"] and user.find("Filters (2)")
    bar.rating.setFocus()
    user.press("Down")
    assert "No picture passes these filters" in user.text()
    user.click("Clear filters")
    assert len(user.pictures()) == 42
    user.select("portrait")
    user.menu("Picture", "Show Its Folder")
    assert user.shown() == ["portrait"] and "tall\n1 picture" in user.text()


def test_searching_by_a_picked_colour(user):
    user.menu("Search", "Search by a Colour")
    user.front.setCurrentColor(QColor(40, 70, 200))
    user.press("Return")
    assert colours(user.shown()[:8]) == {"blue"}


def test_searching_by_a_dropped_file(user, tmp_path):
    drop(user, as_mime([save_picture(tmp_path / "outside 100%.png", "green", 77)]))
    assert liked(user) == ["outside 100%"] and colours(user.shown()[:5]) <= {"green", "portrait"}
    (tmp_path / "notes.txt").write_text("no picture")
    drop(user, as_mime([tmp_path / "notes.txt"]))
    assert "notes.txt cannot be shown" in user.text()


def test_a_dropped_folder_is_added(user, tmp_path):
    drop(user, as_mime([save_picture(tmp_path / "more" / "new.jpg", "red", 55).parent]))
    assert "new" in user.shown()


def test_a_pasted_picture_survives_undo_and_redo(user):
    mime = QMimeData()
    mime.setImageData(to_qt(draw_picture("yellow", 77)))
    QGuiApplication.clipboard().setMimeData(mime)
    user.press("Ctrl+V", "Down", "Ctrl+Z")
    QGuiApplication.clipboard().clear()
    assert liked(user) == []
    user.press("Ctrl+Y")
    assert liked(user) == ["Pasted picture"] and colours(user.shown()[:5]) == {"yellow"}


def test_why_names_the_mark_that_raised_a_picture(user):
    user.like("red1")
    user.click_tile(user.shown()[0], "why")
    user.settle()
    assert "Resembles red1.jpg, which you liked" in user.text()


def test_a_theme_starts_a_search(start, shelf):
    user = start(shelf, start_on_themes=True)
    theme = user.window.context.overview.themes[0]
    user.click(theme.name)
    assert user.stage.results.isVisible()
    assert theme.name == "Green" and theme.size == len(user.pictures()) == 11
    assert colours(user.shown()) == {"green", "portrait"}
    assert user.grid.tiles.divider is None and "Theme “Green”" in user.text()
    user.click(f"Take out the theme “{theme.name}”")
    assert user.grid.tiles.divider is None and user.find(f"Open the theme “{theme.name}”")


def test_the_network_can_be_followed_into_a_search(tagged):
    user = tagged
    user.click_row("Keywords", "beach", "What It Has Learned")
    user.click("red1.jpg")
    assert "Linked to red1.jpg" in user.text()
    user.click("Back")
    user.click("Search with it")
    assert user.search.query.keywords == {"beach": True} and user.stage.results.isVisible()
