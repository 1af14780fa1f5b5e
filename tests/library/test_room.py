"""What a library takes on disk, and giving that back."""

import hashlib
import io
import os
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tests.library.scenes import counts, shown
from urqe_gallery import Gallery
from urqe_gallery.library.indexing.likeness import digest_of, sketch_of, thumbnail_of
from urqe_gallery.library.storage.derived import Derived
from urqe_gallery.media.pixels import thumbnail_bytes


def noise(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(256, size=(200, 300, 3), dtype="B"))


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    """A library with two folders: one picture in `kept`, and sixteen in `gone`."""
    root = tmp_path_factory.mktemp("room")
    with Gallery.open(root / "library") as gallery:
        for name, seeds in (("kept", [0]), ("gone", range(1, 17))):
            (root / name).mkdir()
            for seed in seeds:
                noise(seed).save(root / name / f"{seed}.png")
            gallery.index(root / name)
        gallery.tag([root / "kept" / "0.png"], "kept")
    return root


def copy_of(stocked, tmp_path, is_upgraded):
    library = shutil.copytree(stocked / "library", tmp_path / "library")
    if is_upgraded:
        with closing(sqlite3.connect(library / "derived.db")) as connection:
            connection.executescript(
                "PRAGMA journal_mode = DELETE; PRAGMA auto_vacuum = NONE; PRAGMA page_size = 16384;"
                "VACUUM"
            )
    return library


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_removing_a_folder_gives_its_room_back(stocked, tmp_path, is_upgraded):
    library, kept = copy_of(stocked, tmp_path, is_upgraded), stocked / "kept" / "0.png"
    with Gallery.open(library) as gallery, Gallery.open(library) as other:
        before, thumbnail = gallery.status().sizes.derived, other.thumbnail_jpeg(kept)
        gallery.folders.remove(stocked / "gone")
        assert gallery.status().sizes.derived < before - 14 * len(thumbnail)
        assert other.thumbnail_jpeg(kept) == thumbnail
        assert (other.check(), counts(other), len(shown(other))) == ([], {"kept": 1}, 1)


def test_without_room_for_a_copy_the_file_is_shrunk_later(stocked, tmp_path, monkeypatch):
    with Gallery.open(copy_of(stocked, tmp_path, is_upgraded=True)) as gallery:
        before, told = gallery.status().sizes.derived, []
        monkeypatch.setattr(gallery._store.notices, "tell", told.append)
        with monkeypatch.context() as patch:
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000))
            gallery.folders.remove(stocked / "gone")
        assert len(shown(gallery)) == 1 and "could not be given back" in told[0]
        assert gallery.status().sizes.derived > 0.9 * before
        gallery.check()
        assert gallery.status().sizes.derived < 0.6 * before


def test_the_sizes_add_up_to_the_folder(stocked):
    with Gallery.open(stocked / "library") as gallery:
        sizes = gallery.status().sizes
        files = [e for e in gallery.directory.rglob("*") if e.is_file() and e.suffix != ".log"]
        assert sizes.total == sum(map(os.path.getsize, files))
    assert 0 < sizes.backups < sizes.database < sizes.derived


def test_a_stored_thumbnail_is_smaller_and_is_known_by_that_of_release_1():
    image, stream = noise(0), io.BytesIO()
    image.save(stream, "JPEG", quality=85)
    old, new = stream.getvalue(), thumbnail_of(image)
    assert len(new) < 0.9 * len(old) and thumbnail_bytes(image) == old
    expected = int.from_bytes(hashlib.sha256(old).digest()[:8], signed=True)
    assert digest_of(new) == digest_of(old) == expected
    assert sketch_of(new) == sketch_of(old)


def test_any_parts_come_back_as_they_were_saved(tmp_path):
    random = np.random.default_rng(0)
    contents = [b"", bytes(900), random.bytes(900), b"\xff\xffz\x01", b"\xff\xffz\x01" + bytes(3)]
    contents += [random.bytes(9) for _ in range(2_000)]  # So many are read by several threads.
    parts = {str(number): (content, None) for number, content in enumerate(contents)}
    derived = Derived(tmp_path, {"any": "1"})
    with closing(derived.database):
        derived.open()
        derived.save({key: {"any": packed} for key, packed in parts.items()})
        assert derived.packed("any", parts) == parts
        assert not derived.mend_if_damaged()
