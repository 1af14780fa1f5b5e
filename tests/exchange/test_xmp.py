"""Keywords reach sidecars and copies, and nothing else in those files changes."""

import json
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from PIL import Image, PngImagePlugin
from PIL.ExifTags import Base

from tests.packets import bag, packet
from urqe_gallery.errors import InvalidInputError, NotFoundError
from urqe_gallery.exchange.xmp import files
from urqe_gallery.exchange.xmp.packet import KeywordChange
from urqe_gallery.media.metadata import read_metadata
from urqe_gallery.media.pixels import read_picture
from urqe_gallery.media.xmp_packet import read_properties

FORMATS = Path(__file__).resolve().parents[3] / "shared" / "data" / "formats"
needs_samples = pytest.mark.skipif(not FORMATS.is_dir(), reason="../shared/data/formats is absent")
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is absent")

AWKWARD = {
    *[("AC/DC",), ("R&B <live>",), ("Washington, D.C.",), ("2024",), ("東京 🗼",), ("Georgia",)],
    *[("Places", "Georgia"), ("People", "Georgia"), ("Music", "AC/DC", "]]>")],
}
KEYWORD_TAGS = ("Subject", "HierarchicalSubject", "TagsList", "Keywords", "XPKeywords")
IMAGE = Image.radial_gradient("L").resize((48, 32)).convert("RGB")


def sidecar_path(picture):
    return next(iter(files.SidecarFinder().to_write(picture).values()))


def write_sidecar(picture, added, removed=()):
    sidecar = sidecar_path(picture)
    change = KeywordChange.of(added, removed)
    files.write_sidecar(sidecar, files.read_sidecar(sidecar)[0], change, picture)
    return sidecar


def copy_with_keywords(picture, copy, added, removed=()):
    sidecars = files.SidecarFinder().existing(picture)
    files.copy_picture(picture, copy, sidecars, KeywordChange.of(added, removed))


def keywords_of(picture):
    sidecars = [path for path in [sidecar_path(picture)] if path.exists()]
    return set(read_metadata(picture, sidecars).keywords)


def exiftool(paths):
    command = ["exiftool", "-json", "-a", "-G1", "-n", "--System:all", "--Composite:all", *paths]
    output = subprocess.run(command, capture_output=True, check=False).stdout
    return json.loads(output, parse_int=str)


def without(tags, *names):
    return {tag: value for tag, value in tags.items() if tag.rpartition(":")[2] not in names}


@pytest.fixture
def picture(tmp_path):
    IMAGE.save(tmp_path / "a.jpg")
    return tmp_path / "a.jpg"


@pytest.mark.parametrize(
    ("name", "sidecar"), [("a.b.JPG", "a.b.JPG.xmp"), ("a.b.CR2", "a.b.xmp"), ("a.dng", "a.xmp")]
)
def test_sidecar_names(tmp_path, name, sidecar):
    (tmp_path / name).touch()
    assert sidecar_path(tmp_path / name) == tmp_path / sidecar


@pytest.mark.parametrize("name", ["a.jpg.XMP", "A.JPG.XMP", "a.JPG.xmp"])
def test_a_sidecar_in_another_letter_case_is_reused(picture, name):
    picture.with_name(name).touch()
    assert write_sidecar(picture, [("cat",)]).samefile(picture.with_name(name))
    assert len(list(picture.parent.iterdir())) == 2


def test_awkward_keywords_come_back_and_the_picture_is_untouched(picture):
    before = picture.read_bytes()
    write_sidecar(picture, AWKWARD)
    assert keywords_of(picture) == AWKWARD
    assert picture.read_bytes() == before


def test_only_removed_keywords_go_with_the_parents_that_were_there_for_them(picture):
    sidecar_path(picture).write_bytes(
        packet(
            bag("dc:subject", "theirs", "Café", "Places", "People", "Georgia")
            + bag("lr:hierarchicalSubject", "Places|Georgia", "People|Georgia")
            + "<!-- note -->",
            'photoshop:Headline="two&#10;lines"',
        )
    )
    sidecar = write_sidecar(picture, [("ours",)], [("CAFE\u0301",), ("places", "georgia")])
    assert keywords_of(picture) == {("theirs",), ("ours",), ("People", "Georgia")}
    properties = read_properties(sidecar.read_bytes())
    assert set(properties["digiKam:TagsList"]) == {"theirs", "ours", "People/Georgia"}
    assert properties["photoshop:Headline"] == ["two\nlines"]
    assert b"<!-- note -->" in sidecar.read_bytes()


