"""Adding, unplugging, relocating, excluding, removing and watching folders."""

import os
import shutil
import sys
import threading
import time

import pytest

from tests.library.scenes import counts, shown
from tests.pictures import ranking, save_picture, teach
from urqe_gallery import Gallery, GalleryError
from urqe_gallery.bundled import SAMPLES
from urqe_gallery.errors import NotFoundError
from urqe_gallery.library.indexing import samples
from urqe_gallery.library.indexing.scan import READING


@pytest.fixture
def drive(gallery, tmp_path):
    """An indexed folder with a.jpg, tagged "kept", and trip/b.jpg."""
    folder = tmp_path / "media" / "drive"
    save_picture(folder / "a.jpg", "red")
    save_picture(folder / "trip" / "b.jpg", "blue")
    gallery.index(folder)
    gallery.tag([folder / "a.jpg"], "kept")
    return folder


def test_an_unplugged_drive_goes_offline_and_loses_nothing(gallery, drive, tmp_path):
    tiles = shown(gallery)
    away = drive.rename(tmp_path / "away")
    assert gallery.rescan().offline == 2
    drive.mkdir()
    assert gallery.index(drive).offline == 2
    assert gallery.index(drive.parent).offline == 2
    assert gallery.check() == []

    assert shown(gallery) == tiles
    assert list(ranking(gallery, [drive / "a.jpg"])) == ["b"]
    assert gallery.thumbnail(drive / "a.jpg").size == (96, 72)
    assert gallery.status().offline == 2
    with pytest.raises(GalleryError):
        gallery.picture(drive / "a.jpg")

    drive.rmdir()
    away.rename(drive)
    assert (gallery.rescan().added, gallery.status().offline) == (0, 0)
    assert gallery.keywords_of(drive / "a.jpg") == {"kept"}


def test_a_mount_point_with_a_stray_file_is_offline_too(gallery, drive, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: True)
        gallery.rescan()
    away = drive.rename(tmp_path / "away")
    drive.mkdir()
    (drive / "NOT MOUNTED").touch()
    assert gallery.rescan().offline == 2

    # Once pictures lie there without a drive, it is a folder like any other.
    (away / "trip").rename(drive / "trip")
    assert gallery.rescan().offline == 0
    assert shown(gallery) == {drive / "trip" / "b.jpg"}


def test_a_relocated_folder_keeps_everything(gallery, drive, tmp_path):
    moved = drive.rename(tmp_path / "moved")
    gallery.rescan()
    with pytest.raises(NotFoundError):
        gallery.relocate(drive, tmp_path / "nowhere")
    assert gallery.relocate(drive, moved).added == 0
    assert gallery.folders.paths() == [moved]
    assert shown(gallery) == {moved / "a.jpg", moved / "trip" / "b.jpg"}
    assert gallery.keywords_of(moved / "a.jpg") == {"kept"}

    (tmp_path / "archive").mkdir()
    gallery.index(tmp_path / "archive")
    inside = moved.rename(tmp_path / "archive" / "old")
    gallery.relocate(moved, inside)
    assert [(each.path.name, each.pictures) for each in gallery.folders.all()] == [("archive", 2)]


def test_a_parent_takes_over_the_folders_inside_it(gallery, drive):
    assert gallery.index(drive.parent).added == 0
    assert gallery.folders.paths() == [drive.parent]
    assert counts(gallery) == {"kept": 1}


def test_exclusions_hide_pictures_until_they_are_lifted(gallery, drive):
    for patterns, left in [
        (["TRIP"], {"a.jpg"}),
        (["**/trip/**"], {"a.jpg"}),
        (["trip/*.jpg"], {"a.jpg"}),
        ([str(drive / "trip")], {"a.jpg"}),
        ("a.*", {"b.jpg"}),
        (["*media*", "dri*"], {"a.jpg", "b.jpg"}),
        ([], {"a.jpg", "b.jpg"}),
    ]:
        gallery.folders.set_exclusions(patterns)
        gallery.rescan()
        assert {path.name for path in shown(gallery)} == left, patterns
    assert counts(gallery) == {"kept": 1}


