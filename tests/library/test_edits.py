"""Edits of copies, saves in stages, look-alikes, and pairs that come apart."""

import io
import os
import shutil

import pytest
from PIL import Image, ImageDraw, ImageEnhance

from tests.library.scenes import exif, shown, xmp
from tests.media.test_pixels import write_dng
from tests.pictures import ranking, save_picture, teach
from urqe_gallery import Filters, Gallery
from urqe_gallery.bundled import SAMPLES
from urqe_gallery.errors import CancelledError

COW = Image.open(SAMPLES / "farm_animals/cow.jpg")
DARKER = ImageEnhance.Brightness(COW).enhance(0.8)


def encoded(image, **options):
    stream = io.BytesIO()
    image.save(stream, "JPEG", **options)
    return stream.getvalue()


@pytest.fixture
def cow(gallery, tmp_path):
    """Tagged "kept", and liked together with other.jpg."""
    other = save_picture(tmp_path / "photos" / "other.jpg")
    path = other.with_name("cow.jpg")
    path.write_bytes(encoded(COW))
    gallery.index(path.parent)
    gallery.tag([path], "kept")
    teach(gallery, [path, other])
    return path


def assert_whole(gallery, path):
    assert gallery.rescan().flawed == []
    assert gallery.keywords_of(path) == {"kept"}
    assert path in gallery.reopen(gallery.history.searches()[0].id).marks


def test_an_edited_copy_is_a_picture_of_its_own_with_the_same_keywords(gallery, cow, tmp_path):
    copy = cow.with_name("copy.jpg")
    shutil.copy2(cow, copy)
    gallery.rescan()
    copy.write_bytes(encoded(COW.crop((100, 50, 400, 400))))
    assert_whole(gallery, cow)
    assert {cow, copy} < shown(gallery) and gallery.keywords_of(copy) == {"kept"}
    gallery.untag([copy], "kept")
    assert_whole(gallery, cow)
    (made,) = gallery.exchange.copy([cow], tmp_path / "out").written
    assert made.read_bytes() == cow.read_bytes()


def test_the_original_returning_beside_its_edit_is_listed_too(gallery, cow):
    cow.write_bytes(encoded(DARKER))
    assert_whole(gallery, cow)
    cow.with_name("original.jpg").write_bytes(encoded(COW))
    assert_whole(gallery, cow)
    assert len(shown(gallery)) == 3
    assert gallery.keywords_of(cow.with_name("original.jpg")) == {"kept"}


@pytest.mark.parametrize("share", [0, 0.001, 0.3, 0.9])
def test_a_save_that_is_seen_half_written(gallery, cow, share):
    content = encoded(DARKER)
    cow.write_bytes(content[: int(len(content) * share)])
    gallery.rescan()
    assert (cow in shown(gallery)) == (share > 0.1)
    cow.write_bytes(content)
    assert_whole(gallery, cow)


