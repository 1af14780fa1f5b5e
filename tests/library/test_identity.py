"""A picture stays itself through renames, moves and edits, and no other takes its place."""

import io
import shutil
from itertools import combinations

import pytest
from PIL import Image, ImageEnhance

from tests.library.scenes import counts, exif, shown, xmp
from tests.media import test_pixels as pixels
from tests.pictures import COLOURS, draw_picture, ranking, save_picture, teach
from urqe_gallery.bundled import SAMPLES
from urqe_gallery.errors import NotFoundError
from urqe_gallery.library.indexing.likeness import Verdict, compare
from urqe_gallery.media.pixels import read_picture


def is_retouched(old, new):
    return compare(old, new) is Verdict.SAME


def recompressed(image):
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=30)
    return Image.open(stream)


def cropped(image, left, top, right, bottom):
    width, height = image.size
    return image.crop((width * left, height * top, width * (1 - right), height * (1 - bottom)))


RETOUCHES = {
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.25),
    "darker": lambda image: ImageEnhance.Brightness(image).enhance(0.6),
    "contrast": lambda image: ImageEnhance.Contrast(image).enhance(1.3),
    "saturated": lambda image: ImageEnhance.Color(image).enhance(1.5),
    "monochrome": lambda image: image.convert("L").convert("RGB"),
    "recompressed": recompressed,
    "smaller": lambda image: image.reduce(2),
    "turned": lambda image: image.rotate(90, expand=True),
    "trimmed": lambda image: cropped(image, 0.035, 0.035, 0.035, 0.035),
    "cropped": lambda image: cropped(image, 0.06, 0, 0.01, 0.09),
    "cropped hard": lambda image: cropped(image, 0.3, 0.1, 0.2, 0.25),
    "straightened": lambda image: cropped(image.rotate(2, Image.BICUBIC), 0.05, 0.05, 0.05, 0.05),
}


@pytest.fixture(scope="module")
def photographs():
    return [read_picture(path, 320).image for path in sorted(SAMPLES.rglob("*.jpg"))[::25]]


@pytest.mark.parametrize("retouch", RETOUCHES)
def test_a_retouched_photograph_looks_alike(photographs, retouch):
    assert all(is_retouched(image, RETOUCHES[retouch](image)) for image in photographs)


def test_different_pictures_do_not_look_alike(photographs):
    nights = [ImageEnhance.Brightness(image).enhance(0.06) for image in photographs[:4]]
    # Uranus and Neptune are both plain blue discs, and do pass for each other.
    discs = [path for path in sorted(SAMPLES.glob("planets/*.jpg")) if path.stem != "uranus"]
    planets = [read_picture(path, 320).image for path in discs]
    drawn = [draw_picture(colour, seed) for colour in COLOURS for seed in range(2)]
    for group in (photographs[:8], nights, planets, drawn):
        assert not any(is_retouched(*pair) for pair in list(combinations(group, 2))[::2])


