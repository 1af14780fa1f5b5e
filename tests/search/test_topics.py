"""What was taught, as topics: which searches make one, its name, and taking it back."""

import random
import shutil

import pytest

from tests.pictures import COLOURS, names, ranking, save_picture, teach
from urqe_gallery import Gallery
from urqe_gallery.errors import LimitError, NotFoundError


@pytest.fixture(scope="module")
def every(tmp_path_factory):
    """Sixty pictures in a fixed, mixed order, with a library of them beside their folder."""
    folder = tmp_path_factory.mktemp("topics") / "photos"
    paths = [save_picture(folder / f"{c}{n}.jpg", c, n) for n in range(15) for c in COLOURS]
    with Gallery.open(folder.with_name("library")) as gallery:
        gallery.index(folder)
    return paths


@pytest.fixture
def fresh(every, tmp_path):
    library = shutil.copytree(every[0].parent.with_name("library"), tmp_path / "fresh")
    with Gallery.open(library) as gallery:
        yield gallery


def listed(gallery):
    return [(each.title, len(each.searches)) for each in gallery.topics.all()]


@pytest.mark.parametrize("seed", range(3))
def test_short_searches_make_one_topic_whatever_else_was_selected(fresh, every, seed):
    chance = random.Random(seed)
    sets = {"portfolio": every[:12], "client": every[12:24], "": every[24:36]}
    for number in range(15):
        for word, members in sets.items():
            teach(fresh, chance.sample(members, 3), text="" if number % 3 else word)
    teach(fresh, every)
    teach(fresh, [every[0], every[12], every[24], *every[40:50]])
    topics = fresh.topics.all()
    assert [len(each.searches) for each in topics] == [1, 1, 15, 15, 15]
    for topic, (word, members) in zip(reversed(topics), sets.items(), strict=False):
        assert topic.words == ([word] if word else [])
        assert {each.path for each in fresh.topics.pictures(topic)} <= set(members)


def test_words_join_searches_and_a_stray_picture_does_not(fresh, every):
    teach(fresh, every[:3], text="My Dogs")
    teach(fresh, every[3:6], keywords=["dog"])
    teach(fresh, every[6:8], text="my dogs")
    teach(fresh, every[7:10], text="beach")
    teach(fresh, every[7:11], text="seaside")
    teach(fresh, every[:8] + every[20:35], text="animals")
    fresh.search().like(every[0])
    assert listed(fresh) == [("animals", 1), ("seaside", 2), ("My Dogs", 3)]
    assert [each.words for each in fresh.topics.all(text="BEACH")] == [["seaside", "beach"]]
    assert [each.title for each in fresh.topics.all(1, start=1)] == ["seaside"]


def test_a_name_holds_and_joins_and_can_be_undone(fresh, every):
    teach(fresh, every[:3], text="portfolio")
    fresh.topics.rename(fresh.topics.all()[0], " Best  work ")
    teach(fresh, every[3:6], text="portfolio")
    teach(fresh, every[10:13])
    change = fresh.topics.rename(fresh.topics.all()[0], "best work")
    assert listed(fresh) == [("best work", 3)]
    change.undo()
    plain, named = fresh.topics.all()
    assert plain.title.startswith("3 pictures, ") and named.words == ["Best work", "portfolio"]
    fresh.tag(every[10:13], "Places|Rome")
    assert fresh.topics.get(plain.id).title == "Rome"
    with pytest.raises(LimitError):
        fresh.topics.rename(plain, "x" * 1_001)


def test_removing_and_forgetting_are_as_if_never_taught(fresh, every):
    def rankings():
        found = ranking(fresh, every[:1]), ranking(fresh, text="zorb"), ranking(fresh, [wrong])
        return {(n, name): score for n, each in enumerate(found) for name, score in each.items()}

    def near(scores):
        return pytest.approx(scores, abs=1e-4)

    wrong = every[30]
    teach(fresh, [wrong, every[41], every[42], every[43]], text="other")
    untaught = rankings()
    teach(fresh, every[:3], text="zorb")
    teach(fresh, every[1:4], [every[20]], text="zorb")
    right = rankings()
    fresh.topics.forget(fresh.topics.all()[0])
    assert rankings() == near(untaught) != right

    teach(fresh, [*every[:3], wrong], text="zorb")
    teach(fresh, [wrong], text="zorb")
    teach(fresh, every[1:4], [every[20]], text="zorb")
    misled, topic = rankings(), fresh.topics.all()[0]
    change = fresh.topics.remove(topic, wrong)
    assert rankings() == near(right) != misled
    assert (change.count, listed(fresh)) == (1, [("zorb", 2), ("other", 1)])
    change.undo()
    assert rankings() == near(misled) and fresh.topics.reread(topic) == topic
    forgotten = fresh.topics.forget(topic)
    assert fresh.topics.reread(topic) is None
    with pytest.raises(NotFoundError):
        fresh.topics.forget(topic)
    forgotten.undo()
    assert rankings() == near(misled)


def test_a_forgotten_topic_leaves_its_name_in_no_file(fresh, every):
    teach(fresh, every[:3])
    fresh.topics.rename(fresh.topics.all()[0], "quokka")
    fresh.topics.forget(fresh.topics.all()[0])
    assert not [each for each in fresh.directory.glob("*.db*") if b"quokka" in each.read_bytes()]


def test_the_latest_mark_decides_whether_a_picture_is_liked(fresh, every):
    teach(fresh, every[:3], text="zorb")
    teach(fresh, every[1:2], every[:1], text="zorb")
    (topic,) = fresh.topics.all()
    pictures = fresh.topics.pictures(topic)
    assert names(pictures) == ["green0", "blue0", "red0"]
    assert [each.score for each in pictures] == [1, 1, 0] and topic.covers == every[1:3]


def test_imported_topics_show_without_their_pictures(fresh, every, gallery, tmp_path):
    teach(fresh, every[:3], text="portfolio")
    teach(fresh, every[1:4])
    teach(fresh, every[10:12])
    fresh.export_model(tmp_path / "model.npz")
    gallery.import_model(tmp_path / "model.npz")
    topic = gallery.topics.all(text="portfolio")[0]
    assert (topic.imported, topic.liked, topic.absent, topic.covers) == (2, 0, 4, [])
    assert len(gallery.topics.all()) == 2
    gallery.index(every[0].parent)
    assert set(gallery.topics.reread(topic).covers) == set(every[:4])


def test_a_starter_word_names_only_what_it_fits(semantic_model, gallery, real_photos):
    gallery.index(real_photos)
    parts = [sorted((real_photos / each).glob("*.jpg")) for each in ("planets", "underwater")]
    teach(gallery, parts[0][:6])
    teach(gallery, [parts[0][-1], parts[1][0], *sorted(real_photos.glob("farm*/*.jpg"))[:2]])
    mixed, planets = gallery.topics.all()
    assert mixed.title.startswith("4 pictures, ")
    assert planets.title in ("planet", "space", "moon", "astronomy")