def test_what_is_said_of_a_half_written_file_stays(gallery, cow):
    content = encoded(DARKER)
    cow.write_bytes(content[: len(content) // 2])
    gallery.rescan()
    gallery.tag([cow], "meanwhile")
    cow.write_bytes(content)
    gallery.rescan()
    assert gallery.keywords_of(cow) == {"kept", "meanwhile"}


@pytest.mark.parametrize("content", [encoded(DARKER), encoded(COW, comment="new")], ids=range(2))
@pytest.mark.parametrize("way", ["new aside", "old aside"])
def test_a_save_through_another_name_with_a_scan_at_every_step(gallery, cow, content, way):
    aside = cow.with_name("cow~1.jpg")
    steps = {
        "new aside": [lambda: aside.write_bytes(content), cow.unlink, lambda: aside.rename(cow)],
        "old aside": [lambda: cow.rename(aside), lambda: cow.write_bytes(content), aside.unlink],
    }
    for step in steps[way]:
        step()
        gallery.rescan()
    assert_whole(gallery, cow)


@pytest.mark.parametrize("orientation", [1, 6])
def test_new_metadata_and_a_new_name_in_another_folder(gallery, cow, tmp_path, orientation):
    block = exif()
    block[0x0112] = orientation
    moved = tmp_path / "elsewhere" / "2024-05-01.jpg"
    moved.parent.mkdir()
    moved.write_bytes(encoded(COW, exif=block))
    gallery.index(moved.parent)
    assert gallery.keywords_of(moved) == {"kept"}
    cow.unlink()
    if orientation == 1:
        assert_whole(gallery, moved)


def test_an_edit_under_a_new_name_is_known_by_its_capture_time(gallery, cow):
    cow.write_bytes(encoded(COW, exif=exif()))
    gallery.rescan()
    cow.unlink()
    cow.with_name("final.jpg").write_bytes(encoded(DARKER, exif=exif()))
    assert_whole(gallery, cow.with_name("final.jpg"))


@pytest.mark.parametrize("accident", ["restore", "lost thumbnails", "both"])
def test_an_edit_survives(gallery, cow, accident):
    backup = gallery.backups.make()
    cow.write_bytes(encoded(DARKER))
    if accident != "lost thumbnails":
        gallery.rescan()
    gallery.close()
    if accident != "lost thumbnails":
        gallery.backups.restore(backup.path)
    if accident != "restore":
        (gallery.directory / "derived.db").unlink()
    with Gallery.open(gallery.directory) as reopened:
        assert_whole(reopened, cow)


def test_the_next_scan_finishes_what_a_cancelled_one_began(gallery, cow):
    def cancel(stage, done, total):
        if stage.startswith("Comparing"):
            raise CancelledError

    cow.write_bytes(encoded(DARKER))
    with pytest.raises(CancelledError):
        gallery.rescan(progress=cancel)
    assert_whole(gallery, cow)


def form(lines):
    image = Image.new("RGB", (500, 700), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, 500, 90), fill="navy")
    for row, line in enumerate(lines):
        pen.text((30, 120 + 70 * row), line, fill="black", font_size=22)
    return image


@pytest.mark.parametrize("lose_thumbnails", [False, True])
def test_another_screen_of_one_app_inherits_nothing(gallery, tmp_path, lose_thumbnails):
    path = tmp_path / "photos" / "Screenshot.png"
    path.parent.mkdir()
    lines = [f"Payment {number} of the year, paid" for number in range(8)]
    form(lines).save(path)
    gallery.index(path.parent)
    gallery.tag([path], "Tax")
    gallery.exchange.write_sidecars()
    form([*lines[:7], "Refund to Marta Example, overdue since May"]).save(path)
    gallery.close()
    if lose_thumbnails:
        (gallery.directory / "derived.db").unlink()
    with Gallery.open(gallery.directory) as reopened:
        ((_, remark),) = reopened.rescan().flawed
        assert "“Tax”" in remark and reopened.keywords_of(path) == set()
        reopened.keywords.reject([path], "Tax")
        assert reopened.status().flawed == []


def test_removing_a_folder_forgets_a_picture_that_was_saved_over(gallery, cow):
    save_picture(cow, "blue")
    gallery.rescan()
    assert gallery.folders.loss(cow.parent).tags == 1
    gallery.folders.remove(cow.parent)
    assert gallery.exchange.preview_export().keywords == []


def test_a_deleted_picture_stays_hidden_while_its_drive_is_away(gallery, cow, tmp_path):
    cow.unlink()
    gallery.rescan()
    cow.parent.rename(tmp_path / "away")
    assert gallery.rescan().offline == 1
    assert [path.name for path in shown(gallery)] == ["other.jpg"]


def test_a_pair_comes_apart_and_together_and_hides_no_third_file(gallery, tmp_path):
    jpeg = save_picture(tmp_path / "photos" / "a.jpg", exif=exif())
    raw = write_dng(jpeg.with_name("a.dng"), 6, (0x9003, "s", 0, "2024:05:01 12:00:00"))
    edit = save_picture(jpeg.with_name("a.tif"), "blue", exif=exif().tobytes())
    gallery.index(jpeg.parent)
    assert shown(gallery) == {jpeg, edit}
    gallery.tag([raw], "both")
    apart = jpeg.rename(jpeg.with_name("b.jpg"))
    gallery.rescan()
    assert shown(gallery) == {raw, apart, edit}
    gallery.tag([apart], "JPEG")
    apart.rename(jpeg)
    gallery.rescan()
    assert shown(gallery) == {jpeg, edit} and gallery.keywords_of(raw) == {"both", "JPEG"}
    assert [path.name for path in gallery.exchange.copy([raw], tmp_path / "out").written] == [
        "a.dng"
    ]


def test_a_raws_sidecar_corrects_its_pair_and_a_copy_carries_that(gallery, tmp_path):
    jpeg = save_picture(tmp_path / "photos" / "a.jpg", exif=exif(), xmp=rated(2))
    write_dng(jpeg.with_name("a.dng"), 1, (0x9003, "s", 0, "2024:05:01 12:00:00"))
    sidecar = jpeg.with_suffix(".xmp")
    sidecar.write_bytes(rated(-1, 'exif:DateTimeOriginal="1999-02" tiff:Orientation="8"'))
    os.utime(jpeg, (1e9, 1e9))
    gallery.index(jpeg.parent)
    (made,) = gallery.exchange.copy([jpeg], tmp_path / "out", with_keywords=True).written
    assert made.stat().st_mtime == 1e9
    with Gallery.open(tmp_path / "second") as second:
        second.index(made.parent)
        for library, path in ((gallery, jpeg), (second, made)):
            details = library.details(path)
            assert (details.rating, details.taken.isoformat()[:10]) == (-1, "1999-02-01")
            assert (details.width, details.height) == library.picture(path).size == (72, 96)
            assert library.thumbnail(path).size == (72, 96)
            search = library.search(keep=False)
            search.filters = Filters(orientation="portrait")
            assert len(search.images()) == 1
    sidecar.unlink()
    gallery.rescan()
    assert (gallery.details(jpeg).rating, gallery.thumbnail(jpeg).size) == (2, (96, 72))


def rated(stars, attributes=""):
    spaces = [f'xmlns:{name}="http://ns.adobe.com/{name}/1.0/"' for name in ("exif", "tiff")]
    start = f'<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{stars}"'
    return xmp().replace(b"<rdf:Description", " ".join([start, *spaces, attributes]).encode())


def test_other_files_are_counted_by_kind(gallery, cow):
    (cow.parent / "trip").mkdir()
    for name in ("a.MOV", "trip/b.mp4", "c.pdf", "Thumbs.db", "cow.jpg.json", ".hidden.mov"):
        (cow.parent / name).write_text("{}")
    assert gallery.rescan().unread == gallery.status().unread == {"video": 2, ".pdf file": 1}
    shutil.rmtree(cow.parent / "trip")
    gallery.refresh([cow.parent / "trip"])
    assert gallery.status().unread == {"video": 1, ".pdf file": 1}


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *[
            ("Selfies/a", "selfie"),
            ("Cities/a", "city"),
            ("Łódź/a", "lodz"),
            ("Tromsø/a", "TROMSO"),
        ],
        *[("Diyarbakır/a", "diyarbakir"), ("Đà Nẵng/a", "da nang"), ("x/ＡＢＣ１", "abc1")],
        *[
            ("x/DSC04815", "4815"),
            ("x/IMG_42", "0042"),
            ("Straße/a", "strasse"),
            ("Beach/a", "beaches"),
        ],
    ],
)
def test_words_match_however_they_are_spelled(gallery, tmp_path, name, typed):
    wanted = save_picture(tmp_path / "Photos" / f"{name}.jpg")
    save_picture(tmp_path / "Photos" / "Training" / "z.jpg", "blue")
    gallery.index(tmp_path / "Photos")
    scores = ranking(gallery, text=f"{typed} -photo -train")
    assert list(scores) == [wanted.stem, "z"] and scores[wanted.stem] > 0.5 > scores["z"]


