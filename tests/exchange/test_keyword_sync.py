"""Keywords edited here and in other programs: neither undoes the other."""

import os
import shutil

import pytest

from tests.library.scenes import edit_sidecar, listed_in, xmp
from tests.media.test_pixels import write_dng
from tests.pictures import draw_picture, save_picture
from urqe_gallery import Gallery

PROGRAMS = {
    "darktable": ("dc_subject", "lr_hierarchicalSubject"),
    "digiKam": ("dc_subject", "lr_hierarchicalSubject", "digiKam_TagsList"),
    "a script": ("dc_subject",),
}


@pytest.fixture
def picture(gallery, tmp_path):
    """Its sidecar, which we wrote, holds "one" and "two"."""
    path = save_picture(tmp_path / "photos" / "a.jpg")
    gallery.index(path.parent)
    for keyword in ("one", "two"):
        gallery.tag([path], keyword)
    gallery.exchange.write_sidecars()
    return path


def sidecar_of(path):
    return path.with_name(path.name + ".xmp")


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("is_scanned", [True, False])
def test_both_sides_edits_are_merged(gallery, picture, program, is_scanned):
    sidecar = sidecar_of(picture)
    edit_sidecar(sidecar, PROGRAMS[program], add=["theirs"], remove=["one"])
    gallery.tag([picture], "ours")
    gallery.untag([picture], "two")
    if is_scanned:
        gallery.rescan()
    for _ in range(2):
        gallery.exchange.write_sidecars()
        assert gallery.keywords_of(picture) == {"theirs", "ours"}
        assert list(listed_in(sidecar).values()) == [{"theirs", "ours"}] * 3
        gallery.rescan()


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_keyword_comes_and_goes_elsewhere_any_number_of_times(gallery, picture, program):
    for is_there in (False, True, False, True):
        change = {"add" if is_there else "remove": ["one", "two"]}
        edit_sidecar(sidecar_of(picture), PROGRAMS[program], **change)
        gallery.rescan()
        assert gallery.keywords_of(picture) == ({"one", "two"} if is_there else set())


def test_tagging_again_what_darktable_removed_reaches_darktable(gallery, picture):
    edit_sidecar(sidecar_of(picture), PROGRAMS["darktable"], remove=["one"])
    gallery.rescan()
    gallery.tag([picture], "one")
    gallery.exchange.write_sidecars()
    assert list(listed_in(sidecar_of(picture)).values()) == [{"one", "two"}] * 3


@pytest.mark.parametrize("content", [None, b"", b"<x:xmpmeta"])
def test_a_sidecar_that_is_gone_or_half_written_removes_and_revives_nothing(
    gallery, picture, content
):
    sidecar, whole = sidecar_of(picture), sidecar_of(picture).read_bytes()
    gallery.keywords.delete("two")
    sidecar.unlink() if content is None else sidecar.write_bytes(content)
    gallery.rescan()
    sidecar.write_bytes(whole)
    gallery.rescan()
    assert gallery.keywords_of(picture) == {"one"}


def test_a_fresh_sidecar_or_one_from_a_backup_takes_nothing_away(gallery, picture):
    sidecar = sidecar_of(picture)
    sidecar.unlink()
    gallery.rescan()
    sidecar.write_bytes(xmp(dc_subject=["one"]))
    gallery.rescan()
    sidecar.write_bytes(xmp(dc_subject=["long ago"]))
    os.utime(sidecar, (1e9, 1e9))
    gallery.rescan()
    assert gallery.keywords_of(picture) == {"one", "two", "long ago"}


def test_edits_are_followed_through_a_move(gallery, picture):
    moved = picture.rename(picture.with_name("b.jpg"))
    sidecar_of(picture).rename(sidecar_of(moved))
    edit_sidecar(sidecar_of(moved), PROGRAMS["digiKam"], add=["three"], remove=["one"])
    gallery.rescan()
    assert gallery.keywords_of(moved) == {"two", "three"}


