"""Every kind of file that a photo folder holds, through `Gallery.index`."""

import os
import struct
import sys
import unicodedata
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.library.scenes import counts, exif, shown, xmp
from tests.media import test_format_samples as samples
from tests.media import test_pixels as pixels
from tests.media.test_metadata import iptc_segment
from tests.pictures import COLOURS, draw_picture, names, save_picture
from urqe_gallery import Gallery
from urqe_gallery.errors import CancelledError
from urqe_gallery.library.indexing import pool, walk
from urqe_gallery.library.indexing.scan import READING
from urqe_gallery.media.formats import PICTURE_SUFFIXES

SUFFIXES = ["JPG", "Png", "webp", "gif", "bmp", "tif", "heic", "avif", "jxl"]
FAULTY_DECODER = """
import os, time
from PIL import Image
from urqe_gallery.signals.colour import colour_vector

colour_vector(Image.new("RGB", (64, 64)))  # Slow imports must not use up the short patience.

def faulty(stream, *arguments, real=Image.open, **options):
    name = os.path.basename(str(getattr(stream, "name", "")))
    with open(os.path.join(os.path.dirname(__file__), "opened"), "a") as log:
        print(name, file=log)
    if name.startswith("crash"):
        os._exit(139)
    if name.startswith("hang"):
        time.sleep(600)
    os.write(1, b"chatter")
    return real(stream, *arguments, **options)

Image.open = faulty
"""


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A library of awkward pictures, its folder, and the report of indexing it."""
    folder = tmp_path_factory.mktemp("mixed")
    for number, suffix in enumerate(SUFFIXES):
        if suffix != "jxl" or find_spec("pylibjxl"):
            pixels.save(draw_picture("red", number), folder / f"format.{suffix}")
    save_picture(folder / "really a jpeg.heic", "red", 20, format="JPEG")
    draw_picture("red", 21).save(folder / "two.mpo", save_all=True, append_images=[draw_picture()])
    pixels.write_dng(folder / "raw.DNG", 6)
    sideways = pixels.quadrants().transpose(pixels.STORED_AS[6])
    sideways.save(folder / "turned.jpg", exif=pixels.orientation_exif(6))
    Image.new("CMYK", (64, 64), (0, 255, 255, 0)).save(folder / "cmyk.jpg")
    Image.new("RGB", (64, 64), (200, 80, 60)).save(folder / "p3.png", icc_profile=pixels.P3)
    Image.fromarray(np.full((64, 64), 32_768, np.uint16)).save(folder / "deep.png")
    lines = Image.new("RGBA", (64, 64))
    ImageDraw.Draw(lines).line((0, 32, 64, 32), "black", 8)
    lines.save(folder / "lines.png")
    first, second = (Image.new("RGB", (64, 64), colour) for colour in ("lime", "blue"))
    first.save(folder / "animated.gif", save_all=True, append_images=[second])
    cut = save_picture(folder / "cut.jpg", "blue", size=(400, 300))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 2 // 3])
    pixels.write_black_png(folder / "vast.png", 20_000, 20_000, 1)
    (folder / "empty.jpg").touch()
    (folder / "page.jpg").write_text("<html>Not found</html>")

    tags = exif()
    tags[0x9C9E] = "windows;Sunset".encode("utf-16-le")
    tags[0x010E] = "The lighthouse keeper"
    packet = xmp(dc_subject=["2024", "Georgia"], lr_hierarchicalSubject=["Places|Georgia"])
    tagged = save_picture(folder / "tagged.jpg", "green", exif=tags, xmp=packet)
    segment = iptc_segment(b"iptc")
    header = b"\xff\xd8\xff\xed" + struct.pack(">H", len(segment[1]) + 2)
    tagged.write_bytes(header + segment[1] + tagged.read_bytes()[2:])
    (folder / "tagged.jpg.xmp").write_bytes(xmp(digiKam_TagsList=["People/Georgia"]))
    (folder / "tagged.XMP").write_bytes(xmp(dc_subject=["beside", "sunset "]))
    with Gallery.open(tmp_path_factory.mktemp("library")) as gallery:
        yield gallery, folder, gallery.index(folder, colour_only=True)


def centre(mixed, name):
    gallery, folder, _ = mixed
    return gallery.thumbnail(folder / name).getpixel((32, 32))


def reasons(problems):
    return {path.name: reason for path, reason in problems}


def test_every_format_is_indexed_by_its_content(mixed):
    gallery, folder, report = mixed
    expected = {*folder.glob("format.*"), *folder.glob("r*"), folder / "two.mpo"}
    assert len(expected) >= 11
    assert expected <= shown(gallery)
    assert report.added == len(shown(gallery))


def test_rotation_is_applied_exactly_once(mixed):
    gallery, folder, _ = mixed
    pixels.assert_upright(gallery.thumbnail(folder / "turned.jpg"))
    assert gallery.details(folder / "turned.jpg").width == 96


def test_other_colour_spaces_become_srgb(mixed):
    assert centre(mixed, "cmyk.jpg") == pytest.approx((255, 0, 0), abs=5)
    assert centre(mixed, "p3.png") == pytest.approx((216, 68, 47), abs=6)


def test_16_bit_grey_is_scaled(mixed):
    assert centre(mixed, "deep.png") == pytest.approx((128, 128, 128), abs=2)


def test_black_lines_on_transparency_are_visible(mixed):
    gallery, folder, _ = mixed
    darkest, lightest = gallery.thumbnail(folder / "lines.png").convert("L").getextrema()
    assert lightest - darkest > 200


def test_an_animation_shows_its_first_frame(mixed):
    assert centre(mixed, "animated.gif") == pytest.approx((0, 255, 0), abs=5)


def test_a_truncated_jpeg_is_shown_and_reported(mixed):
    gallery, folder, report = mixed
    assert folder / "cut.jpg" in shown(gallery)
    assert "cut short" in reasons(report.flawed)["cut.jpg"]


def test_a_panorama_past_the_limit_is_refused_by_name(mixed):
    assert "300 megapixels" in reasons(mixed[2].skipped)["vast.png"]


def test_empty_and_unreadable_files_are_skipped_with_a_reason(mixed):
    gallery, _, report = mixed
    assert reasons(report.skipped).keys() == {"vast.png", "empty.jpg", "page.jpg"}
    assert "empty" in reasons(report.skipped)["empty.jpg"]
    assert gallery.status().skipped == report.skipped


def test_keywords_of_every_standard_are_merged(mixed):
    gallery, folder, _ = mixed
    assert {name.lower() for name in gallery.keywords_of(folder / "tagged.jpg")} == {
        *("2024", "places|georgia", "people|georgia", "iptc", "windows", "sunset", "beside")
    }


def test_date_camera_and_caption_are_read_and_the_caption_is_searchable(mixed):
    gallery, folder, _ = mixed
    details = gallery.details(folder / "tagged.jpg")
    assert (details.taken.isoformat(), details.camera) == ("2024-05-01T12:00:00", "Maker One")
    search = gallery.search(keep=False)
    search.describe("lighthouse")
    assert names(search.images(1)) == ["tagged"]


def test_a_decoder_that_crashes_or_hangs_costs_only_its_file(gallery, tmp_path, monkeypatch):
    hooks, folder = tmp_path / "hooks", tmp_path / "photos"
    hooks.mkdir()
    (hooks / "sitecustomize.py").write_text(FAULTY_DECODER)
    monkeypatch.syspath_prepend(hooks)
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 4.0)
    for colour in COLOURS:
        save_picture(folder / f"{colour}.png", colour)
    save_picture(folder / "crash.png", seed=1)
    save_picture(folder / "hang.png", seed=2)

    report = gallery.index(folder)
    assert reasons(report.skipped) == {
        "crash.png": "The decoder crashed on it",
        "hang.png": "The decoder hung on it",
    }
    for colour in COLOURS:
        thumbnail = np.asarray(gallery.thumbnail(folder / f"{colour}.png"), float)
        assert np.abs(thumbnail - np.asarray(draw_picture(colour))).mean() < 6

    opened = (hooks / "opened").read_text()
    assert gallery.index(folder).skipped == report.skipped
    assert (hooks / "opened").read_text() == opened
    save_picture(folder / "crash.png", seed=3, format="JPEG")
    assert gallery.index(folder).added == 1


def test_files_that_vanish_during_a_scan_are_read_when_they_return(gallery, tmp_path):
    folder, away = tmp_path / "drive", tmp_path / "away"
    save_picture(folder / "a.jpg")

    def pull_the_drive(stage, done, total):
        if done and folder.exists():
            folder.rename(away)

    (folder / "last").mkdir()
    report = gallery.index(folder, progress=pull_the_drive)
    assert "cannot be read" in reasons(report.skipped)["a.jpg"]
    away.rename(folder)
    report = gallery.index(folder)
    assert (report.added, report.skipped) == (1, [])


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="needs permissions")
def test_a_folder_without_permission_is_reported_and_loses_nothing(gallery, tmp_path):
    picture = save_picture(tmp_path / "photos" / "locked" / "a.jpg")
    gallery.index(tmp_path / "photos")
    picture.parent.chmod(0)
    report = gallery.index(tmp_path / "photos")
    picture.parent.chmod(0o700)
    assert (list(reasons(report.skipped)), report.offline) == (["locked"], 1)
    assert shown(gallery) == {picture}


def test_odd_names_work_everywhere(gallery, tmp_path):
    stems = [unicodedata.normalize("NFD", "café"), "🌅", "x" * 120, "100% #1 it's [a]", "=1+1"]
    if sys.platform == "linux":
        stems += [os.fsdecode(b"caf\xe9"), 'a "quote"\nand a line', "back\\slash", "y" * 240]
    folder = tmp_path / stems[-4]
    paths = [save_picture(folder / f"{stem}.jpg", seed=n) for n, stem in enumerate(stems)]
    assert gallery.index(folder).added == len(paths)
    assert shown(gallery) == set(paths)
    gallery.tag(paths, "odd")
    assert gallery.keywords_of(folder / "café.jpg") == {"odd"}
    assert gallery.exchange.export_csv(tmp_path / "out.csv") == len(paths)
    gallery.keywords.delete("odd")
    assert gallery.exchange.import_csv(tmp_path / "out.csv").unmatched == []
    assert counts(gallery) == {"odd": len(paths)}
    gallery.exchange.export_graph(tmp_path / "out.graphml")
    assert len(gallery.exchange.copy(paths, tmp_path / "copies").written) == len(paths)
    assert len(gallery.exchange.write_sidecars().written) == len(paths)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_loops_repeats_and_nested_folders_give_each_picture_once(gallery, tmp_path):
    folder, outside = tmp_path / "photos", tmp_path / "outside"
    inner = save_picture(folder / "inner" / "a.jpg", "red")
    outer = save_picture(folder / "b.jpg", "green")
    save_picture(outside / "c.jpg", "blue")
    links = {"inner/up": folder, "above": tmp_path, "again": inner.parent, "out": outside}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (outside / "round").symlink_to(outside)
    (tmp_path / "alias").symlink_to(folder)

    assert gallery.index(folder).added == 3
    for again in (folder, tmp_path / "alias", inner.parent, f"{folder}/inner/.."):
        assert gallery.index(again).added == 0
    assert gallery.folders.paths() == [folder]
    assert shown(gallery) == {inner, outer, folder / "out" / "c.jpg"}
    assert not any(gallery.details(path).other_paths for path in shown(gallery))


def test_clutter_and_the_library_itself_are_ignored_quietly(tmp_path):
    folder = tmp_path / "photos"
    clutter = [".thumbnails", "@eaDir", "#recycle", "$RECYCLE.BIN", "Previews.lrdata", "library"]
    clutter += ["CaptureOne/Cache", "My.photoslibrary/resources"]
    for name in clutter:
        save_picture(folder / name / "a.jpg", "blue")
    for name in ("._a.jpg", "film.mov", "notes.txt"):
        (folder / name).write_bytes(b"\0\5\x16\7")
    original = save_picture(folder / "My.photoslibrary" / "originals" / "a.jpg")
    with Gallery.open(folder / "library") as gallery:
        assert gallery.index(folder).skipped == []
        assert shown(gallery) == {original}


def test_cloud_placeholders_are_counted_and_not_downloaded(gallery, tmp_path, monkeypatch):
    folder = tmp_path / "photos"
    evicted = save_picture(folder / "evicted.jpg")
    (folder / ".stub.heic.icloud").touch()
    assert gallery.index(folder).in_cloud == 1
    gallery.tag([evicted], "kept")

    # Files of an odd size play those whose attributes say that they are in the cloud.
    monkeypatch.setattr(walk, "_HAS_CLOUD_FIELD", True)
    monkeypatch.setattr(walk, "_CLOUD_FIELD", "st_size")
    monkeypatch.setattr(walk, "_CLOUD_BITS", 1)
    for path in (evicted, folder / "never here.jpg"):
        path.write_bytes(b"?")
    report = gallery.index(folder)
    assert (report.in_cloud, report.skipped, gallery.status().in_cloud) == (3, [], 3)
    assert shown(gallery) == {evicted}
    assert gallery.keywords_of(evicted) == {"kept"}


def test_a_cancelled_index_resumes(gallery, photos):
    def cancel(stage, done, total):
        if stage == READING and done >= 3:
            raise CancelledError

    with pytest.raises(CancelledError):
        gallery.index(photos, progress=cancel)
    kept = len(shown(gallery))
    assert kept >= 3
    assert gallery.index(photos).added == 20 - kept
    assert gallery.check() == []


@pytest.mark.skipif(not samples.FORMATS.is_dir(), reason="../shared/data/formats is absent")
def test_other_projects_samples_are_indexed_unless_they_hold_no_picture(gallery):
    report = gallery.index(samples.FORMATS)
    assert reasons(report.skipped).keys() == samples.WITHOUT_PICTURE
    indexed = [1 + len(gallery.details(path).other_paths) for path in shown(gallery)]
    assert sum(indexed) == len(samples.files(PICTURE_SUFFIXES)) - len(report.skipped)
