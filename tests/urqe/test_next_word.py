import pytest

from urqe_gallery.urqe import NextWord
from urqe_gallery.urqe.next_word import BOUNDARY, UNKNOWN

PHRASES = ["red front door", "small front garden", "red roses", "rainy day"]
SENTENCES = [phrase.split() for phrase in PHRASES] * 20


@pytest.fixture(scope="module")
def model():
    return NextWord.fit(SENTENCES)


def test_the_word_before_last_decides_between_followers(model):
    assert model.suggest(["red", "front"], n=2) == ["door", "garden"]
    assert model.suggest(["small", "front"], n=2) == ["garden", "door"]


def test_a_prefix_narrows_the_suggestions(model):
    assert model.suggest([], "r") == ["red", "rainy", "roses"]
    assert model.suggest(["red"], "r", 1) == ["roses"]
    assert model.suggest([], "<") == []


@pytest.mark.parametrize("previous", [[], ["red"], ["never", "seen"], ["a", "red", "roses"]])
def test_probabilities_are_a_distribution(model, previous):
    probabilities = model.probabilities(previous)
    assert sum(probabilities.values()) == pytest.approx(1)
    assert min(probabilities.values()) > 0


def test_the_end_of_a_sentence_is_predicted(model):
    probabilities = model.probabilities(["red", "roses"])
    assert max(probabilities, key=probabilities.get) == BOUNDARY


def test_only_the_commonest_words_are_kept():
    assert NextWord.fit(SENTENCES, vocabulary=2).words == [BOUNDARY, UNKNOWN, "front", "red"]


def test_one_phrase_is_enough_and_none_is_no_error():
    assert NextWord.fit([["red", "door"], ["blue", "sky"]]).suggest(["red"], n=1) == ["door"]
    assert NextWord.fit([[]]).suggest(["red"]) == []


def test_an_unsplit_sentence_is_refused():
    with pytest.raises(ValueError, match="list of words"):
        NextWord.fit(["red door"])
