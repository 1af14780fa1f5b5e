"""Leaving out and forgetting reach a word wherever it stands, and a draft is learned once."""

import pytest

from tests.library.scenes import counts
from tests.pictures import ranking, teach
from urqe_gallery import Gallery
from urqe_gallery.library.storage.derived import PHRASE


@pytest.fixture
def pair(album):
    return [album / "red0.jpg", album / "blue0.jpg"]


def traces(gallery):
    files = [path for path in gallery.directory.iterdir() if path.is_file()]
    # Closing a database file would drop this process's locks on it, which no other needs here.
    return [path.name for path in files if b"quokka" in path.read_bytes().lower()]


def edit(gallery):
    search = gallery.reopen(gallery.history.searches()[0].id)
    search.describe("another animal")
    return search.finish()


@pytest.mark.parametrize("forget", [lambda g: g.history.forget(g.history.searches()[0].id), edit])
def test_a_forgotten_phrase_leaves_no_trace_and_undo_brings_all_back(stocked, pair, forget):
    teach(stocked, pair, text="Quokka at dusk")
    derived, embedding = stocked._store.derived, {"quokka at dusk": (bytes(1536), None)}
    derived.save({key: {PHRASE: packed} for key, packed in embedding.items()})
    scores = ranking(stocked, text="quokkas")
    assert stocked.advice.complete("quokka ")
    change = forget(stocked)
    assert traces(stocked) == []
    assert "quokka" not in repr(vars(stocked.advice._completer)).lower()
    redo = change.undo()
    assert ranking(stocked, text="quokkas") == pytest.approx(scores)
    assert derived.packed(PHRASE, embedding) == embedding
    redo.undo()
    assert traces(stocked) == []


def test_drafts_keywords_and_imports_leave_no_trace(stocked, pair, tmp_path):
    search = stocked.search()
    search.describe("a quokka draft")
    search.discard()
    assert traces(stocked) == []
    stocked.tag(pair, "Quokkas|Small")
    learned = teach(stocked, pair, text="quokka island")
    stocked.export_model(tmp_path / "model.npz")
    learned.undo()
    stocked.keywords.rename("Quokkas", "Animals")
    assert traces(stocked) == []
    stocked.import_model(tmp_path / "model.npz")
    assert traces(stocked)
    stocked.history.undo_import(stocked.history.imports()[0].id)
    assert traces(stocked) == []
    assert counts(stocked) == {"Animals": 2, "Animals|Small": 2}


def test_undo_follows_a_word_that_was_erased_and_entered_again(stocked, pair):
    tagging = stocked.tag(pair[:1], "Places|Rome")
    deletion = stocked.keywords.delete("Places")
    stocked.tag(pair[1:], "places|rome")
    deletion.undo()
    assert counts(stocked) == {"places": 2, "places|rome": 2}
    tagging.undo()
    assert [stocked.keywords_of(path) for path in pair] == [set(), {"places|rome"}]


@pytest.mark.parametrize("is_edit", [False, True])
@pytest.mark.parametrize("goes_on", [False, True])
def test_a_draft_that_two_windows_finish_is_learned_once(stocked, pair, album, is_edit, goes_on):
    if is_edit:
        teach(stocked, pair[:1])
    first = stocked.reopen(stocked.history.searches()[0].id) if is_edit else stocked.search()
    first.mark(pair, 1.0)
    with Gallery.open(stocked.directory) as other:
        second = other.reopen(other.history.drafts()[0].id)
        second.like(album / "green0.jpg")
        assert first.finish().count == 3
        if goes_on:
            second.like(album / "green1.jpg")
        second.finish()
    assert [each.liked for each in stocked.history.searches()] == [3 + goes_on]
    assert stocked.history.drafts() == []


@pytest.mark.parametrize(
    ("word", "gone", "kept"),
    [
        ("Marta", ["Marta's party", "People|Marta Example", "MARTAS", "Mártá|Dog"], ["Martapura"]),
        ("People|McKay", ["People|McKay", "mckay farm"], ["People|Kay"]),
        ("an", ["An in Hanoi"], ["Ann"]),
        ("New York", ["Places|new york city"], ["York", "New"]),
        ("Family", ["Family|Ada", "Ada at school"], ["school"]),
        ("?!", ["?!"], ["what"]),
    ],
)
def test_a_word_is_left_out_wherever_it_stands(stocked, pair, tmp_path, word, gone, kept):
    for name in gone + kept:
        stocked.tag(pair, name)
    teach(stocked, pair, text=gone[0].replace("|", " "))
    preview = stocked.exchange.preview_export()
    assert preview.left_out([word]) == {*gone, *preview.phrases}
    written = stocked.export_model(tmp_path / "model.npz", [word])
    assert (set(written.keywords), written.phrases) == (set(kept), [])


def test_a_graph_leaves_out_file_names_too_and_no_export_holds_a_removed_keyword(
    stocked, pair, tmp_path
):
    stocked.tag(pair, "secret")
    stocked.untag(pair, "secret")
    teach(stocked, pair, text="blue things")
    assert stocked.exchange.preview_export().keywords == []
    stocked.exchange.export_graph(tmp_path / "graph.graphml", "Blue")
    text = (tmp_path / "graph.graphml").read_text()
    assert "red0.jpg" in text and "blue" not in text and "secret" not in text
