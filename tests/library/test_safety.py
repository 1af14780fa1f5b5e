"""Backups, migrations, `check`, and libraries that are damaged or newer."""

import os
import random
import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from tests.library.scenes import contents, counts, shown
from tests.pictures import ranking, teach
from urqe_gallery import Gallery, GalleryError, limits
from urqe_gallery.errors import (
    DamagedLibraryError,
    LimitError,
    NewerLibraryError,
    NotFoundError,
    StorageError,
)
from urqe_gallery.library.storage import schema

needs_permissions = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


def run_sql(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


def tag_and_close(library, album, keyword="kept"):
    with Gallery.open(library) as gallery:
        gallery.tag([album / "red0.jpg"], keyword)


def test_backups_are_made_after_changes_and_rotate(library, album):
    backups = Gallery.backups_of(library)
    for day in range(1, 12):
        (backups.directory / f"202001{day:02}T120000000000Z-automatic.db").touch()
    abandoned = library / f".{'0' * 32}.partial"
    abandoned.touch()
    os.utime(abandoned, (0, 0))
    for number in range(5):
        tag_and_close(library, album, f"keyword {number}")
    kept = backups.all()
    assert [each.time.day for each in kept if each.time.year == 2020][:5] == [11, 10, 9, 8, 7]
    assert len(kept) == 9
    assert not abandoned.exists()
    Gallery.open(library).close()
    assert backups.all() == kept


def test_a_migration_comes_after_a_backup(library, album, monkeypatch):
    tag_and_close(library, album)
    added = ("add notes", "ALTER TABLE pictures ADD note TEXT; UPDATE words SET name = 'a;b';")
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, added])
        for _ in range(2):
            with Gallery.open(library) as gallery:
                assert counts(gallery) == {"a;b": 1}
    (backup,) = [each for each in gallery.backups.all() if each.reason == "migration"]
    gallery.backups.restore(backup.path)
    with Gallery.open(library) as gallery:
        assert counts(gallery) == {"kept": 1}


def test_a_migration_that_fails_changes_nothing(library, album, monkeypatch):
    tag_and_close(library, album)
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, ("slip", "DELETE FROM tags; ?;")])
        with pytest.raises(sqlite3.Error):
            Gallery.open(library)
    with Gallery.open(library) as gallery:
        assert counts(gallery) == {"kept": 1}


def test_a_newer_library_is_refused_untouched(library):
    run_sql(library / "library.db", "PRAGMA user_version = 99")
    before = contents(library)
    with pytest.raises(NewerLibraryError, match="Upgrade"):
        Gallery.open(library)
    assert contents(library) == before


def replace_with_another_programs(file):
    file.unlink()
    run_sql(file, "CREATE TABLE recipes (name)")


