"""A model whose files are not what was installed."""

import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from tests.library.scenes import album, library, stocked  # noqa: F401
from tests.pictures import ranking
from urqe_gallery.errors import DamagedModelError
from urqe_gallery.library.storage.derived import Part, pack
from urqe_gallery.models import siglip
from urqe_gallery.models.siglip import release


@pytest.fixture
def with_damaged_model(stocked):  # noqa: F811
    """Twelve embeddings, five of them from release 1.0, and files that are not the model's."""
    store, chance = stocked._store, np.random.default_rng(0)
    keys = store.derived.has_thumbnails()
    vectors = chance.normal(size=(len(keys), siglip.EMBEDDING_SIZE)) / 28
    store.derived.save(
        {k: {"embedding": pack([Part(v)])} for k, v in zip(keys, vectors, strict=True)}
    )
    store.derived.database.rows("UPDATE parts_embedding SET checksum = NULL WHERE rowid <= 5")
    stocked.check()
    folder = siglip.model_folder() / release.FOLDER_NAME
    folder.mkdir(parents=True)
    (folder / release.TOKENIZER.name).touch()
    save_file({"vision_model.a": np.ones(3, np.float16)}, folder / release.WEIGHTS_NAME)
    assert siglip.is_installed() and not stocked.status().pending
    return stocked


def test_check_finds_it_and_queues_what_it_may_have_made(with_damaged_model):
    with pytest.raises(DamagedModelError, match="model install"):
        with_damaged_model.check()
    assert (siglip.is_installed(), with_damaged_model.status().pending) == (False, 5)
    assert with_damaged_model.check() == []
    assert with_damaged_model.status().pending == 5


def test_a_search_says_so_once_and_goes_on(with_damaged_model):
    notices = []
    with_damaged_model.notices.listen(notices.append)
    for text in ("sunset", "red"):
        assert ranking(with_damaged_model, text=text)
    assert ["damaged" in each for each in notices] == [True]


def test_indexing_makes_no_vector_with_it(with_damaged_model, photos):
    with pytest.raises(DamagedModelError):
        with_damaged_model.index(photos)
    assert with_damaged_model.status().pending == 5 + 8


def test_one_wrong_bit_in_the_real_model_is_found(semantic_model, tmp_path, monkeypatch):
    assert siglip.find_damage() is None
    monkeypatch.setenv("URQE_GALLERY_MODELS", str(shutil.copytree(semantic_model, tmp_path / "m")))
    with (release.installed_folder() / release.WEIGHTS_NAME).open("r+b") as stream:
        stream.seek(300_000_000)
        byte = stream.read(1)[0]
        stream.seek(300_000_000)
        stream.write(bytes([byte ^ 1]))
    assert siglip.find_damage()
    siglip.remove()