@pytest.mark.parametrize(
    "content", [packet("", 'dc:subject="lone"'), packet("<dc:subject>lone</dc:subject>")]
)
def test_a_keyword_outside_an_array_is_kept(picture, content):
    sidecar_path(picture).write_bytes(content)
    write_sidecar(picture, [("new",)])
    assert keywords_of(picture) == {("lone",), ("new",)}


def test_nothing_is_written_when_nothing_changes(picture):
    assert not write_sidecar(picture, []).exists()
    before = write_sidecar(picture, [("Cat",)]).stat()
    after = write_sidecar(picture, [("cat",)], [("dog",)]).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("content", [b"<rdf:RDF", b"<html/>", packet("") + b"<more/>"])
def test_a_broken_sidecar_is_refused_and_left_alone(picture, content):
    sidecar_path(picture).write_bytes(content)
    with pytest.raises(InvalidInputError, match=r"a\.jpg\.xmp"):
        write_sidecar(picture, [("cat",)])
    assert sidecar_path(picture).read_bytes() == content


def test_a_keyword_that_xml_cannot_hold_is_refused(picture):
    with pytest.raises(InvalidInputError, match="control character"):
        write_sidecar(picture, [("bell\a",)])


@pytest.mark.parametrize(
    ("suffix", "options", "is_embedded"),
    [
        *[(suffix, {}, True) for suffix in (".jpg", ".png", ".webp", ".tif")],
        (".webp", {"lossless": True}, True),
        (".tif", {"compression": "tiff_lzw", "save_all": True, "append_images": [IMAGE]}, True),
        (".tif", {"big_tiff": True}, False),
        (".jpg", {"xmp": b"<broken"}, False),
        (".gif", {}, False),
    ],
)
def test_a_copy_has_the_keywords_and_the_same_pixels(tmp_path, suffix, options, is_embedded):
    original, copy, second = (tmp_path / f"{name}{suffix}" for name in "abc")
    IMAGE.save(original, **options)
    copy_with_keywords(original, copy, AWKWARD)
    assert keywords_of(copy) == AWKWARD
    assert sidecar_path(copy).exists() != is_embedded
    copy_with_keywords(copy, second, [("new",)], [("2024",)])
    assert keywords_of(second) == AWKWARD - {("2024",)} | {("new",)}
    with Image.open(original) as before, Image.open(second) as after:
        assert after.tobytes() == before.tobytes()
        assert getattr(after, "n_frames", 1) == getattr(before, "n_frames", 1)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_removed_keywords_do_not_linger_in_iptc_or_exif(tmp_path, suffix):
    original, copy = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    block = b"\x1c\x02\x19\x00\x05stale\x1c\x02\x19\x00\x05older\x1c\x02\x78\x00\x03Hi!"
    exif = Image.Exif()
    exif[Base.XPKeywords] = "stale;windows\0".encode("utf-16-le")
    text = PngImagePlugin.PngInfo()
    text.add_text("Raw profile type iptc", f"\niptc\n{len(block)}\n{block.hex()}\n", zip=True)
    resource = b"Photoshop 3.0\0008BIM\4\4\0\0" + len(block).to_bytes(4) + block
    segment = struct.pack(">BBH", 0xFF, 0xED, len(resource) + 2) + resource
    if suffix == ".tif":
        exif[Base.IPTCNAA] = block
    IMAGE.save(original, exif=exif, pnginfo=text, extra=segment)
    assert keywords_of(original) == {("stale",), ("older",), ("windows",)}
    copy_with_keywords(original, copy, [("東京",)], [("Stale",)])
    assert keywords_of(copy) == {("東京",), ("older",), ("windows",)}
    assert read_metadata(copy, []).caption == "Hi!"
    assert b"stale" not in copy.read_bytes()


def test_pictures_appended_to_a_jpeg_stay_reachable(tmp_path):
    IMAGE.save(tmp_path / "a.mpo", save_all=True, append_images=[Image.new("RGB", (8, 8))])
    copy_with_keywords(tmp_path / "a.mpo", tmp_path / "b.mpo", AWKWARD)
    with Image.open(tmp_path / "b.mpo") as image:
        image.seek(1)
        assert image.tobytes() == bytes(8 * 8 * 3)