def test_a_folders_name_becomes_a_word_once_its_parent_is_added(gallery, tmp_path):
    gallery.index(save_picture(tmp_path / "all" / "Rome" / "a.jpg").parent)
    assert ranking(gallery, text="rome")["a"] < 0.5
    gallery.index(tmp_path / "all")
    assert ranking(gallery, text="rome")["a"] > 0.5


@pytest.mark.parametrize("is_retouched", [True, False])
def test_a_twin_keeps_its_own_keywords_when_the_other_goes(gallery, tmp_path, is_retouched):
    first = save_picture(tmp_path / "photos" / "a.jpg", comment="a")
    twin = save_picture(first.with_name("b.jpg"), comment="b")
    gallery.index(first.parent)
    gallery.tag([first, twin], "dog")
    gallery.tag([first], "print")
    gallery.exchange.write_sidecars()
    gallery.untag([first], "dog")
    save_picture(first, quality=70) if is_retouched else first.unlink()
    gallery.rescan()
    assert gallery.keywords_of(twin) == ({"dog"} if is_retouched else {"dog", "print"})
    assert not is_retouched or gallery.keywords_of(first) == {"print"}


def test_an_edit_that_comes_out_like_another_picture_keeps_its_keywords(gallery, tmp_path):
    edited = save_picture(tmp_path / "photos" / "a.jpg", quality=95)
    other = save_picture(edited.with_name("b.jpg"), quality=70, comment="b")
    gallery.index(edited.parent)
    gallery.tag([edited], "dog")
    gallery.keywords.reject([other], "dog")
    save_picture(edited, quality=70, comment="a")
    gallery.rescan()
    assert [gallery.keywords_of(path) for path in (edited, other)] == [{"dog"}, set()]
