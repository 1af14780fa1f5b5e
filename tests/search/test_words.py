"""Typed text and keywords in a search."""

import pytest

from tests.pictures import names, ranking, save_picture, teach


def test_text_matches_file_and_folder_names(gallery, photos):
    save_picture(photos / "Côte d'Azur/eiffelTower_2019.jpg", "blue", 9)
    save_picture(photos / "海辺の犬.jpg", "green", 9)
    gallery.index(photos)
    for text in ("Eiffel tower", "cote", "towers 2019"):
        assert next(iter(ranking(gallery, text=text))) == "eiffelTower_2019"
    assert next(iter(ranking(gallery, text="犬"))) == "海辺の犬"


@pytest.mark.parametrize("text", ['"', "a' OR 1=1 --", "NEAR(a b)", "*", "-", "%_", "\0", "\udcff"])
def test_any_text_is_only_text(indexed, text):
    search = indexed.search()
    search.describe(text)
    assert len(search.images(20)) == 20
    assert indexed.advice.complete(text) == []


def test_more_wanted_keywords_come_first_and_then_look_alikes(indexed, photos):
    indexed.tag([photos / "red0.jpg", photos / "red1.jpg"], "Sunset")
    indexed.tag([photos / "red1.jpg", photos / "red2.jpg"], "sea")
    search = indexed.search()
    search.like_keyword("sunset ")
    search.like_keyword("SEA")
    matches = search.images(5, variety=0.0)
    assert names(matches)[0] == "red1"
    assert set(names(matches)[1:3]) == {"red0", "red2"}
    assert set(names(matches)[3:]) == {"red3", "red4"}
    assert [m.score for m in matches] == sorted((m.score for m in matches), reverse=True)


def test_a_parent_finds_its_children_and_namesakes_stay_apart(indexed, photos):
    indexed.tag([photos / "red0.jpg"], "Places|Georgia")
    indexed.tag([photos / "blue0.jpg"], "People|Georgia")
    assert next(iter(ranking(indexed, text="places"))) == "red0"
    assert set(list(ranking(indexed, text="Georgia"))[:2]) == {"red0", "blue0"}
    search = indexed.search()
    search.like_keyword("People|Georgia")
    page = search.page(20, variety=0.0)
    assert names(page.matches)[0] == "blue0"
    assert {match.path.stem: match.score for match in page.matches}["red0"] < 0.5


def test_an_excluded_keyword_filters_its_pictures_out(indexed, photos):
    indexed.tag([photos / "red1.jpg"], "old people")
    by_chip, by_minus = indexed.search(), indexed.search()
    by_chip.dislike_keyword("Old People")
    by_minus.describe('red -"old people"')
    for search in (by_chip, by_minus):
        assert len(search.images(20)) == 19
        assert "red1" not in names(search.images(20))
    by_chip.unmark_keyword("old people")
    assert len(by_chip.images(20)) == 20


def test_a_minus_excludes_a_name_but_a_hyphen_does_not(indexed):
    assert {name[:-1] for name in ranking(indexed, text="-red")} == {"green", "blue", "yellow"}
    assert {name[:-1] for name in list(ranking(indexed, text="dark-red"))[:5]} == {"red"}


def test_keywords_are_suggested_from_pictures_and_from_keywords(indexed, photos):
    indexed.tag([photos / "red0.jpg"], "sunset")
    teach(indexed, [photos / "blue0.jpg"], keywords=["boats", "harbour"])
    search = indexed.search()
    search.like(photos / "red1.jpg")
    assert search.keywords(1)[0].name == "sunset"
    search = indexed.search()
    search.like_keyword("Boats")
    suggested = [each.name for each in search.keywords()]
    assert suggested[0] == "harbour"
    assert "boats" not in suggested
    assert names(search.images(1)) == ["blue0"]


def test_completion_offers_keywords_phrases_and_next_words(indexed, photos):
    indexed.tag([photos / "red0.jpg"], "Places|Sunderland")
    for text in ("sunny red door", "old red door", "blue window"):
        teach(indexed, [photos / "red0.jpg"], text=text)
    offered = [(each.kind, each.text) for each in indexed.advice.complete("sun")]
    assert offered[:2] == [("keyword", "Places|Sunderland"), ("phrase", "sunny red door")]
    assert indexed.advice.complete("shiny red ")[0].text == "shiny red door"


def test_a_like_raises_pictures_that_share_its_keyword(indexed, photos):
    indexed.tag([photos / "red0.jpg", photos / "blue0.jpg", photos / "green0.jpg"], "Rex")
    search = indexed.search()
    search.like(photos / "red0.jpg")
    assert set(names(search.images(6, variety=0.0))[4:]) == {"blue0", "green0"}
    assert search.why(photos / "blue0.jpg")[0].text == "Shares “Rex” with red0.jpg"


def test_likes_choose_among_the_pictures_that_match_the_words(indexed, photos):
    indexed.tag(photos.iterdir(), "toys")
    indexed.tag(photos.glob("[rby]*"), "wooden toys")
    search = indexed.search()
    search.describe("toys")
    search.like(photos / "green0.jpg")
    assert set(names(search.images(4))) == {"green1", "green2", "green3", "green4"}


def test_an_unknown_word_suggests_no_keywords(indexed, photos):
    indexed.tag(photos.iterdir(), "toys")
    search = indexed.search()
    search.describe("zorp")
    assert search.keywords() == []