def test_removal_says_what_it_forgets_and_spares_what_is_elsewhere(gallery, drive, tmp_path):
    (tmp_path / "other").mkdir()
    copy = shutil.copy(drive / "trip" / "b.jpg", tmp_path / "other" / "b.jpg")
    gallery.index(copy.parent)
    gallery.tag([copy, drive / "a.jpg"], "both")
    teach(gallery, [drive / "a.jpg", copy])
    untagging = gallery.untag([drive / "a.jpg"], "both")
    loss = gallery.folders.loss(drive)
    assert (loss.pictures, loss.tags, loss.marks) == (1, 1, 1)

    gallery.folders.remove(drive)
    untagging.undo()
    assert shown(gallery) == {copy}
    assert counts(gallery) == {"both": 1}
    assert gallery.export_model(tmp_path / "model.npz").pictures == 1
    assert gallery.backups.all()[0].reason == "removal"
    assert gallery.index(drive).added == 1
    assert gallery.keywords_of(drive / "a.jpg") == set()


def test_a_folder_removed_during_its_scan_leaves_no_pictures(gallery, tmp_path):
    folder = save_picture(tmp_path / "photos" / "a.jpg").parent

    def remove(stage, done, total):
        if stage == READING and gallery.folders.paths():
            gallery.folders.remove(folder)

    assert gallery.index(folder, progress=remove).added == 0
    assert gallery.status().pictures == 0


def test_a_wrong_folder_is_refused(stocked, album):
    for wrong in (album / "absent", album / "red0.jpg", stocked.directory, "a\0b", "x" * 5000):
        with pytest.raises(GalleryError):
            stocked.index(wrong)
    with pytest.raises(NotFoundError):
        stocked.folders.remove(album.parent)
    assert stocked.folders.paths() == [album]


def test_the_samples_leave_whole_when_a_folder_is_added(tmp_path, monkeypatch):
    few = tmp_path / "samples"
    shutil.copytree(SAMPLES / "planets", few / "planets")
    shutil.copy(SAMPLES / "keywords.json", few)
    monkeypatch.setattr(samples, "SAMPLES", few)
    own = save_picture(tmp_path / "photos" / "a.jpg")
    with Gallery.open(tmp_path / "library") as gallery:
        assert gallery.show_samples()
        assert counts(gallery)
        tiles = sorted(shown(gallery))
        gallery.tag(tiles[:1], "Practice|Deep|Deeper")
        teach(gallery, tiles[:2], text="rehearsal")
        gallery.search().describe("left open")

        gallery.index(own.parent)
        assert shown(gallery) == {own}
        assert (counts(gallery), gallery.history.searches(), gallery.history.drafts()) == (
            {},
            [],
            [],
        )
        exported = gallery.export_model(tmp_path / "model.npz")
        assert (exported.pictures, exported.keywords, exported.phrases) == (0, [], [])
        assert not gallery.show_samples()
    assert b"Practice" not in (tmp_path / "library" / "library.db").read_bytes()


def test_watching_follows_changes_and_drives(gallery, drive, tmp_path):
    def follow():
        for folders in gallery.watch(stop):
            gallery.refresh(folders)

    def comes_true(condition):
        for _ in range(600):
            time.sleep(0.1)
            if condition():
                return True
        return False

    stop = threading.Event()
    watcher = threading.Thread(target=follow)
    watcher.start()
    try:
        (drive / "trip" / "b.jpg").unlink()
        assert comes_true(lambda: len(shown(gallery)) == 1)
        if sys.platform == "linux":
            odd = save_picture(drive / os.fsdecode(b"caf\xe9.jpg"), "green")
            assert comes_true(lambda: odd in shown(gallery))
        drive.rename(tmp_path / "away")
        assert comes_true(lambda: gallery.status().offline)
        (tmp_path / "away").rename(drive)
        assert comes_true(lambda: not gallery.status().offline)
    finally:
        stop.set()
        watcher.join()