@pytest.mark.parametrize("taken", ["b.gif", "b.gif.xmp"])
def test_a_copy_never_overwrites(tmp_path, taken):
    IMAGE.save(tmp_path / "a.gif")
    (tmp_path / taken).write_bytes(b"mine")
    with pytest.raises(InvalidInputError, match="already exists"):
        copy_with_keywords(tmp_path / "a.gif", tmp_path / "b.gif", [("cat",)])
    assert {path.name for path in tmp_path.iterdir()} == {"a.gif", taken}
    assert (tmp_path / taken).read_bytes() == b"mine"


def test_a_missing_picture_is_named(tmp_path):
    with pytest.raises(NotFoundError, match=r"gone\.jpg"):
        copy_with_keywords(tmp_path / "gone.jpg", tmp_path / "b.jpg", [])


@needs_exiftool
def test_exiftool_reads_what_is_written(picture):
    written = [write_sidecar(picture, AWKWARD)]
    for suffix in (".jpg", ".png", ".webp", ".tif"):
        IMAGE.save(picture.with_name(f"b{suffix}"))
        written.append(picture.with_name(f"c{suffix}"))
        copy_with_keywords(picture.with_name(f"b{suffix}"), written[-1], AWKWARD)
    for tags in exiftool(written):
        assert "ExifTool:Warning" not in tags
        assert set(tags["XMP-dc:Subject"]) == {each[-1] for each in AWKWARD}
        assert set(tags["XMP-lr:HierarchicalSubject"]) == set(map("|".join, AWKWARD))
        assert set(tags["XMP-digiKam:TagsList"]) == set(map("/".join, AWKWARD))


@needs_samples
@needs_exiftool
def test_other_programs_sidecars_keep_every_other_field(tmp_path):
    ill_formed = FORMATS / "exiftool" / "XMP2.xmp"
    originals = sorted(set(FORMATS.rglob("*.xmp")) - {ill_formed})
    copies = []
    for number, original in enumerate(originals):
        raw = tmp_path / f"{number}.cr2"
        raw.touch()
        shutil.copyfile(original, sidecar_path(raw))
        before = keywords_of(raw)
        copies.append(write_sidecar(raw, [("Added", "here")]))
        assert keywords_of(raw) == before | {("Added", "here")}, original
    ignored = ("SourceFile", *KEYWORD_TAGS[:3])
    for before, after in zip(exiftool(originals), exiftool(copies), strict=True):
        assert without(after, *ignored) == without(before, *ignored), before["SourceFile"]


@needs_samples
@needs_exiftool
def test_copies_of_other_programs_pictures_keep_every_other_field(tmp_path):
    suffixes = (".jpg", ".mpo", ".png", ".tif", ".tiff", ".webp")
    paths = (path for path in FORMATS.rglob("*") if path.suffix.lower() in suffixes)
    originals = sorted(path for path in paths if path.parent.name != "pngsuite")
    copies = [tmp_path / f"{number}{path.suffix}" for number, path in enumerate(originals)]
    for original, copy in zip(originals, copies, strict=True):
        present = read_metadata(original, []).keywords
        copy_with_keywords(original, copy, [("Added", "here")], present[:1])
        assert set(read_metadata(copy, []).keywords) == {*present[1:], ("Added", "here")}, original
        assert read_picture(copy, 32) == read_picture(original, 32), original
    bookkeeping = ("SourceFile", "XMPToolkit", "IPTCDigest", "CurrentIPTCDigest")
    bookkeeping += ("WebP_Flags", "FileType", "Warning")
    lost = {}
    for before, after in zip(exiftool(originals), exiftool(copies), strict=True):
        warning = after.get("ExifTool:Warning")
        assert warning in (None, before.get("ExifTool:Warning")) or warning.startswith("[minor]")
        for tag, value in without(before, *bookkeeping, *KEYWORD_TAGS).items():
            if after.get(tag) != value and not tag.endswith(("Offset", "Start", "MPImageLength")):
                lost[before["SourceFile"], tag] = (value, after.get(tag))
    assert lost == {}
