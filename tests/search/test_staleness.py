"""A search or a gallery that stays open while the library changes under it."""

import numpy as np
import pytest

from tests.pictures import names, ranking, save_picture, teach
from urqe_gallery import Gallery
from urqe_gallery.library.storage import snapshots
from urqe_gallery.library.storage.derived import PHRASE, Part, pack
from urqe_gallery.models import siglip
from urqe_gallery.search.ranking.candidates import Candidates


def scores(search):
    return {match.path.stem: match.score for match in search.images(100, variety=0.0)}


def test_a_deleted_picture_stops_counting_and_can_be_unmarked(indexed, photos, tmp_path):
    search = indexed.search()
    search.mark([photos / "red0.jpg", photos / "blue0.jpg"], 1.0)
    search.images()
    (photos / "red0.jpg").rename(tmp_path / "binned.jpg")
    indexed.index(photos)
    assert scores(search) == pytest.approx(ranking(indexed, [photos / "blue0.jpg"]), abs=1e-5)
    search.unmark(photos / "red0.jpg")
    assert search.finish().count == 1


def test_an_example_that_is_then_indexed_becomes_an_ordinary_mark(indexed, tmp_path):
    first, second = (save_picture(tmp_path / f"new/{n}.png", "red", n) for n in (50, 51))
    search = indexed.search()
    search.mark([first, second], 1.0)
    search.images()
    indexed.index(first.parent)
    assert not {"50", "51"} & scores(search).keys()
    search.unmark(first)
    assert search.marks == {second: 1.0}
    assert search.finish().count == 1


def test_an_example_that_is_replaced_is_read_again(indexed, tmp_path):
    search = indexed.search()
    search.like(save_picture(tmp_path / "clip.png", "red", 9))
    search.images()
    search.unmark(tmp_path / "clip.png")
    search.like(save_picture(tmp_path / "clip.png", "blue", 9))
    assert names(search.images(1))[0].startswith("blue")


def test_an_open_search_follows_its_keywords(indexed, photos):
    indexed.tag([photos / "red0.jpg"], "Pets|Rex")
    search = indexed.search()
    search.like_keyword("Pets|Rex")
    indexed.keywords.rename("Pets", "Dogs")
    assert search.marked_keywords == {"Dogs|Rex": True}
    deletion = indexed.keywords.delete("Dogs")
    assert search.marked_keywords == {}
    deletion.undo()
    assert names(search.images(1)) == ["red0"]
    search.unmark_keyword("Pets|Rex")
    assert search.marked_keywords == {}


def test_finishing_does_not_bring_a_former_name_back(indexed, photos):
    indexed.tag([photos / "red0.jpg"], "rex")
    search = indexed.search()
    search.like_keyword("rex")
    search.like(photos / "red1.jpg")
    indexed.keywords.rename("rex", "fido")
    search.finish()
    assert indexed.history.searches()[0].keywords == ["fido"]


def test_a_review_follows_answers_that_are_changed_elsewhere(indexed, photos):
    indexed.tag([photos / "red0.jpg"], "rex")
    review = indexed.review("rex")
    change = review.accept([photos / "blue0.jpg"])
    accepted = review.page()
    change.undo().undo()
    assert review.page() == accepted
    indexed.untag([photos / "blue0.jpg"], "rex")
    assert not any(name.startswith("blue") for name in names(review.page(8).matches))


def test_an_interrupted_answer_leaves_the_search_sound(indexed, photos, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    search = indexed.search(keep=False)
    search.images()
    search.like(photos / "red0.jpg")
    with monkeypatch.context() as patch:
        patch.setattr(Candidates, "add_marks", interrupt)
        with pytest.raises(KeyboardInterrupt):
            search.images()
    assert scores(search) == ranking(indexed, [photos / "red0.jpg"])


def test_forgetting_leaves_no_phrase_in_memory(indexed, photos):
    teach(indexed, [photos / "red0.jpg"], text="secret garden")
    assert indexed.advice.complete("secret ")
    indexed._index.phrases._recent["secret garden"] = np.zeros(1)
    indexed.forget_everything(clear_backups=True)
    for holder in (indexed.advice._completer, indexed._index.phrases):
        assert "secret" not in repr(vars(holder))


def test_forgetting_deletes_only_our_own_caches(indexed):
    (indexed.directory / ".cache").mkdir()
    (indexed.directory / "theirs.cache").touch()
    indexed.forget_everything()
    assert {path.name for path in indexed.directory.glob("*.cache")} == {".cache", "theirs.cache"}


def test_another_program_does_not_save_forgotten_searches(indexed, photos):
    with Gallery.open(indexed.directory) as other:
        ranking(other, [photos / "red0.jpg"])
        for number in range(5):
            teach(other, [photos / f"red{number}.jpg", photos / "blue0.jpg"])
        indexed.forget_everything(clear_backups=True)
    saved, _ = snapshots.load(indexed._store, "network", lambda *both: both)
    assert saved == indexed._store.database.value("SELECT revision FROM state")


def test_a_damaged_cache_is_never_believed(gallery):
    arrays = {"long": np.arange(9000), "short": np.ones(3)}
    snapshots.save(gallery._store, "pictures", 0, arrays)
    path = gallery.directory / "pictures.cache"
    whole = path.read_bytes()
    damaged = [b"", whole[:-30], whole.replace(b"(9000,)", b"(1000,)")]
    for at in range(whole.index(b"PK\1\2"), len(whole)):
        damaged.append(whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :])
    for content in damaged:
        path.write_bytes(content)
        if snapshot := snapshots.load(gallery._store, "pictures", lambda *both: both):
            np.testing.assert_equal(snapshot, (0, arrays))


def test_a_phrase_whose_vector_comes_late_is_remembered(indexed, photos):
    for text in ("early", "late"):
        teach(indexed, [photos / "red0.jpg"], text=text)
    for count, text in enumerate(("late", "early"), 1):
        indexed._store.derived.save({text: {PHRASE: pack([Part(np.ones(siglip.EMBEDDING_SIZE))])}})
        assert len(indexed._index.phrases.remembered()[0]) == count


def test_a_search_follows_the_model_coming_and_going(
    semantic_model, gallery, tmp_path, monkeypatch
):
    for number in range(2):
        save_picture(tmp_path / f"few/{number}.jpg", "red", number)
    gallery.index(tmp_path / "few")
    search = gallery.search(keep=False)
    search.describe("a world with rings")
    understood = scores(search)
    monkeypatch.setenv("URQE_GALLERY_MODELS", str(tmp_path / "none"))
    assert len(set(scores(search).values())) == 1
    monkeypatch.setenv("URQE_GALLERY_MODELS", str(semantic_model))
    assert scores(search) == understood