DAMAGES = {
    "overwritten": lambda file: file.write_bytes(b"not a database" * 500),
    "cut short": lambda file: os.truncate(file, 9_000),
    "emptied": lambda file: os.truncate(file, 0),
    "deleted": os.unlink,
    "foreign": replace_with_another_programs,
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_database_is_set_aside_only_on_request(library, album, damage):
    tag_and_close(library, album)
    DAMAGES[damage](library / "library.db")
    before = contents(library)
    with pytest.raises(DamagedLibraryError, match=r"restore`.*backup of"):
        Gallery.open(library)
    assert contents(library) == before

    aside = Gallery.backups_of(library).restore()
    if damage != "deleted":
        assert (aside / "library.db").read_bytes() == before[library / "library.db"][0]
    with Gallery.open(library) as gallery:
        assert (counts(gallery), len(shown(gallery))) == ({"kept": 1}, 12)


@pytest.mark.parametrize("damage", DAMAGES)
def test_without_a_backup_the_user_must_choose_to_start_again(library, damage):
    backups = Gallery.backups_of(library)
    backups.clear()
    DAMAGES[damage](library / "library.db")
    with pytest.raises(DamagedLibraryError, match="restore --empty"):
        Gallery.open(library)
    with pytest.raises(NotFoundError):
        backups.restore()
    backups.restore(empty=True)
    with Gallery.open(library) as gallery:
        assert gallery.status().pictures == 0


def test_a_lost_page_is_found_and_never_backed_up(library, album):
    tag_and_close(library, album)
    file, backups = library / "library.db", Gallery.backups_of(library)
    whole, good = file.read_bytes(), backups.all()
    for start in random.Random(1).sample(range(4096, len(whole), 4096), 12):
        file.write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        with pytest.raises(DamagedLibraryError), Gallery.open(library) as gallery:
            gallery.check()
        with pytest.raises(DamagedLibraryError):
            backups.make()
    assert backups.all() == good


def test_restoring_passes_over_a_damaged_backup_and_refuses_an_open_library(library, album):
    tag_and_close(library, album, "earlier")
    tag_and_close(library, album, "later")
    with Gallery.open(library) as gallery, pytest.raises(StorageError, match="is open"):
        gallery.backups.restore()
    DAMAGES["cut short"](gallery.backups.all()[0].path)
    gallery.backups.restore()
    with Gallery.open(library) as gallery:
        assert counts(gallery) == {"earlier": 1}


@pytest.mark.parametrize("damage", ["rows", "overwritten", "foreign"])
def test_check_rebuilds_whatever_is_derived(library, album, damage):
    with Gallery.open(library) as gallery:
        for colour in ("red", "green", "blue") * 2:
            teach(gallery, [album / f"{colour}0.jpg", album / "yellow0.jpg"])
        before = ranking(gallery, [album / "red0.jpg"]), gallery.thumbnail_jpeg(album / "red0.jpg")
    caches = list(library.glob("*.cache"))
    assert len(caches) == 2
    for cache in caches:
        DAMAGES["cut short" if damage == "rows" else "overwritten"](cache)
    if damage == "rows":
        run_sql(
            library / "derived.db",
            "DELETE FROM parts_colour; DELETE FROM thumbnails WHERE rowid > 6",
        )
    else:
        DAMAGES[damage](library / "derived.db")
    with Gallery.open(library) as gallery:
        assert gallery.check() == ["12 pictures lacked a thumbnail or a vector."]
        assert ranking(gallery, [album / "red0.jpg"]) == pytest.approx(before[0], abs=1e-4)
        assert gallery.thumbnail_jpeg(album / "red0.jpg") == before[1]
        assert gallery.check() == []


@needs_permissions
def test_the_library_is_private(tmp_path):
    (tmp_path / "made").mkdir(0o755)
    for folder in (tmp_path / "made", tmp_path / "new" / "library"):
        Gallery.open(folder).close()
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@needs_permissions
def test_in_a_folder_with_other_uses_only_the_librarys_files_are_made_private(tmp_path):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    with Gallery.open(tmp_path) as gallery:
        gallery.search().describe("secret")
        gallery.backups.make()
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*.db*")} == {0o600}
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755


def test_a_file_is_no_place_for_a_library_and_a_closed_one_says_so(stocked, album):
    with pytest.raises(StorageError, match="Choose a folder"):
        Gallery.open(album / "red0.jpg")
    stocked.close()
    with pytest.raises(StorageError, match="closed"):
        stocked.status()


def test_input_past_a_limit_is_refused_by_name(stocked, album, tmp_path, monkeypatch):
    search, pictures = stocked.search(), sorted(album.iterdir())
    for number in range(limits.KEYWORDS_IN_SEARCH):
        search.like_keyword(str(number))
    stocked.tag(pictures, "a|" + "b" * 400)
    monkeypatch.setattr(limits, "MARKS_IN_SEARCH", 11)
    monkeypatch.setattr(limits, "CSV_BYTES", 1024**2)
    (tmp_path / "vast.csv").write_bytes(bytes(1024**2 + 1))
    for action, limit in [
        (lambda: search.describe("x" * 1_001), "1,000 characters"),
        (lambda: search.like_keyword("one more"), "100 keywords"),
        (lambda: search.mark(pictures, 1.0), "11 marks"),
        (lambda: stocked.tag(pictures, "x" * 501), "500 characters"),
        (lambda: stocked.keywords.rename("a", "a" * 200), "500 characters"),
        (lambda: stocked.exchange.import_csv(tmp_path / "vast.csv"), "1 MB"),
    ]:
        with pytest.raises(LimitError, match=limit):
            action()
    with pytest.raises(GalleryError):
        stocked.history.get(10**30)


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files")
def test_a_file_past_the_limit_is_skipped_unread(gallery, tmp_path):
    (tmp_path / "photos").mkdir()
    with (tmp_path / "photos" / "vast.tif").open("wb") as stream:
        stream.truncate(limits.FILE_BYTES + 1)
    ((_, reason),) = gallery.index(tmp_path / "photos").skipped
    assert "limit of 2 GB" in reason
