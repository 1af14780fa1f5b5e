"""Tagging, the hierarchy, and keeping the vocabulary in order."""

import unicodedata

import pytest

from tests.library.scenes import counts
from tests.pictures import names, ranking, teach
from urqe_gallery.errors import CancelledError, InvalidInputError, NotFoundError


@pytest.fixture
def trio(album):
    return [album / f"{colour}0.jpg" for colour in ("red", "green", "blue")]


@pytest.fixture
def tagged(stocked, trio):
    red, green, blue = trio
    stocked.tag([red], "Places|France|Paris")
    stocked.tag([red, green], "Places|Georgia")
    stocked.tag([blue], "People|Georgia")
    stocked.keywords.reject([blue], "Places|Spain")
    teach(stocked, [green], keywords=["Places|Georgia"])
    return stocked


def state(gallery, trio):
    own = [gallery.keywords_of(path) for path in trio]
    past = [each.keywords for each in gallery.history.searches()]
    query = "SELECT picture, name FROM refusals JOIN words ON id = word"
    refusals = set(gallery._store.database.rows(query))
    return counts(gallery), own, past, refusals, gallery.exchange.preview_export()


def test_spellings_are_one_keyword_shown_as_first_typed(stocked, trio):
    spellings = ["Café", " café ", unicodedata.normalize("NFD", "CAFÉ")]
    for path, spelling in zip(trio, spellings, strict=True):
        stocked.tag([path], spelling)
    stocked.tag(trio[0], "CAFÉ | Terrace")
    assert counts(stocked) == {"Café": 3, "Café|Terrace": 1}
    assert stocked.untag(trio, "café").count == 3


def test_a_parent_counts_and_finds_its_children(tagged):
    assert list(counts(tagged).items()) == [
        *(("People", 1), ("People|Georgia", 1), ("Places", 2)),
        *(("Places|France", 1), ("Places|France|Paris", 1), ("Places|Georgia", 2)),
    ]
    search = tagged.search(keep=False)
    search.like_keyword("Places")
    assert set(names(search.images(2))) == {"red0", "green0"}


def test_renaming_carries_children_history_and_rejections(tagged, trio):
    assert tagged.keywords.rename("places", "Travel|Where").count == 3
    assert tagged.keywords_of(trio[0]) == {"Travel|Where|France|Paris", "Travel|Where|Georgia"}
    assert tagged.history.searches()[0].keywords == ["Travel|Where|Georgia"]
    assert not any("Places" in name for name in tagged.exchange.preview_export().keywords)


def test_renaming_can_change_only_the_spelling(tagged, trio):
    tagged.keywords.rename("Places|France", "places|FRANCE")
    assert tagged.keywords_of(trio[0]) == {"Places|FRANCE|Paris", "Places|Georgia"}


def test_merging_counts_each_picture_once(tagged):
    tagged.keywords.merge(["Places", "Places|Georgia", "People|Georgia", "places"], "G")
    assert counts(tagged) == {"G": 3, "G|France": 1, "G|France|Paris": 1}


def test_deleting_takes_children_and_leaves_the_searches(tagged):
    assert tagged.keywords.delete("Places").count == 3
    assert list(counts(tagged)) == ["People", "People|Georgia"]
    assert [(each.keywords, each.liked) for each in tagged.history.searches()] == [([], 1)]


@pytest.mark.parametrize(
    "action",
    [
        lambda gallery, trio: gallery.tag(trio, "Places|Spain"),
        lambda gallery, trio: gallery.untag(trio, "Places|Georgia"),
        lambda gallery, trio: gallery.keywords.reject(trio, "it's; --"),
        lambda gallery, trio: gallery.keywords.rename("Places", "PLACES"),
        lambda gallery, trio: gallery.keywords.rename("Places|France", "Places"),
        lambda gallery, trio: gallery.keywords.merge(["Places|France|Paris"], "Places|Georgia"),
        lambda gallery, trio: gallery.keywords.delete("Places"),
        lambda gallery, trio: gallery.history.forget(gallery.history.searches()[0].id),
        lambda gallery, trio: teach(gallery, trio, text="all three"),
    ],
    ids=["tag", "untag", "reject", "respell", "lift", "merge", "delete", "forget", "finish"],
)
def test_every_change_can_be_undone_and_redone(tagged, trio, action):
    before, scores = state(tagged, trio), ranking(tagged, trio[:1])
    change = action(tagged, trio)
    after = state(tagged, trio)
    assert after != before
    for _ in range(2):
        redo = change.undo()
        assert state(tagged, trio) == before
        assert ranking(tagged, trio[:1]) == pytest.approx(scores, abs=1e-4)
        change = redo.undo()
        assert state(tagged, trio) == after


def test_a_rename_can_be_undone_after_the_old_name_was_used_again(stocked, trio):
    stocked.tag(trio, "dog")
    renaming = stocked.keywords.rename("dog", "hound")
    stocked.tag(trio[:1], "dog")
    renaming.undo()
    assert counts(stocked) == {"dog": 3}


def test_an_undo_that_is_past_hope_says_so(stocked, trio):
    stocked.tag(trio, "dog")
    deletion = stocked.keywords.delete("dog")
    stocked.forget_everything()
    with pytest.raises(InvalidInputError, match="no longer be undone"):
        deletion.undo()


def test_a_rejection_is_remembered_until_the_user_tags(stocked, album):
    stocked.tag([album / "red0.jpg", album / "red1.jpg"], "ruby")
    last = album / "red2.jpg"

    def is_suggested():
        return "ruby" in [each.name for each in stocked.advice.keywords_for([last])]

    assert is_suggested()
    assert stocked.keywords.reject([last, album / "red0.jpg"], "ruby").count == 1
    assert not is_suggested()
    stocked.tag([last], "ruby")
    assert counts(stocked) == {"ruby": 3}


def test_a_refused_or_cancelled_request_changes_nothing(tagged, trio):
    def cancel(*step):
        raise CancelledError

    before = state(tagged, trio)
    for error, action in [
        (NotFoundError, lambda: tagged.tag([*trio, "absent.jpg"], "new")),
        (InvalidInputError, lambda: tagged.tag(trio, " | ")),
        (CancelledError, lambda: tagged.tag(trio, "new", cancel)),
        (NotFoundError, lambda: tagged.keywords.merge(["People", "absent"], "new")),
        (NotFoundError, lambda: tagged.keywords.delete("Pla")),
        (InvalidInputError, lambda: tagged.keywords.rename("Places", "Places|Near")),
    ]:
        with pytest.raises(error):
            action()
    assert state(tagged, trio) == before