def test_one_shape_in_other_colours_does_not_look_alike():
    grey = draw_picture("yellow").convert("L")
    dim = grey.point(lambda level: level // 4)
    red, blue = Image.merge("RGB", (grey, dim, dim)), Image.merge("RGB", (dim, dim, grey))
    assert not is_retouched(red, blue)


def label_each(gallery, paths):
    for path in paths:
        gallery.tag([path], path.stem)


def test_deleted_pictures_are_hidden_and_return_with_everything(indexed, photos, tmp_path):
    picture = photos / "red0.jpg"
    indexed.tag([picture], "kept")
    teach(indexed, [picture, photos / "blue0.jpg"])
    before = ranking(indexed, [photos / "blue0.jpg"])
    picture.rename(tmp_path / "bin.jpg")
    indexed.index(photos)
    assert picture not in shown(indexed)
    assert counts(indexed) == {"kept": 0}
    with pytest.raises(NotFoundError):
        indexed.keywords_of(picture)
    (tmp_path / "bin.jpg").rename(picture)
    assert indexed.index(photos).added == 0
    assert indexed.keywords_of(picture) == {"kept"}
    assert ranking(indexed, [photos / "blue0.jpg"]) == pytest.approx(before, abs=1e-4)


def test_renames_swaps_and_moves_keep_everything_and_decode_nothing(gallery, tmp_path, monkeypatch):
    one, other = tmp_path / "one", tmp_path / "other"
    a, b, c, d, e = (save_picture(one / f"{name}.jpg", seed=name) for name in "abcde")
    nested = save_picture(one / "trip" / "nested.jpg", "blue")
    other.mkdir()
    gallery.index(one)
    gallery.index(other)
    label_each(gallery, [a, b, c, d, e, nested])
    teach(gallery, [e, nested], text="holiday")

    spare = one / "spare.jpg"
    moves = [(a, spare), (b, a), (spare, b), (d, spare), (c, d), (e, other / "e.jpg")]
    for source, target in [*moves, (nested.parent, one / "journey")]:
        source.rename(target)
    (tmp_path / "sitecustomize.py").write_text(
        "from urqe_gallery.media import decoders\ndecoders.decode = None"
    )
    monkeypatch.syspath_prepend(tmp_path)
    report = gallery.rescan()

    assert (report.added, report.skipped) == (0, [])
    assert {path: gallery.keywords_of(path) for path in shown(gallery)} == {
        a: {"b"},
        b: {"a"},
        d: {"c"},
        spare: {"d"},
        other / "e.jpg": {"e"},
        one / "journey" / "nested.jpg": {"nested"},
    }
    assert set(ranking(gallery, text="holiday", n=2)) == {"e", "nested"}
    assert not any(gallery.details(path).other_paths for path in shown(gallery))


def test_a_burst_stays_apart_when_its_frames_are_renumbered(gallery, tmp_path):
    def frame(number, quality):
        return save_picture(tmp_path / "burst" / f"{number}.jpg", exif=exif(), quality=quality)

    first, second = frame(1, 90), frame(2, 91)
    assert gallery.index(first.parent).added == 2
    label_each(gallery, [first, second])
    third = second.rename(second.with_stem("3"))
    first.rename(second)
    frame(1, 92)
    assert gallery.index(first.parent).added == 1
    assert [gallery.keywords_of(path) for path in (first, second, third)] == [set(), {"1"}, {"2"}]


def test_an_edit_in_place_is_the_same_picture_and_a_reused_name_is_not(
    gallery, tmp_path, photographs
):
    folder = tmp_path / "photos"
    noted = save_picture(folder / "noted.jpg", xmp=xmp(dc_subject=["old"]))
    redrawn = save_picture(folder / "redrawn.jpg", "green", exif=exif())
    reused = save_picture(folder / "IMG_0001.JPG", "blue", exif=exif("2024:06:01 09:00:00"))
    retouched = folder / "retouched.jpg"
    photographs[0].save(retouched)
    gallery.index(folder)
    label_each(gallery, shown(gallery))
    teach(gallery, [reused, noted], text="before")
    thumbnail = gallery.thumbnail_jpeg(retouched)

    save_picture(noted, xmp=xmp(dc_subject=["new"]))
    save_picture(redrawn, "yellow", exif=exif())
    save_picture(reused, "blue", 1, exif=exif("2025:01:01 09:00:00"))
    RETOUCHES["brighter"](RETOUCHES["trimmed"](photographs[0])).save(retouched)
    report = gallery.index(folder)

    assert report.added == 2
    assert gallery.keywords_of(noted) == {"noted", "new"}
    # Only its capture time speaks for it, so the keyword is offered and not given.
    assert gallery.keywords_of(redrawn) == set()
    assert [(path, "“redrawn”" in reason) for path, reason in report.flawed] == [(redrawn, True)]
    assert gallery.advice.keywords_for([redrawn])[0].name == "redrawn"
    gallery.tag([redrawn], "redrawn")
    assert gallery.status().flawed == []
    assert gallery.keywords_of(retouched) == {"retouched"}
    assert gallery.keywords_of(reused) == set()
    assert gallery.thumbnail_jpeg(retouched) != thumbnail
    assert list(gallery.reopen(gallery.history.searches()[0].id).marks) == [noted]
    assert gallery.check() == []


def test_a_half_written_file_keeps_its_picture(gallery, tmp_path):
    picture = save_picture(tmp_path / "photos" / "a.jpg")
    gallery.index(picture.parent)
    gallery.tag([picture], "kept")
    picture.write_bytes(b"")
    assert len(gallery.index(picture.parent).skipped) == 1
    save_picture(picture, quality=95)
    report = gallery.index(picture.parent)
    assert (report.added, report.skipped, gallery.keywords_of(picture)) == (0, [], {"kept"})


def test_exact_copies_and_raw_with_jpeg_are_one_tile(gallery, tmp_path):
    folder = tmp_path / "photos"
    original = save_picture(folder / "a.jpg")
    copy = shutil.copy(original, folder / "copy.jpg")
    raw = pixels.write_dng(folder / "pair.dng", 6, (0x9003, "s", 0, "2024:05:01 12:00:00"))
    save_picture(folder / "pair.jpg", "green", exif=exif())
    stranger = save_picture(folder / "pair.png", "blue")
    assert gallery.index(folder).added == 3
    assert shown(gallery) == {original, folder / "pair.jpg", stranger}
    assert gallery.details(original).other_paths == [copy]
    assert gallery.details(folder / "pair.jpg").other_paths == [raw]

    gallery.tag([original, raw], "kept")
    original.unlink()
    (folder / "pair.jpg").unlink()
    gallery.index(folder)
    assert shown(gallery) == {copy, raw, stranger}
    assert counts(gallery) == {"kept": 2}


def test_a_keyword_the_user_removed_does_not_come_back(gallery, tmp_path):
    picture = save_picture(
        tmp_path / "photos" / "a.jpg", xmp=xmp(dc_subject=["a", "b", "c", "Rex"])
    )
    picture.with_suffix(".jpg.xmp").write_bytes(xmp(lr_hierarchicalSubject=["Dogs|Rex"]))
    gallery.index(picture.parent)
    gallery.untag([picture], "a")
    gallery.untag([picture], "Dogs|Rex")
    gallery.keywords.delete("b")
    gallery.keywords.rename("c", "renamed")
    gallery.forget_everything()
    gallery.exchange.write_sidecars()
    gallery.index(picture.parent)
    assert gallery.keywords_of(picture) == {"renamed"}


@pytest.mark.semantic
def test_a_picture_that_was_overwritten_and_returns_is_understood_again(
    semantic_model, gallery, tmp_path
):
    picture = tmp_path / "photos" / "a.jpg"
    gallery.index(save_picture(picture, "red").parent)
    gallery.index(save_picture(picture, "blue").parent, colour_only=True)
    gallery.index(save_picture(picture, "red").parent)
    assert gallery.status().pending == 0
    assert gallery.check() == []