def test_a_copy_without_the_sidecar_gets_one_and_removes_nothing(gallery, picture):
    copy = shutil.copy(picture, picture.with_name("copy.jpg"))
    gallery.rescan()
    gallery.exchange.write_sidecars()
    edit_sidecar(sidecar_of(copy), PROGRAMS["darktable"], remove=["one"])
    gallery.exchange.write_sidecars([picture])
    assert listed_in(sidecar_of(picture))["dc_subject"] == gallery.keywords_of(copy) == {"two"}


def test_a_file_that_was_saved_over_does_not_get_the_old_pictures_keywords(gallery, picture):
    gallery.tag([picture], "three")
    save_picture(picture, "blue", 7)
    gallery.exchange.write_sidecars()
    gallery.rescan()
    assert gallery.keywords_of(picture) == set()
    assert not any(listed_in(sidecar_of(picture)).values())


@pytest.mark.parametrize(("colour", "left"), [("red", {"b"}), ("stripped", {"a", "b"})])
def test_embedded_keywords_follow_edits_but_outlast_a_stripping_editor(
    gallery, tmp_path, colour, left
):
    path = save_picture(tmp_path / "photos" / "a.jpg", xmp=xmp(dc_subject=["a", "b"]))
    gallery.index(path.parent)
    save_picture(path, quality=90, **({"xmp": xmp(dc_subject=["b"])} if colour == "red" else {}))
    gallery.rescan()
    assert gallery.keywords_of(path) == left


def test_darktables_bookkeeping_is_no_keyword_and_stays(gallery, tmp_path):
    (tmp_path / "photos").mkdir()
    raw = write_dng(tmp_path / "photos" / "a.dng", 2)
    lists = {
        "dc_subject": ["darktable", "format", "dng", "Places", "Rome"],
        "lr_hierarchicalSubject": ["darktable|format|dng", "Places|Rome"],
    }
    sidecar_of(raw).write_bytes(xmp(**lists))
    raw.with_suffix(".xmp").write_bytes(xmp(dc_subject=["Lightroom"]))
    gallery.index(raw.parent)
    assert gallery.keywords_of(raw) == {"Places|Rome", "Lightroom"}
    gallery.untag([raw], "Places|Rome")
    assert len(gallery.exchange.write_sidecars().written) == 2
    assert listed_in(sidecar_of(raw)) == {
        "dc_subject": {"darktable", "format", "dng", "Lightroom"},
        "lr_hierarchicalSubject": {"darktable|format|dng", "Lightroom"},
        "digiKam_TagsList": {"Lightroom"},
    }


def test_a_stems_sidecar_belongs_to_one_picture(gallery, tmp_path):
    stranger = save_picture(tmp_path / "photos" / "a.jpg")
    first = write_dng(stranger.with_suffix(".dng"), 2)
    gallery.index(first.parent)
    gallery.tag([first], "first")
    assert gallery.exchange.write_sidecars().written == [first.with_suffix(".xmp")]
    second = write_dng(stranger.with_suffix(".nef"), 1, image=draw_picture("blue", 1, (600, 400)))
    gallery.rescan()
    gallery.tag([second], "second")
    assert sidecar_of(second) in gallery.exchange.write_sidecars().written
    with Gallery.open(tmp_path / "fresh") as fresh:
        fresh.index(first.parent)
        assert list(map(fresh.keywords_of, (first, second, stranger))) == [
            {"first"},
            {"second"},
            set(),
        ]
    first.unlink()
    second.unlink()
    gallery.rescan()
    assert gallery.keywords_of(stranger) == set()


def test_people_come_in_as_keywords_and_stay_out_once_removed(gallery, picture):
    space = b'xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:dc'
    lists = xmp(dc_subject=["one", "two", "Marta"], Iptc4xmpExt_PersonInImage=["Marta", "Ada"])
    sidecar_of(picture).write_bytes(lists.replace(b"xmlns:dc", space))
    gallery.rescan()
    assert gallery.keywords_of(picture) == {"one", "two", "People|Marta", "People|Ada"}
    gallery.untag([picture], "People|Ada")
    gallery.exchange.write_sidecars()
    gallery.rescan()
    assert gallery.keywords_of(picture) == {"one", "two", "People|Marta"}
