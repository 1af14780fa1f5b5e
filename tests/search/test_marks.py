"""Likes and dislikes, in libraries of every small size."""

import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.pictures import draw_picture, names, ranking, save_picture
from urqe_gallery import Gallery, GalleryError, limits


@pytest.mark.parametrize("size", [0, 1, 2, 5, 20])
def test_every_size_of_library_answers(gallery, tmp_path, size):
    folder = tmp_path / "few"
    folder.mkdir()
    paths = [save_picture(folder / f"{n}.png", "red", n) for n in range(size)]
    assert gallery.index(folder).added == size
    search = gallery.search()
    assert {match.path for match in search.images(50)} == set(paths)
    search.describe("unheard of")
    search.mark(paths[:1], 1.0)
    page = search.page(50, variety=1.0)
    assert {match.path for match in page.matches} == set(paths[1:])
    assert page.total == len(paths[1:])
    assert all(0 <= match.score <= 1 for match in page.matches)
    assert search.keywords() == []
    assert len(search.questions(3)) == min(3, len(paths[1:]))


@pytest.mark.parametrize("others", [0, 3])
def test_a_like_raises_a_near_twin_and_a_dislike_lowers_it(gallery, tmp_path, others):
    first = save_picture(tmp_path / "few/first.png")
    save_picture(tmp_path / "few/twin.jpg", quality=90)
    for number in range(others):
        save_picture(tmp_path / f"few/{number}.png", "blue", number)
    gallery.index(tmp_path / "few")
    search = gallery.search()
    search.dislike(first)
    lowered = {match.path.stem: match.score for match in search.images(variety=0.0)}
    assert lowered["twin"] < ranking(gallery)["twin"] < ranking(gallery, [first])["twin"]


def test_a_like_brings_its_colour_first(indexed, photos):
    scores = ranking(indexed, [photos / "green0.jpg"])
    assert set(list(scores)[:4]) == {"green1", "green2", "green3", "green4"}
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert "green0" not in scores


def test_only_dislikes_send_their_colour_last(indexed, photos):
    search = indexed.search()
    search.dislike(photos / "blue0.jpg")
    search.dislike(str(photos / "blue1.jpg"))
    assert set(names(search.images(18, variety=0.0))[-3:]) == {"blue2", "blue3", "blue4"}
    assert search.page().likely is None


def test_without_evidence_the_newest_come_first(gallery, photos):
    order = sorted(photos.iterdir(), key=lambda path: path.name[::-1])
    for age, path in enumerate(order):
        os.utime(path, (1e9 - age, 1e9 - age))
    gallery.index(photos)
    assert [match.path for match in gallery.search().images(20)] == order


def test_a_weaker_grade_is_weaker_evidence(indexed, photos):
    scores = []
    for grade in (0.2, 0.6, 1.0):
        search = indexed.search(keep=False)
        search.like(photos / "red0.jpg", grade)
        scores.append(search.images(1)[0].score)
    assert scores == sorted(set(scores))


def test_an_outside_picture_is_an_example_and_is_not_added(indexed, tmp_path):
    outside = save_picture(tmp_path / "elsewhere.png", "yellow", 99)
    search = indexed.search()
    search.like(outside)
    assert {name[:-1] for name in names(search.images(5))} == {"yellow"}
    assert indexed.status().pictures == 20
    outside.unlink()
    resumed = indexed.reopen(indexed.history.drafts()[0].id)
    assert resumed.images(5) == search.images(5)
    resumed.unmark(outside)
    assert resumed.marks == {}


def test_a_part_of_a_picture_finds_its_like(indexed, tmp_path):
    halves = draw_picture("red", 7, (192, 72))
    halves.paste(draw_picture("blue", 7), (96, 0))
    halves.save(tmp_path / "halves.png")
    search = indexed.search()
    search.like_part(tmp_path / "halves.png", (0.5, 0, 1, 1))
    assert {name[:-1] for name in names(search.images(5))} == {"blue"}


def test_bad_input_is_refused_and_changes_nothing(indexed, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MARKS_IN_SEARCH", 1)
    (tmp_path / "notes.jpg").write_text("no picture")
    search = indexed.search()
    search.like(photos / "red0.jpg")
    for mistake, message in [
        (lambda: search.like(photos / "absent.jpg"), "absent.jpg"),
        (lambda: search.like(tmp_path / "notes.jpg"), "notes.jpg"),
        (lambda: search.like(photos / "red1.jpg"), "at most 1 marks"),
        (lambda: search.like(photos / "red0.jpg", float("nan")), "between 0 and 1"),
        (lambda: search.describe("x" * 1001), "1,000 characters"),
        (lambda: search.like_keyword("  "), "empty"),
        (lambda: search.images(variety=2), "Variety"),
        (lambda: search.images(-1), "negative"),
    ]:
        with pytest.raises(GalleryError, match=message):
            mistake()
    assert search.marks == {photos / "red0.jpg": 1.0}
    assert search.images(0) == []


def test_a_search_sees_pictures_that_another_program_adds(indexed, photos):
    search = indexed.search()
    search.like(photos / "red0.jpg")
    search.images()
    save_picture(photos / "late.jpg", "red", 0, quality=76)
    with Gallery.open(indexed.directory) as other:
        other.index(photos)
    assert names(search.images(1)) == ["late"]


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    steps=st.lists(st.tuples(st.integers(0, 19), st.sampled_from([1.0, 0.0, None])), max_size=12)
)
def test_the_ranking_depends_on_the_marks_and_not_on_their_story(indexed, photos, steps):
    paths = sorted(photos.iterdir())
    winding = indexed.search(keep=False)
    for number, value in steps:
        winding.mark([paths[number]], value)
        winding.images()
    direct = indexed.search(keep=False)
    for path, value in sorted(winding.marks.items()):
        direct.mark([path], value)
    scores = [{m.path: m.score for m in each.images(20, 0.0)} for each in (winding, direct)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)
